/*
 * Checks what no single port shows: that the data plane sends no more than it was asked to, and
 * that it announces nothing before memory has it.
 */
#ifndef RTL_HARNESS_ACCOUNTS_H
#define RTL_HARNESS_ACCOUNTS_H

#include "rtl/harness/outputs.h"

enum {
    ACCOUNT_PLACES = 256
};

struct port_fault {
    const char *port;
    const char *what; /* NULL if all is well */
};

/* Zero it first, and after a reset. */
struct accounts {
    /* Moves and packets earn a generous number of bytes, and each beat that is sent spends some. */
    uint64_t credit;

    bool writes_memory[ACCOUNT_PLACES]; /* for each open move */
    uint8_t moves_taken;
    uint8_t moves_ended;
    uint64_t results_announced;
    uint64_t results_stored;

    bool is_within_packet;
    uint64_t messages_announced;
    uint64_t messages_stored;
    uint64_t writes_received;
    uint64_t writes_stored;
    uint64_t awaited_writes[ACCOUNT_PLACES]; /* for each notification that is not shown yet */
    uint8_t notifications_received;
    uint8_t notifications_shown;
};

/* To be called once the cycle has settled, and before its outputs are checked. */
struct port_fault accounts_check(struct accounts *accounts, const struct dataplane_pins *pins,
                                 const struct output_watch outputs[OUTPUT_COUNT]);

void accounts_abandon_moves(struct accounts *accounts);

/* The design has gone idle, so with no move open it needs nothing that it has earned. */
void accounts_rest(struct accounts *accounts);

#endif
