/* TCP ports on 127.0.0.1 that no other test is using, and who listens on them. */
#ifndef TESTS_SUPPORT_SOCKET_PORTS_H
#define TESTS_SUPPORT_SOCKET_PORTS_H

#include <stdint.h>

enum {
    RESERVED_PORTS = 16 /* enough for four ranks */
};

/* Returns the first of RESERVED_PORTS free ports. They stay this program's until it exits. */
uint32_t ports_reserve(void);

/* Listens on a port, as some other program might. The caller closes the descriptor. */
int port_occupy(uint32_t port);

/* Bit N stands for port `first` + N. */
struct listeners {
    uint32_t on_loopback;
    uint32_t elsewhere;
};

struct listeners ports_listeners(uint32_t first);

void port_await_closed(uint32_t port);

#endif
