#include "sim/capture/messages.h"

#include <stdlib.h>

#include "core/registers.h"
#include "net/roce.h"

enum {
    FIELD_BYTES = 32, /* the rest of a header is zeros */
    MOST_STREAM_FIELD = 255,
    MOST_HELD = 512,
};

static bool has_possible_fields(const struct header *header)
{
    const bool is_eager = header->type == MESSAGE_EAGER && header->count > 0;

    return (is_eager || header->type == MESSAGE_ADDRESS || header->type == MESSAGE_DONE) &&
           header->source < MAX_RANKS && header->stream <= MOST_STREAM_FIELD;
}

static uint64_t send_bytes(const struct header *header)
{
    return (uint64_t)HEADER_BYTES + header_data_bytes(header);
}

static bool may_have_header(const struct roce_packet *packet)
{
    return (packet->opcode == OPCODE_SEND_FIRST || packet->opcode == OPCODE_SEND_ONLY) &&
           packet->payload_bytes >= HEADER_BYTES;
}

bool packet_has_header(const struct roce_packet *packet, struct header *header)
{
    uint8_t bytes[HEADER_BYTES] = {0};
    uint8_t encoded[HEADER_BYTES];

    if (!may_have_header(packet) || packet->kept_bytes < FIELD_BYTES) {
        return false;
    }
    memcpy(bytes, packet->payload, min32(packet->kept_bytes, HEADER_BYTES));
    *header = header_decode(bytes);
    header_encode(header, encoded); /* which shows any bit that no field has */
    return memcmp(bytes, encoded, sizeof bytes) == 0 && has_possible_fields(header) &&
           (packet->meaning.is_last ? send_bytes(header) == packet->payload_bytes
                                    : send_bytes(header) > packet->payload_bytes);
}

bool messages_are_cclo(const struct flow_messages *messages)
{
    return messages->likely_sends > 0 && messages->foreign_sends <= messages->proven_sends;
}

static void tally(struct flow_messages *messages, const struct captured_message *message)
{
    const struct header *const header = &message->header;

    messages->counts[header->type]++;
    if (header->type == MESSAGE_WRITE) {
        return;
    }
    messages->has_many_sources |= messages->has_source && messages->source != header->source;
    if (!messages->has_source) {
        messages->has_source = true;
        messages->source = header->source;
    }
    if (header->type == MESSAGE_EAGER && header->stream == 0) {
        sequences_see(&messages->sequences, header->source, header->sequence, message->frame);
    }
}

static bool release(struct flow_messages *messages, size_t count, const struct flow *flow,
                    struct message_sink *sink)
{
    struct captured_message *const held = messages->held.items;

    for (size_t index = 0; index < count; index++) {
        tally(messages, &held[index]);
        if (sink && !sink->take(sink, flow, &held[index])) {
            return false;
        }
    }
    messages->held.count -= count;
    if (messages->held.count > 0) {
        memmove(held, held + count, messages->held.count * sizeof *held);
    }
    return true;
}

/* How many of the held messages lie before the position. */
static size_t held_before(const struct flow_messages *messages, int64_t position)
{
    size_t count = messages->held.count;

    while (count > 0 && messages->held.items[count - 1].position >= position) {
        count--;
    }
    return count;
}

static bool hold(struct flow_messages *messages, const struct captured_message *message)
{
    const size_t index = held_before(messages, message->position);

    if (!ARRAY_ADD(&messages->held, *message)) {
        return false;
    }
    struct captured_message *const place = &messages->held.items[index];

    memmove(place + 1, place, (messages->held.count - 1 - index) * sizeof *place);
    *place = *message;
    return true;
}

/*
 * A resend stands in for a damaged first sending. That is either held, or was too damaged to be
 * known, and then leaves a vacancy among the held messages.
 */
static bool mend(struct flow_messages *messages, const struct captured_message *message)
{
    const size_t index = held_before(messages, message->position);
    struct captured_message *const held = messages->held.items;

    if (index < messages->held.count && held[index].position == message->position) {
        if (held[index].is_damaged) {
            held[index] = *message;
        }
        return true;
    }
    const bool has_released = messages->held.count >= MOST_HELD / 2;

    return (index == 0 && has_released) || hold(messages, message);
}

static void await_last(struct flow_messages *messages, const struct roce_packet *packet,
                       const struct captured_message *message)
{
    const uint64_t bytes = send_bytes(&message->header);
    const uint64_t full_packets = (bytes - 1) / packet->payload_bytes;

    messages->awaits_last = true;
    messages->awaited =
        (struct number_range){message->position, message->position + (int64_t)full_packets + 1};
    messages->last_bytes = (uint32_t)(bytes - full_packets * packet->payload_bytes);
}

/* A header is proven if its message ends where it says, and refuted if not. */
static void check_length(struct flow_messages *messages, const struct roce_packet *packet,
                         const struct sighting *sighting)
{
    const bool should_be_last = sighting->position + 1 == messages->awaited.end;

    if (!messages->awaits_last || sighting->position <= messages->awaited.first ||
        sighting->position >= messages->awaited.end ||
        (!should_be_last && !packet->meaning.is_last)) {
        return;
    }
    messages->awaits_last = false;
    if (should_be_last && packet->opcode == OPCODE_SEND_LAST &&
        packet->payload_bytes == messages->last_bytes) {
        messages->proven_sends++;
    } else {
        messages->foreign_sends++;
    }
}

static void weigh_start(struct flow_messages *messages, const struct roce_packet *packet,
                        const struct captured_message *message, bool is_known)
{
    if (packet->meaning.action == ACTION_WRITE) {
        messages->hidden_starts += !is_known;
    } else if (is_known) {
        messages->likely_sends++;
        messages->proven_sends += packet->meaning.is_last;
        if (!packet->meaning.is_last) {
            await_last(messages, packet, message);
        }
    } else if (may_have_header(packet) && packet->kept_bytes < FIELD_BYTES) {
        messages->hidden_starts++;
    } else if (packet->meaning.action == ACTION_SEND && !message->is_damaged) {
        messages->foreign_sends++;
    }
}

static bool read_start(const struct roce_packet *packet, struct header *header)
{
    if (packet->meaning.action != ACTION_WRITE) {
        return packet_has_header(packet, header);
    }
    *header = (struct header){
        .type = MESSAGE_WRITE, .count = packet->target_bytes, .address = packet->target_address};
    return packet->has_target;
}

bool messages_see(struct flow_messages *messages, const struct captured_frame *frame,
                  const struct sighting *sighting, struct message_sink *sink)
{
    const struct roce_packet *const packet = &frame->roce;
    struct captured_message message = {.frame = frame->number,
                                       .position = sighting->position,
                                       .is_damaged = packet->icrc == ICRC_BAD};

    if (sighting->arrival == ARRIVAL_UNNUMBERED) {
        return true;
    }
    check_length(messages, packet, sighting);
    if (!packet->meaning.is_first) {
        return true;
    }
    const bool is_known = read_start(packet, &message.header);
    const bool may_mend = packet->icrc == ICRC_GOOD && sighting->flow->requests.of[TALLY_BAD_ICRCS];

    if (sighting->begins_message || (is_known && may_mend)) {
        weigh_start(messages, packet, &message, is_known);
    }
    if (!is_known || (!sighting->begins_message && !may_mend)) {
        return true;
    }
    return (sighting->begins_message ? hold : mend)(messages, &message) &&
           (messages->held.count < MOST_HELD ||
            release(messages, MOST_HELD / 2, sighting->flow, sink));
}

bool messages_finish(struct flow_messages *messages, const struct flow *flow,
                     struct message_sink *sink)
{
    return release(messages, messages->held.count, flow, sink);
}

void messages_free(struct flow_messages *messages)
{
    free(messages->held.items);
}
