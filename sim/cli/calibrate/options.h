/* The command line of `cclosim calibrate`, and the problem that it poses. */
#ifndef SIM_CLI_CALIBRATE_OPTIONS_H
#define SIM_CLI_CALIBRATE_OPTIONS_H

#include "sim/calibrate/columns.h"
#include "sim/calibrate/predict.h"
#include "sim/cli/options/network.h"

/* As typed. */
struct calibrate_values {
    struct word_list files;
    const char *output;
    struct word_list columns[OPTION_COLUMN_COUNT]; /* each word is VALUE or PATH=VALUE */
    const char *time_column;
    const char *time_unit;
    uint64_t decimal_mark; /* 0 to find out, 1 for a point, 2 for a comma */
    const char *host_overhead;
    struct word_list fixed;
    struct word_list freed;
    uint64_t held_out_percent;
    uint64_t seed;
    uint64_t jobs;
    uint64_t json;
    struct network_values network;
};

/* Whatever it returns, end with calibrate_values_destroy. */
enum parse_result calibrate_values_parse(int argc, char **argv, struct calibrate_values *values);
void calibrate_values_destroy(struct calibrate_values *values);

/* Reads the files into `data`, and fills in all of the problem but its workers. */
bool calibrate_pose(struct calibrate_values *values, struct dataset *data, struct problem *problem,
                    struct error *error);

#endif
