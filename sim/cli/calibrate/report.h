/* The report of `cclosim calibrate`. */
#ifndef SIM_CLI_CALIBRATE_REPORT_H
#define SIM_CLI_CALIBRATE_REPORT_H

#include "sim/calibrate/doubts.h"
#include "sim/calibrate/score.h"

struct calibrate_report {
    const struct problem *problem;
    const struct calibration *calibration;
    struct scores scores;
    struct doubts doubts;
    size_t files;
    const char *output; /* where the profile was written, or NULL */
};

void calibrate_print_text(const struct calibrate_report *report);
void calibrate_print_json(const struct calibrate_report *report);

#endif
