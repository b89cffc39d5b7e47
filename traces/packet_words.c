#include "traces/packet_words.h"

#include <inttypes.h>
#include <limits.h>

#include "core/text.h"

static const struct {
    const char *name;
    const char *word;
    bool has_data;
} verbs[] = {
    {"SEND", "send", true},
    {"WRITE", "write", true},
    {"ACK", "acknowledgement", false},
    {"NAK", "NAK", false},
    {"RNR NAK", "receiver not ready", false},
    {"CNP", "congestion notification", false},
};

const char *packet_verb_name(uint64_t verb)
{
    return verb < ARRAY_LENGTH(verbs) ? verbs[verb].name : "unknown";
}

const char *mishap_words(uint64_t mishap)
{
    static const char *const words[MISHAP_COUNT] = {
        [MISHAP_LOST] = "was lost on",
        [MISHAP_DUPLICATED] = "was duplicated on",
        [MISHAP_REORDERED] = "fell behind on",
        [MISHAP_DELAYED] = "was delayed on",
        [MISHAP_CORRUPTED] = "was corrupted on",
        [MISHAP_LINK_DOWN] = "was lost in an outage of",
        [MISHAP_OVERFLOW] = "found no room in the queue for",
        [MISHAP_BAD_ICRC] = "had a bad ICRC at the end of",
        [MISHAP_NO_ROOM] = "found no room in the NIC at the end of",
        [MISHAP_DEAD_END] = "found its queue pair dead at the end of",
        [MISHAP_MARKED] = "was marked in the queue for",
        [MISHAP_PAUSES] = "made the switch pause",
        [MISHAP_RESUMES] = "left the switch, which resumed",
        [MISHAP_TIMEOUT] = "had no answer in time after it left by",
    };

    return mishap < MISHAP_COUNT ? words[mishap] : "met with something unknown on";
}

void line_add_packet(struct description *line, const struct trace_packet *packet)
{
    const bool is_known = packet->verb < ARRAY_LENGTH(verbs);

    line_add(line, "%s to rank %" PRIu64 ", packet number %" PRIu64,
             is_known ? verbs[packet->verb].word : "unknown", packet->peer, packet->psn);
    if (!is_known || verbs[packet->verb].has_data) {
        line_add(line, ", ");
        line_add_count(line, packet->bytes, "byte");
    }
    if (packet->attempt > 0) {
        line_add(line, ", resend %" PRIu64, packet->attempt);
    }
}

void line_add_mishap(struct description *line, const struct trace_event *event)
{
    const struct trace_fabric *const fabric = &event->fabric;

    line_add(line, "%s %" PRIu64 " to rank %" PRIu64 " %s ", packet_verb_name(fabric->verb),
             fabric->psn, fabric->peer, mishap_words(fabric->mishap));
    line_add_text(line, event->data, event->data_bytes);
    if (fabric->mishap == MISHAP_REORDERED || fabric->mishap == MISHAP_DELAYED) {
        line_add(line, ", by %s ns", grouped(fabric->amount / PS_PER_NS).text);
    } else if (fabric->mishap == MISHAP_CORRUPTED && fabric->message != 0) {
        line_add(line, ": bit %" PRIu64 " of byte %s of its message", fabric->amount % CHAR_BIT,
                 grouped(fabric->amount / CHAR_BIT).text);
    }
}
