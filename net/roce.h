/* RoCEv2 on the wire: what those who build frames and those who read them must agree on. */
#ifndef NET_ROCE_H
#define NET_ROCE_H

#include <stddef.h>
#include <stdint.h>

enum {
    MAC_BYTES = 6,
    ETHERNET_BYTES = 14,
    IPV4_BYTES = 20, /* without options */
    IPV6_BYTES = 40, /* without extension headers */
    UDP_BYTES = 8,
    BTH_BYTES = 12,  /* the base transport header */
    RETH_BYTES = 16, /* the target of a WRITE: address, key and length */
    AETH_BYTES = 4,  /* of an acknowledgement: syndrome and message number */
    CNP_RESERVED_BYTES = 16,
    ICRC_BYTES = 4,
};

enum {
    ETHER_TYPE_IPV4 = 0x0800,
    ETHER_TYPE_MAC_CONTROL = 0x8808,
    MAC_CONTROL_PFC = 0x0101,
    IP_PROTOCOL_UDP = 17,
    ROCE_UDP_PORT = 4791,
    FIRST_CARD_IP = 10 << 24 | 1, /* card N is 10.0.0.1 + N */
};

struct mac_address {
    uint8_t bytes[MAC_BYTES];
};

/* Those of a reliable connection that the cards use. */
enum opcode {
    OPCODE_SEND_FIRST = 0x00,
    OPCODE_SEND_MIDDLE = 0x01,
    OPCODE_SEND_LAST = 0x02,
    OPCODE_SEND_ONLY = 0x04,
    OPCODE_WRITE_FIRST = 0x06,
    OPCODE_WRITE_MIDDLE = 0x07,
    OPCODE_WRITE_LAST = 0x08,
    OPCODE_WRITE_ONLY = 0x0A,
    OPCODE_ACKNOWLEDGE = 0x11,
    OPCODE_CNP = 0x81,
};

/* The first byte of an AETH is one of these kinds, with five bits of detail. */
enum syndrome {
    SYNDROME_ACK = 0x00,     /* with a count of credits */
    SYNDROME_RNR_NAK = 0x20, /* with the code of a delay */
    SYNDROME_NAK = 0x60,     /* with a cause; 0 is a gap in packet numbers */
    SYNDROME_KIND_MASK = 0x60,
    SYNDROME_DETAIL_MASK = 0x1F,
};

/* What Coyote v1 sends in place of an ICRC. Like a true one, it is stored little-endian. */
#define COYOTE_ICRC UINT32_C(0xdeadbeef)

/*
 * The ICRC of the `bytes` from the start of an IPv4 or IPv6 header up to, but without, the ICRC.
 * The UDP header starts at `udp_offset`, and it and the BTH must lie within those bytes.
 */
uint32_t roce_icrc(const uint8_t *ip, size_t udp_offset, size_t bytes);

#endif
