/*
 * Logs of ACCL's Coyote test program, as people post them: which runs they are of, how each was
 * set up, and the values that it printed.
 */
#ifndef TRACES_LOG_LOG_H
#define TRACES_LOG_LOG_H

#include "core/array.h"
#include "core/file.h"
#include "core/registers.h"
#include "traces/log/facts.h"

enum logged_kind {
    /* Symptoms, which an explanation must match. */
    LOGGED_WRONG, /* how many elements of one call's result */
    LOGGED_ELEMENT,
    LOGGED_INBOUND, /* for peer `index` */
    LOGGED_OUTBOUND,
    LOGGED_RX_STATUS, /* of rx buffer `index` */
    LOGGED_RX_LENGTH,
    LOGGED_RX_TAG,
    LOGGED_RX_SEQUENCE,
    LOGGED_RX_SOURCE,
    LOGGED_FAILED, /* 1 if any result of the process was wrong */
    LOGGED_ENDING, /* an enum ending. `index` is the last test that had begun */

    /* Corroboration. The counters run from when the card was programmed. */
    LOGGED_HOST_READS,
    LOGGED_HOST_WRITES,
    LOGGED_CARD_READS,
    LOGGED_CARD_WRITES,
    LOGGED_PACKETS_IN,
    LOGGED_PACKETS_OUT,
    LOGGED_NOP_NS,
    LOGGED_KIND_COUNT,
};

static inline bool is_symptom(enum logged_kind kind)
{
    return kind < LOGGED_HOST_READS;
}

enum ending {
    ENDING_RETURNED, /* every call did */
    ENDING_HUNG,
    ENDING_ERROR,      /* the driver reported a return code */
    ENDING_BREAKS_OFF, /* in a test: a hang, or a log that was cut short */
};

enum {
    TEST_ELEMENT_BYTES = 4,
    MOST_TESTS = 7,
    BEFORE_TESTS = MOST_TESTS,
    AFTER_TESTS,
};

/* The operations of ALL_TESTS, in their order. */
extern const enum operation all_tests[MOST_TESTS];

struct logged_value {
    enum logged_kind kind;
    uint32_t test;       /* its position among the run's tests, or BEFORE_TESTS or AFTER_TESTS */
    uint32_t repetition; /* of a result. A dump follows the last */
    uint32_t index;
    double value;
    double right_value; /* of an element */
    uint32_t line;
};

/* What a stream shows of one test. */
struct logged_test {
    uint32_t operation; /* 0 if it does not say */
    uint32_t repetitions;
    uint64_t least_buffer_bytes;
    bool has_offload;
    bool has_ended;
    uint32_t line;
};

/* The stdout or the stderr of one process. */
struct log_stream {
    struct place place;
    uint32_t file; /* its position among the paths */
    uint32_t tag;
    bool is_stderr;
    bool is_whole; /* it reaches the end of the tests */
    struct facts facts;
    struct logged_test tests[MOST_TESTS];
    uint32_t test_count;
    ARRAY_OF(struct logged_value) values;
};

/* One process. It has at least one of its streams. */
struct rank_log {
    uint32_t run; /* from 0 */
    uint32_t rank;
    struct place place; /* of its stderr, if it has one */
    struct facts facts;
    struct log_stream *out;
    struct log_stream *err;
};

struct logs {
    ARRAY_OF(struct log_stream) streams;
    ARRAY_OF(struct rank_log) ranks;
    ARRAY_OF(struct facts) runs; /* each knows all shared facts, except perhaps the commit */

    struct notes assumptions; /* what was inferred, decided or assumed */
    struct notes gaps;        /* what the logs lack */
    struct notes contradictions;
};

/* Zero `logs` first, and end with logs_destroy either way. The paths must outlive it. */
bool logs_read(const char *const *paths, size_t count, struct logs *logs, struct error *error);
void logs_destroy(struct logs *logs);

/* The same in parts, for a caller that looks at each text first. It frees the text, either way. */
bool log_text_read(const char *path, struct contents *text, struct error *error);
bool logs_add(struct logs *logs, const char *path, uint32_t file, struct contents *text,
              struct error *error);
bool logs_finish(struct logs *logs, struct error *error);

/* Whether a card takes each run's settings. A scenario can hold no others. */
bool logs_have_valid_settings(const struct logs *logs, struct error *error);

/* How many tests a run has, and the operation of each. */
uint32_t run_test_count(const struct facts *run);
enum operation run_operation(const struct facts *run, uint32_t position);

/* Where the test of an operation stands in the run, or `otherwise` if the run has none. */
uint32_t run_position(const struct facts *run, uint32_t operation, uint32_t otherwise);

/* In bytes. */
uint64_t run_largest_buffer(const struct facts *run, enum operation operation);

/* The program skips a test whose largest buffer is above its -b. */
bool run_skips(const struct facts *run, enum operation operation);

/* Whether the program checks a result on this rank. */
bool run_checks(const struct facts *run, enum operation operation, uint32_t rank);

#endif
