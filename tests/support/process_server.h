/* The two servers, started on free ports and ready for requests. */
#ifndef TESTS_SUPPORT_PROCESS_SERVER_H
#define TESTS_SUPPORT_PROCESS_SERVER_H

#include "tests/support/process.h"
#include "tests/support/socket_card.h"
#include "tests/support/socket_ports.h"

enum {
    MOST_SERVED_RANKS = RESERVED_PORTS / 4
};

/* `cclosim serve`, and the ranks of a program that uses it. */
struct served {
    struct process *server;
    uint32_t port;
    uint32_t ranks;
    struct socket_card *cards[MOST_SERVED_RANKS];
};

struct served served_start(uint32_t ranks, const char *options);

/* Opens every card. `settings` may be NULL. */
void served_begin_program(struct served *served, const struct cclo_settings *settings);

/* Closes those that are not NULL. */
void served_end_program(struct served *served);

/* Ends the program and the server, which must exit with `status`. */
void served_stop(struct served *served, int status);

/* Starts the `cclo_emu` of one rank, and waits until it answers. */
struct process *emu_start(uint32_t port, uint32_t rank, uint32_t ranks, const char *options);

/* Reads a word over a connection of its own. */
uint32_t read_word_at(uint32_t port, uint64_t offset);

#endif
