/* The options that say when the firmware is flat, and when it takes a tree. */
#ifndef SIM_CLI_OPTIONS_THRESHOLD_H
#define SIM_CLI_OPTIONS_THRESHOLD_H

#include "sim/cli/options/options.h"
#include "sim/run/thresholds.h"

#define THRESHOLD_OPTION_NAMES                                                                     \
    "bcast-flat-ranks", "reduce-flat-ranks", "reduce-flat-bytes", "gather-fan-in",                 \
        "gather-fan-in-bytes"

extern const char *const threshold_option_names[THRESHOLD_COUNT];

/* As typed. */
struct threshold_values {
    uint64_t each[THRESHOLD_COUNT];
};

/* It marks the value as not given. */
struct option_spec threshold_option(struct threshold_values *values, enum threshold threshold);

/* The entries of a table of options. */
#define THRESHOLD_OPTIONS(values)                                                                  \
    threshold_option(values, 0), threshold_option(values, 1), threshold_option(values, 2),         \
        threshold_option(values, 3), threshold_option(values, 4)

struct cclo_thresholds threshold_options_read(const struct threshold_values *values);

#endif
