/*
 * Clocks a data plane that is RTL, with its reduction unit if that is a user's. Its owner drives
 * the input pins, and reads the output pins, in each cycle that matters:
 *
 *   harness_begin_cycle, drive, harness_settle (as often as inputs change), harness_end_cycle
 *
 * The edge that ends a cycle comes only when the next is begun. So a command that a host gives in
 * between still joins that edge, and idle cycles cost nothing.
 */
#ifndef RTL_HARNESS_HARNESS_H
#define RTL_HARNESS_HARNESS_H

#include "rtl/engine.h"
#include "rtl/harness/accounts.h"
#include "rtl/harness/control.h"
#include "rtl/harness/outputs.h"
#include "rtl/harness/reducer_link.h"

struct harness {
    struct ports *ports;
    const struct engine_setup *setup;
    const struct exchange *exchange; /* what the design reads */
    struct instance *design;
    struct dataplane_pins pins;
    struct reducer_link reducer;
    struct control control;

    bool is_powered;
    cycle now;
    struct exchange_read_pins served[EXCHANGE_READ_PORTS]; /* in this cycle */
    struct output_watch outputs[OUTPUT_COUNT];
    struct accounts accounts;
    struct report_pins report; /* as the latest cycle ended */
    cycle silent_cycles;       /* in which it was active, and nothing moved */
    struct error silence;      /* whose fault that is, once the patience has run out */
};

/* If it fails, it halts the runtime. End with harness_destroy either way. */
void harness_init(struct harness *harness, struct ports *ports, const struct engine_setup *setup,
                  const struct exchange *exchange);
void harness_destroy(struct harness *harness);

/* The lines of struct dataplane. A start holds from the next cycle, and the others at once. */
void harness_start(struct harness *harness);
void harness_reset(struct harness *harness);
void harness_abandon(struct harness *harness);

/* Whether a receive would find this message now. */
bool harness_probe(struct harness *harness, const struct header *wanted, cycle now);

/* Returns false if the pins mean nothing in this cycle, since a reset is under way. */
bool harness_begin_cycle(struct harness *harness, cycle now);
void harness_settle(struct harness *harness);

/* Checks what the design did. Returns whether the design needs the next cycle too. */
bool harness_end_cycle(struct harness *harness, bool awaits_memory);

/* NULL, or which design has worked for all of its patience and moved nothing. */
const char *harness_silence(const struct harness *harness);

/* Halts the runtime for what the data plane did on a port. */
void harness_fault(const struct harness *harness, const char *port, const char *what);

#endif
