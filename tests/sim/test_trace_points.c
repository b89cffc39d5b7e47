/* The events of seeded random jobs: they change nothing, miss nothing, and name the right causes.
 */
#include <stdlib.h>

#include "tests/support/jobs.h"
#include "tests/support/test.h"
#include "traces/state.h"

struct recorder {
    struct tracer tracer;
    struct testbed *testbed;
    struct trace_state *state;
    ARRAY_OF(enum trace_kind) kinds; /* by id, from 1 */
    uint64_t counts[TRACE_KIND_COUNT];
};

#define KIND(kind) (UINT64_C(1) << TRACE_##kind)

/* The kinds that each kind's cause may have. The rest have none, or need none. */
static const uint64_t causes[TRACE_KIND_COUNT] = {
    [TRACE_CALL_END] = KIND(CALL),
    [TRACE_RESET] = KIND(CALL),
    [TRACE_LIMITS] = KIND(CALL),
    [TRACE_MOVE] = KIND(CALL),
    [TRACE_MOVE_END] = KIND(MOVE),
    [TRACE_MESSAGE] = KIND(MOVE) | KIND(CALL),
    [TRACE_PACKET] = KIND(MESSAGE) | KIND(PACKET),
    [TRACE_NOTIFICATION] = KIND(MESSAGE),
    [TRACE_SEQUENCE] = KIND(MESSAGE) | KIND(MOVE),
    [TRACE_RX_FILL] = KIND(MESSAGE),
    [TRACE_RX_STATUS] = KIND(MOVE) | KIND(RX_STATUS) | KIND(WRITE_WORD) | KIND(CALL),
    [TRACE_ERRATUM] = KIND(CALL),
};

static void assert_events_give_exchange_memory(const struct recorder *recorder)
{
    const struct cluster *const cluster = recorder->testbed->cluster;

    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        const struct exchange *const exchange = &cluster->cards[rank]->ports.exchange;

        for (uint32_t offset = 0; offset < exchange->bytes; offset += 4) {
            if (offset != REG_IDENTITY) {
                assert_int_equal(rank_state_word(&recorder->state->ranks[rank], offset),
                                 exchange_read(exchange, offset));
            }
        }
    }
}

static void record(struct tracer *tracer, const struct trace_event *event)
{
    struct recorder *const recorder = CONTAINER_OF(tracer, struct recorder, tracer);

    assert_int_equal(event->id, recorder->kinds.count + 1);
    assert_true(ARRAY_ADD(&recorder->kinds, event->kind));
    if (causes[event->kind]) {
        assert_in_range(event->cause, 1, event->id - 1);
        assert_true(causes[event->kind] >> recorder->kinds.items[event->cause - 1] & 1);
    }
    recorder->counts[event->kind]++;
    trace_state_apply(recorder->state, event);
    if (event->kind == TRACE_BARRIER || event->kind == TRACE_VERDICT) {
        assert_events_give_exchange_memory(recorder);
    }
}

static void check_job(const struct test_job *job)
{
    const struct trace_header header = {.ranks = job->cluster.ranks,
                                        .exchange_bytes = job->cluster.card.exchange_bytes};
    struct recorder recorder = {
        .tracer = {.record = record},
        .testbed = testbed_create(&job->cluster, false),
        .state = trace_state_create(&header),
    };

    assert_non_null(recorder.testbed);
    assert_non_null(recorder.state);
    recorder.testbed->cluster->runtime.tracer = &recorder.tracer;
    assert_int_equal(run_test_job_on(recorder.testbed, job).digest, assert_job_ok(job).digest);

    const struct packet_counts packets = fabric_counts(recorder.testbed->cluster->fabric);

    assert_int_equal(recorder.counts[TRACE_PACKET], packets.data + packets.ack);
    assert_int_equal(recorder.counts[TRACE_CALL], recorder.counts[TRACE_CALL_END]);
    assert_int_equal(recorder.counts[TRACE_MOVE], recorder.counts[TRACE_MOVE_END]);
    assert_int_equal(recorder.counts[TRACE_SEQUENCE], 2 * recorder.counts[TRACE_RX_FILL]);
    assert_int_equal(recorder.counts[TRACE_RESET], 2 * job->cluster.ranks);
    testbed_destroy(recorder.testbed);
    trace_state_destroy(recorder.state);
    free(recorder.kinds.items);
}

static void events_tell_all_that_happens(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(60); seed++) {
        struct test_job job = random_job(seed, 3);

        job.barrier_between_calls = true;
        check_job(&job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_tell_all_that_happens),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
