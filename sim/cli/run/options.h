/* The command line of `cclosim run`. */
#ifndef SIM_CLI_RUN_OPTIONS_H
#define SIM_CLI_RUN_OPTIONS_H

#include "sim/cli/options/algorithm.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/options/errata.h"
#include "sim/cli/options/network.h"
#include "sim/cli/options/threshold.h"
#include "sim/cli/options/watch.h"

#define NOT_GIVEN UINT64_MAX

enum {
    MOST_RUNS = 100000,
};

/* As typed. A setting of 0 has not been given. */
struct run_values {
    int argc;
    char **argv;
    const char *subject;
    const char *algorithm;
    uint64_t ranks;
    uint64_t root;
    uint64_t count;
    uint64_t function;
    uint64_t type;
    uint64_t wire_type;
    uint64_t placement;
    uint64_t rx_buffers;
    uint64_t rx_buffer_bytes;
    uint64_t max_eager_bytes;
    uint64_t max_segment_bytes;
    uint64_t spare_bytes;
    struct threshold_values thresholds;
    uint64_t runs;
    uint64_t seed;
    uint64_t no_payload;
    uint64_t traffic;
    uint64_t critical_path;
    uint64_t json;
    struct word_list inputs;
    const char *output;
    uint64_t output_rank;
    const char *trace;
    const char *junit;
    struct errata_values errata;
    struct network_values network;
    struct engine_values engines;
    struct watch_values watch;
};

/* Whatever these return, end with run_values_destroy. The second prints nothing. */
enum parse_result run_values_parse(int argc, char **argv, struct run_values *values);
bool run_values_read(int argc, char **argv, struct run_values *values, struct error *error);
void run_values_destroy(struct run_values *values);

/* Whether the option was typed, by its long name. */
bool run_values_give(const struct run_values *values, const char *option);

/* Refuses the options that describe one operation. */
bool run_values_suit_scenario(const struct run_values *values, struct error *error);

#endif
