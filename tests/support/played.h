/* Runs a scenario that a test gives as text, in this process. */
#ifndef TESTS_SUPPORT_PLAYED_H
#define TESTS_SUPPORT_PLAYED_H

#include "sim/scenario/scenario.h"

enum {
    MOST_PLAYED_RUNS = 4
};

struct played {
    struct scenario scenario;
    struct outcome runs[MOST_PLAYED_RUNS];
};

/* The result lasts until the next call. Every run must go as the scenario expects. */
const struct played *play(const char *format, ...) PRINTF_LIKE(1);

/* The first finding of that monitor, which must be there. */
const struct finding *finding_by(const struct findings *findings, enum monitor monitor);

#endif
