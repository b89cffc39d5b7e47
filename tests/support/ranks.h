/* Host programs for tests: each rank gets an open libcclo, and int32 buffers on request. */
#ifndef TESTS_SUPPORT_RANKS_H
#define TESTS_SUPPORT_RANKS_H

#include "sim/local/testbed.h"

enum {
    MOST_TEST_RANKS = 8
};

struct rank {
    struct host *host;
    struct cclo *cclo;
    struct cclo_comm *world;
    uint32_t number;
    const void *argument;
};

struct ranks {
    struct testbed *testbed;
    struct cclo_settings settings;
    const void *argument; /* passed on to each rank */
    struct rank each[MOST_TEST_RANKS];
    void (*program)(struct rank *rank);
};

/* The cards loop their kernel streams back. */
void ranks_open(struct ranks *ranks, uint32_t count, struct cclo_settings settings);

/* Takes over a testbed that has yet to run. */
void ranks_open_on(struct ranks *ranks, struct testbed *testbed, struct cclo_settings settings);
void ranks_close(struct ranks *ranks);

enum cclo_status ranks_run(struct ranks *ranks, void (*program)(struct rank *rank));

/* Closes the rank's card and opens it with the same settings, which is a soft reset. */
void reopen(struct rank *rank);

/* Fails the test on a hang, a halt or a finding. The status is that of a run. */
void assert_ended_clean(const struct testbed *testbed, enum cclo_status status);

/* Opens, runs and closes. The run must end clean. */
void assert_runs(uint32_t count, struct cclo_settings settings, void (*program)(struct rank *rank),
                 const void *argument);

void assert_ok(const struct rank *rank, enum cclo_status status);

/* Element i is `first` + i. */
struct cclo_buffer *ramp(const struct rank *rank, uint32_t count, int32_t first);

/* Element i must be `first` + i * `step`. */
void assert_ramp(const struct cclo_buffer *buffer, uint32_t count, int32_t first, int32_t step);

#endif
