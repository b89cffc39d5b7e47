/* Trace files that are whole, cut off or damaged, and disks that are full. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "tests/support/random_events.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/reader.h"
#include "traces/writer.h"

enum {
    SMALL_BLOCKS = 4,
    BLOCK_EVENTS_EACH = 8,
    SMALL_EVENTS = SMALL_BLOCKS * BLOCK_EVENTS_EACH,
};

static void assert_same_event(const struct trace_event *read, const struct trace_event *written)
{
    assert_int_equal(read->id, written->id);
    assert_int_equal(read->cause, written->cause);
    assert_int_equal(read->time, written->time);
    assert_int_equal(read->rank, written->rank);
    assert_int_equal(read->kind, written->kind);
    assert_memory_equal(read->fields, written->fields,
                        trace_schemas[read->kind].field_count * sizeof read->fields[0]);
    assert_int_equal(read->data_bytes, written->data_bytes);
    assert_memory_equal(read->data, written->data, read->data_bytes);
}

struct reading {
    bool opens;
    uint64_t events;
    enum trace_ending ending;
    struct error note;
};

/* Whatever it gets must be the start of what was written. */
static struct reading read_back(const char *path, struct random_events written)
{
    struct reading reading = {0};
    struct trace_reader *const reader = trace_reader_open(path, &reading.note);
    const struct trace_event *event = NULL;

    if (!reader) {
        return reading;
    }
    reading.opens = true;
    assert_int_equal(trace_reader_header(reader)->ranks, written.header.ranks);
    assert_int_equal(trace_reader_header(reader)->exchange_bytes, written.header.exchange_bytes);
    assert_int_equal(trace_reader_header(reader)->clock_period, written.header.clock_period);
    while ((event = trace_reader_next(reader))) {
        assert_same_event(event, random_event(&written));
        reading.events++;
    }
    assert_null(trace_reader_next(reader));
    assert_string_equal(trace_reader_header(reader)->settings, written.header.settings);
    assert_int_equal(trace_reader_extent(reader).events, reading.events);
    reading.ending = trace_reader_ending(reader, &reading.note);
    trace_reader_close(reader);
    return reading;
}

static void events_come_back_as_they_were_written(void **state)
{
    static const uint32_t counts[] = {0, 1, 1000, 150000};

    (void)state;
    for (uint32_t seed = 0; seed < ARRAY_LENGTH(counts); seed++) {
        const struct random_events events = random_events_from(seed, 1 + 5 * seed);
        const char *const path = write_random_trace("whole", events, counts[seed], UINT32_MAX);
        const struct reading reading = read_back(path, events);

        assert_true(is_trace_file(path));
        assert_int_equal(reading.ending, TRACE_WHOLE);
        assert_int_equal(reading.events, counts[seed]);
    }
}

static void the_largest_data_comes_back(void **state)
{
    static uint64_t data[TRACE_MAX_DATA_BYTES / 8];
    const struct trace_header header = random_events_from(1, 1).header;
    struct trace_event event = {.kind = TRACE_STREAM_IN, .data = data, .data_bytes = sizeof data};
    struct error error;
    struct trace_writer *const writer = trace_writer_create(scratch_path("data"), &header, &error);
    struct tracer *const tracer = trace_writer_tracer(writer);

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(data); index++) {
        data[index] = random_at(1, index);
    }
    tracer->record(tracer, &event);
    tracer->record(tracer, &event);
    assert_true(trace_writer_close(writer, &error));
    struct trace_reader *const reader = trace_reader_open(scratch_path("data"), &error);

    for (event.id = 1; event.id <= 2; event.id++) {
        assert_same_event(trace_reader_next(reader), &event);
    }
    trace_reader_close(reader);
}

/* A trace of a header, a few blocks of events, and the end mark. */
struct small_trace {
    struct random_events events;
    char *bytes;
    size_t length;
    size_t starts[SMALL_BLOCKS + 3]; /* of each block, and then the length */
};

static struct small_trace small_trace(void)
{
    struct small_trace trace = {.events = random_events_from(7, 3)};
    const char *const path =
        write_random_trace("small", trace.events, SMALL_EVENTS, BLOCK_EVENTS_EACH);
    uint64_t chain = 0;

    trace.bytes = scratch_read(path, &trace.length);
    trace.starts[0] = TRACE_PREAMBLE_BYTES;
    for (size_t block = 0; block + 1 < ARRAY_LENGTH(trace.starts); block++) {
        struct block_head head;

        block_head_get((const uint8_t *)trace.bytes + trace.starts[block], &head, &chain);
        trace.starts[block + 1] = trace.starts[block] + BLOCK_HEAD_BYTES + head.body_bytes;
    }
    assert_int_equal(trace.starts[SMALL_BLOCKS + 2], trace.length);
    return trace;
}

/* Checks what can be read of a file whose first `sound_bytes` are those of the trace. */
static struct reading read_up_to(const struct small_trace *trace, size_t sound_bytes,
                                 const void *bytes, size_t length)
{
    const char *const path = scratch_bytes("changed", bytes, length);
    const struct reading reading = read_back(path, trace->events);
    uint64_t events = 0;

    for (size_t block = 1; block <= SMALL_BLOCKS; block++) {
        events += trace->starts[block + 1] <= sound_bytes ? BLOCK_EVENTS_EACH : 0;
    }
    assert_int_equal(reading.opens, sound_bytes >= trace->starts[1]);
    assert_int_equal(reading.events, events);
    assert_contains(reading.note.text, path);
    return reading;
}

static void a_trace_cut_anywhere_gives_its_whole_blocks(void **state)
{
    const struct small_trace trace = small_trace();

    (void)state;
    for (size_t length = 0; length < trace.length; length++) {
        const struct reading reading = read_up_to(&trace, length, trace.bytes, length);

        assert_contains(reading.note.text, length == 0 ? "is empty" : "is cut off");
        assert_true(!reading.opens || reading.ending == TRACE_CUT_OFF);
    }
}

static void a_flipped_bit_anywhere_is_damage(void **state)
{
    const struct small_trace trace = small_trace();
    uint8_t *const bytes = (uint8_t *)trace.bytes;

    (void)state;
    for (size_t position = 0; position < trace.length; position++) {
        const uint8_t bit = (uint8_t)(1U << random_at(1, position) % 8);

        bytes[position] ^= bit;
        const struct reading reading = read_up_to(&trace, position, bytes, trace.length);

        bytes[position] ^= bit;
        assert_contains(reading.note.text, "damaged");
        assert_true(!reading.opens || reading.ending == TRACE_DAMAGED);
    }
}

static void blocks_out_of_order_are_damage(void **state)
{
    static const struct {
        const char *blocks;
        size_t sound_blocks;
    } orders[] = {
        {"01345", 2}, {"01235", 4}, {"013245", 2}, {"0122345", 3}, {"0123455", 6}, {"12345", 0},
    };
    const struct small_trace trace = small_trace();
    char *const bytes = malloc(2 * trace.length);

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(orders); index++) {
        char *end = mempcpy(bytes, trace.bytes, TRACE_PREAMBLE_BYTES);

        for (const char *block = orders[index].blocks; *block; block++) {
            const size_t *const start = &trace.starts[*block - '0'];

            end = mempcpy(end, trace.bytes + start[0], start[1] - start[0]);
        }
        const size_t sound_bytes = trace.starts[orders[index].sound_blocks];

        assert_contains(read_up_to(&trace, sound_bytes, bytes, (size_t)(end - bytes)).note.text,
                        "is damaged");
    }
    free(bytes);
}

static void other_files_are_refused(void **state)
{
    const struct random_events none = {0};
    const char *const text = scratch_text("text", "Communicator 0 (0x40):\n");
    uint8_t preamble[TRACE_PREAMBLE_BYTES];
    uint64_t chain = 0;

    (void)state;
    assert_false(is_trace_file(text));
    assert_false(is_trace_file(scratch_path("missing")));
    assert_contains(read_back(text, none).note.text, "is not a trace");
    assert_contains(read_back(scratch_path("missing"), none).note.text, "No such file");
    assert_contains(read_back(scratch_path("."), none).note.text, "Is a directory");
    preamble_put(preamble, TRACE_VERSION + 1, &chain);
    assert_contains(read_back(scratch_bytes("newer", preamble, sizeof preamble), none).note.text,
                    "use a newer one");
}

static void a_trace_that_cannot_be_begun_says_why(void **state)
{
    const struct trace_header header = random_events_from(1, 1).header;
    struct error error;

    (void)state;
    assert_null(trace_writer_create("/dev/full", &header, &error));
    assert_string_equal(error.text, "cannot write the trace /dev/full: No space left on device");
    assert_null(trace_writer_create(scratch_path("no/such"), &header, &error));
    assert_contains(error.text, "No such file");
}

static void a_second_writer_is_refused_and_harms_nothing(void **state)
{
    const struct trace_header header = random_events_from(1, 1).header;
    const char *const path = scratch_text("shared", "what an earlier run left");
    struct error error;
    struct trace_writer *const first = trace_writer_create(path, &header, &error);

    (void)state;
    assert_null(trace_writer_create(path, &header, &error));
    assert_contains(error.text, "another process is writing it");
    assert_true(trace_writer_close(first, &error));

    struct trace_reader *const reader = trace_reader_open(path, &error);

    assert_null(trace_reader_next(reader));
    assert_int_equal(trace_reader_ending(reader, &error), TRACE_WHOLE);
    trace_reader_close(reader);
}

static void a_full_disk_ends_the_trace_for_good(void **state)
{
    struct random_events events = random_events_from(3, 2);
    const char *const path = scratch_path("full");
    struct error error;
    struct trace_writer *const writer = trace_writer_create(path, &events.header, &error);
    struct tracer *const tracer = trace_writer_tracer(writer);
    struct rlimit usual;

    (void)state;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, usual.rlim_max});
    while (trace_writer_is_sound(writer, &error) && events.latest.id < 100000) {
        tracer->record(tracer, random_event(&events));
    }
    setrlimit(RLIMIT_FSIZE, &usual);

    /* There is room again, but a trace with a hole would be of no use. */
    tracer->record(tracer, random_event(&events));
    trace_writer_flush(writer);
    assert_false(trace_writer_close(writer, &error));
    assert_contains(error.text, "File too large");
    const struct reading reading = read_back(path, random_events_from(3, 2));

    assert_int_equal(reading.ending, TRACE_CUT_OFF);
    assert_in_range(reading.events, 1, events.latest.id - 2);
}

static void a_flush_makes_the_events_readable(void **state)
{
    struct random_events events = random_events_from(4, 2);
    const char *const path = scratch_path("live");
    struct error error;
    struct trace_writer *const writer = trace_writer_create(path, &events.header, &error);
    struct tracer *const tracer = trace_writer_tracer(writer);

    (void)state;
    tracer->record(tracer, random_event(&events));
    assert_contains(read_back(path, random_events_from(4, 2)).note.text, "no event can be read");
    trace_writer_flush(writer);
    trace_writer_flush(writer);
    assert_int_equal(read_back(path, random_events_from(4, 2)).events, 1);
    assert_true(trace_writer_close(writer, &error));
    assert_int_equal(read_back(path, random_events_from(4, 2)).ending, TRACE_WHOLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back_as_they_were_written),
        cmocka_unit_test(the_largest_data_comes_back),
        cmocka_unit_test(a_trace_cut_anywhere_gives_its_whole_blocks),
        cmocka_unit_test(a_flipped_bit_anywhere_is_damage),
        cmocka_unit_test(blocks_out_of_order_are_damage),
        cmocka_unit_test(other_files_are_refused),
        cmocka_unit_test(a_trace_that_cannot_be_begun_says_why),
        cmocka_unit_test(a_second_writer_is_refused_and_harms_nothing),
        cmocka_unit_test(a_full_disk_ends_the_trace_for_good),
        cmocka_unit_test(a_flush_makes_the_events_readable),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
