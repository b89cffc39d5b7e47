#include "net/capture/decode.h"

#include <xxhash.h>

#include "net/packet.h"
#include "net/roce.h"

enum {
    COOKED_V1_BYTES = 16,
    COOKED_V2_BYTES = 20,
    COOKED_ADDRESS_BYTES = 8,
    COOKED_V1_ADDRESS_OFFSET = 6,
    COOKED_V2_ADDRESS_OFFSET = 12,
    VLAN_BYTES = 4,

    ETHER_TYPE_IPV6 = 0x86DD,
    ETHER_TYPE_ROCE_V1 = 0x8915,
    MAC_CONTROL_PAUSE = 0x0001,
    PRIORITIES = 8,

    IPV4_FRAGMENT_BITS = 0x3FFF, /* the offset, and "more fragments" */
    IPV6_FRAGMENT_BITS = 0xFFF9,
    EXTENSION_UNIT_BYTES = 8,
    ECN_MASK = 3,
};

/* What the snapshot holds from some header on. */
struct kept {
    const uint8_t *bytes;
    size_t count;
};

static struct kept after(struct kept kept, size_t bytes)
{
    const size_t skipped = min64(bytes, kept.count);

    return (struct kept){kept.bytes + skipped, kept.count - skipped};
}

static void add_to_tap(struct captured_frame *frame, const uint8_t *bytes, size_t count)
{
    frame->tap = XXH3_64bits_withSeed(bytes, count, frame->tap);
}

/* An IP packet. What follows its `total_bytes` is padding or a frame check sequence. */
struct datagram {
    struct kept kept;
    size_t udp_offset;
    size_t total_bytes;
};

static enum icrc_verdict check_icrc(const struct datagram *ip, size_t udp_bytes)
{
    const size_t covered = ip->udp_offset + udp_bytes - ICRC_BYTES;

    if (ip->kept.count < covered + ICRC_BYTES) {
        return ICRC_NOT_CHECKED;
    }
    const uint32_t reversed = big_endian(ip->kept.bytes + covered, ICRC_BYTES);
    const uint32_t stored = __builtin_bswap32(reversed);

    if (stored == roce_icrc(ip->kept.bytes, ip->udp_offset, covered)) {
        return ICRC_GOOD;
    }
    return stored == COYOTE_ICRC || reversed == COYOTE_ICRC ? ICRC_COYOTE : ICRC_BAD;
}

static void decode_target(struct kept reth, struct roce_packet *packet)
{
    packet->has_target = reth.count >= RETH_BYTES;
    if (packet->has_target) {
        packet->target_address =
            (uint64_t)big_endian(reth.bytes, 4) << 32 | big_endian(reth.bytes + 4, 4);
        packet->target_bytes = big_endian(reth.bytes + 12, 4);
    }
}

/* `bytes` counts from the BTH to the end of the ICRC. */
static enum captured_kind decode_transport(struct kept bth, size_t bytes,
                                           struct roce_packet *packet)
{
    if (bth.count < BTH_BYTES) {
        return CAPTURED_TOO_SHORT;
    }
    packet->opcode = bth.bytes[0];
    packet->meaning = opcode_meaning(packet->opcode);
    packet->qp = big_endian(bth.bytes + 5, 3);
    packet->psn = big_endian(bth.bytes + 9, 3);

    const struct kept extension = after(bth, BTH_BYTES);
    const struct kept payload = after(extension, packet->meaning.header_bytes);
    const size_t pad_bytes = bth.bytes[1] >> 4 & 3;
    const size_t overhead = BTH_BYTES + packet->meaning.header_bytes + pad_bytes + ICRC_BYTES;

    if (bytes < overhead) {
        return CAPTURED_MALFORMED;
    }
    if (packet->meaning.action == ACTION_ACK) {
        if (extension.count == 0) {
            return CAPTURED_TOO_SHORT;
        }
        packet->syndrome = extension.bytes[0];
        if ((packet->syndrome & SYNDROME_KIND_MASK) != SYNDROME_ACK) {
            packet->meaning.action = ACTION_NAK;
        }
    }
    if (packet->meaning.has_target) {
        decode_target(after(extension, packet->meaning.target_offset), packet);
    }
    packet->payload_bytes = packet->meaning.action == ACTION_CNP ? 0 : (uint32_t)(bytes - overhead);
    packet->kept_bytes = clip(payload.count, packet->payload_bytes);
    packet->payload = payload.bytes;
    return CAPTURED_ROCE;
}

static enum captured_kind decode_udp(const struct datagram *ip, struct roce_packet *packet)
{
    const struct kept udp = after(ip->kept, ip->udp_offset);

    if (udp.count < UDP_BYTES) {
        return CAPTURED_TOO_SHORT;
    }
    if (big_endian(udp.bytes + 2, 2) != ROCE_UDP_PORT) {
        return CAPTURED_OTHER;
    }
    const size_t bytes = big_endian(udp.bytes + 4, 2);

    if (bytes < UDP_BYTES + BTH_BYTES + ICRC_BYTES || ip->udp_offset + bytes > ip->total_bytes) {
        return CAPTURED_MALFORMED;
    }
    const enum captured_kind kind =
        decode_transport(after(udp, UDP_BYTES), bytes - UDP_BYTES, packet);

    packet->source_port = big_endian(udp.bytes, 2);
    packet->icrc = check_icrc(ip, bytes);
    return kind;
}

static enum captured_kind decode_ipv4(struct kept kept, struct captured_frame *frame)
{
    const uint8_t *const header = kept.bytes;

    if (kept.count < IPV4_BYTES) {
        return CAPTURED_TOO_SHORT;
    }
    const struct datagram ip = {kept, (size_t)4 * (header[0] & 0xF), big_endian(header + 2, 2)};

    if (big_endian(header + 6, 2) & IPV4_FRAGMENT_BITS) {
        return CAPTURED_FRAGMENT;
    }
    if (header[9] != IP_PROTOCOL_UDP || ip.udp_offset < IPV4_BYTES) {
        return CAPTURED_OTHER;
    }
    frame->roce.is_marked = (header[1] & ECN_MASK) == ECN_MARKED;
    frame->roce.identification = big_endian(header + 4, 2);
    frame->roce.source = address_from_ipv4(big_endian(header + 12, 4));
    frame->roce.destination = address_from_ipv4(big_endian(header + 16, 4));
    add_to_tap(frame, header + 8, 1);
    return decode_udp(&ip, &frame->roce);
}

static bool is_extension(uint32_t protocol)
{
    return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_ROUTING || protocol == IPPROTO_AH ||
           protocol == IPPROTO_FRAGMENT || protocol == IPPROTO_DSTOPTS;
}

static size_t extension_bytes(uint32_t protocol, const uint8_t *header)
{
    if (protocol == IPPROTO_AH) {
        return 4 * ((size_t)header[1] + 2);
    }
    return EXTENSION_UNIT_BYTES * (protocol == IPPROTO_FRAGMENT ? 1 : (size_t)header[1] + 1);
}

static enum captured_kind decode_ipv6(struct kept kept, struct captured_frame *frame)
{
    const uint8_t *const header = kept.bytes;

    if (kept.count < IPV6_BYTES) {
        return CAPTURED_TOO_SHORT;
    }
    struct datagram ip = {kept, IPV6_BYTES, IPV6_BYTES + big_endian(header + 4, 2)};
    uint32_t protocol = header[6];

    while (is_extension(protocol)) {
        const struct kept extension = after(kept, ip.udp_offset);

        if (extension.count < EXTENSION_UNIT_BYTES) {
            return CAPTURED_TOO_SHORT;
        }
        if (protocol == IPPROTO_FRAGMENT &&
            (big_endian(extension.bytes + 2, 2) & IPV6_FRAGMENT_BITS)) {
            return CAPTURED_FRAGMENT;
        }
        ip.udp_offset += extension_bytes(protocol, extension.bytes);
        protocol = extension.bytes[0];
    }
    if (protocol != IP_PROTOCOL_UDP) {
        return CAPTURED_OTHER;
    }
    frame->roce.is_marked = (header[1] >> 4 & ECN_MASK) == ECN_MARKED;
    memcpy(&frame->roce.source, header + 8, sizeof frame->roce.source);
    memcpy(&frame->roce.destination, header + 24, sizeof frame->roce.destination);
    add_to_tap(frame, header + 7, 1);
    return decode_udp(&ip, &frame->roce);
}

static enum captured_kind decode_ip(struct kept kept, struct captured_frame *frame)
{
    if (kept.count == 0) {
        return CAPTURED_TOO_SHORT;
    }
    switch (kept.bytes[0] >> 4) {
    case 4:
        return decode_ipv4(kept, frame);
    case 6:
        return decode_ipv6(kept, frame);
    default:
        return CAPTURED_OTHER;
    }
}

/* An opcode, and then a time; or for PFC a bit for each priority, and a time for each. */
static enum captured_kind decode_mac_control(struct kept kept, struct captured_frame *frame)
{
    if (kept.count < 4) {
        return CAPTURED_TOO_SHORT;
    }
    const uint32_t opcode = big_endian(kept.bytes, 2);
    const uint32_t argument = big_endian(kept.bytes + 2, 2);
    const struct kept times = after(kept, 4);

    if (opcode == MAC_CONTROL_PAUSE) {
        return argument != 0 ? CAPTURED_PLAIN_PAUSE : CAPTURED_RESUME;
    }
    if (opcode != MAC_CONTROL_PFC) {
        return CAPTURED_OTHER;
    }
    if (times.count < 2 * PRIORITIES) {
        return CAPTURED_TOO_SHORT;
    }
    for (size_t priority = 0; priority < PRIORITIES; priority++) {
        if (big_endian(times.bytes + 2 * priority, 2) != 0) {
            frame->priorities |= argument & 1U << priority;
        }
    }
    return frame->priorities != 0 ? CAPTURED_PFC_PAUSE : CAPTURED_RESUME;
}

/* 802.1Q, 802.1ad, and what switches used before that. */
static bool is_vlan(uint32_t type)
{
    return type == 0x8100 || type == 0x88A8 || type == 0x9100;
}

static enum captured_kind decode_typed(uint32_t type, struct kept kept,
                                       struct captured_frame *frame)
{
    for (; is_vlan(type); kept = after(kept, VLAN_BYTES)) {
        if (kept.count < VLAN_BYTES) {
            return CAPTURED_TOO_SHORT;
        }
        add_to_tap(frame, kept.bytes, 2);
        type = big_endian(kept.bytes + 2, 2);
    }
    switch (type) {
    case ETHER_TYPE_IPV4:
    case ETHER_TYPE_IPV6:
        return decode_ip(kept, frame);
    case ETHER_TYPE_MAC_CONTROL:
        return decode_mac_control(kept, frame);
    case ETHER_TYPE_ROCE_V1:
        return CAPTURED_ROCE_V1;
    default:
        return CAPTURED_OTHER;
    }
}

static enum captured_kind decode_link(enum link_layer link, struct kept kept,
                                      struct captured_frame *frame)
{
    /* A cooked header's address is padded with whatever was there, which must not count. */
    static const struct {
        size_t bytes;
        size_t type_offset;
        size_t telling_bytes;
        size_t sender_offset;
    } headers[] = {
        [LINK_ETHERNET] = {ETHERNET_BYTES, 2 * MAC_BYTES, 2 * MAC_BYTES, MAC_BYTES},
        [LINK_COOKED_V1] = {COOKED_V1_BYTES, COOKED_V1_BYTES - 2, COOKED_V1_ADDRESS_OFFSET,
                            COOKED_V1_ADDRESS_OFFSET},
        [LINK_COOKED_V2] = {COOKED_V2_BYTES, 0, COOKED_V2_ADDRESS_OFFSET, COOKED_V2_ADDRESS_OFFSET},
    };

    if (link == LINK_RAW_IP) {
        return decode_ip(kept, frame);
    }
    if (kept.count < headers[link].bytes) {
        return CAPTURED_TOO_SHORT;
    }
    size_t telling_bytes = headers[link].telling_bytes;

    if (link != LINK_ETHERNET) {
        telling_bytes += min32(kept.bytes[telling_bytes - 1], COOKED_ADDRESS_BYTES);
    }
    add_to_tap(frame, kept.bytes, telling_bytes);
    memcpy(&frame->sender, kept.bytes + headers[link].sender_offset, sizeof frame->sender);
    return decode_typed(big_endian(kept.bytes + headers[link].type_offset, 2),
                        after(kept, headers[link].bytes), frame);
}

void decode_frame(enum link_layer link, const uint8_t *bytes, size_t kept,
                  struct captured_frame *frame)
{
    *frame = (struct captured_frame){0};
    frame->kind = decode_link(link, (struct kept){bytes, kept}, frame);
}
