/* Follows one stream, statement by statement, and keeps its facts, tests and values. */
#ifndef TRACES_LOG_TRANSCRIPT_H
#define TRACES_LOG_TRANSCRIPT_H

#include "traces/log/log.h"
#include "traces/log/scanner.h"

/* Zero it, and then set where the stream is from and `contradictions`. */
struct transcript {
    struct log_stream stream;
    struct notes *contradictions;
    bool is_out_of_memory;

    enum stage stage;
    uint64_t phrases_seen;
    uint64_t statement_count;
    uint32_t line; /* of the latest statement */
    enum ending ending;

    uint32_t repetition;
    uint32_t setup_buffers;
    uint64_t new_buffer_bytes; /* announced, and not yet allocated */
    bool shows_offloads;
    bool has_dumped;
    uint32_t dumped_buffers;
    bool has_passed_barrier; /* the last before the tests */
    size_t values_before_barrier;
};

void transcript_add(struct transcript *transcript, const struct statement *statement);

/* Draws the conclusions that need the whole stream. */
void transcript_finish(struct transcript *transcript);

#endif
