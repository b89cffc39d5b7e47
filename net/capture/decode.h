/* Takes a captured frame apart, down to RoCEv2's headers. It trusts nothing in the frame. */
#ifndef NET_CAPTURE_DECODE_H
#define NET_CAPTURE_DECODE_H

#include <stddef.h>

#include "net/capture/address.h"
#include "net/capture/opcodes.h"

enum link_layer {
    LINK_ETHERNET,
    LINK_COOKED_V1,
    LINK_COOKED_V2,
    LINK_RAW_IP,
};

enum captured_kind {
    CAPTURED_ROCE,
    CAPTURED_PFC_PAUSE,
    CAPTURED_PLAIN_PAUSE,
    CAPTURED_RESUME, /* of either kind, with all its times 0 */
    CAPTURED_FRAGMENT,
    CAPTURED_ROCE_V1,
    CAPTURED_OTHER,
    CAPTURED_TOO_SHORT, /* the snapshot ends before it is clear what the frame is */
    CAPTURED_MALFORMED, /* it goes to RoCE's port, but its lengths do not fit together */
    CAPTURED_KIND_COUNT,
};

static inline bool captured_is_flow_control(enum captured_kind kind)
{
    return kind == CAPTURED_PFC_PAUSE || kind == CAPTURED_PLAIN_PAUSE || kind == CAPTURED_RESUME;
}

enum icrc_verdict {
    ICRC_NOT_CHECKED, /* the snapshot lacks it */
    ICRC_GOOD,
    ICRC_BAD,
    ICRC_COYOTE,
};

struct roce_packet {
    struct ip_address source;
    struct ip_address destination;
    uint32_t identification; /* IPv4's, or 0 */
    uint32_t source_port;
    bool is_marked;

    uint8_t opcode;
    struct opcode_meaning meaning;
    uint32_t qp; /* at the destination */
    uint32_t psn;
    uint32_t syndrome; /* of an ACK or NAK */

    bool has_target; /* of a READ or WRITE, unless the snapshot lacks it */
    uint64_t target_address;
    uint32_t target_bytes;

    uint32_t payload_bytes; /* as the headers give it */
    uint32_t kept_bytes;    /* of those, in the snapshot */
    const uint8_t *payload;
    enum icrc_verdict icrc;
};

struct captured_frame {
    uint64_t number; /* from 1, as in Wireshark */
    int64_t time_ns; /* since the first frame */
    enum captured_kind kind;
    uint64_t tap;              /* a hash of what changes along the way: link header and hop limit */
    struct mac_address sender; /* on this link; zeros if the capture does not say */
    uint32_t priorities;       /* a bit for each that a PFC frame pauses */
    struct roce_packet roce;
};

/* Sets all but the number and the time. */
void decode_frame(enum link_layer link, const uint8_t *bytes, size_t kept,
                  struct captured_frame *frame);

/* Most significant byte first. */
static inline uint32_t big_endian(const uint8_t *bytes, size_t count)
{
    uint32_t value = 0;

    for (size_t index = 0; index < count; index++) {
        value = value << 8 | bytes[index];
    }
    return value;
}

#endif
