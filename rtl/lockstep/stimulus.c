#include "rtl/lockstep/stimulus.h"

#include "core/random.h"

enum {
    STALL_ONE_IN = 8,
};

/* Offers the oldest beat that the model has taken and the RTL has not, if there is one. */
static const struct beat *offer_taken(const struct lockstep *lockstep, enum channel channel,
                                      struct axis *pins)
{
    const struct beat *const beat = beats_at(&lockstep->of_model[channel], 0);

    pins->valid = beat != NULL;
    if (beat) {
        memcpy(pins->data, beat->data, BEAT_BYTES);
    }
    return beat;
}

/* What waits in a queue of the card, for RTL that must take it just when the model does. */
static const void *untaken(const struct lockstep *lockstep, const struct fifo *queue, cycle now)
{
    const bool shows = queue->count > 0 && queue->ready[queue->head] <= now;

    return shows && !lockstep->ignores_cycles ? fifo_item(queue, 0) : NULL;
}

static void drive_firmware(struct lockstep *lockstep, cycle now)
{
    const struct ports *const ports = lockstep->ports;
    struct dataplane_pins *const pins = &lockstep->harness.pins;
    const struct move *const move = untaken(lockstep, &ports->moves, now);
    const struct offer *const offer = untaken(lockstep, &ports->offers, now);

    if (!offer_taken(lockstep, CHANNEL_MOVE, &pins->move) && move) {
        move_encode(move, lockstep->next_move_id, pins->move.data);
        pins->move.valid = true;
    }
    if (!offer_taken(lockstep, CHANNEL_OFFER, &pins->offer) && offer) {
        header_encode(&offer->header, pins->offer.data);
        pins->offer.valid = true;
    }
    /* The model may have filled the last place in this cycle, so count only those that show. */
    pins->status.ready =
        lockstep->ignores_cycles || fifo_shown_count(&ports->statuses, now) < ports->statuses.depth;
    pins->notification_room = lockstep->ignores_cycles ? (uint8_t)ports->notifications.depth
                                                       : notification_room(ports, now);
}

static void drive_network(struct lockstep *lockstep, cycle now)
{
    const struct network_port *const network = &lockstep->ports->network;
    struct dataplane_pins *const pins = &lockstep->harness.pins;
    const struct beat *const taken = offer_taken(lockstep, CHANNEL_RX, &pins->rx);
    const struct fragment *const waiting =
        taken || lockstep->ignores_cycles ? NULL : network_port_peek(network, now);

    if (taken) {
        memcpy(pins->rx.user, &taken->packet, sizeof taken->packet);
        pins->rx.last = taken->ends_burst;
    } else if (waiting) {
        const struct burst burst = burst_of_packet(waiting);

        payload_read(&waiting->payload, pins->rx.data, min32(burst.bytes, BEAT_BYTES));
        memcpy(pins->rx.user, &burst, sizeof burst);
        pins->rx.last = burst.bytes <= BEAT_BYTES;
        pins->rx.valid = true;
    }
    pins->tx_room = lockstep->ignores_cycles ? UINT32_MAX : nic_room(network->nic);
    pins->tx.ready = true;
}

static void drive_kernel(struct lockstep *lockstep, cycle now)
{
    const struct stream *const input = &lockstep->ports->kernel.input;
    struct dataplane_pins *const pins = &lockstep->harness.pins;
    const uint32_t waiting = lockstep->ignores_cycles ? 0 : stream_shown_beats(input, now);

    if (!offer_taken(lockstep, CHANNEL_FROM_KERNEL, &pins->from_kernel) && waiting > 0) {
        payload_read(&input->data, pins->from_kernel.data, BEAT_BYTES);
        pins->from_kernel.valid = true;
    }
    pins->kernel_beats =
        (uint8_t)clip(lockstep->of_model[CHANNEL_FROM_KERNEL].count + waiting, BURST_BEATS);
    pins->to_kernel.ready = true;
}

static bool is_valid_address(const struct lockstep *lockstep, const struct burst *burst)
{
    const struct location location = burst_location(burst);
    const struct timed_memory *const memory =
        memories_select(&lockstep->ports->memories, location.host);

    return memory_contains(&memory->contents, location.address, burst->bytes);
}

static struct timed_memory *timing_of(struct lockstep *lockstep, const struct burst *burst)
{
    return memories_select(&lockstep->timing, burst_location(burst).host);
}

static void drive_memory(struct lockstep *lockstep, uint32_t port, cycle now)
{
    struct read_port_pins *const read = &lockstep->harness.pins.reads[port];
    struct write_port_pins *const write = &lockstep->harness.pins.writes[port];
    struct write_answers *const answers = &lockstep->write_answers[port];
    const struct ended_write *const ended = &lockstep->ended_writes[port];

    read->request.ready = read_feed_has_room(&lockstep->reads[port]) && !lockstep->ignores_cycles;
    read_feed_drive(&lockstep->reads[port], &read->data, now);
    write_answers_drive(answers, write, ended->has_ended, now);
    if (ended->has_ended) {
        write_port_book(&answers->port, timing_of(lockstep, &ended->burst), ended->burst.bytes,
                        now);
        write_answers_add(answers, write, !is_valid_address(lockstep, &ended->burst), now);
    }
}

static bool stalls(const struct lockstep *lockstep, enum output output, cycle now)
{
    return lockstep->ignores_cycles && random_at(output, now) % STALL_ONE_IN == 0;
}

static void stall_outputs(struct lockstep *lockstep, cycle now)
{
    struct dataplane_pins *const pins = &lockstep->harness.pins;

    pins->status.ready &= !stalls(lockstep, OUTPUT_STATUS, now);
    pins->tx.ready &= !stalls(lockstep, OUTPUT_TX, now);
    pins->to_kernel.ready &= !stalls(lockstep, OUTPUT_KERNEL, now);
    pins->writes[0].data.ready &= !stalls(lockstep, OUTPUT_WRITE0, now);
    pins->writes[1].data.ready &= !stalls(lockstep, OUTPUT_WRITE1, now);
}

/* Whether the model has read as much as the RTL asks for, or all that it will of this operand. */
static bool can_answer(const struct lockstep *lockstep, uint32_t reader)
{
    const struct beats *const read = &lockstep->of_model[CHANNEL_READ0 + reader];
    const struct axis *const request = &lockstep->harness.pins.reads[reader].request;

    if (!request->valid || read->count == 0 || !read_feed_has_room(&lockstep->reads[reader])) {
        return false;
    }
    return read->count >= beats_in(burst_at(request->data).bytes) ||
           (beats_at(read, read->count - 1)->flags & BURST_LAST);
}

/* The bytes are those that the model got. Memory may hold others by the time the RTL asks. */
static void answer_read(struct lockstep *lockstep, uint32_t reader, cycle now)
{
    struct read_feed *const feed = &lockstep->reads[reader];
    const struct burst burst = burst_at(lockstep->harness.pins.reads[reader].request.data);
    struct payload data = {0};

    if (burst_length_fault(&burst)) {
        harness_fault(&lockstep->harness, output_name(OUTPUT_READ0 + reader),
                      burst_length_fault(&burst));
        return;
    }
    uint8_t *const bytes = payload_extend(feed->pools, &data, beats_in(burst.bytes) * BEAT_BYTES);

    for (uint32_t offset = 0; offset < burst.bytes; offset += BEAT_BYTES) {
        const struct beat *const read =
            beats_at(&lockstep->of_model[CHANNEL_READ0 + reader], offset / BEAT_BYTES);
        struct beat asked = beat_of_burst(&burst, offset, now);

        if (read) {
            memcpy(asked.data, read->data, BEAT_BYTES);
        }
        memcpy(bytes + offset, asked.data, BEAT_BYTES);
        lockstep_note(lockstep, &lockstep->of_rtl[CHANNEL_READ0 + reader], &asked);
    }
    read_port_book(&feed->port, timing_of(lockstep, &burst), burst.bytes, now);
    read_feed_add(feed, data, !is_valid_address(lockstep, &burst));
}

static void serve_read(struct lockstep *lockstep, uint32_t reader, cycle now)
{
    struct read_port_pins *const pins = &lockstep->harness.pins.reads[reader];

    if (lockstep->ignores_cycles) {
        pins->request.ready =
            can_answer(lockstep, reader) && !stalls(lockstep, OUTPUT_READ0 + reader, now);
    }
    if (axis_fires(&pins->request)) {
        answer_read(lockstep, reader, now);
        read_feed_drive(&lockstep->reads[reader], &pins->data, now);
        harness_settle(&lockstep->harness);
    }
}

void stimulus_apply(struct lockstep *lockstep, cycle now)
{
    drive_firmware(lockstep, now);
    drive_network(lockstep, now);
    drive_kernel(lockstep, now);
    drive_memory(lockstep, 0, now);
    drive_memory(lockstep, 1, now);
    stall_outputs(lockstep, now);
    harness_settle(&lockstep->harness);
    serve_read(lockstep, 0, now);
    serve_read(lockstep, 1, now);
}

bool stimulus_follow(struct lockstep *lockstep, cycle now)
{
    const struct dataplane_pins *const pins = &lockstep->harness.pins;
    bool has_stalled = pins->status.valid || pins->tx.valid || pins->to_kernel.valid;

    for (uint32_t port = 0; port < 2; port++) {
        const struct axis *const write = &pins->writes[port].data;

        read_feed_follow(&lockstep->reads[port], &pins->reads[port].data, &lockstep->unit, now);
        write_answers_follow(&lockstep->write_answers[port], &pins->writes[port], &lockstep->unit,
                             now);
        lockstep->ended_writes[port] =
            (struct ended_write){axis_fires(write) && write->last, burst_at(write->user)};
        has_stalled |= write->valid || can_answer(lockstep, port);
    }
    return has_stalled && lockstep->ignores_cycles;
}
