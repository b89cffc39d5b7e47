/* A user's kernel beside a served card, on the sockets that ACCL's CCLO_BFM uses. */
#ifndef TESTS_SUPPORT_SOCKET_KERNEL_H
#define TESTS_SUPPORT_SOCKET_KERNEL_H

#include "tests/support/socket_card.h"

struct socket_kernel {
    struct socket_link commands;
    struct socket_link from_card;
    struct socket_link to_card;
    char stream[4]; /* the id that it subscribes to */
};

/* Returns once nothing can be lost in either direction. `port` is the cluster's first. */
struct socket_kernel socket_kernel_attach(struct socket_card *card, uint32_t port, uint32_t stream);
void socket_kernel_detach(struct socket_kernel *kernel);

/* Makes a call on the kernel's own connection and controller, which must succeed. */
void socket_kernel_call(struct socket_kernel *kernel, const struct call_words *words);

/* Sends one message for each 64-byte word, and pads the last. */
void socket_kernel_push(struct socket_kernel *kernel, const void *data, size_t bytes);

/* Takes messages that add up to `bytes`. All but the last must end on a whole word. */
void socket_kernel_pull(struct socket_kernel *kernel, void *data, size_t bytes);

#endif
