/*
 * What a release has stored must open in every later one. Never make these files again.
 *
 * version-1.trace has five runs on two cards with the errata of a0ba7ea: enough resets for a
 * snapshot, the allreduce of examples/second-run.yaml twice, a hang, and a nop.
 *
 * version-2.trace has a gather on a graph under coyote-v1, with DCQCN, a chance and four scripted
 * faults, one of which flips a bit of the result.
 *
 * algorithm.trace, of version 2, holds an MSCCL ring in its header, and one allreduce by it.
 */
#include "core/random.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"
#include "traces/reader.h"

#define VERSION_1 SOURCE_DIRECTORY "/tests/traces/stored/version-1.trace"
#define VERSION_2 SOURCE_DIRECTORY "/tests/traces/stored/version-2.trace"
#define ALGORITHM SOURCE_DIRECTORY "/tests/traces/stored/algorithm.trace"

enum {
    VERSIONS = 2
};

/* The kinds by their numbers, with how many fields each had in each version. */
static const struct {
    const char *name;
    uint32_t field_counts[VERSIONS];
} kinds[] = {
    {"program", {1, 1}},         {"read-word", {2, 2}},    {"write-word", {2, 2}},
    {"allocate", {4, 4}},        {"release", {4, 4}},      {"read-memory", {4, 4}},
    {"write-memory", {4, 4}},    {"fill", {8, 8}},         {"call", {16, 16}},
    {"timing", {2, 2}},          {"stream-in", {0, 0}},    {"loopback", {1, 1}},
    {"fail-calls", {0, 0}},      {"reprogram", {0, 0}},    {"hold-packets", {1, 1}},
    {"release-packets", {0, 0}}, {"kill", {0, 0}},         {"host-barrier", {0, 0}},
    {"stall", {0, 0}},           {"wrong", {5, 5}},        {"verdict", {3, 3}},
    {"call-end", {5, 5}},        {"reset", {4, 4}},        {"limits", {4, 4}},
    {"move", {13, 13}},          {"move-end", {1, 1}},     {"message", {8, 8}},
    {"packet", {4, 5}},          {"notification", {8, 8}}, {"sequence", {5, 5}},
    {"rx-fill", {6, 6}},         {"rx-status", {2, 2}},    {"stream-out", {3, 3}},
    {"finding", {1, 1}},         {"erratum", {0, 0}},      {"fabric", {0, 6}},
};

static void kinds_keep_their_numbers(void **state)
{
    (void)state;
    for (size_t kind = 0; kind < ARRAY_LENGTH(kinds); kind++) {
        assert_string_equal(trace_schemas[kind].name, kinds[kind].name);
        assert_true(trace_schemas[kind].field_count >= kinds[kind].field_counts[VERSIONS - 1]);
    }
}

static uint64_t hash_event(uint64_t hash, const struct trace_event *event, uint32_t version)
{
    const uint64_t head[] = {event->id, event->cause, event->time, event->rank, event->kind};

    for (size_t index = 0; index < ARRAY_LENGTH(head); index++) {
        hash = random_at(hash, head[index]);
    }
    for (uint32_t index = 0; index < kinds[event->kind].field_counts[version - 1]; index++) {
        hash = random_at(hash, event->fields[index]);
    }
    for (uint32_t index = 0; index < event->data_bytes; index++) {
        hash = random_at(hash, ((const uint8_t *)event->data)[index]);
    }
    return hash;
}

static void assert_events(const char *path, uint32_t version, uint64_t expected_count,
                          uint64_t expected_hash)
{
    struct error error;
    struct trace_reader *const reader = trace_reader_open(path, &error);
    uint64_t hash = 0;
    uint64_t count = 0;

    assert_non_null(reader);
    for (const struct trace_event *event; (event = trace_reader_next(reader)); count++) {
        hash = hash_event(hash, event, version);
    }
    assert_int_equal(trace_reader_ending(reader, &error), TRACE_WHOLE);
    assert_int_equal(count, expected_count);
    assert_int_equal(hash, expected_hash);
    trace_reader_close(reader);
}

static void every_event_reads_as_it_was_written(void **state)
{
    (void)state;
    assert_events(VERSION_1, 1, 152136, 0x5d29f50808f603a1);
    assert_events(VERSION_2, 2, 1085, 0x33cd92a4e699af2f);
}

static const char *output_of(const char *command, const char *path, const char *options)
{
    return process_stdout(cclosim_expecting(0, "%s %s %s", command, path, options));
}

/* A later model may count other cycles, so the replays are ones that judge results. */
static void the_commands_make_sense_of_version_1(void **state)
{
    (void)state;
    assert_contains(output_of("state", VERSION_1, "--rank 0 --cycle 3331370"),
                    "inbound seq number 64, -> outbound seq number 64");
    assert_contains(output_of("explain", VERSION_1, "--json"),
                    "\"causes\":[\"flat-reduce-writes-host-spare\"]");
    assert_contains(output_of("replay", VERSION_1, "--revision main --until 3344000"),
                    "run 3 was wrong in 1,022 elements, and is now right");
}

static void the_commands_make_sense_of_version_2(void **state)
{
    const char *const summary = output_of("show", VERSION_2, "--summary");

    (void)state;
    assert_contains(summary, "east:west/25G/1us");
    assert_contains(summary, "corrupt write from=2 nth=3 bit=30");
    assert_contains(output_of("explain", VERSION_2, ""),
                    "WRITE 16777212 to rank 0 is corrupted on r2:west");
    assert_contains(output_of("replay", VERSION_2, "--roce standard"),
                    "run 1 was wrong in 1 element, and is now right");
}

/* The built-in allreduce of 8 elements would be eager. */
static void a_stored_algorithm_runs_again(void **state)
{
    const char *const copy = scratch_path("again.trace");

    (void)state;
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s --profile ideal --trace %s",
                                                     ALGORITHM, copy)),
                    "run 1 was right, and is still right");
    assert_contains(output_of("show", copy, "--summary"), "algorithm=ring-allreduce");
    assert_lacks(output_of("show", copy, "--summary"), "rx-fill");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_keep_their_numbers),
        cmocka_unit_test(every_event_reads_as_it_was_written),
        PROCESS_TEST(the_commands_make_sense_of_version_1),
        PROCESS_TEST(the_commands_make_sense_of_version_2),
        PROCESS_TEST(a_stored_algorithm_runs_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
