#include "net/capture/address.h"

#include <arpa/inet.h>
#include <stdio.h>

enum {
    PREFIX_BYTES = 12
};

static const struct ip_address ipv4_prefix = {{[10] = 0xFF, [11] = 0xFF}};

struct ip_address address_from_ipv4(uint32_t ipv4)
{
    const uint32_t in_order = htonl(ipv4);
    struct ip_address address = ipv4_prefix;

    memcpy(address.bytes + PREFIX_BYTES, &in_order, sizeof in_order);
    return address;
}

struct address_text address_text(const struct ip_address *address)
{
    struct address_text words = {""};

    if (memcmp(address->bytes, ipv4_prefix.bytes, PREFIX_BYTES) == 0) {
        inet_ntop(AF_INET, address->bytes + PREFIX_BYTES, words.text, sizeof words.text);
    } else {
        inet_ntop(AF_INET6, address->bytes, words.text, sizeof words.text);
    }
    return words;
}

struct address_text mac_address_text(const struct mac_address *address)
{
    const uint8_t *const bytes = address->bytes;
    struct address_text words;

    snprintf(words.text, sizeof words.text, "%02x:%02x:%02x:%02x:%02x:%02x", bytes[0], bytes[1],
             bytes[2], bytes[3], bytes[4], bytes[5]);
    return words;
}

bool address_parse(const char *text, struct ip_address *address)
{
    *address = ipv4_prefix;
    return inet_pton(AF_INET, text, address->bytes + PREFIX_BYTES) == 1 ||
           inet_pton(AF_INET6, text, address->bytes) == 1;
}
