/* What `cclosim check` has found out, as text or JSON. */
#ifndef SIM_CLI_CHECK_REPORT_H
#define SIM_CLI_CHECK_REPORT_H

#include "sim/algorithm/runtimes.h"

struct check_report {
    const char *path;
    const struct algorithm *algorithm;
    struct proof proof;
    struct objections objections;
    const char *written_path; /* or NULL */
};

void check_print_text(const struct check_report *report);
void check_print_json(const struct check_report *report);

#endif
