#include "model/dataplane/packetizer.h"

#include "model/dataplane/depths.h"
#include "model/path/hooks.h"

/* Starts the next burst of a message that has `unsent_bytes` of data left, if it can. */
static bool begin_burst(struct packetizer *packetizer, const struct header *message, bool first,
                        uint32_t unsent_bytes, cycle now)
{
    struct payload_pools *const pools = packetizer->data.pools;
    const uint32_t header_bytes = first && message->type != MESSAGE_WRITE ? HEADER_BYTES : 0;
    const uint32_t data_bytes = min32(unsent_bytes, BURST_BYTES - header_bytes);
    const uint32_t bytes = header_bytes + data_bytes;
    struct fragment *const burst = &packetizer->burst;

    if (!stream_has_data(&packetizer->data, data_bytes, &packetizer->unit, now) ||
        !network_port_has_room(&packetizer->ports->network, bytes, &packetizer->unit)) {
        return false;
    }
    FOLLOW(packetizer->ports, path_begin_send, packetizer, message, data_bytes, bytes);
    *burst = (struct fragment){
        .verb = message->type == MESSAGE_WRITE ? VERB_WRITE : VERB_SEND,
        .peer = message->session,
        .first = first,
        .last = data_bytes == unsent_bytes,
        .to_host = message->host,
        .address = message->address + (header_data_bytes(message) - unsent_bytes),
        .write_bytes = header_data_bytes(message),
    };
    packetizer->busy_until = now + beats_in(bytes);
    if (header_bytes > 0) {
        header_encode(message, payload_extend(pools, &burst->payload, header_bytes));
    }
    if (data_bytes > 0) {
        payload_append(&burst->payload,
                       stream_take(&packetizer->data, data_bytes, packetizer->busy_until));
        payload_truncate(pools, &burst->payload, bytes);
    }
    TAP(packetizer->ports, sends, burst, message);
    packetizer->unsent_bytes = unsent_bytes - data_bytes;
    unit_wake(&packetizer->unit, packetizer->busy_until);
    return true;
}

static bool begin_message(struct packetizer *packetizer, const struct header *message,
                          event_id cause, cycle now)
{
    if (!begin_burst(packetizer, message, true, header_data_bytes(message), now)) {
        return false;
    }
    packetizer->message = *message;
    packetizer->cause = cause;
    packetizer->event = ports_begin_message(packetizer->ports, cause, message);
    return true;
}

/* How many sequence numbers the message uses up. */
static uint32_t numbers_taken(const struct ports *ports, const struct send_job *job,
                              const struct header *message)
{
    if (message->type == MESSAGE_EAGER) {
        return message->stream == 0;
    }
    if (ports_enacts(ports, RENDEZVOUS_ADVANCES_SEQUENCE)) {
        return (uint32_t)divide_up(message->count, max32(job->segment_bytes, 1));
    }
    return 0;
}

static void begin_segment(struct packetizer *packetizer, struct send_job *job, cycle now)
{
    struct ports *const ports = packetizer->ports;
    struct header message = job->header;

    if (message.type == MESSAGE_EAGER) {
        message.count = min32(message.count, job->segment_bytes);
    }
    message.sequence = exchange_read(&ports->exchange, job->outbound);
    if (!begin_message(packetizer, &message, job->move, now)) {
        return;
    }
    const uint32_t next = message.sequence + numbers_taken(ports, job, &message);

    job->header.count -= message.count;
    numbering_check(ports, job->outbound, &message, packetizer->event);
    if (next != message.sequence) {
        ports_write_word(ports, WRITES_OUTBOUND, job->outbound, next);
        ports_trace_outbound(ports, job->outbound, packetizer->event);
    }
}

static void begin_next(struct packetizer *packetizer, cycle now)
{
    struct fifo *const offers = &packetizer->ports->offers;

    if (packetizer->unsent_bytes > 0) {
        begin_burst(packetizer, &packetizer->message, false, packetizer->unsent_bytes, now);
        return;
    }
    if (packetizer->message.type == MESSAGE_WRITE) {
        struct header done = packetizer->message;

        done.type = MESSAGE_DONE;
        begin_message(packetizer, &done, packetizer->cause, now);
        return;
    }
    const struct offer *const offer = fifo_front(offers, &packetizer->unit, now);

    if (offer) {
        if (begin_message(packetizer, &offer->header, offer->cause, now)) {
            TAP(packetizer->ports, takes_offer, &offer->header);
            fifo_pop(offers, now);
        }
        return;
    }
    struct send_job *const job = fifo_front(&packetizer->jobs, &packetizer->unit, now);

    if (job) {
        begin_segment(packetizer, job, now);
    }
}

static void end_burst(struct packetizer *packetizer, cycle now)
{
    const enum message_type type = packetizer->message.type;

    packetizer->burst.message = packetizer->event;
    FOLLOW(packetizer->ports, path_end_send, packetizer);
    network_port_send(&packetizer->ports->network, &packetizer->burst);
    if (packetizer->burst.last && (type == MESSAGE_EAGER || type == MESSAGE_DONE)) {
        const struct send_job *const job = fifo_front(&packetizer->jobs, &packetizer->unit, now);

        if (job->header.count == 0) {
            FIFO_PUSH(&packetizer->statuses, uint32_t, now + 1) = 0;
            fifo_pop(&packetizer->jobs, now);
            ports_stay_busy(packetizer->ports, now + 1);
        }
    }
}

static void step(struct unit *unit, cycle now)
{
    struct packetizer *const packetizer = CONTAINER_OF(unit, struct packetizer, unit);

    if (!unit_reached(unit, packetizer->busy_until, now)) {
        return;
    }
    if (packetizer->burst.payload.bytes > 0) {
        end_burst(packetizer, now);
    }
    begin_next(packetizer, now);
}

bool packetizer_init(struct packetizer *packetizer, struct ports *ports)
{
    packetizer->ports = ports;
    clock_add(&ports->clock, &packetizer->unit, step);
    stream_init(&packetizer->data, &ports->runtime->payloads, RESULT_BEATS);
    return fifo_init(&packetizer->jobs, sizeof(struct send_job), COMMAND_DEPTH) &&
           fifo_init(&packetizer->statuses, sizeof(uint32_t), COMMAND_DEPTH);
}

void packetizer_reset(struct packetizer *packetizer)
{
    fifo_clear(&packetizer->jobs);
    fifo_clear(&packetizer->statuses);
    fifo_clear(&packetizer->ports->offers);
    stream_clear(&packetizer->data);
    payload_clear(packetizer->data.pools, &packetizer->burst.payload);
    packetizer->ports->network.waiting_sender = NULL;
    packetizer->message = (struct header){0};
    packetizer->unsent_bytes = 0;
    packetizer->busy_until = 0;
    fifo_await(&packetizer->jobs, &packetizer->unit, 0);
    fifo_await(&packetizer->ports->offers, &packetizer->unit, 0);
}

void packetizer_destroy(struct packetizer *packetizer)
{
    fifo_destroy(&packetizer->jobs);
    fifo_destroy(&packetizer->statuses);
}
