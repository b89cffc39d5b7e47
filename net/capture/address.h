/* IP addresses of either version, and Ethernet's as text. */
#ifndef NET_CAPTURE_ADDRESS_H
#define NET_CAPTURE_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "net/roce.h"

/* One of IPv4 is held as ::ffff:A.B.C.D, as RoCE's own GIDs hold it. */
struct ip_address {
    uint8_t bytes[16];
};

struct address_text {
    char text[INET6_ADDRSTRLEN];
};

struct ip_address address_from_ipv4(uint32_t ipv4);
struct address_text address_text(const struct ip_address *address);
struct address_text mac_address_text(const struct mac_address *address);
bool address_parse(const char *text, struct ip_address *address);

static inline int address_compare(const struct ip_address *a, const struct ip_address *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes);
}

#endif
