/* The values that a sweep gives one option, read from lists and ranges. */
#ifndef SIM_SWEEP_AXIS_H
#define SIM_SWEEP_AXIS_H

#include <stdint.h>

#include "core/array.h"
#include "core/error.h"
#include "core/text_set.h"

enum {
    MOST_POINTS = 100000
};

enum axis_kind {
    AXIS_NAMES,
    AXIS_PHRASES, /* each has commas of its own */
    AXIS_FILES,   /* or names; FILE:0,2 is one */
    AXIS_AMOUNTS, /* numbers, whose ranges double */
    AXIS_INDICES, /* numbers, whose ranges count by one */
    AXIS_TIMES,   /* amounts of picoseconds, or times with their units */
};

struct sweep_axis {
    char name[48];      /* of its column */
    const char *option; /* of `run`; NULL for a name of --set */
    enum axis_kind kind;
    bool is_given;          /* otherwise its one value is the default */
    struct text_set values; /* distinct, and whole numbers in plain digits */
};

/*
 * Adds the values of a list such as "64,1K..1M". A range may end in its step, as ":x4" or ":+100".
 * Whether the option takes them is not checked here.
 */
bool axis_add(struct sweep_axis *axis, const char *list, struct error *error);

/* Whether a list is also whole KiB with marks for thousands, as 16,384 is and 128,256 is not. */
bool axis_list_may_be_one_size(const struct sweep_axis *axis, const char *list);

/* Returns false when out of memory. */
bool axis_add_number(struct sweep_axis *axis, uint64_t number);

/* Whether all of its values are whole numbers. */
bool axis_is_whole(const struct sweep_axis *axis);

/* A value as a number, where 1% is 0.01. Returns false if it is none. */
bool axis_real(const struct sweep_axis *axis, size_t index, double *number);

void axis_destroy(struct sweep_axis *axis);

#endif
