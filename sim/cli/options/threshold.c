#include "sim/cli/options/threshold.h"

const char *const threshold_option_names[THRESHOLD_COUNT] = {THRESHOLD_OPTION_NAMES};

struct option_spec threshold_option(struct threshold_values *values, enum threshold threshold)
{
    static const char *const helps[THRESHOLD_COUNT] = {
        "a rendezvous bcast is flat up to this many ranks (3)",
        "a rendezvous reduction is flat up to this many ranks (4)",
        "and up to this size (32K, or a quarter of a spare if less)",
        "how many ranks write at once in a large rendezvous gather (2)",
        "a gather is large above this size for each rank (32K)",
    };

    values->each[threshold] = UINT64_MAX;
    return number_option(threshold_option_names[threshold], helps[threshold],
                         &values->each[threshold], threshold_least(threshold), UINT32_MAX);
}

struct cclo_thresholds threshold_options_read(const struct threshold_values *values)
{
    struct cclo_thresholds thresholds = {0};

    for (enum threshold threshold = 0; threshold < THRESHOLD_COUNT; threshold++) {
        if (values->each[threshold] <= UINT32_MAX) {
            threshold_give(&thresholds, threshold, (uint32_t)values->each[threshold]);
        }
    }
    return thresholds;
}
