/* The critical path in the report of `cclosim run`. docs/critical-path.md explains it. */
#ifndef SIM_CLI_REPORT_PATH_H
#define SIM_CLI_REPORT_PATH_H

#include "sim/cli/json.h"
#include "sim/perf/critical_path.h"

void print_critical_path(const struct critical_path *path);
void json_critical_path(yajl_gen json, const struct critical_path *path);

#endif
