/*
 * What runs on each rank of one cluster: its engine, users' plug-ins and firmware, and whether it
 * is in the wave.
 *
 *     const struct engine_choices choices = {.engines = (const char *[]){"rtl:5", NULL}};
 *     struct engines *const engines = engines_open(&choices, config.ranks, &error);
 *
 *     config.engines = engines;
 *     ... create the cluster, run it and destroy it ...
 *     engines_close(engines, &error);
 */
#ifndef SIM_ENGINES_H
#define SIM_ENGINES_H

#include "rtl/engine.h"
#include "sim/firmware/choice.h"
#include "sim/ranges.h"

/* The texts of the options of the same names. What is left zero is not given. Lists end in NULL. */
struct engine_choices {
    const char *const *engines; /* NAME or NAME:RANKS; a later one overrides an earlier */
    const char *const *plugins; /* FILE or FILE:RANKS; native code, so only the user may name it */
    const char *const *firmwares; /* likewise; a later one overrides an earlier */
    bool exact_cycles;
    cycle patience;
    bool no_interlock;
    const char *wave;
    const char *wave_ranks;
    const char *wave_cycles;
};

struct engines;

/* Loads the modules and opens the wave. Returns NULL on error. */
struct engines *engines_open(const struct engine_choices *choices, uint32_t ranks,
                             struct error *error);

/* engines_close will write no wave. Safe on NULL. */
void engines_give_up_wave(struct engines *engines);

/* Writes the wave, once the cluster is gone, and frees all. Safe on NULL. */
bool engines_close(struct engines *engines, struct error *error);

/* In all that follows, NULL stands for the model on every rank. */

/* Its wave and its patience hold for the rank's kernel too, whatever the engine. */
const struct engine_setup *engines_setup(const struct engines *engines, uint32_t rank);

/* Whether no rank has RTL, so that several clusters can use these at once. */
bool engines_are_models(const struct engines *engines);

const struct firmwares *engines_firmwares(const struct engines *engines);

/* A user's design. NULL if the rank has none. */
const struct module *engines_plugin(const struct engines *engines, uint32_t rank,
                                    enum module_kind kind);
const struct module *engines_kernel(const struct engines *engines, uint32_t rank);

/* The results that the rank's reducer plug-in has given so far. */
uint64_t engines_reduced_beats(const struct engines *engines, uint32_t rank);

struct plugin_use {
    const struct module *module;
    enum module_kind kind;
    struct rank_choice ranks;
    uint64_t reduced_beats; /* of a reducer, on all of them */
};

/* Of each plug-in, in the order given. Returns false after the last. */
bool engines_use_of(const struct engines *engines, size_t index, struct plugin_use *use);

/* Fails if writing this file would destroy a plug-in or firmware. The path may be NULL. */
bool engines_spare_plugins(const struct engines *engines, const char *path, struct error *error);

#endif
