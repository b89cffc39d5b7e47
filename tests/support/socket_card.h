/* One rank of a program that drives a served cluster: libcclo over the command socket. */
#ifndef TESTS_SUPPORT_SOCKET_CARD_H
#define TESTS_SUPPORT_SOCKET_CARD_H

#include "host/device.h"
#include "tests/support/socket_link.h"

/* libcclo takes the first two controllers, which leaves the last to a kernel. */
enum {
    KERNEL_CONTROLLER = 2
};

struct socket_card {
    struct cclo_device device;
    struct socket_link link;
    struct cclo *cclo;
    struct cclo_comm *world;

    uint64_t next_address;
    bool is_busy[KERNEL_CONTROLLER];
    struct call_words last_call;
};

/* `port` is the cluster's first. `settings` may be NULL. */
struct socket_card *socket_card_open(uint32_t port, uint32_t rank, uint32_t ranks,
                                     const struct cclo_settings *settings);

/* Ends as a program should, with a soft reset. */
void socket_card_close(struct socket_card *card);

/* Ends as a killed program does: the connection drops, whatever is under way. */
void socket_card_abandon(struct socket_card *card);

void socket_card_check(const struct socket_card *card, enum cclo_status status);

/* The words of a call on float32 in the world, for a test to complete and start by hand. */
struct call_words socket_card_words(struct socket_card *card, enum operation operation);

/* A buffer of int32 in card memory that counts up from `first`. */
struct cclo_buffer *socket_card_ramp(struct socket_card *card, int32_t first, uint32_t count);
void assert_holds_ramp(const struct cclo_buffer *buffer, int32_t first, uint32_t count);

/* A recv of int32 that has been started. */
struct pending_recv {
    struct socket_card *card;
    struct cclo_request *request;
    struct cclo_buffer *buffer;
    uint32_t count;
};

struct pending_recv socket_card_start_recv(struct socket_card *card, uint32_t count, uint32_t rank,
                                           uint32_t tag);

/* Sends a ramp to a recv, and checks what arrives. */
void assert_send_ends(struct socket_card *sender, uint32_t tag, const struct pending_recv *recv);

/* Waits for the server to fail the recv. */
void assert_times_out(const struct pending_recv *recv);

/* Checks that a short message gets from one to the other. */
void assert_can_send(struct socket_card *sender, struct socket_card *receiver);

#endif
