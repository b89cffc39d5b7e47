#include "tests/support/player.h"

#include <stdlib.h>

#include "tests/support/jobs.h"

enum {
    MOVES_IN_FLIGHT = 16
};

void player_note(struct player *player, uint64_t what, cycle now)
{
    bench_hash(player->bench, (const uint64_t[]){what, now}, 2 * sizeof what);
}

static void collect(struct player *player, cycle now)
{
    struct ports *const ports = player->ports;
    const struct notification *notification;
    const uint32_t *status;

    while ((status = fifo_front(&ports->statuses, &player->unit, now))) {
        player_note(player, *status, now);
        player->good_moves += *status == 0;
        player->in_flight--;
        fifo_pop(&ports->statuses, now);
    }
    while ((notification = fifo_front(&ports->notifications, &player->unit, now))) {
        player_note(player, notification->header.address + notification->write_failed, now);
        fifo_pop(&ports->notifications, now);
        ports_stay_busy(ports, now + 1);
    }
}

static void offer_addresses(struct player *player, cycle now)
{
    struct fifo *const offers = &player->ports->offers;

    for (uint32_t left = random_below(&player->random, 9);
         left > 0 && offers->count + offers->popped < offers->depth; left--) {
        FIFO_PUSH(offers, struct offer, now + 1) = (struct offer){
            .header = {.type = MESSAGE_ADDRESS, .session = left % PLAYERS, .address = now},
        };
    }
}

static void issue(struct player *player, cycle now)
{
    static const uint32_t pauses[] = {1, 1, 1, 13, 40, 300};

    if (player->issued == player->move_count || player->in_flight == MOVES_IN_FLIGHT ||
        !unit_reached(&player->unit, player->next_issue, now)) {
        return;
    }
    FIFO_PUSH(&player->ports->moves, struct move, now + 1) = player->moves[player->issued++];
    player->in_flight++;
    if (random_below(&player->random, 6) == 0) {
        offer_addresses(player, now);
    }
    player->next_issue = now + PICK(&player->random, pauses);
    unit_wake(&player->unit, player->next_issue);
}

static void probe(struct player *player, cycle now)
{
    struct ports *const ports = player->ports;
    const uint32_t peer = PLAYERS - 1 - ports->card;
    const struct header wanted = {
        .session = peer,
        .source = peer,
        .sequence = exchange_read(&ports->exchange, rank_entry(PLAYER_COMM, peer) + RANK_INBOUND),
    };

    if (ports->dataplane->has_message(ports->dataplane, &wanted, &player->unit, now)) {
        player_note(player, wanted.sequence, now);
        player->awaits_message = false;
    }
}

void player_reset(struct player *player)
{
    struct ports *const ports = player->ports;

    ports->dataplane->reset(ports->dataplane);
    stream_clear(&ports->kernel.input);
    player->in_flight = 0;
}

static void step(struct unit *unit, cycle now)
{
    struct player *const player = CONTAINER_OF(unit, struct player, unit);
    struct ports *const ports = player->ports;

    if (player->awaits_message) {
        probe(player, now);
    }
    if (player->reset_at != NEVER && unit_reached(unit, player->reset_at, now)) {
        player_reset(player);
        ports->dataplane->start(ports->dataplane, 0);
        player->reset_at = NEVER;
        ports_stay_busy(ports, now + 200); /* as ending the call does */
    }
    collect(player, now);
    issue(player, now);
}

static void destroy_player(struct firmware *firmware)
{
    free(firmware);
}

struct firmware *player_create(struct ports *ports, const struct firmware_timing *timing,
                               const void *options)
{
    struct player *const player = calloc(1, sizeof *player);

    (void)timing;
    (void)options;
    player->interface.destroy = destroy_player;
    player->ports = ports;
    clock_add(&ports->clock, &player->unit, step);
    return &player->interface;
}

struct player *player_of(const struct bench *bench, uint32_t card)
{
    return CONTAINER_OF(bench->testbed->cluster->cards[card]->firmware, struct player, interface);
}
