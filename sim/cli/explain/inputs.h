/* The files that `explain` and `import` are given: ACCL's logs, or else records of libcclo. */
#ifndef SIM_CLI_EXPLAIN_INPUTS_H
#define SIM_CLI_EXPLAIN_INPUTS_H

#include "sim/cli/options/options.h"
#include "sim/explain/record/records.h"
#include "traces/log/log.h"

struct evidence {
    bool has_records; /* and then no logs */
    struct logs logs;
    struct records records;
};

/* Tells the two apart by content, and reads each file once, as it may be a pipe. Zero it first. */
bool evidence_read(const struct word_list *paths, struct evidence *evidence, struct error *error);
void evidence_destroy(struct evidence *evidence);

#endif
