/* Errata and findings as JSON. */
#ifndef SIM_CLI_REPORT_FAULT_JSON_H
#define SIM_CLI_REPORT_FAULT_JSON_H

#include "model/errata/errata.h"
#include "sim/cli/json.h"
#include "sim/findings.h"

/* An array of their names. */
void json_errata(yajl_gen json, const char *key, errata_set set);

/* The keys `findings`, with those that were kept, and `finding_count`. */
void json_findings(yajl_gen json, const struct findings *findings);

#endif
