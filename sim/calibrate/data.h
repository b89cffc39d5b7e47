/* A user's measurements, in the terms of the simulator. */
#ifndef SIM_CALIBRATE_DATA_H
#define SIM_CALIBRATE_DATA_H

#include "core/array.h"
#include "core/error.h"
#include "core/text_set.h"
#include "sim/cluster.h"
#include "sim/run/job.h"

/* In the place of a rank: from the call's first start to its last end. */
#define WHOLE_CALL UINT32_MAX

/* One call on one cluster. A single simulation of it predicts all of its points. */
struct trial {
    struct job_call call;
    uint32_t ranks;
    bool goes_to_rank_one; /* a sendrecv, as ACCL's tests make it */
    struct cclo_settings settings;
    struct cclo_thresholds thresholds;
    const char *setup; /* a line of "name=value" for each setting that its row changes */

    size_t first_point;
    size_t point_count;
};

struct point {
    size_t trial;
    uint32_t rank;
    bool is_from_table; /* so it may have been timed on the host; ACCL's files are not */
    double ns;          /* the median of its repeats */
    size_t repeats;
    const char *path; /* of the middle one */
    size_t line;
};

struct reading {
    struct trial trial;
    struct point point;
};

enum omission {
    OMITTED_FAILED,  /* its status is not ok, or it has wrong elements */
    OMITTED_NO_TIME, /* or a time of 0, as a rank has that took no part */
    OMISSION_COUNT,
};

/* Zero it first. */
struct dataset {
    ARRAY_OF(struct reading) readings;
    struct text_set setups;
    ARRAY_OF(struct error) notes; /* how the files were taken, for the user to check */
    size_t omitted[OMISSION_COUNT];
    bool counts_cycles; /* so the times depend on the clock's period */

    /* What all rows must agree on, or empty. */
    struct error stack;
    struct error profile;

    /* Made by dataset_merge, in an order that does not depend on that of the files or rows. */
    ARRAY_OF(struct trial) trials;
    ARRAY_OF(struct point) points;
};

/* These two return false when out of memory. */
bool dataset_note(struct dataset *data, const char *format, ...) PRINTF_LIKE(2);
bool dataset_merge(struct dataset *data);

void dataset_destroy(struct dataset *data);

/* Of the count, so for each rank where each has a block. */
uint64_t trial_bytes(const struct trial *trial);

/* Gives the cluster the trial's ranks and setup, and checks it. */
bool trial_configure(const struct trial *trial, struct cluster_config *config, struct error *error);

/* It sorts them. There must be at least one. */
double median_of(double *values, size_t count);

#endif
