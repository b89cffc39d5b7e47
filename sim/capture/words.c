#include "sim/capture/words.h"

#include <inttypes.h>
#include <stdio.h>

#include "traces/describe.h"

enum {
    MANAGEMENT_QP = 1,
    CM_CLASS = 0x07,
    CM_CLASS_OFFSET = 1,
    CM_ATTRIBUTE_OFFSET = 16,
    CM_FIRST_ATTRIBUTE = 0x10,
    NS_PER_US = 1000,
};

static struct short_text signed_microseconds(const char *sign, uint64_t ns)
{
    struct short_text words;

    snprintf(words.text, sizeof words.text, "%s%.24s.%03u", sign, grouped(ns / NS_PER_US).text,
             (unsigned)(ns % NS_PER_US));
    return words;
}

struct short_text span_in_microseconds(uint64_t ns)
{
    return signed_microseconds("", ns);
}

struct short_text in_microseconds(int64_t ns)
{
    return ns < 0 ? signed_microseconds("-", 0 - (uint64_t)ns) : span_in_microseconds((uint64_t)ns);
}

const char *nak_words(enum tally kind)
{
    switch (kind) {
    case TALLY_SEQUENCE_NAKS:
        return "sequence error";
    case TALLY_RNR_NAKS:
        return "receiver not ready";
    case TALLY_INVALID_REQUEST_NAKS:
        return "invalid request";
    case TALLY_ACCESS_NAKS:
        return "remote access error";
    case TALLY_OPERATION_NAKS:
        return "remote operational error";
    default:
        return "other cause";
    }
}

struct description describe_message(const struct sent_message *message)
{
    struct description line = {""};

    line_add(&line, "%s message, ", message_type_name(message->type));
    line_add_count(&line, message->count, message->type == MESSAGE_ADDRESS ? "element" : "byte");
    if (message->type == MESSAGE_WRITE) {
        return line;
    }
    if (message->tag == TAG_ANY) {
        line_add(&line, ", any tag");
    } else {
        line_add(&line, ", tag %u", message->tag);
    }
    if (message->stream != 0) {
        line_add(&line, ", for stream %d", (int)message->stream - REMOTE_STREAM_BASE);
    } else if (message->type == MESSAGE_EAGER) {
        line_add(&line, ", sequence number %u", message->sequence);
    }
    return line;
}

static void add_header(struct description *line, const struct header *header)
{
    const struct sent_message message = sent_message_of(header, 0);

    line_add(line, ": rank %u's %s", header->source, describe_message(&message).text);
    if (header->type != MESSAGE_EAGER) {
        line_add(line, ", at %s 0x%" PRIx64, header->host ? "host" : "card", header->address);
    }
}

/* The connection manager sets queue pairs up and takes them down, in datagrams to QP 1. */
static void add_management(struct description *line, const struct roce_packet *packet)
{
    static const char *const steps[] = {"connect request", "message receipt", "connect reject",
                                        "connect reply",   "ready to use",    "disconnect request",
                                        "disconnect reply"};

    if (packet->kept_bytes < CM_ATTRIBUTE_OFFSET + 2 ||
        packet->payload[CM_CLASS_OFFSET] != CM_CLASS) {
        return;
    }
    const uint32_t step = big_endian(packet->payload + CM_ATTRIBUTE_OFFSET, 2) - CM_FIRST_ATTRIBUTE;

    line_add(line, ": CM %s", step < ARRAY_LENGTH(steps) ? steps[step] : "message");
}

static void add_operation(struct description *line, const struct roce_packet *packet)
{
    const struct opcode_meaning *const meaning = &packet->meaning;

    if (meaning->service != SERVICE_RC && meaning->service != SERVICE_UNKNOWN) {
        line_add(line, "%s ", service_name(meaning->service));
    }
    if (meaning->action == ACTION_NAK) {
        line_add(line, "NAK, %s", nak_words(nak_tally(packet->syndrome)));
    } else if (meaning->action == ACTION_UNKNOWN) {
        line_add(line, "%s 0x%02x", meaning->name, packet->opcode);
    } else {
        line_add(line, "%s", meaning->name);
    }
    if (packet->payload_bytes > 0) {
        line_add(line, ", ");
        line_add_count(line, packet->payload_bytes, "byte");
    }
    if (packet->has_target) {
        line_add(line, ": ");
        line_add_count(line, packet->target_bytes, "byte");
        line_add(line, " at 0x%" PRIx64, packet->target_address);
    }
    if (meaning->service == SERVICE_UD && packet->qp == MANAGEMENT_QP) {
        add_management(line, packet);
    }
}

static void add_remarks(struct description *line, const struct surveyed_frame *seen)
{
    static const char *const arrivals[] = {
        [ARRIVAL_FILLS_GAP] = "fills a gap",
        [ARRIVAL_AGAIN] = "resend",
        [ARRIVAL_RESTART] = "the numbers start afresh",
    };
    const struct sighting *const sighting = &seen->sighting;

    if (sighting->is_copy) {
        line_add(line, " [seen at another tap]");
    } else if (sighting->arrival == ARRIVAL_AFTER_GAP) {
        line_add(line, " [after a gap of %s]", grouped(sighting->skipped).text);
    } else if (arrivals[sighting->arrival]) {
        line_add(line, " [%s]", arrivals[sighting->arrival]);
    }
    if (seen->frame.roce.is_marked) {
        line_add(line, " [marked]");
    }
    if (seen->frame.roce.icrc == ICRC_BAD) {
        line_add(line, " [bad ICRC]");
    }
}

static void add_priorities(struct description *line, uint32_t priorities)
{
    const char *before = (priorities & (priorities - 1)) == 0 ? " of priority " : " of priorities ";

    for (uint32_t priority = 0; priorities >> priority != 0; priority++) {
        if (priorities >> priority & 1) {
            line_add(line, "%s%u", before, priority);
            before = ",";
        }
    }
}

struct description describe_frame(const struct surveyed_frame *seen)
{
    static const char *const kinds[CAPTURED_KIND_COUNT] = {
        [CAPTURED_PFC_PAUSE] = "PFC pause",
        [CAPTURED_PLAIN_PAUSE] = "pause of the whole link",
        [CAPTURED_RESUME] = "end of a pause",
        [CAPTURED_FRAGMENT] = "IP fragment",
        [CAPTURED_ROCE_V1] = "RoCE v1",
        [CAPTURED_OTHER] = "other traffic",
        [CAPTURED_TOO_SHORT] = "the snapshot ends within its headers",
        [CAPTURED_MALFORMED] = "malformed RoCEv2: its lengths do not fit its headers",
    };
    struct description line = {""};

    if (seen->frame.kind != CAPTURED_ROCE) {
        line_add(&line, "%s", kinds[seen->frame.kind]);
        add_priorities(&line, seen->frame.priorities);
        if (captured_is_flow_control(seen->frame.kind)) {
            line_add(&line, ", from %s", mac_address_text(&seen->frame.sender).text);
        }
        return line;
    }
    add_operation(&line, &seen->frame.roce);
    if (seen->has_header) {
        add_header(&line, &seen->header);
    }
    add_remarks(&line, seen);
    return line;
}
