/* The sources of a call, from tables. `run --input` and `verify` share this. */
#ifndef SIM_TABLE_INPUTS_H
#define SIM_TABLE_INPUTS_H

#include "sim/run/job.h"
#include "sim/table/table.h"

struct input_files {
    const char *const *paths; /* one for all ranks, or one for each */
    size_t count;
    uint32_t ranks;
    bool has_count;      /* the user gave the call's count, so the tables must agree with it */
    bool has_type;       /* otherwise a type that the tables state replaces the call's */
    bool is_type_stated; /* the call's type is what another table states */
};

struct inputs {
    const void **given;           /* for each rank */
    struct precision *precisions; /* likewise */
    size_t elements;              /* of each table */
    size_t columns;               /* of the first */
    size_t tables;
    bool is_type_assumed; /* neither the user nor any table named it */
    struct error warning; /* empty, or something that the user should be told */
};

/*
 * Sets the call's count, type and input, which lasts as long as `inputs`. The caller checks the
 * wire type afterwards, since the type may have changed. A failure leaves nothing to destroy.
 */
bool inputs_load(const struct input_files *files, struct job_call *call, struct inputs *inputs,
                 struct error *error);

/* A zeroed one may be destroyed too. */
void inputs_destroy(struct inputs *inputs);

/* How many times its count a source of the call holds: 1, or the number of ranks. */
uint32_t source_blocks(const struct job_call *call, uint32_t ranks);

#endif
