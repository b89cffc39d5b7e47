/*
 * The CCLO's messages in one flow of a capture. The first packet of a message tells all about it,
 * so only those are kept, and only until no resend can come before them any more.
 */
#ifndef SIM_CAPTURE_MESSAGES_H
#define SIM_CAPTURE_MESSAGES_H

#include "model/message.h"
#include "net/capture/flow.h"
#include "sim/capture/sequences.h"

enum {
    MESSAGE_TYPES = MESSAGE_DONE + 1
};

struct captured_message {
    struct header header; /* of a WRITE, only the type, count and address */
    uint64_t frame;
    int64_t position;
    bool is_damaged;
};

struct message_sink {
    /* Gets a flow's messages in the order of their packet numbers. False is out of memory. */
    bool (*take)(struct message_sink *sink, const struct flow *flow,
                 const struct captured_message *message);
};

/* A zeroed one has seen nothing. */
struct flow_messages {
    uint64_t counts[MESSAGE_TYPES];
    struct sequences sequences;
    bool has_source;
    bool has_many_sources; /* as with several communicators */
    uint32_t source;

    /* SENDs that look like the CCLO's, that are as long as their header says, and all others. */
    uint64_t likely_sends;
    uint64_t proven_sends;
    uint64_t foreign_sends;
    uint64_t hidden_starts; /* the snapshot ends before the header, or the WRITE's length */

    /* Where the latest SEND of several packets must end, if its header is one. */
    bool awaits_last;
    struct number_range awaited;
    uint32_t last_bytes;

    ARRAY_OF(struct captured_message) held;
};

/* Whether the packet starts a SEND with what can be a CCLO header. */
bool packet_has_header(const struct roce_packet *packet, struct header *header);

/* Whether the flow's SENDs so far are the CCLO's. */
bool messages_are_cclo(const struct flow_messages *messages);

/* These give false when out of memory. The sink may be NULL. */
bool messages_see(struct flow_messages *messages, const struct captured_frame *frame,
                  const struct sighting *sighting, struct message_sink *sink);
bool messages_finish(struct flow_messages *messages, const struct flow *flow,
                     struct message_sink *sink);

void messages_free(struct flow_messages *messages);

#endif
