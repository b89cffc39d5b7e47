/*
 * Joins a data plane that is RTL to a card: to its firmware, memories, NIC and kernel.
 *
 * The bridge decides nothing. It turns queues into beats and beats into bursts, and tells traces
 * and monitors what it sees on the pins. A burst takes effect in the cycle after its last beat.
 */
#ifndef RTL_BRIDGE_BRIDGE_H
#define RTL_BRIDGE_BRIDGE_H

#include "rtl/bridge/ledger.h"
#include "rtl/harness/harness.h"
#include "rtl/harness/memory_pins.h"

enum {
    HELD_NOTIFICATIONS = 8,
    OFFERS_IN_FLIGHT = 256,
};

/* A burst that the design is sending. */
struct sink {
    struct burst burst;
    uint8_t dest;
    bool is_whole;
    uint32_t bytes;
    uint8_t data[BURST_BYTES];
};

/* The packet that the design is offered. */
struct source {
    struct burst burst;
    bool is_taken; /* from the NIC, with its first beat */
    uint32_t fed_bytes;
    uint8_t data[BURST_BYTES];
};

struct bridge {
    struct dataplane interface;
    struct ports *ports;
    struct unit unit;
    struct harness harness;
    struct ledger ledger;
    bool is_started;
    const struct unit *waiting_prober;

    struct notification held[HELD_NOTIFICATIONS]; /* given, and not yet shown */
    uint32_t held_count;
    event_id offer_causes[OFFERS_IN_FLIGHT];
    uint8_t offers_taken;
    uint8_t offers_sent;

    struct read_feed reads[2];
    struct write_answers write_answers[2];
    struct sink writes[2];
    struct sink to_kernel;

    struct sink tx;
    event_id tx_event;     /* of the message under way, or the latest */
    uint64_t unsent_bytes; /* likewise */
    struct source rx;
};

/* Takes a struct engine_setup. */
dataplane_factory bridge_create;

/* Each side drives its inputs, acts on what the design gives, and follows the settled pins. */

void firmware_side_drive(struct bridge *bridge, cycle now);
void firmware_side_take_move(struct bridge *bridge, cycle now);
void firmware_side_take_offer(struct bridge *bridge, cycle now);
void firmware_side_notify(struct bridge *bridge, cycle now);
void firmware_side_retire(struct bridge *bridge, cycle now);

/* Those that return a bool say whether they have changed an input. */
void memory_side_drive(struct bridge *bridge, cycle now);
bool memory_side_read(struct bridge *bridge, uint32_t reader, cycle now);
bool memory_side_write(struct bridge *bridge, uint32_t port, cycle now);
void memory_side_follow(struct bridge *bridge, cycle now);

void network_side_drive(struct bridge *bridge, cycle now);
bool network_side_post(struct bridge *bridge);
bool network_side_hold_back(struct bridge *bridge);
void network_side_send(struct bridge *bridge);
void network_side_receive(struct bridge *bridge, cycle now);

void kernel_side_drive(struct bridge *bridge, cycle now);
void kernel_side_output(struct bridge *bridge, bool from_network, cycle now);
void kernel_side_follow(struct bridge *bridge, cycle now);

/* Adds the beat, if one moves. `burst` is where its tuser describes the burst. */
void sink_follow(struct sink *sink, const struct axis *axis, const uint8_t *burst);

/* The whole burst, which leaves the sink. */
struct payload sink_take(struct sink *sink, struct memories *memories);

static inline void sink_clear(struct sink *sink)
{
    sink->is_whole = false;
    sink->bytes = 0;
}

#endif
