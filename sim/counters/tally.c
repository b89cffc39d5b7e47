#include "sim/counters/tally.h"

#include <stdlib.h>

#include "sim/counters/queue.h"

struct tally_keeper {
    struct fabric_watcher watcher;
    const struct fabric *fabric;
    const struct scheduler *scheduler;
    picoseconds first_data; /* NEVER until there is some */
    picoseconds last_data;

    /* As they stood at the tally before. */
    ARRAY_OF(struct queue_pair_counters) pairs;
    struct watched_port {
        struct port_counters before;
        uint64_t queue_peak_bytes; /* since then; the fabric's own is of all time */
    } ports[];
};

static void see_frame(struct fabric_watcher *watcher, uint32_t port, enum passage passage,
                      const struct packet *packet)
{
    struct tally_keeper *const keeper = CONTAINER_OF(watcher, struct tally_keeper, watcher);
    uint64_t *const peak = &keeper->ports[port].queue_peak_bytes;

    if (packet_is_data(packet)) {
        keeper->first_data = min64(keeper->first_data, keeper->scheduler->now);
        keeper->last_data = keeper->scheduler->now;
    }
    if (passage == PASSAGE_LEAVES) {
        const struct port_counters counters = fabric_port_counters(keeper->fabric, port);

        *peak = max64(*peak, queue_bytes_before(&counters, packet));
    }
}

struct tally_keeper *tally_keeper_create(struct fabric *fabric, const struct scheduler *scheduler)
{
    const size_t ports = 2 * (size_t)fabric_topology(fabric)->link_count;
    struct tally_keeper *const keeper = calloc(1, sizeof *keeper + ports * sizeof *keeper->ports);

    if (keeper) {
        keeper->watcher.sees = see_frame;
        keeper->fabric = fabric;
        keeper->scheduler = scheduler;
        keeper->first_data = NEVER;
        fabric_watch(fabric, &keeper->watcher);
    }
    return keeper;
}

void tally_keeper_destroy(struct tally_keeper *keeper)
{
    if (keeper) {
        free(keeper->pairs.items);
        free(keeper);
    }
}

static struct port_counters port_since(const struct watched_port *port, struct port_counters now)
{
    const struct port_counters *const before = &port->before;

    now.packets -= before->packets;
    now.bytes -= before->bytes;
    now.busy -= before->busy;
    now.pauses -= before->pauses;
    now.paused -= before->paused;
    now.marks -= before->marks;
    now.drops -= before->drops;
    now.resends -= before->resends;
    if (now.queue_peak_bytes == before->queue_peak_bytes) {
        now.queue_peak_bytes = max64(port->queue_peak_bytes, now.queue_bytes);
    }
    return now;
}

static struct queue_pair_counters pair_since(const struct queue_pair_counters *before,
                                             struct queue_pair_counters now)
{
    now.packets -= before->packets;
    now.resends -= before->resends;
    now.delivered_bytes -= before->delivered_bytes;
    now.drops -= before->drops;
    now.duplicates -= before->duplicates;
    now.bad_icrcs -= before->bad_icrcs;
    now.naks -= before->naks;
    now.rnr_naks -= before->rnr_naks;
    now.timeouts -= before->timeouts;
    now.marks -= before->marks;
    now.cnps -= before->cnps;
    return now;
}

static bool take_link(struct tally_keeper *keeper, uint32_t port, struct tally *tally)
{
    const struct topology *const topology = fabric_topology(keeper->fabric);
    const struct port_counters now = fabric_port_counters(keeper->fabric, port);
    const struct link_tally link = {
        .name = {topology->names[port_sender(topology, port)],
                 topology->names[port_receiver(topology, port)]},
        .address = frame_port_address(topology, port),
        .megabits_per_second = topology->links[port / 2].megabits_per_second,
        .counters = port_since(&keeper->ports[port], now),
    };

    keeper->ports[port] = (struct watched_port){.before = now};

    /* Answers and resends can outlast that, but no link is used for more than all the time. */
    tally->span = max64(tally->span, link.counters.busy);
    return ARRAY_ADD(&tally->links, link);
}

static bool take_pair(struct tally_keeper *keeper, size_t index, struct tally *tally)
{
    if (index == keeper->pairs.count &&
        !ARRAY_ADD(&keeper->pairs, (struct queue_pair_counters){0})) {
        return false;
    }
    const struct queue_pair_counters now = fabric_queue_pair_counters(keeper->fabric, index);
    const struct queue_pair_counters pair = pair_since(&keeper->pairs.items[index], now);
    const bool is_idle = pair.packets == 0 && pair.delivered_bytes == 0 && !pair.has_given_up;

    keeper->pairs.items[index] = now;
    return is_idle || ARRAY_ADD(&tally->pairs, pair);
}

static int compare_pairs(const void *first, const void *second)
{
    const struct queue_pair_counters *const a = first;
    const struct queue_pair_counters *const b = second;

    return a->source != b->source ? (int)a->source - (int)b->source
                                  : (int)a->destination - (int)b->destination;
}

bool tally_take(struct tally_keeper *keeper, picoseconds call_time, struct tally *tally)
{
    bool ok = true;

    *tally = (struct tally){.span = call_time};
    if (call_time == 0 && keeper->first_data != NEVER) {
        tally->span = keeper->last_data - keeper->first_data;
    }
    keeper->first_data = NEVER;
    for (uint32_t port = 0; ok && port < 2 * fabric_topology(keeper->fabric)->link_count; port++) {
        ok = take_link(keeper, port, tally);
    }
    for (size_t index = 0; ok && index < fabric_queue_pair_count(keeper->fabric); index++) {
        ok = take_pair(keeper, index, tally);
    }
    if (tally->pairs.count > 0) {
        qsort(tally->pairs.items, tally->pairs.count, sizeof *tally->pairs.items, compare_pairs);
    }
    return ok;
}

void tally_destroy(struct tally *tally)
{
    free(tally->links.items);
    free(tally->pairs.items);
}

double tally_use(const struct tally *tally, const struct link_tally *link)
{
    return tally->span == 0 ? 0 : (double)link->counters.busy / (double)tally->span;
}
