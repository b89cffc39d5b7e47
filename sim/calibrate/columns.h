/* The names of a table's columns, and the units and words of its cells. */
#ifndef SIM_CALIBRATE_COLUMNS_H
#define SIM_CALIBRATE_COLUMNS_H

#include "sim/table/forms.h"

enum column {
    COLUMN_OP,
    COLUMN_RANKS,
    COLUMN_RANK,
    COLUMN_TYPE,
    COLUMN_WIRE_TYPE,
    COLUMN_FUNC,
    COLUMN_ROOT,
    COLUMN_PLACEMENT,
    COLUMN_PROTOCOL,
    COLUMN_RX_BUFFERS,
    COLUMN_RX_BUFFER_BYTES,
    COLUMN_MAX_EAGER_BYTES,
    COLUMN_MAX_SEGMENT_BYTES,
    COLUMN_SPARE_BYTES,
    COLUMN_BCAST_FLAT_RANKS,
    COLUMN_REDUCE_FLAT_RANKS,
    COLUMN_REDUCE_FLAT_BYTES,
    COLUMN_GATHER_FAN_IN,
    COLUMN_GATHER_FAN_IN_BYTES,
    OPTION_COLUMN_COUNT, /* an option may stand in for each of those above */

    COLUMN_COUNT = OPTION_COLUMN_COUNT,
    COLUMN_BYTES,
    COLUMN_TIME,
    COLUMN_ALGORITHM,
    COLUMN_FIRMWARE,
    COLUMN_PROFILE,
    COLUMN_STACK,
    COLUMN_STATUS,
    COLUMN_WRONG,
    SINGLE_COLUMN_COUNT, /* a table has at most one of each of those above */

    COLUMN_SETTING = SINGLE_COLUMN_COUNT,
    COLUMN_DERIVED, /* it follows from the others, as a bandwidth does */
    COLUMN_UNKNOWN,
};

struct quantity_unit {
    const char *names; /* with a space round each */
    double factor;     /* to nanoseconds, cycles, bytes or elements */
    bool is_time;
    bool is_cycles;
};

struct heading {
    enum column column;
    const struct quantity_unit *unit; /* or NULL */
    const char *setting;              /* its name, for COLUMN_SETTING */
};

struct heading heading_of(struct span text);

/* As the option that may stand in for it is spelled. */
const char *column_name(enum column column);

/* Whether it counts bytes. */
bool is_size_column(enum column column);

/* NULL if it is none. */
const struct quantity_unit *unit_named(struct span text);

/* Whether the text is among names that have a space round each. Only letters and digits count. */
bool is_among(struct span text, const char *names);

/* Whether it has more than spaces and punctuation, unlike a table's rule. */
bool has_words(struct span text);

struct span span_of(const char *text);

#endif
