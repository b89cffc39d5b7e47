/* `cclosim diff` for a capture and a trace, or two captures. */
#ifndef SIM_CLI_CAPTURE_DIFF_H
#define SIM_CLI_CAPTURE_DIFF_H

#include "sim/capture/comparison.h"
#include "sim/cli/cli.h"
#include "sim/cli/options/options.h"

struct capture_diff_options {
    struct word_list hosts;
    uint64_t run; /* of the trace; 0 is all */
    uint64_t all_pairs;
};

enum exit_status diff_captures(const char *const paths[DIFF_SIDES],
                               const struct capture_diff_options *options, bool as_json);

void print_comparison(const struct comparison *comparison);
void print_comparison_json(const struct comparison *comparison);

#endif
