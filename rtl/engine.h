/* The engines that can run a card's data plane. */
#ifndef RTL_ENGINE_H
#define RTL_ENGINE_H

#include "model/dataplane.h"
#include "rtl/module.h"

enum engine_kind {
    ENGINE_MODEL,
    ENGINE_RTL,      /* Verilator's C++ model */
    ENGINE_SYSTEMC,  /* the same RTL, under the SystemC kernel */
    ENGINE_LOCKSTEP, /* the model runs the card, and the RTL is compared with it */
};

/* By enum engine_kind, and then NULL. */
extern const char *const engine_names[];

enum {
    ENGINE_MAX_RANKS = 1024, /* the RTL has this many sessions */
    ENGINE_DEFAULT_PATIENCE = 100000,
};

/* All but the kind is for the engines that run RTL. */
struct engine_setup {
    enum engine_kind kind;
    const struct module *dataplane;
    const struct module *reducer; /* NULL for the data plane's own */
    struct wave *wave;            /* or NULL */
    bool ignores_cycles;          /* lockstep compares only bytes and order, as users' RTL needs */
    cycle patience;               /* RTL that works this long and moves no beat has hung */
    uint64_t *reduced_beats;      /* counts the results of `reducer`; or NULL */
};

/*
 * Takes a struct engine_setup, which must outlive the card. What goes wrong later, such as a
 * difference in lockstep or a broken handshake, halts the runtime.
 */
dataplane_factory engine_create;

#endif
