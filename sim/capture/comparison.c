#include "sim/capture/comparison.h"

#include <stdlib.h>

/* A rank of NO_RANK if some frame neither comes from the card nor goes to it. */
static struct vantage try_vantage(const struct traffic *capture, uint32_t rank)
{
    struct vantage vantage = {.rank = rank};

    for (size_t index = 0; index < capture->routes.count; index++) {
        const struct rank_pair ranks = capture->routes.items[index]->ranks;

        if (ranks.source != rank && ranks.destination != rank) {
            return (struct vantage){.rank = NO_RANK};
        }
        vantage.sees_outbound |= ranks.source == rank;
        vantage.sees_inbound |= ranks.destination == rank;
    }
    return vantage;
}

/* Of just two cards, it could be either. */
static struct vantage find_vantage(const struct traffic *side)
{
    const struct vantage none = {.rank = NO_RANK};

    if (!side->is_capture || side->routes.count == 0) {
        return none;
    }
    const struct vantage one = try_vantage(side, side->routes.items[0]->ranks.source);
    const struct vantage other = try_vantage(side, side->routes.items[0]->ranks.destination);

    if (one.rank == NO_RANK) {
        return other;
    }
    return other.rank == NO_RANK ? one : none;
}

static bool has_sight_of(const struct comparison *comparison, size_t side,
                         const struct route *route)
{
    const struct vantage *const vantage = &comparison->vantages[side];

    return !comparison->sides[side]->is_capture || route->is_heard ||
           (vantage->sees_outbound && route->ranks.source == vantage->rank) ||
           (vantage->sees_inbound && route->ranks.destination == vantage->rank);
}

static bool agree(const struct sent_message *a, const struct sent_message *b)
{
    return a->type == b->type && a->count == b->count && a->tag == b->tag &&
           a->sequence == b->sequence && a->stream == b->stream;
}

static const struct sent_message *message_at(const struct route *route, enum strand strand,
                                             size_t index)
{
    const struct sent_messages *const list = &route->strands[strand];

    return index < list->each.count ? &list->each.items[index] : NULL;
}

static struct compared_pair compare_strand(const struct comparison *comparison,
                                           struct compared_pair pair, enum strand strand)
{
    pair.strand = strand;
    for (pair.agreeing = 0;; pair.agreeing++) {
        const struct sent_message *const a = message_at(pair.routes[0], strand, pair.agreeing);
        const struct sent_message *const b = message_at(pair.routes[1], strand, pair.agreeing);

        if (a && b && agree(a, b)) {
            continue;
        }
        /* A file that is cut off may have gone on as the other does. */
        pair.differs = (a || b) && (a || comparison->sides[0]->is_complete) &&
                       (b || comparison->sides[1]->is_complete);
        pair.messages[0] = a;
        pair.messages[1] = b;
        return pair;
    }
}

static uint64_t place_on(const struct compared_pair *pair, size_t side)
{
    return pair->messages[side] ? pair->messages[side]->place : UINT64_MAX;
}

/* By the capture's frames, so that it does not matter which file is named first. */
static bool differs_sooner(const struct comparison *comparison, const struct compared_pair *pair,
                           const struct compared_pair *than)
{
    const size_t capture = comparison->sides[0]->is_capture ? 0 : 1;

    if (!pair->differs || !than || !than->differs) {
        return pair->differs;
    }
    const size_t side = place_on(pair, capture) != place_on(than, capture) ? capture : 1 - capture;

    return place_on(pair, side) < place_on(than, side);
}

static bool add_pair(struct comparison *comparison, const struct route *a, const struct route *b,
                     bool demands_all)
{
    const struct compared_pair pair = {.ranks = a->ranks, .routes = {a, b}};

    if (a->counts.messages + b->counts.messages == 0) {
        return true;
    }
    if (!demands_all && !(has_sight_of(comparison, 0, a) && has_sight_of(comparison, 1, b))) {
        return ARRAY_ADD(&comparison->unseen, a->ranks);
    }
    const struct compared_pair data = compare_strand(comparison, pair, STRAND_DATA);
    const struct compared_pair addresses = compare_strand(comparison, pair, STRAND_ADDRESSES);

    traffic_counts_add(&comparison->totals[0], &a->counts);
    traffic_counts_add(&comparison->totals[1], &b->counts);
    return ARRAY_ADD(&comparison->pairs,
                     differs_sooner(comparison, &addresses, &data) ? addresses : data);
}

/* Gives both sides the same routes, in the same order. */
static bool align(struct traffic sides[DIFF_SIDES])
{
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        for (size_t index = 0; index < sides[side].routes.count; index++) {
            if (!traffic_route(&sides[1 - side], sides[side].routes.items[index]->ranks)) {
                return false;
            }
        }
    }
    traffic_sort(&sides[0]);
    traffic_sort(&sides[1]);
    return true;
}

bool compare_traffic(struct traffic sides[DIFF_SIDES], bool demands_all,
                     struct comparison *comparison)
{
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        comparison->sides[side] = &sides[side];
        comparison->vantages[side] = find_vantage(&sides[side]);
    }
    if (!align(sides)) {
        return false;
    }
    for (size_t index = 0; index < sides[0].routes.count; index++) {
        if (!add_pair(comparison, sides[0].routes.items[index], sides[1].routes.items[index],
                      demands_all)) {
            return false;
        }
    }
    for (size_t index = 0; index < comparison->pairs.count; index++) {
        const struct compared_pair *const pair = &comparison->pairs.items[index];

        comparison->differing += pair->differs;
        if (differs_sooner(comparison, pair, comparison->first)) {
            comparison->first = pair;
        }
    }
    return true;
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->pairs.items);
    free(comparison->unseen.items);
}
