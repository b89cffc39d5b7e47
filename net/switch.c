#include "net/switch.h"

#include "net/state.h"

#define NO_LIMIT (UINT64_MAX / 2)

enum {
    PARTS_PER_MILLION = 1000000,
    RESUME_GAP_PACKETS = 2, /* below the threshold, as in the DCQCN paper */
};

static struct port *opposite_of(const struct port *port)
{
    return &port->fabric->ports[port_opposite(port->index)];
}

/*
 * A round trip's worth, and a few packets: the one over the threshold, the one that the pause frame
 * waits for, the one that has begun when it arrives, and a copy of each of those two.
 */
static uint64_t headroom_needed(const struct port *in)
{
    enum {
        PACKETS = 6
    };
    const uint64_t packet_bytes = largest_packet_bytes(in->fabric->config.nic.mtu);
    const picoseconds round_trip = in->delay + opposite_of(in)->delay;

    return (divide_up(round_trip, port_sending_time(in, packet_bytes)) + PACKETS) * packet_bytes;
}

void switch_attach(struct port *in)
{
    const struct switch_config *const config = &in->fabric->config.switches;
    struct switch_buffer *const buffer = in->to_switch;

    buffer->bytes =
        config->port_buffer_bytes ? buffer->bytes + config->port_buffer_bytes : NO_LIMIT;
    in->ingress.headroom_bytes =
        config->headroom_bytes ? config->headroom_bytes : headroom_needed(in);
}

static bool take_shared(struct port *in, uint64_t held_bytes, uint64_t bytes)
{
    if (held_bytes + bytes > switch_free_bytes(in->to_switch)) {
        return false;
    }
    in->to_switch->used_bytes += bytes;
    in->ingress.shared_bytes += bytes;
    return true;
}

static SELDOM void set_paused(struct port *in, const struct packet *cause, bool is_paused)
{
    in->ingress.has_paused = is_paused;
    fabric_note(in, cause, is_paused ? MISHAP_PAUSES : MISHAP_RESUMES, 0);
    FOLLOW(in->fabric, path_ask_for_pause, opposite_of(in), cause);
    port_ask_for_pause(opposite_of(in), is_paused);
}

static bool admit_lossless(struct port *in, const struct packet *packet, uint64_t bytes)
{
    struct ingress *const ingress = &in->ingress;

    if (!ingress->has_paused && take_shared(in, ingress->shared_bytes, bytes)) {
        return true;
    }
    if (ingress->headroom_used_bytes + bytes > ingress->headroom_bytes) {
        return false;
    }
    ingress->headroom_used_bytes += bytes;
    if (!ingress->has_paused) {
        set_paused(in, packet, true);
    }
    return true;
}

/* Random early detection, on the queue that the packet finds. */
static bool draws_mark(struct port *out)
{
    const struct switch_config *const config = &out->fabric->config.switches;
    const uint64_t queue = out->counters.queue_bytes;

    if (queue <= config->mark_from_bytes || queue > config->mark_all_bytes) {
        return queue > config->mark_from_bytes;
    }
    const uint64_t ppm = (queue - config->mark_from_bytes) * config->mark_most_ppm /
                         (config->mark_all_bytes - config->mark_from_bytes);

    return random_below(&out->mark_chance, PARTS_PER_MILLION) < ppm;
}

static SELDOM void mark(struct port *out, struct packet *packet)
{
    packet->ecn = ECN_MARKED;
    packet->pair->counters.marks++;
    out->counters.marks++;
    out->fabric->counts.marked++;
    fabric_note(out, packet, MISHAP_MARKED, 0);
}

bool switch_admit(struct port *in, struct port *out, struct packet *packet)
{
    if (!packet_takes_buffer(packet)) {
        return true;
    }
    const uint64_t bytes = packet->wire_bytes;
    const bool has_room = fabric_uses(in->fabric, CONGESTION_PFC)
                              ? admit_lossless(in, packet, bytes)
                              : take_shared(in, out->counters.queue_bytes, bytes);

    if (!has_room) {
        fabric_drop(out, packet, MISHAP_OVERFLOW);
    } else if (packet->ecn == ECN_CAPABLE && draws_mark(out)) {
        mark(out, packet);
    }
    return has_room;
}

static bool may_resume(const struct port *in)
{
    const struct ingress *const ingress = &in->ingress;
    const uint64_t gap = RESUME_GAP_PACKETS * largest_packet_bytes(in->fabric->config.nic.mtu);

    return ingress->headroom_used_bytes == 0 &&
           (ingress->shared_bytes == 0 ||
            ingress->shared_bytes + gap <= switch_free_bytes(in->to_switch));
}

/* Headroom is given back first, so that it is whole again before the next pause. */
void switch_release(const struct port *out, const struct packet *packet)
{
    struct port *const in = &out->fabric->ports[packet->ports[packet->hop - 1]];
    struct ingress *const ingress = &in->ingress;
    const uint64_t bytes = packet->wire_bytes;
    const uint64_t from_headroom = min64(bytes, ingress->headroom_used_bytes);

    ingress->headroom_used_bytes -= from_headroom;
    ingress->shared_bytes -= bytes - from_headroom;
    in->to_switch->used_bytes -= bytes - from_headroom;
    if (ingress->has_paused && may_resume(in)) {
        set_paused(in, packet, false);
    }
}
