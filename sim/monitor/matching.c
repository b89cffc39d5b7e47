/* Reports calls that meet, and do not match: the parts of a collective, or a send and its recv. */
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "sim/monitor/state.h"

static struct short_text arithmetic_of(const struct party *party)
{
    static const char *const types[] = {"float32", "float64", "int32", "int64", "float16"};
    const char *const function = party->alu_id < ALU_MAX_FLOAT32 ? "the sum of " : "the max of ";
    struct short_text name;

    snprintf(name.text, sizeof name.text, "%s%s",
             has_reduction(party->facts.operation) ? function : "",
             types[party->alu_id % ARRAY_LENGTH(types)]);
    return name;
}

/* Words the first way in which two calls of one kind differ. Returns false if there is none. */
static bool find_difference(const struct party *ours, const struct party *theirs,
                            struct error *difference)
{
    const struct {
        const char *name;
        uint32_t ours;
        uint32_t theirs;
    } numbers[] = {
        {"count", ours->facts.count, theirs->facts.count},
        {"root", ours->facts.root, theirs->facts.root},
        {"element size on the wire", ours->facts.wire_bytes, theirs->facts.wire_bytes},
    };
    const bool by_rendezvous = facts_use_rendezvous(&ours->facts);

    for (size_t index = 0; index < ARRAY_LENGTH(numbers); index++) {
        if (numbers[index].ours != numbers[index].theirs) {
            error_set(difference, "has %s %u, and rank %u's %s has %u", numbers[index].name,
                      numbers[index].ours, theirs->card, operation_name(theirs->facts.operation),
                      numbers[index].theirs);
            return true;
        }
    }
    if (ours->alu_id != theirs->alu_id && max32(ours->alu_id, theirs->alu_id) < ALU_ID_COUNT) {
        error_set(difference, "takes %s, and rank %u's takes %s", arithmetic_of(ours).text,
                  theirs->card, arithmetic_of(theirs).text);
        return true;
    }
    if (by_rendezvous != facts_use_rendezvous(&theirs->facts)) {
        error_set(difference, "%s, unlike rank %u's call; their eager limits are %u and %u",
                  by_rendezvous ? "uses rendezvous" : "is eager", theirs->card,
                  ours->facts.max_eager_bytes, theirs->facts.max_eager_bytes);
        return true;
    }
    return false;
}

bool matching_check(const struct monitors *monitors, const struct party *ours,
                    const struct party *theirs, event_id cause)
{
    const uint32_t operation = ours->facts.operation;
    struct error difference;

    if (is_collective(operation) && operation != theirs->facts.operation) {
        error_set(&difference, "meets %s on rank %u", operation_name(theirs->facts.operation),
                  theirs->card);
    } else if (!find_difference(ours, theirs, &difference)) {
        return true;
    }
    ports_alert(ports_of(monitors, ours->card), MONITOR_CALL_MISMATCH, cause, "its %s %s",
                operation_name(operation), difference.text);
    return false;
}

static bool is_other_end(const struct party *a, const struct party *b)
{
    const struct party *const send = a->facts.operation == OP_SEND ? a : b;
    const struct party *const recv = send == a ? b : a;

    return a->facts.operation != b->facts.operation && a->facts.sender == b->facts.sender &&
           a->facts.root == b->facts.root && tag_matches(send->tag, recv->tag);
}

static void remove_unpaired(struct circle *circle, size_t position)
{
    struct party *const place = circle->unpaired.items + position;

    memmove(place, place + 1, (--circle->unpaired.count - position) * sizeof *place);
}

void matching_pair(struct monitors *monitors, struct circle *circle, const struct party *ours,
                   event_id cause)
{
    for (size_t position = 0; position < circle->unpaired.count; position++) {
        if (is_other_end(ours, &circle->unpaired.items[position])) {
            matching_check(monitors, ours, &circle->unpaired.items[position], cause);
            remove_unpaired(circle, position);
            return;
        }
    }
    /* To drop one would pair later calls wrongly, so the rest of them go unwatched. */
    circle->has_too_many_unpaired |= circle->unpaired.count == MOST_OPEN_CALLS + circle->size;
    if (circle->has_too_many_unpaired) {
        circle->unpaired.count = 0;
    } else if (!ARRAY_ADD(&circle->unpaired, *ours)) {
        monitors->cluster->runtime.out_of_memory = true;
    }
}

void matching_end_recv(struct monitors *monitors, uint32_t card, uint64_t number, event_id cause)
{
    const struct watched_card *const watched = &monitors->cards[card];

    for (size_t index = 0; index < watched->comms.count; index++) {
        struct circle *const circle = watched->comms.items[index].circle;

        for (size_t position = 0; position < circle->unpaired.count; position++) {
            const struct party *const recv = &circle->unpaired.items[position];

            if (recv->card != card || recv->number != number) {
                continue;
            }
            /* The calls of a sender that is in another circle are not known here. */
            if (circle->has_joined[recv->facts.sender]) {
                ports_alert(ports_of(monitors, card), MONITOR_CALL_MISMATCH, cause,
                            "its recv has taken data from rank %u that no send was for",
                            recv->peer);
            }
            remove_unpaired(circle, position);
            return;
        }
    }
}

void matching_note_stall(const struct monitors *monitors, event_id stall)
{
    for (const struct circle *circle = monitors->circles; circle; circle = circle->next) {
        const bool is_incomplete = circle->meetings.count > 0 && !circle->has_lost_member;

        for (size_t position = 0; is_incomplete && position < circle->unpaired.count; position++) {
            const struct party *const party = &circle->unpaired.items[position];
            const struct call_facts *const collective = collective_on(monitors, party->peer);

            if (collective && !collective_on(monitors, party->card)) {
                ports_alert(ports_of(monitors, party->card), MONITOR_CALL_MISMATCH, stall,
                            "its %s meets %s on rank %u", operation_name(party->facts.operation),
                            operation_name(collective->operation), party->peer);
            }
        }
    }
}
