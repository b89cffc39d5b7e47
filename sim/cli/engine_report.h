/* What reports say of the engines that ran. */
#ifndef SIM_CLI_ENGINE_REPORT_H
#define SIM_CLI_ENGINE_REPORT_H

#include "sim/cli/json.h"
#include "sim/engines.h"

/* A line for each engine but the model. Lockstep has agreed unless the cluster has halted. */
void print_engines(const struct engines *engines, uint32_t ranks, bool has_halted);

/* The keys `engine`, which is a name or "mixed", and `engines`, a name for each rank. */
void json_engines(yajl_gen json, const struct engines *engines, uint32_t ranks);

#endif
