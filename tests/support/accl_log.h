/* Makes up logs in the form of ACCL's Coyote test. All texts last until the program ends. */
#ifndef TESTS_SUPPORT_ACCL_LOG_H
#define TESTS_SUPPORT_ACCL_LOG_H

#include <stdbool.h>

#include "core/util.h"

/* One process. Its log shows the same state after each test. */
struct made_log {
    uint32_t ranks;
    uint32_t rank;
    uint32_t test; /* an operation, or 0 for all */
    uint32_t count;
    uint32_t repetitions;
    bool is_on_card;
    bool is_eager; /* the set-up */
    const char *commit;
    uint32_t second; /* when it started. It also picks the PID and the addresses */

    /* If set, element i is `factor` times i, and is listed where that is wrong. */
    bool is_wrong;
    uint32_t factor;

    uint32_t inbound; /* for each peer */
    uint32_t outbound;
    uint32_t rx_length; /* if not 0, the rx buffers hold the latest of the inbound messages */
};

/* Rank 0 of two, in an allreduce in host memory with a0ba7ea's firmware: on fresh cards. */
struct made_log first_allreduce(uint32_t count);

/* The same program's next run. */
struct made_log second_allreduce(uint32_t count);

const char *made_stdout(struct made_log log);
const char *made_stderr(struct made_log log);
const char *made_both(struct made_log log);

const char *text_of(const char *format, ...) PRINTF_LIKE(1);

/* The part must be there. */
const char *with_all_replaced(const char *text, const char *part, const char *by);
const char *with_last_replaced(const char *text, const char *part, const char *by);
const char *text_before(const char *text, const char *part);

#endif
