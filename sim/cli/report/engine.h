/* What reports say of the engines that ran. */
#ifndef SIM_CLI_REPORT_ENGINE_H
#define SIM_CLI_REPORT_ENGINE_H

#include "sim/cli/json.h"
#include "sim/engines.h"

/* A line for each engine but the model. Lockstep has agreed unless the cluster has halted. */
void print_engines(const struct engines *engines, uint32_t ranks, bool has_halted);

/* A line for each firmware, data plane and reducer of a user's, with what a reducer has done. */
void print_plugins(const struct engines *engines, uint32_t ranks, bool has_several_runs);

/* Warnings, on stderr. */
void say_misspelt_ports(const struct engines *engines);
void say_shared_helpers(const struct engines *engines);
void say_unused_reducers(const struct engines *engines);
void say_held_moves(const struct engines *engines);
void say_errata_without_effect(const struct engines *engines, uint32_t ranks, errata_set enacted);

/* The keys `engine`, which is a name or "mixed", `engines`, a name for each rank, `plugins` and
 * `firmware`. */
void json_engines(yajl_gen json, const struct engines *engines, uint32_t ranks);

#endif
