#include <stdlib.h>

#include "net/packet.h"
#include "sim/capture/traffic.h"

struct scan {
    struct traffic *traffic;
    struct trace_state *state;
    struct host *hosts; /* by rank */
};

/* The rank's own entry in the call's communicator has its address. */
static void see_call(struct scan *scan, const struct trace_event *event)
{
    const struct rank_state *const own = &scan->state->ranks[event->rank];
    const uint32_t comm = (uint32_t)event->call.comm;
    const uint32_t local_rank = rank_state_word(own, (uint64_t)comm + COMM_LOCAL_RANK);
    struct host *const host = &scan->hosts[event->rank];

    if (event->call.operation < OP_SEND || event->call.operation == OP_NOP) {
        return;
    }
    host->address = address_from_ipv4(rank_state_member(own, comm, local_rank).ip);
    host->rank = event->rank;
    host->basis = BASIS_HEADERS;
    host->has_doubtful_source |= local_rank != event->rank;
}

static bool see_message(struct scan *scan, const struct trace_event *event)
{
    const struct trace_message *const traced = &event->message;

    if (traced->type > MESSAGE_DONE || traced->peer >= scan->state->rank_count) {
        return true;
    }
    const struct header header = {
        .type = (enum message_type)traced->type,
        .count = (uint32_t)traced->count,
        .tag = (uint32_t)traced->tag,
        .sequence = (uint32_t)traced->sequence,
        .stream = (uint32_t)traced->stream,
    };
    const struct sent_message message = sent_message_of(&header, event->id);
    struct route *const route =
        traffic_route(scan->traffic, (struct rank_pair){event->rank, (uint32_t)traced->peer});

    return route && route_add(route, &message);
}

static bool see_packet(struct scan *scan, const struct trace_event *event)
{
    const struct trace_packet *const packet = &event->packet;
    const bool is_data = packet->verb == VERB_SEND || packet->verb == VERB_WRITE;
    const bool is_nak = packet->verb == VERB_NAK || packet->verb == VERB_NOT_READY;
    const uint32_t peer = (uint32_t)packet->peer;
    const int64_t now = (int64_t)(event->time / PS_PER_NS);

    if ((!is_data && !is_nak) || packet->peer >= scan->state->rank_count) {
        return true;
    }
    struct route *const route =
        traffic_route(scan->traffic, is_data ? (struct rank_pair){event->rank, peer}
                                             : (struct rank_pair){peer, event->rank});

    if (!route) {
        return false;
    }
    const struct traffic_counts one = {.packets = is_data,
                                       .resends = is_data && packet->attempt > 0,
                                       .naks = is_nak,
                                       .first_ns = now,
                                       .last_ns = now};

    traffic_counts_add(&route->counts, &one);
    if (is_data) {
        route->latest_sent = max64(route->latest_sent, event->cause);
    }
    return true;
}

static bool see(struct scan *scan, const struct trace_event *event)
{
    switch (event->kind) {
    case TRACE_CALL:
        see_call(scan, event);
        return true;
    case TRACE_MESSAGE:
        return see_message(scan, event);
    case TRACE_PACKET:
        return see_packet(scan, event);
    default:
        return true;
    }
}

/* No capture could show the messages that a hang has left in the NIC. */
static void drop_unsent(struct route *route)
{
    for (size_t strand = 0; strand < STRAND_COUNT; strand++) {
        struct sent_messages *const list = &route->strands[strand];

        while (list->each.count > 0 &&
               list->each.items[list->each.count - 1].place > route->latest_sent) {
            list->each.count--;
            route->counts.messages--;
        }
    }
}

static bool scan_all(struct scan *scan, struct trace_reader *reader, uint64_t run)
{
    struct traffic *const traffic = scan->traffic;
    const struct trace_event *event = NULL;

    while ((event = trace_reader_next(reader))) {
        trace_state_apply(scan->state, event);
        if (event->rank != NO_RANK && (run == 0 || scan->state->ranks[event->rank].run == run) &&
            !see(scan, event)) {
            return false;
        }
    }
    for (size_t index = 0; index < traffic->routes.count; index++) {
        drop_unsent(traffic->routes.items[index]);
    }
    for (uint32_t rank = 0; rank < scan->state->rank_count; rank++) {
        if (scan->hosts[rank].basis != BASIS_NONE &&
            !ARRAY_ADD(&traffic->hosts.each, scan->hosts[rank])) {
            return false;
        }
    }
    return !scan->state->out_of_memory;
}

bool traffic_read_trace(struct traffic *traffic, struct trace_reader *reader, uint64_t run)
{
    const struct trace_header *const header = trace_reader_header(reader);
    struct scan scan = {traffic, trace_state_create(header),
                        calloc(header->ranks, sizeof(struct host))};
    const bool has_memory = scan.state && scan.hosts && scan_all(&scan, reader, run);
    struct error note;

    traffic->runs = trace_reader_extent(reader).run;
    traffic->is_complete = trace_reader_ending(reader, &note) == TRACE_WHOLE;
    if (scan.state) {
        trace_state_destroy(scan.state);
    }
    free(scan.hosts);
    return has_memory;
}
