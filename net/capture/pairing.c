#include "net/capture/pairing.h"

#include <search.h>
#include <stdlib.h>

enum {
    STRETCH_BITS = 12,
    MOST_CANDIDATES = 256,
};

struct waiting_room {
    struct flow_key key; /* its number is that of the stretch */
    TAILQ_HEAD(, waiting_place) places;
};

static struct waiting_room *find_room(const struct pairing *pairing, const struct flow_key *key)
{
    struct waiting_room *const *const found = tfind(key, &pairing->rooms, flow_key_compare);

    return found ? *found : NULL;
}

static struct waiting_room *open_room(struct pairing *pairing, const struct flow_key *key)
{
    struct waiting_room *room = find_room(pairing, key);

    if (room) {
        return room;
    }
    room = malloc(sizeof *room);
    if (!room) {
        return NULL;
    }
    room->key = *key;
    TAILQ_INIT(&room->places);
    if (!tsearch(room, &pairing->rooms, flow_key_compare)) {
        free(room);
        return NULL;
    }
    return room;
}

static void leave_room(struct pairing *pairing, struct waiting_place *place)
{
    struct waiting_room *const room = place->room;

    if (!room) {
        return;
    }
    TAILQ_REMOVE(&room->places, place, neighbours);
    place->room = NULL;
    if (TAILQ_EMPTY(&room->places)) {
        tdelete(room, &pairing->rooms, flow_key_compare);
        free(room);
    }
}

bool pairing_wait(struct pairing *pairing, struct flow *flow, uint32_t psn)
{
    const struct flow_key key = {flow->key.source, flow->key.destination, psn >> STRETCH_BITS};
    struct waiting_place *const place = &flow->places[key.number % ARRAY_LENGTH(flow->places)];

    if (place->room && place->room->key.number == key.number) {
        return true;
    }
    leave_room(pairing, place);
    place->flow = flow;
    place->room = open_room(pairing, &key);
    if (place->room) {
        TAILQ_INSERT_TAIL(&place->room->places, place, neighbours);
    }
    return place->room != NULL;
}

/* How well the requests fit the latest answer; 0 is not at all. */
static uint32_t fit(const struct flow *requests, const struct flow *answers, bool is_at_end)
{
    const struct number_range seen = requests->numbers.seen;
    const int64_t position = numbers_position(&requests->numbers, answers->answered_psn);

    if (position < seen.first || position >= seen.end) {
        return 0;
    }
    /* Both ends often use one UDP port, and the last answer is mostly for the last request. */
    const uint32_t port_bonus = requests->source_port == answers->source_port ? 1 : 0;
    const uint32_t end_bonus = is_at_end && position + 1 == seen.end ? 2 : 0;

    return 1 + port_bonus + end_bonus;
}

static void stop_waiting(struct pairing *pairing, struct flow *flow)
{
    for (size_t index = 0; index < ARRAY_LENGTH(flow->places); index++) {
        leave_room(pairing, &flow->places[index]);
    }
}

void pairing_match(struct pairing *pairing, struct flow *flow, bool is_at_end)
{
    const struct flow_key key = {flow->key.destination, flow->key.source,
                                 flow->answered_psn >> STRETCH_BITS};
    const struct waiting_room *const room = find_room(pairing, &key);
    const struct waiting_place *place = room ? TAILQ_FIRST(&room->places) : NULL;
    struct flow *best = NULL;
    uint32_t best_fit = 0;
    bool is_tied = false;

    for (size_t tried = 0; place && tried < MOST_CANDIDATES; tried++) {
        const uint32_t own_fit = fit(place->flow, flow, is_at_end);

        if (own_fit > best_fit) {
            best = place->flow;
            best_fit = own_fit;
            is_tied = false;
        } else if (own_fit == best_fit) {
            is_tied = true;
        }
        place = TAILQ_NEXT(place, neighbours);
    }
    if (best && (!is_tied || is_at_end)) {
        flow->partner = best;
        best->partner = flow;
        stop_waiting(pairing, flow);
        stop_waiting(pairing, best);
    }
}

void pairing_free(struct pairing *pairing)
{
    tdestroy(pairing->rooms, free);
}
