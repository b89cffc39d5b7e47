/* Packets that were corrupted on their way, and that a card took all the same. */
#include <inttypes.h>
#include <limits.h>

#include "model/message.h"
#include "sim/origin/walk.h"
#include "traces/packet_words.h"

static void blame_packet(struct walk *walk, uint32_t parent, const struct past_damage *damage,
                         const char *what)
{
    const struct lead lead = {
        .kind = LEAD_CORRUPTED,
        .parent = parent,
        .rank = damage->rank,
        .event = damage->packet,
        .time = damage->time,
    };
    const uint32_t index =
        add_lead(walk, lead, "%s %" PRIu64 " to rank %" PRIu64 " is corrupted on %s",
                 packet_verb_name(damage->fabric.verb), damage->fabric.psn, damage->fabric.peer,
                 damage->link);

    blame(walk, index, STRENGTH_DAMAGE,
          "bit %" PRIu64 " of byte %" PRIu64 " of its message (#%" PRIu64
          "), which is in %s, flips "
          "on %s, and rank %" PRIu64 " checks no ICRC",
          damage->fabric.amount % CHAR_BIT, damage->fabric.amount / CHAR_BIT,
          damage->fabric.message, what, damage->link, damage->fabric.peer);
}

void check_damaged_data(struct walk *walk, uint32_t lead, const struct past_move *move,
                        uint64_t element)
{
    const struct movements *const history = walk->history;

    for (size_t index = 0; index < history->damages.count; index++) {
        const struct past_damage *const damage = &history->damages.items[index];

        walk->probes++;
        if (damage->is_taken && damage->move == move - history->moves.items &&
            damage->offset / move->sizes[SIDE_RESULT] == element) {
            blame_packet(walk, lead, damage, "this element");
        }
    }
}

void check_damaged_headers(struct walk *walk)
{
    const struct movements *const history = walk->history;

    if (!walk->start->is_wrong || walk->strength == STRENGTH_DAMAGE) {
        return;
    }
    for (size_t index = 0; index < history->damages.count; index++) {
        const struct past_damage *const damage = &history->damages.items[index];
        const struct call_part *const sender = walk->part_of_rank[damage->rank];
        const char *const field = header_field_at(damage->fabric.amount / CHAR_BIT);

        if (damage->is_taken && damage->has_header && field && sender &&
            damage->packet > sender->id) {
            blame_packet(walk, NO_PARENT, damage, field);
            return;
        }
    }
}
