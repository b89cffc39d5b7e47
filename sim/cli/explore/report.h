/* What `cclosim explore` prints. */
#ifndef SIM_CLI_EXPLORE_REPORT_H
#define SIM_CLI_EXPLORE_REPORT_H

#include "sim/cli/explore/files.h"
#include "sim/cli/explore/options.h"

struct explore_report {
    const struct explore_plan *plan;
    struct groups groups;
    struct example *examples; /* for each group */
    struct handout *handouts; /* likewise */
};

void explore_print_text(const struct explore_report *report);
void explore_print_json(const struct explore_report *report);

#endif
