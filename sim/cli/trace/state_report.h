/* The state of one rank, in the layout of ACCL's dumps or as JSON. */
#ifndef SIM_CLI_TRACE_STATE_REPORT_H
#define SIM_CLI_TRACE_STATE_REPORT_H

#include "sim/cli/json.h"
#include "traces/state.h"

void print_rank_state(const struct trace_header *header, const struct trace_state *state,
                      uint32_t rank, cycle now);

/* Writes an element of an array. */
void json_rank_state(yajl_gen json, const struct trace_header *header,
                     const struct trace_state *state, uint32_t rank);

#endif
