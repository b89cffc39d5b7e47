/* A packet as the bytes on the wire. Only captures and corruption need them. */
#ifndef NET_FRAME_H
#define NET_FRAME_H

#include "net/config.h"
#include "net/packet.h"

/* The ICRC that the standard gives a RoCE packet as it is now. It ignores the packet's `icrc`. */
uint32_t frame_icrc(const struct packet *packet, const struct nic_config *config);

#endif
