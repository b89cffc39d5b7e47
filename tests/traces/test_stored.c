/*
 * What a release has stored must open in every later one. Never make these files again.
 *
 * version-1.trace has five runs on two cards with the errata of a0ba7ea: enough resets for a
 * snapshot, the allreduce of examples/second-run.yaml twice, a hang, and a nop.
 */
#include "core/random.h"
#include "tests/support/process.h"
#include "traces/reader.h"

#define VERSION_1 SOURCE_DIRECTORY "/tests/traces/stored/version-1.trace"

/* The kinds of version 1, by their numbers, with how many fields each had. */
static const struct {
    const char *name;
    uint32_t field_count;
} kinds[] = {
    {"program", 1},      {"read-word", 2},    {"write-word", 2},   {"allocate", 4},
    {"release", 4},      {"read-memory", 4},  {"write-memory", 4}, {"fill", 8},
    {"call", 16},        {"timing", 2},       {"stream-in", 0},    {"loopback", 1},
    {"fail-calls", 0},   {"reprogram", 0},    {"hold-packets", 1}, {"release-packets", 0},
    {"kill", 0},         {"host-barrier", 0}, {"stall", 0},        {"wrong", 5},
    {"verdict", 3},      {"call-end", 5},     {"reset", 4},        {"limits", 4},
    {"move", 13},        {"move-end", 1},     {"message", 8},      {"packet", 4},
    {"notification", 8}, {"sequence", 5},     {"rx-fill", 6},      {"rx-status", 2},
    {"stream-out", 3},   {"finding", 1},      {"erratum", 0},
};

static void kinds_keep_their_numbers(void **state)
{
    (void)state;
    for (size_t kind = 0; kind < ARRAY_LENGTH(kinds); kind++) {
        assert_string_equal(trace_schemas[kind].name, kinds[kind].name);
        assert_true(trace_schemas[kind].field_count >= kinds[kind].field_count);
    }
}

static uint64_t hash_event(uint64_t hash, const struct trace_event *event)
{
    const uint64_t head[] = {event->id, event->cause, event->time, event->rank, event->kind};

    for (size_t index = 0; index < ARRAY_LENGTH(head); index++) {
        hash = random_at(hash, head[index]);
    }
    for (uint32_t index = 0; index < kinds[event->kind].field_count; index++) {
        hash = random_at(hash, event->fields[index]);
    }
    for (uint32_t index = 0; index < event->data_bytes; index++) {
        hash = random_at(hash, ((const uint8_t *)event->data)[index]);
    }
    return hash;
}

static void every_event_reads_as_it_was_written(void **state)
{
    struct error error;
    struct trace_reader *const reader = trace_reader_open(VERSION_1, &error);
    uint64_t hash = 0;
    uint64_t count = 0;

    (void)state;
    assert_non_null(reader);
    for (const struct trace_event *event; (event = trace_reader_next(reader)); count++) {
        hash = hash_event(hash, event);
    }
    assert_int_equal(trace_reader_ending(reader, &error), TRACE_WHOLE);
    assert_int_equal(count, 152136);
    assert_int_equal(hash, 0x5d29f50808f603a1);
    trace_reader_close(reader);
}

static const char *output_of(const char *command, const char *options)
{
    struct process *const process =
        process_start(CCLOSIM_PROGRAM, "%s %s %s", command, VERSION_1, options);

    process_expect_exit(process, 0);
    return process_stdout(process);
}

/* A later model may count other cycles, so the replay is one that judges results. */
static void the_commands_make_sense_of_it(void **state)
{
    (void)state;
    assert_contains(output_of("state", "--rank 0 --cycle 3331370"),
                    "inbound seq number 64, -> outbound seq number 64");
    assert_contains(output_of("explain", "--json"),
                    "\"causes\":[\"flat-reduce-writes-host-spare\"]");
    assert_contains(output_of("replay", "--revision main --until 3344000"),
                    "run 3 was wrong in 1,022 elements, and is now right");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_keep_their_numbers),
        cmocka_unit_test(every_event_reads_as_it_was_written),
        PROCESS_TEST(the_commands_make_sense_of_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
