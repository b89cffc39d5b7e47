/* Passes on what a child writes to one stream, in whole lines that start with its label. */
#ifndef SIM_CLI_EXEC_RELAY_H
#define SIM_CLI_EXEC_RELAY_H

#include <stdbool.h>

#include "core/text.h"

enum {
    RELAY_LINE_BYTES = 4096
};

/* One of our own streams. A reader that is slow holds us up, unless a signal asks us to stop. */
struct sink {
    int descriptor;
    int stops;       /* can be read while such a signal is pending */
    bool is_hurried; /* one has been taken */
    int failure;     /* an errno, after which nothing is written; EINTR if we gave up */
};

struct relay {
    int source; /* -1 once it has ended */
    struct sink *sink;
    struct short_text label; /* may be empty */
    size_t length;           /* of the line that has begun */
    char line[RELAY_LINE_BYTES];
};

/* Takes what has come, without waiting. Returns whether there was any. A longer line is cut. */
bool relay_pass(struct relay *relay);

/* Passes on the rest, and closes the source. */
void relay_end(struct relay *relay);

#endif
