#include "net/frame.h"

#include <assert.h>
#include <string.h>

enum {
    /* The usual choices: data in the lossless priority 3, and CNPs above it. */
    LOSSLESS_PRIORITY = 3,
    LOSSLESS_DSCP = 26,
    CNP_DSCP = 48,

    FIRST_TTL = 64,
    FIRST_IDENTIFICATION = 0x8000, /* far from the 0 of senders that do not count */
    DONT_FRAGMENT = 0x4000,
    FIRST_SOURCE_PORT = 0xC000,
    SOURCE_PORTS = 0x4000,

    DEFAULT_PARTITION = 0xFFFF,
    FIRST_QUEUE_PAIR = 0x100,
    BECN = 0x40,
    ACK_REQUEST = 0x80,
    CARD_MEMORY_KEY = 1,
    HOST_MEMORY_KEY = 2,
    NO_CREDIT_COUNT = 0x1F,

    PRIORITIES = 8,
    LONGEST_PAUSE = 0xFFFF,
    SHORTEST_FRAME_BYTES = 60,
};

/* Most significant byte first. */
static void store(uint8_t *place, uint64_t value, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++) {
        place[i] = (uint8_t)(value >> 8 * (bytes - 1 - i));
    }
}

static uint8_t *extend(struct frame *frame, size_t bytes)
{
    assert(frame->length + bytes <= sizeof frame->bytes);
    frame->length += bytes;
    return frame->bytes + frame->length - bytes;
}

static void put(struct frame *frame, uint64_t value, size_t bytes)
{
    store(extend(frame, bytes), value, bytes);
}

static void put_zeros(struct frame *frame, size_t bytes)
{
    memset(extend(frame, bytes), 0, bytes);
}

static enum opcode opcode_of(const struct fragment *fragment)
{
    /* By whether it is the first, and whether it is the last. */
    static const enum opcode sends[2][2] = {{OPCODE_SEND_MIDDLE, OPCODE_SEND_LAST},
                                            {OPCODE_SEND_FIRST, OPCODE_SEND_ONLY}};
    static const enum opcode writes[2][2] = {{OPCODE_WRITE_MIDDLE, OPCODE_WRITE_LAST},
                                             {OPCODE_WRITE_FIRST, OPCODE_WRITE_ONLY}};

    switch (fragment->verb) {
    case VERB_SEND:
        return sends[fragment->first][fragment->last];
    case VERB_WRITE:
        return writes[fragment->first][fragment->last];
    case VERB_CNP:
        return OPCODE_CNP;
    default:
        return OPCODE_ACKNOWLEDGE;
    }
}

/* Both ends have the same number for their connection, and no card has one number twice. */
static uint32_t queue_pair_number(const struct packet *packet)
{
    return FIRST_QUEUE_PAIR + packet->source + packet->destination;
}

/* Each flow has its own among the first 128 cards. */
static uint32_t source_port(const struct packet *packet)
{
    return FIRST_SOURCE_PORT + (128 * packet->source + packet->destination) % SOURCE_PORTS;
}

static uint32_t pad_bytes(const struct packet *packet)
{
    const uint64_t bytes = packet->fragment.payload.bytes;

    return (uint32_t)(round_up(bytes, 4) - bytes);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return max64(a, b) - min64(a, b);
}

/* The code whose delay is nearest. */
static uint32_t rnr_timer_code(picoseconds delay)
{
    static const uint32_t microseconds[] = {
        655360, 10,    20,    30,    40,    60,     80,     120,    160,    240,    320,
        480,    640,   960,   1280,  1920,  2560,   3840,   5120,   7680,   10240,  15360,
        20480,  30720, 40960, 61440, 81920, 122880, 163840, 245760, 327680, 491520,
    };
    uint32_t nearest = 0;

    for (uint32_t code = 1; code < ARRAY_LENGTH(microseconds); code++) {
        if (distance(microseconds[code] * PS_PER_US, delay) <
            distance(microseconds[nearest] * PS_PER_US, delay)) {
            nearest = code;
        }
    }
    return nearest;
}

static void put_base_transport_header(struct frame *frame, const struct packet *packet)
{
    const bool is_cnp = packet->fragment.verb == VERB_CNP;

    put(frame, opcode_of(&packet->fragment), 1);
    put(frame, pad_bytes(packet) << 4, 1);
    put(frame, DEFAULT_PARTITION, 2);
    put(frame, is_cnp ? BECN : 0, 1);
    put(frame, queue_pair_number(packet), 3);
    put(frame, packet_is_data(packet) ? ACK_REQUEST : 0, 1);
    put(frame, is_cnp ? 0 : packet->psn, 3);
}

static void put_write_target(struct frame *frame, const struct fragment *fragment)
{
    put(frame, fragment->address, 8);
    put(frame, fragment->to_host ? HOST_MEMORY_KEY : CARD_MEMORY_KEY, 4);
    put(frame, fragment->write_bytes, 4);
}

static void put_acknowledgement(struct frame *frame, uint32_t syndrome, uint32_t msn)
{
    put(frame, syndrome, 1);
    put(frame, msn, 3);
}

static void put_extended_header(struct frame *frame, const struct packet *packet,
                                const struct nic_config *config)
{
    switch (packet->fragment.verb) {
    case VERB_WRITE:
        if (packet->fragment.first) {
            put_write_target(frame, &packet->fragment);
        }
        break;
    case VERB_ACK:
        put_acknowledgement(frame, SYNDROME_ACK | NO_CREDIT_COUNT, packet->msn);
        break;
    case VERB_NAK:
        put_acknowledgement(frame, SYNDROME_NAK, packet->msn);
        break;
    case VERB_NOT_READY:
        put_acknowledgement(frame, SYNDROME_RNR_NAK | rnr_timer_code(config->rnr_delay),
                            packet->msn);
        break;
    case VERB_CNP:
        put_zeros(frame, CNP_RESERVED_BYTES);
        break;
    default:
        break;
    }
}

static uint16_t ip_checksum(const uint8_t header[IPV4_BYTES])
{
    uint32_t sum = 0;

    for (size_t i = 0; i < IPV4_BYTES; i += 2) {
        sum += (uint32_t)header[i] << 8 | header[i + 1];
    }
    while (sum > UINT16_MAX) {
        sum = (sum & UINT16_MAX) + (sum >> 16);
    }
    return (uint16_t)~sum;
}

/* It tells a resend from a sending that is captured twice. Data has even ones, answers odd. */
static uint16_t identification(const struct packet *packet)
{
    return (uint16_t)(FIRST_IDENTIFICATION | (2 * packet->sending + !packet_is_data(packet)));
}

static void store_ip_header(uint8_t ip[IPV4_BYTES], const struct packet *packet, size_t total_bytes)
{
    const uint32_t dscp = packet->fragment.verb == VERB_CNP ? CNP_DSCP : LOSSLESS_DSCP;

    store(ip, 4 << 4 | IPV4_BYTES / 4, 1);
    store(ip + 1, dscp << 2 | packet->ecn, 1);
    store(ip + 2, total_bytes, 2);
    store(ip + 4, identification(packet), 2);
    store(ip + 6, DONT_FRAGMENT, 2);
    store(ip + 8, FIRST_TTL - packet->hop, 1);
    store(ip + 9, IP_PROTOCOL_UDP, 1);
    store(ip + 10, 0, 2);
    store(ip + 12, FIRST_CARD_IP + packet->source, 4);
    store(ip + 16, FIRST_CARD_IP + packet->destination, 4);
    store(ip + 10, ip_checksum(ip), 2);
}

static void store_udp_header(uint8_t udp[UDP_BYTES], const struct packet *packet,
                             size_t total_bytes)
{
    store(udp, source_port(packet), 2);
    store(udp + 2, ROCE_UDP_PORT, 2);
    store(udp + 4, total_bytes, 2);
    store(udp + 6, 0, 2); /* no checksum: RoCE has the ICRC */
}

/* All from the IP header on, but for the ICRC. */
static void put_ip_packet(struct frame *frame, const struct packet *packet,
                          const struct nic_config *config)
{
    const struct payload *const payload = &packet->fragment.payload;
    const size_t start = frame->length;
    uint8_t *const ip = extend(frame, IPV4_BYTES);
    uint8_t *const udp = extend(frame, UDP_BYTES);

    put_base_transport_header(frame, packet);
    put_extended_header(frame, packet, config);
    payload_read(payload, extend(frame, payload->bytes), payload->bytes);
    put_zeros(frame, pad_bytes(packet));

    const size_t total_bytes = frame->length - start + ICRC_BYTES;

    store_ip_header(ip, packet, total_bytes);
    store_udp_header(udp, packet, total_bytes - IPV4_BYTES);
}

static void put_icrc(struct frame *frame, const struct packet *packet,
                     const struct nic_config *config)
{
    uint32_t icrc = packet->icrc;

    if (config->profile == ROCE_COYOTE_V1) {
        icrc = COYOTE_ICRC;
    } else if (!packet->is_damaged) {
        icrc = roce_icrc(frame->bytes + ETHERNET_BYTES, IPV4_BYTES, frame->length - ETHERNET_BYTES);
    }
    put(frame, __builtin_bswap32(icrc), ICRC_BYTES);
}

static void put_ethernet_header(struct frame *frame, struct mac_address destination,
                                struct mac_address source, uint32_t type)
{
    memcpy(extend(frame, MAC_BYTES), destination.bytes, MAC_BYTES);
    memcpy(extend(frame, MAC_BYTES), source.bytes, MAC_BYTES);
    put(frame, type, 2);
}

/* IEEE 802.1Qbb. A time of 0 ends a pause. */
static void put_pause_frame(struct frame *frame, struct mac_address source, uint32_t time)
{
    const struct mac_address neighbour = {{0x01, 0x80, 0xC2, 0x00, 0x00, 0x01}};

    put_ethernet_header(frame, neighbour, source, ETHER_TYPE_MAC_CONTROL);
    put(frame, MAC_CONTROL_PFC, 2);
    put(frame, 1 << LOSSLESS_PRIORITY, 2);
    for (uint32_t priority = 0; priority < PRIORITIES; priority++) {
        put(frame, priority == LOSSLESS_PRIORITY ? time : 0, 2);
    }
    put_zeros(frame, SHORTEST_FRAME_BYTES - frame->length);
}

struct mac_address frame_port_address(const struct topology *topology, uint32_t port)
{
    const uint32_t node = port_sender(topology, port);
    struct mac_address address = {{0x02}}; /* locally administered */

    /* Link N is that of card N, so a card's address ends in its rank. */
    store(address.bytes + 1, node < topology->ranks ? 0 : node - topology->ranks + 1, 2);
    store(address.bytes + 3, port / 2, 3);
    return address;
}

void frame_build(struct frame *frame, const struct packet *packet, const struct nic_config *config,
                 const struct topology *topology, uint32_t port)
{
    const struct mac_address source = frame_port_address(topology, port);

    frame->length = 0;
    if (packet_is_pfc(packet)) {
        put_pause_frame(frame, source, packet->fragment.verb == VERB_PAUSE ? LONGEST_PAUSE : 0);
        return;
    }
    put_ethernet_header(frame, frame_port_address(topology, port_opposite(port)), source,
                        ETHER_TYPE_IPV4);
    put_ip_packet(frame, packet, config);
    put_icrc(frame, packet, config);
}

uint32_t frame_icrc(const struct packet *packet, const struct nic_config *config)
{
    struct frame frame;

    frame.length = 0;
    put_ip_packet(&frame, packet, config);
    return roce_icrc(frame.bytes, IPV4_BYTES, frame.length);
}
