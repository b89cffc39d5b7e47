#include "traces/log/transcript.h"

#include <time.h>

enum {
    WAIT_US = 1000000, /* the program waits this long for a call, and then goes on */
};

static uint64_t whole(double number)
{
    return number < 0x1p63 ? (uint64_t)number : INT64_MAX;
}

static uint32_t word(double number)
{
    return clip(whole(number), UINT32_MAX);
}

static void learn(struct transcript *transcript, enum fact_name name, enum certainty certainty,
                  uint64_t value, const char *basis)
{
    const struct place place = {transcript->stream.place.path, transcript->line};

    facts_learn(&transcript->stream.facts, name, (struct fact){certainty, value, basis, place},
                transcript->contradictions);
}

static void state(struct transcript *transcript, enum fact_name name, double value)
{
    learn(transcript, name, STATED, whole(value), NULL);
}

static void keep(struct transcript *transcript, struct logged_value value)
{
    /* The program checks the result of a call that it gave up on, but that is no result. */
    if (transcript->ending == ENDING_HUNG &&
        (value.kind <= LOGGED_ELEMENT || value.kind == LOGGED_FAILED)) {
        return;
    }
    value.line = transcript->line;
    if (!ARRAY_ADD(&transcript->stream.values, value)) {
        transcript->is_out_of_memory = true;
    }
}

static struct logged_test *begin_test(struct transcript *transcript)
{
    struct log_stream *const stream = &transcript->stream;

    if (stream->test_count < MOST_TESTS) {
        stream->tests[stream->test_count++].line = transcript->line;
    } else {
        notes_add(transcript->contradictions, "%s: one process has more than the %d tests",
                  stream->place.path, MOST_TESTS);
    }
    transcript->repetition = 0;
    transcript->stage = STAGE_TESTING;
    return &stream->tests[stream->test_count - 1];
}

/* The test that is under way, though its start may not be in the log. */
static struct logged_test *current_test(struct transcript *transcript)
{
    struct log_stream *const stream = &transcript->stream;

    if (stream->test_count == 0 || stream->tests[stream->test_count - 1].has_ended) {
        return begin_test(transcript);
    }
    return &stream->tests[stream->test_count - 1];
}

static void keep_result(struct transcript *transcript, struct logged_value value)
{
    value.test = (uint32_t)(current_test(transcript) - transcript->stream.tests);
    value.repetition = transcript->repetition;
    keep(transcript, value);
}

static void keep_dumped(struct transcript *transcript, enum logged_kind kind, double index,
                        double value)
{
    const uint32_t tests = transcript->stream.test_count;
    const uint32_t test = tests ? tests - 1 : BEFORE_TESTS;

    keep(transcript,
         (struct logged_value){.kind = kind, .test = test, .index = word(index), .value = value});
}

static void keep_final(struct transcript *transcript, enum logged_kind kind, double value)
{
    keep(transcript, (struct logged_value){.kind = kind, .test = AFTER_TESTS, .value = value});
}

static void take_arguments(struct transcript *transcript)
{
    static const char *const basis = "the program's default";

    learn(transcript, FACT_TEST, ASSUMED, ALL_TESTS, basis);
    learn(transcript, FACT_COUNT, ASSUMED, 16, basis);
    learn(transcript, FACT_IN_HOST_MEMORY, ASSUMED, false, basis);
    learn(transcript, FACT_REPETITIONS, ASSUMED, 1, basis);
    learn(transcript, FACT_RENDEZVOUS, ASSUMED, false, basis);
}

static void take_option(struct transcript *transcript, char letter, double value)
{
    static const struct {
        char letter;
        enum fact_name name;
        uint64_t unit;
    } options[] = {
        {'c', FACT_COUNT, 1},         {'y', FACT_TEST, 1},       {'z', FACT_IN_HOST_MEMORY, 1},
        {'n', FACT_REPETITIONS, 1},   {'p', FACT_RENDEZVOUS, 1}, {'b', FACT_SEGMENT_BYTES, KIB},
        {'g', FACT_LIMIT_BYTES, KIB},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(options); index++) {
        if (options[index].letter == letter) {
            state(transcript, options[index].name, value * (double)options[index].unit);
        }
    }
}

static void take_test(struct transcript *transcript, uint32_t operation, const double *numbers)
{
    begin_test(transcript)->operation = operation;
    if (operation >= OP_BCAST && operation <= OP_REDUCE) {
        state(transcript, FACT_ROOT, numbers[0]);
    }
    if (operation == OP_REDUCE || operation == OP_ALLREDUCE) {
        state(transcript, FACT_FUNCTION, numbers[operation == OP_REDUCE]);
    }
}

static void take_stdout(struct transcript *transcript, const struct statement *statement)
{
    const double *const numbers = statement->numbers;
    const uint32_t detail = statement->phrase->detail;

    switch (statement->phrase->kind) {
    case SAID_ARGUMENTS:
        take_arguments(transcript);
        break;
    case SAID_OPTION:
        take_option(transcript, (char)numbers[0], numbers[1]);
        break;
    case SAID_SIZES:
        state(transcript, FACT_COUNT, numbers[0]);
        state(transcript, FACT_SEGMENT_BYTES, numbers[1]);
        state(transcript, FACT_LIMIT_BYTES, numbers[2]);
        break;
    case SAID_PROCESS:
        state(transcript, FACT_RANK, numbers[0]);
        state(transcript, FACT_RANKS, numbers[1]);
        break;
    case SAID_QUEUE:
        learn(transcript, FACT_ADDRESS, ASSUMED, whole(numbers[0]), NULL);
        break;
    case SAID_PROTOCOL:
        state(transcript, FACT_RENDEZVOUS, detail);
        break;
    case SAID_NOP_TIME:
        keep_final(transcript, LOGGED_NOP_NS, numbers[0]);
        break;
    case SAID_TEST:
        take_test(transcript, detail, numbers);
        break;
    case SAID_REPETITION:
        current_test(transcript)->repetitions = word(numbers[0] + 1);
        transcript->repetition = word(numbers[0]);
        break;
    case SAID_DURATION:
        transcript->ending = numbers[0] >= WAIT_US ? ENDING_HUNG : transcript->ending;
        break;
    case SAID_ITEM:
        keep_result(transcript, (struct logged_value){.kind = LOGGED_ELEMENT,
                                                      .index = word(numbers[0]) - 1,
                                                      .value = numbers[1],
                                                      .right_value = numbers[2]});
        break;
    case SAID_ERRORS:
        keep_result(transcript, (struct logged_value){.kind = LOGGED_WRONG, .value = numbers[0]});
        break;
    case SAID_VERDICT:
        keep_final(transcript, LOGGED_FAILED, detail);
        transcript->stream.is_whole = true;
        break;
    case SAID_COUNTER:
        keep_final(transcript, (enum logged_kind)detail, numbers[0]);
        break;
    default:
        break;
    }
}

static void take_time(struct transcript *transcript, const double *numbers)
{
    int parts[6];

    for (size_t index = 0; index < ARRAY_LENGTH(parts); index++) {
        parts[index] = (int)min32(word(numbers[index]), 9999);
    }
    struct tm time = {.tm_mon = parts[0],
                      .tm_mday = parts[1],
                      .tm_hour = parts[2],
                      .tm_min = parts[3],
                      .tm_sec = parts[4],
                      .tm_year = parts[5] - 1900};

    learn(transcript, FACT_TIME, STATED, (uint64_t)timegm(&time), NULL);
}

/* Once a buffer has been freed these numbers are in hex, and then no page is a power of two. */
static void take_pages(struct transcript *transcript, uint64_t page_bytes, uint64_t bytes)
{
    if ((page_bytes & (page_bytes - 1)) == 0) {
        learn(transcript, FACT_PAGE_BYTES, STATED, page_bytes, NULL);
        transcript->new_buffer_bytes = bytes;
    }
}

/* The driver allocates the rx buffers and then the spares. All later buffers are a test's. */
static void take_buffer(struct transcript *transcript, uint64_t address, uint64_t bytes)
{
    bytes = transcript->new_buffer_bytes ? transcript->new_buffer_bytes : bytes;
    transcript->new_buffer_bytes = 0;
    learn(transcript, FACT_ADDRESS, ASSUMED, address, NULL);
    if (transcript->stage >= STAGE_READY || transcript->has_dumped) {
        struct logged_test *const test = current_test(transcript);

        test->least_buffer_bytes =
            test->least_buffer_bytes ? min64(test->least_buffer_bytes, bytes) : bytes;
    } else if (transcript->stage >= STAGE_START && transcript->setup_buffers++ == 0) {
        learn(transcript, FACT_RX_BUFFER_BYTES, ASSUMED, bytes, NULL);
    }
}

static void take_offload(struct transcript *transcript)
{
    transcript->shows_offloads = true;
    if (transcript->stream.test_count > 0) {
        current_test(transcript)->has_offload = true;
    }
}

static void take_call(struct transcript *transcript, uint32_t operation, double root)
{
    struct logged_test *test = current_test(transcript);

    if (test->operation != 0 && test->operation != operation) {
        test = begin_test(transcript);
    }
    test->operation = operation;
    test->repetitions++;
    if (operation == OP_BCAST || operation == OP_SCATTER || operation == OP_REDUCE) {
        state(transcript, FACT_ROOT, root);
    }
}

/* The communicator is dumped when the card is ready, and then at the end of each test. */
static void take_communicator(struct transcript *transcript, const double *numbers)
{
    state(transcript, FACT_RANK, numbers[0]);
    state(transcript, FACT_RANKS, numbers[1]);
    if (transcript->has_dumped || transcript->stage >= STAGE_TESTING) {
        current_test(transcript)->has_ended = true;
    }
    transcript->has_dumped = true;
}

static void take_rx_buffer(struct transcript *transcript, const double *numbers)
{
    transcript->dumped_buffers = max32(transcript->dumped_buffers, word(numbers[0] + 1));
    keep_dumped(transcript, LOGGED_RX_STATUS, numbers[0], numbers[1]);
    keep_dumped(transcript, LOGGED_RX_LENGTH, numbers[0], numbers[2]);
    state(transcript, FACT_RX_BUFFER_BYTES, numbers[3]);
    keep_dumped(transcript, LOGGED_RX_TAG, numbers[0], numbers[4]);
    keep_dumped(transcript, LOGGED_RX_SEQUENCE, numbers[0], numbers[5]);
    keep_dumped(transcript, LOGGED_RX_SOURCE, numbers[0], numbers[6]);
}

static void take_stderr(struct transcript *transcript, const struct statement *statement)
{
    const double *const numbers = statement->numbers;
    const uint32_t detail = statement->phrase->detail;

    switch (statement->phrase->kind) {
    case SAID_PID:
        state(transcript, FACT_PID, numbers[0]);
        break;
    case SAID_TIME:
        take_time(transcript, numbers);
        break;
    case SAID_IDENTITY:
        learn(transcript, FACT_COMMIT, ASSUMED, word(numbers[0]) >> 8, NULL);
        learn(transcript, FACT_STACK, STATED, word(numbers[0]) & IDENTITY_STACK_MASK, NULL);
        break;
    case SAID_COMMIT:
        state(transcript, FACT_COMMIT, numbers[0]);
        break;
    case SAID_LIMIT:
        state(transcript, (enum fact_name)detail, numbers[0]);
        break;
    case SAID_LAST_BARRIER:
        transcript->has_passed_barrier = true;
        transcript->values_before_barrier = transcript->stream.values.count;
        state(transcript, FACT_RANK, numbers[0]);
        break;
    case SAID_PAGES:
        take_pages(transcript, whole(numbers[0]), whole(numbers[1]));
        break;
    case SAID_BUFFER:
        take_buffer(transcript, whole(numbers[0]), whole(numbers[1]));
        break;
    case SAID_OFFLOAD:
        take_offload(transcript);
        break;
    case SAID_CALL:
        take_call(transcript, detail, numbers[0]);
        break;
    case SAID_COMMUNICATOR:
        take_communicator(transcript, numbers);
        break;
    case SAID_PEER:
        state(transcript, FACT_SEGMENT_BYTES, numbers[1]);
        keep_dumped(transcript, LOGGED_INBOUND, numbers[0], numbers[2]);
        keep_dumped(transcript, LOGGED_OUTBOUND, numbers[0], numbers[3]);
        break;
    case SAID_RX_BUFFER:
        take_rx_buffer(transcript, numbers);
        break;
    case SAID_EXCEPTION:
        transcript->ending = (enum ending)detail;
        break;
    case SAID_REMOVING:
        transcript->stream.is_whole = true;
        break;
    default:
        break;
    }
}

void transcript_add(struct transcript *transcript, const struct statement *statement)
{
    transcript->line = statement->line;
    if (is_on_stderr(statement)) {
        take_stderr(transcript, statement);
    } else {
        take_stdout(transcript, statement);
    }
    if (statement->phrase->stage > transcript->stage) {
        transcript->stage = statement->phrase->stage;
    }
    transcript->phrases_seen |= UINT64_C(1) << statement->phrase_index;
    transcript->statement_count++;
}

static void infer_from_test(struct transcript *transcript, const struct logged_test *test)
{
    const enum certainty if_whole = transcript->stream.is_whole ? INFERRED : ASSUMED;

    transcript->line = test->line;
    if (test->repetitions > 0) {
        learn(transcript, FACT_REPETITIONS, ASSUMED, test->repetitions, "counted in the log");
    }
    if (test->least_buffer_bytes == 0) {
        return;
    }
    learn(transcript, FACT_COUNT, test->operation ? INFERRED : if_whole,
          test->least_buffer_bytes / TEST_ELEMENT_BYTES, "from the buffers' sizes");
    if (test->has_offload) {
        learn(transcript, FACT_IN_HOST_MEMORY, INFERRED, false, "its buffers are offloaded");
    } else if (test->operation || test->has_ended) {
        learn(transcript, FACT_IN_HOST_MEMORY, transcript->shows_offloads ? INFERRED : ASSUMED,
              true, "its buffers are not offloaded");
    }
}

static void infer_tests(struct transcript *transcript)
{
    const struct log_stream *const stream = &transcript->stream;
    const uint32_t first = stream->tests[0].operation;
    const char *const basis = stream->is_stderr ? "from its debug line" : NULL;

    if (stream->test_count > 1) {
        learn(transcript, FACT_TEST, INFERRED, ALL_TESTS, "it has several");
    } else if (first != 0) {
        /* A log of all tests that is cut short may show just the first. */
        const bool is_sure = first != all_tests[0] || stream->is_whole;

        transcript->line = stream->tests[0].line;
        learn(transcript, FACT_TEST, is_sure ? INFERRED : ASSUMED, first, basis);
    }
    for (uint32_t index = 0; index < stream->test_count; index++) {
        infer_from_test(transcript, &stream->tests[index]);
    }
}

/* Rises through one dump of the communicator and the rx buffers. */
static uint64_t place_in_dump(const struct logged_value *value)
{
    return (uint64_t)(value->kind >= LOGGED_RX_STATUS) << 40 | (uint64_t)value->index << 8 |
           value->kind;
}

/* Rx buffers are dumped only around a test. If that has been left out, the last dump follows it. */
static void restore_missing_test(struct transcript *transcript)
{
    struct log_stream *const stream = &transcript->stream;
    uint64_t later = UINT64_MAX;

    if (stream->test_count > 0 || transcript->dumped_buffers == 0 ||
        (transcript->has_passed_barrier && !stream->is_whole)) {
        return;
    }
    begin_test(transcript)->has_ended = true;
    for (size_t index = stream->values.count; index-- > transcript->values_before_barrier;) {
        struct logged_value *const value = &stream->values.items[index];

        if (place_in_dump(value) >= later) {
            break;
        }
        later = place_in_dump(value);
        value->test = 0;
    }
}

void transcript_finish(struct transcript *transcript)
{
    const struct log_stream *const stream = &transcript->stream;

    restore_missing_test(transcript);
    if (transcript->ending != ENDING_RETURNED || stream->is_whole) {
        keep_final(transcript, LOGGED_ENDING, transcript->ending);
    } else if (stream->test_count > 0 && !stream->tests[stream->test_count - 1].has_ended) {
        keep_final(transcript, LOGGED_ENDING, ENDING_BREAKS_OFF);
    }
    if (stream->tag != NO_TAG) {
        learn(transcript, FACT_RANK, ASSUMED, stream->tag, NULL);
    }
    /* Lines may be missing from either, so they count only if they agree. */
    if (transcript->dumped_buffers > 0 &&
        transcript->setup_buffers == (uint64_t)transcript->dumped_buffers + SPARE_COUNT) {
        learn(transcript, FACT_RX_BUFFERS, ASSUMED, transcript->dumped_buffers, NULL);
    }
    infer_tests(transcript);
}
