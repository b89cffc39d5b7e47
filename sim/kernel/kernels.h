/*
 * Users' kernels: plug-ins that sit on a card's streams and make calls. docs/kernels.md says how
 * they behave.
 *
 * To the cluster a kernel is one more client. It acts only through sim/access.h, after the fabric
 * and the cards and before the hosts, so a trace of its run replays without it.
 *
 * But for the first two, these functions take NULL for a cluster that has no kernels.
 */
#ifndef SIM_KERNEL_KERNELS_H
#define SIM_KERNEL_KERNELS_H

#include <stdio.h>

#include "core/registers.h"
#include "model/ports.h"
#include "rtl/module.h"
#include "sim/findings.h"

/* A card that has a kernel leaves its hosts the controllers below this one. */
enum {
    PLUGIN_CONTROLLER = CONTROLLER_COUNT - 1
};

struct kernel_setup {
    const struct module *module;
    struct wave *wave; /* or NULL */
    cycle patience;    /* how long it is clocked while it moves no beat and is not idle */
};

/* What a kernel has done. */
struct kernel_tally {
    const char *name; /* of its module; NULL for a rank that has no kernel */
    uint64_t calls;
    uint64_t failed_calls;
    uint64_t beats_in;
    uint64_t beats_out;
};

struct cluster;
struct kernels;

/* Returns NULL when out of memory. */
struct kernels *kernels_create(struct cluster *cluster);

/* Call it once all cards exist, and before there are hosts. Returns false when out of memory. */
bool kernels_add(struct kernels *kernels, uint32_t rank, const struct kernel_setup *setup);

void kernels_destroy(struct kernels *kernels);

bool kernels_has(const struct kernels *kernels, uint32_t rank);

/* What the clients do. */
void kernels_note_call(struct kernels *kernels, uint32_t rank, uint32_t controller,
                       const struct call_words *words);
void kernels_note_failing(struct kernels *kernels, uint32_t rank);
void kernels_note_reprogram(struct kernels *kernels, uint32_t rank);

/* Returns what has been counted, and counts from zero again. */
struct kernel_tally kernels_take_tally(struct kernels *kernels, uint32_t rank);

/* The first call to fail since the tally was last taken, or NULL. */
const struct finding *kernels_first_failure(const struct kernels *kernels, uint32_t rank);

/* "1 call, 16 beats in, 16 out" */
struct error kernel_tally_describe(const struct kernel_tally *tally);

/* The rest hold only when nothing can move. */

/* Whether it leaves input or an acknowledge untaken, or has a call unfinished or not ended. */
bool kernels_is_stuck(const struct kernels *kernels, uint32_t rank);

/* Whether it has more to send than its card will hold. */
bool kernels_is_pushed_back(const struct kernels *kernels, uint32_t rank);

/* Writes indented lines on those kernels, and on any whose card has a call or is waited for. */
void kernels_explain(const struct kernels *kernels, const bool *is_awaited, FILE *out);

#endif
