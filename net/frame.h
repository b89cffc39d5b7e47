/*
 * A packet as the bytes on the wire. Only captures and corruption need them.
 * docs/captures.md lists what each field holds.
 */
#ifndef NET_FRAME_H
#define NET_FRAME_H

#include "net/config.h"
#include "net/packet.h"
#include "net/roce.h"

enum {
    MOST_MTU_BYTES = 4096,
    MOST_FRAME_BYTES = ETHERNET_BYTES + IPV4_BYTES + UDP_BYTES + BTH_BYTES + RETH_BYTES +
                       MOST_MTU_BYTES + ICRC_BYTES,
};

/* As a capture has it: without preamble and frame check sequence. */
struct frame {
    size_t length;
    uint8_t bytes[MOST_FRAME_BYTES];
};

/* The address from which the port's frames come. Each end of each link has its own. */
struct mac_address frame_port_address(const struct topology *topology, uint32_t port);

/* The packet as it is on the link of that port. */
void frame_build(struct frame *frame, const struct packet *packet, const struct nic_config *config,
                 const struct topology *topology, uint32_t port);

/* The ICRC that the standard gives a RoCE packet as it is now. It ignores the packet's `icrc`. */
uint32_t frame_icrc(const struct packet *packet, const struct nic_config *config);

#endif
