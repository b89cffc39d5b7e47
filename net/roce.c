#include "net/roce.h"

#include <assert.h>
#include <libdeflate.h>

/* The ICRC takes each bit that may change on the way as a one. These mark them. */
static const uint8_t ipv4_variant[IPV4_BYTES] = {
    [1] = 0xFF,  /* DSCP and ECN */
    [8] = 0xFF,  /* time to live */
    [10] = 0xFF, /* checksum */
    [11] = 0xFF,
};
/* The traffic class, the flow label and the hop limit. */
static const uint8_t ipv6_variant[IPV6_BYTES] = {0x0F, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0xFF};
static const uint8_t transport_variant[UDP_BYTES + BTH_BYTES] = {
    [6] = 0xFF, /* UDP's checksum */
    [7] = 0xFF,
    [UDP_BYTES + 4] = 0xFF, /* FECN, BECN and reserved bits */
};

/* Goes on over a header with the given variant bits, and then over what follows it. */
static uint32_t add_masked(uint32_t crc, const uint8_t *part, size_t bytes, const uint8_t *variant,
                           size_t header_bytes)
{
    uint8_t header[IPV6_BYTES];

    assert(header_bytes <= sizeof header && header_bytes <= bytes);
    for (size_t i = 0; i < header_bytes; i++) {
        header[i] = part[i] | variant[i];
    }
    crc = libdeflate_crc32(crc, header, header_bytes);
    return libdeflate_crc32(crc, part + header_bytes, bytes - header_bytes);
}

uint32_t roce_icrc(const uint8_t *ip, size_t udp_offset, size_t bytes)
{
    const uint64_t local_route_header = UINT64_MAX; /* InfiniBand's, all of it variant */
    uint32_t crc = libdeflate_crc32(0, &local_route_header, sizeof local_route_header);

    assert(udp_offset <= bytes);
    if (ip[0] >> 4 == 6) {
        crc = add_masked(crc, ip, udp_offset, ipv6_variant, sizeof ipv6_variant);
    } else {
        crc = add_masked(crc, ip, udp_offset, ipv4_variant, sizeof ipv4_variant);
    }
    return add_masked(crc, ip + udp_offset, bytes - udp_offset, transport_variant,
                      sizeof transport_variant);
}
