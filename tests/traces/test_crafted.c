/* Files whose checksums are right, but whose contents are not what a writer makes. */
#include <string.h>
#include <zstd.h>

#include "tests/support/random_events.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/codec.h"
#include "traces/describe.h"
#include "traces/snapshot.h"
#include "traces/state_at.h"

enum {
    ROOM = 32 * KIB
};

struct file {
    uint8_t bytes[ROOM];
    size_t length;
    uint64_t chain;
};

/* A head that gives no length gets that of the body. */
static void add_stored(struct file *file, struct block_head head, const void *body, size_t bytes)
{
    head.body_bytes = head.body_bytes ? head.body_bytes : (uint32_t)bytes;
    head.body_checksum = block_body_checksum(body, bytes);
    block_head_put(file->bytes + file->length, &head, &file->chain);
    memcpy(file->bytes + file->length + BLOCK_HEAD_BYTES, body, bytes);
    file->length += BLOCK_HEAD_BYTES + bytes;
}

static void add_block(struct file *file, struct block_head head, const void *plain, size_t bytes)
{
    uint8_t body[ROOM / 2];
    const size_t stored = ZSTD_compress(body, sizeof body, plain, bytes, 1);

    assert_false(ZSTD_isError(stored));
    add_stored(file, head, body, stored);
}

static struct file begin_with(const struct trace_header *header)
{
    struct file file = {.length = TRACE_PREAMBLE_BYTES};
    uint8_t plain[100];

    preamble_put(file.bytes, TRACE_VERSION, &file.chain);
    add_block(&file, (struct block_head){.type = BLOCK_HEADER}, plain,
              (size_t)(trace_header_put(plain, header) - plain));
    return file;
}

static struct file begin(void)
{
    return begin_with(&(struct trace_header){2, REAL_EXCHANGE_BYTES, 4000, ""});
}

static void use_state(const struct trace_state *state)
{
    for (uint32_t rank = 0; rank < state->rank_count; rank++) {
        struct communicator_list list;

        trace_state_communicators(state, rank, &list);
        for (uint32_t index = 0; index < list.count; index++) {
            assert_true(list.each[index].members <= REAL_EXCHANGE_BYTES / RANK_ENTRY_BYTES);
        }
    }
}

/* Reads it as the commands do. Gives what they would say of its ending. */
static struct error read_all(const struct file *file, bool skips)
{
    struct error note = {"whole"};
    struct trace_reader *const reader =
        trace_reader_open(scratch_bytes("crafted", file->bytes, file->length), &note);
    const struct trace_event *event = NULL;
    picoseconds time = 0;

    if (!reader) {
        return note;
    }
    struct trace_state *const state = trace_state_create(trace_reader_header(reader));

    if (skips) {
        trace_reader_skip(reader, NEVER, UINT64_MAX, state);
    }
    while ((event = trace_reader_next(reader))) {
        assert_true(event->kind < TRACE_KIND_COUNT && event->cause < event->id);
        assert_true(event->rank < state->rank_count || event->rank == NO_RANK);
        assert_true(event->time >= time && strlen(trace_describe(event).text) > 0);
        time = event->time;
        trace_state_apply(state, event);
    }
    use_state(state);
    trace_reader_ending(reader, &note);
    trace_state_destroy(state);
    trace_reader_close(reader);
    return note;
}

static void impossible_clusters_are_refused(void **state)
{
    static const struct trace_header headers[] = {
        {0, REAL_EXCHANGE_BYTES, 4000, ""},
        {MAX_RANKS + 1, REAL_EXCHANGE_BYTES, 4000, ""},
        {2, 4, 4000, ""},
        {2, GIB, 4000, ""},
        {2, REAL_EXCHANGE_BYTES + 1, 4000, ""},
        {2, REAL_EXCHANGE_BYTES, 0, ""},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(headers); index++) {
        const struct file file = begin_with(&headers[index]);

        assert_contains(read_all(&file, false).text, "no possible cluster");
    }
}

static void impossible_heads_are_damage(void **state)
{
    static const struct block_head heads[] = {
        {.type = BLOCK_HEADER},
        {.type = BLOCK_END + 1},
        {.type = BLOCK_EVENTS},
        {.type = BLOCK_EVENTS, .extent.events = UINT64_MAX},
        {.type = BLOCK_EVENTS, .body_bytes = UINT32_MAX, .extent.events = 1},
        {.type = BLOCK_SNAPSHOT_END, .extent.time = 5},
        {.type = BLOCK_END, .extent.events = 1},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(heads); index++) {
        struct file file = begin();

        add_block(&file, heads[index], "", 0);
        assert_contains(read_all(&file, false).text, "the head of a block is not valid");
    }
}

static void bodies_that_do_not_unpack_are_damage(void **state)
{
    static const uint8_t too_many_zeros[BLOCK_MAX_BYTES + 1];
    const struct block_head head = {.type = BLOCK_EVENTS, .extent.events = 1};
    struct file bomb = begin();
    struct file noise = begin();

    (void)state;
    add_block(&bomb, head, too_many_zeros, sizeof too_many_zeros);
    add_stored(&noise, head, "no frame", 8);
    assert_contains(read_all(&bomb, false).text, "cannot be decompressed");
    assert_contains(read_all(&noise, false).text, "cannot be decompressed");
}

static void impossible_events_are_damage(void **state)
{
    static const struct {
        uint8_t bytes[20];
        size_t length;
        const char *note;
    } bodies[] = {
        {{TRACE_KILL, 0}, 2, "is cut off"}, /* this one is valid */
        {{TRACE_KILL, 0, TRACE_KILL, 0}, 4, "what its head says"},
        {{0}, 0, "what its head says"},
        {{TRACE_KIND_COUNT, 0}, 2, "not valid"},
        {{TRACE_KILL}, 1, "not valid"},
        {{TRACE_KILL, 8, 1}, 3, "not valid"},         /* a field that it lacks */
        {{TRACE_KILL, 2, 4}, 3, "not valid"},         /* rank 2 */
        {{TRACE_KILL, 4, 2}, 3, "not valid"},         /* its own cause */
        {{TRACE_BARRIER, 0}, 2, "not valid"},         /* a rank, though it has none */
        {{TRACE_ERRATUM, 0, 9, 'a'}, 4, "not valid"}, /* data past the end */
        {{TRACE_KILL, 1, 1, TRACE_KILL, 1, 255, 255, 255, 255, 255, 255, 255, 255, 255, 1},
         15,
         "not valid"}, /* time that wraps */
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(bodies); index++) {
        struct file file = begin();

        add_block(&file, (struct block_head){.type = BLOCK_EVENTS, .extent.events = 1},
                  bodies[index].bytes, bodies[index].length);
        assert_contains(read_all(&file, false).text, bodies[index].note);
    }
}

static void add_mutated(struct file *file, struct block_head head, uint8_t *plain,
                        const uint8_t *end, struct random *random)
{
    const uint32_t bytes = (uint32_t)(end - plain);

    for (uint32_t left = random_below(random, 3); left > 0; left--) {
        plain[random_below(random, bytes)] = (uint8_t)random_next(random);
    }
    add_block(file, head, plain, bytes);
}

static struct file mutated_file(uint64_t seed)
{
    struct random_events events = random_events_from(seed, 2);
    struct trace_state *const state = trace_state_create(&events.header);
    struct file file = begin();
    struct codec codec = {0};
    uint8_t plain[ROOM];
    uint8_t *end = plain;

    while (events.latest.id < 40) {
        trace_state_apply(state, random_event(&events));
        end = codec_put(&codec, end, &events.latest);
    }
    struct block_head head = {.type = BLOCK_EVENTS, .extent = codec.extent};

    add_mutated(&file, head, plain, end, &events.random);
    head.type = BLOCK_SNAPSHOT_END;
    end = snapshot_put_rank(snapshot_put_rank(plain, state, 0), state, 1);
    add_mutated(&file, head, plain, end, &events.random);
    head.type = BLOCK_END;
    add_block(&file, head, "", 0);
    trace_state_destroy(state);
    return file;
}

static void mutated_bodies_are_read_or_refused(void **state)
{
    uint32_t whole = 0;
    uint32_t bad_events = 0;
    uint32_t bad_snapshots = 0;

    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        const struct file file = mutated_file(seed);
        const struct error note = read_all(&file, seed % 2);

        whole += strcmp(note.text, "whole") == 0;
        bad_events += strstr(note.text, "an event that is not valid") != NULL;
        bad_snapshots += strstr(note.text, "a snapshot is not valid") != NULL;
    }
    assert_true(whole > 0 && bad_events > 0 && bad_snapshots > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impossible_clusters_are_refused),
        cmocka_unit_test(impossible_heads_are_damage),
        cmocka_unit_test(bodies_that_do_not_unpack_are_damage),
        cmocka_unit_test(impossible_events_are_damage),
        cmocka_unit_test(mutated_bodies_are_read_or_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
