#include "sim/capture/traffic.h"

#include <search.h>
#include <stdlib.h>

static int compare_ranks(const void *a, const void *b)
{
    const struct rank_pair *const one = a;
    const struct rank_pair *const other = b;

    if (one->source != other->source) {
        return one->source < other->source ? -1 : 1;
    }
    return (one->destination > other->destination) - (one->destination < other->destination);
}

struct route *traffic_route(struct traffic *traffic, struct rank_pair ranks)
{
    struct route *const *const found = tfind(&ranks, &traffic->by_ranks, compare_ranks);

    if (found) {
        return *found;
    }
    struct route *const route = calloc(1, sizeof *route);

    if (!route || !ARRAY_ADD(&traffic->routes, route)) {
        free(route);
        return NULL;
    }
    route->ranks = ranks;
    return tsearch(route, &traffic->by_ranks, compare_ranks) ? route : NULL;
}

bool route_add(struct route *route, const struct sent_message *message)
{
    const enum strand strand = message->type == MESSAGE_ADDRESS ? STRAND_ADDRESSES : STRAND_DATA;

    route->counts.messages++;
    return ARRAY_ADD(&route->strands[strand].each, *message);
}

struct sent_message sent_message_of(const struct header *header, uint64_t place)
{
    const bool is_eager = header->type == MESSAGE_EAGER;

    return (struct sent_message){
        .type = header->type,
        .count = header->count,
        .tag = header->type == MESSAGE_WRITE ? 0 : header->tag,
        .sequence = is_eager && header->stream == 0 ? header->sequence : 0,
        .stream = is_eager ? header->stream : 0,
        .place = place,
    };
}

void traffic_counts_add(struct traffic_counts *sum, const struct traffic_counts *more)
{
    if (more->packets > 0 && (sum->packets == 0 || more->first_ns < sum->first_ns)) {
        sum->first_ns = more->first_ns;
    }
    if (more->packets > 0 && (sum->packets == 0 || more->last_ns > sum->last_ns)) {
        sum->last_ns = more->last_ns;
    }
    sum->messages += more->messages;
    sum->packets += more->packets;
    sum->resends += more->resends;
    sum->naks += more->naks;
    sum->missing += more->missing;
}

struct host *hosts_find(const struct hosts *hosts, const struct ip_address *address)
{
    for (size_t index = 0; index < hosts->each.count; index++) {
        if (address_compare(&hosts->each.items[index].address, address) == 0) {
            return &hosts->each.items[index];
        }
    }
    return NULL;
}

static int compare_routes(const void *a, const void *b)
{
    return compare_ranks(*(struct route *const *)a, *(struct route *const *)b);
}

void traffic_sort(struct traffic *traffic)
{
    if (traffic->routes.count > 0) {
        qsort(traffic->routes.items, traffic->routes.count, sizeof(struct route *), compare_routes);
    }
}

static void keep(void *route)
{
    (void)route;
}

void traffic_free(struct traffic *traffic)
{
    tdestroy(traffic->by_ranks, keep);
    for (size_t index = 0; index < traffic->routes.count; index++) {
        struct route *const route = traffic->routes.items[index];

        for (size_t strand = 0; strand < STRAND_COUNT; strand++) {
            free(route->strands[strand].each.items);
        }
        free(route);
    }
    free(traffic->routes.items);
    free(traffic->hosts.each.items);
}
