/* libcclo as a program uses it, on simulated cards. */
#include "tests/support/jobs.h"
#include "tests/support/ranks.h"
#include "tests/support/test.h"

static const struct cclo_settings usual = {0};

/* One eager message, a full rx buffer, and rendezvous. */
static const uint32_t counts[] = {3, 256, 5000};

static void assert_runs_at_each_count(uint32_t ranks, void (*program)(struct rank *rank))
{
    for (size_t index = 0; index < ARRAY_LENGTH(counts); index++) {
        assert_runs(ranks, usual, program, &counts[index]);
    }
}

static uint32_t count_of(const struct rank *rank)
{
    return *(const uint32_t *)rank->argument;
}

static struct cclo_options into(struct cclo_request **request)
{
    return (struct cclo_options){.request = request};
}

static void exchange_round_ring(struct rank *rank)
{
    const uint32_t size = cclo_comm_size(rank->world);
    const uint32_t previous = (rank->number + size - 1) % size;
    const uint32_t count = count_of(rank);
    struct cclo_buffer *const result = ramp(rank, count, -1);
    struct cclo_request *receiving = NULL;
    const struct cclo_options options = into(&receiving);

    assert_ok(rank, cclo_recv(rank->world, result, count, previous, 4, &options));
    assert_ok(rank, cclo_send(rank->world, ramp(rank, count, 100 * (int32_t)rank->number), count,
                              (rank->number + 1) % size, 4, NULL));
    while (!cclo_test(receiving)) {
    }
    assert_ok(rank, cclo_wait(receiving));
    assert_ramp(result, count, 100 * (int32_t)previous, 1);
}

static void a_started_recv_lets_a_send_pass(void **state)
{
    (void)state;
    assert_runs_at_each_count(1, exchange_round_ring);
    assert_runs_at_each_count(3, exchange_round_ring);
}

static void a_started_recv_drains_while_a_long_eager_send_runs(void **state)
{
    const uint32_t count = 100000;

    (void)state;
    for (uint32_t ranks = 1; ranks <= 3; ranks++) {
        assert_runs(ranks, (struct cclo_settings){.max_eager_bytes = MIB}, exchange_round_ring,
                    &count);
        assert_runs(ranks, (struct cclo_settings){1, 64 * KIB, MIB, 0, 0}, exchange_round_ring,
                    &count);
    }
}

static void exchange_after_delay(struct rank *rank)
{
    const struct test_job *const job = rank->argument;

    host_sleep(rank->host,
               random_at(job->seed, rank->number) % (job->longest_delay_ns + 1) * PS_PER_NS);
    rank->argument = &job->calls[0].count;
    exchange_round_ring(rank);
}

static void an_exchange_that_starts_with_its_recv_never_hangs(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(300); seed++) {
        struct test_job job = random_job(seed, 1);

        job.calls[0].count = 1 + job.calls[0].count % 20000;
        if (seed % 2 == 0) {
            job.settings.max_eager_bytes = MIB;
            job.settings.spare_bytes = 2 * MIB;
        }
        assert_runs(1 + job.cluster.ranks % 4, job.settings, exchange_after_delay, &job);
    }
}

static void start_many(struct rank *rank)
{
    enum {
        MESSAGES = 10
    };
    const uint32_t count = count_of(rank);
    struct cclo_buffer *buffers[MESSAGES];
    struct cclo_request *requests[MESSAGES];

    for (int32_t index = 0; index < MESSAGES; index++) {
        const struct cclo_options options = into(&requests[index]);

        buffers[index] = ramp(rank, count, rank->number == 0 ? index : -1);
        assert_ok(rank, rank->number == 0
                            ? cclo_send(rank->world, buffers[index], count, 1, 9, &options)
                            : cclo_recv(rank->world, buffers[index], count, 0, 9, &options));
    }
    for (int32_t index = MESSAGES - 1; index >= 0; index--) {
        assert_ok(rank, cclo_wait(requests[index]));
        assert_ramp(buffers[index], count, index, 1);
    }
}

static void requests_keep_their_order(void **state)
{
    (void)state;
    assert_runs_at_each_count(2, start_many);
    assert_runs(2, (struct cclo_settings){.max_eager_bytes = MIB}, start_many, &counts[2]);
}

static void receive_by_tag(struct rank *rank)
{
    const uint32_t count = count_of(rank);
    struct cclo_buffer *const first = ramp(rank, count, rank->number == 0 ? 10 : -1);
    struct cclo_buffer *const second = ramp(rank, count, rank->number == 0 ? 20 : -1);
    struct cclo_request *request = NULL;
    const struct cclo_options options = into(&request);

    if (rank->number == 0) {
        assert_ok(rank, cclo_send(rank->world, first, count, 1, 1, NULL));
        assert_ok(rank, cclo_send(rank->world, second, count, 1, 2, NULL));
        return;
    }
    assert_ok(rank, cclo_recv(rank->world, second, count, 0, 2, &options));
    assert_ok(rank, cclo_recv(rank->world, first, count, 0, 1, NULL));
    assert_ok(rank, cclo_wait(request));
    assert_ramp(first, count, 10, 1);
    assert_ramp(second, count, 20, 1);
}

static void tags_pick_the_recv(void **state)
{
    (void)state;
    assert_runs_at_each_count(2, receive_by_tag);
}

static void send_across_collectives(struct rank *rank)
{
    const uint32_t count = count_of(rank);
    struct cclo_buffer *const message = ramp(rank, 5000, rank->number == 0 ? 7 : -1);
    struct cclo_buffer *const sum = ramp(rank, count, 0);
    struct cclo_request *sending = NULL;
    const struct cclo_options options = into(&sending);

    if (rank->number == 0) {
        assert_ok(rank, cclo_send(rank->world, message, 5000, 1, 3, &options));
    }
    assert_ok(rank, cclo_barrier(rank->world, NULL));
    if (rank->number == 0) {
        assert_false(cclo_test(sending));
    } else {
        host_sleep(rank->host, 100000 * PS_PER_NS);
        assert_ok(rank, cclo_recv(rank->world, message, 5000, 0, 3, NULL));
    }
    assert_ok(rank, cclo_allreduce(rank->world, ramp(rank, count, 1), sum, count, CCLO_SUM, NULL));
    if (sending) {
        assert_ok(rank, cclo_wait(sending));
    }
    assert_ramp(message, 5000, 7, 1);
    assert_ramp(sum, count, 2, 2);
}

static void a_parked_send_goes_on_during_a_collective(void **state)
{
    (void)state;
    assert_runs_at_each_count(2, send_across_collectives);
}

/* Ranks 0 and 2 are both rank 0 of a pair with rank 1, and the later call's message comes first. */
static void use_overlapping_pairs(struct rank *rank)
{
    const uint32_t count = count_of(rank);

    for (uint32_t root = 0; root <= 2; root += 2) {
        struct cclo_comm *pair = NULL;

        if (rank->number != root && rank->number != 1) {
            continue;
        }
        struct cclo_buffer *const buffer = ramp(rank, count, 10 * (int32_t)rank->number);

        assert_ok(rank, cclo_comm_create(rank->world, (uint32_t[]){root, 1}, 2, &pair));
        host_sleep(rank->host, rank->number == 0 ? 100000 * PS_PER_NS : 0);
        assert_ok(rank, cclo_bcast(pair, buffer, count, 0, NULL));
        assert_ramp(buffer, count, 10 * (int32_t)root, 1);
    }
}

/* Rank 2's message looks like the one from rank 0 that rank 1 awaits, but for its session. */
static void wait_past_a_lookalike(struct rank *rank)
{
    struct cclo_buffer *const buffer = ramp(rank, 4, 10 * (int32_t)rank->number);
    struct cclo_request *receiving = NULL;
    const struct cclo_options options = into(&receiving);
    struct cclo_comm *pair = NULL;

    if (rank->number == 0) {
        assert_ok(rank, cclo_recv(rank->world, ramp(rank, 4, 0), 4, 1, 8, NULL));
        assert_ok(rank, cclo_send(rank->world, buffer, 4, 1, 7, NULL));
        return;
    }
    assert_ok(rank, cclo_comm_create(rank->world, (uint32_t[]){2, 1}, 2, &pair));
    if (rank->number == 2) {
        assert_ok(rank, cclo_send(pair, buffer, 4, 1, 7, NULL));
        return;
    }
    assert_ok(rank, cclo_recv(rank->world, buffer, 4, 0, 7, &options));
    host_sleep(rank->host, 100000 * PS_PER_NS);
    assert_ok(rank, cclo_send(rank->world, ramp(rank, 4, 0), 4, 0, 8, NULL));
    assert_ok(rank, cclo_wait(receiving));
    assert_ramp(buffer, 4, 0, 1);
}

static void use_nested_communicators(struct rank *rank)
{
    const uint32_t count = count_of(rank);
    const uint32_t parity = rank->number % 2;
    struct cclo_buffer *const sum = ramp(rank, count, 0);
    struct cclo_comm *half = NULL;
    struct cclo_comm *reversed = NULL;

    assert_ok(rank, cclo_comm_create(rank->world, (uint32_t[]){parity, parity + 2, parity + 4}, 3,
                                     &half));
    assert_ok(rank, cclo_comm_create(half, (uint32_t[]){2, 1, 0}, 3, &reversed));
    assert_int_equal(cclo_comm_rank(reversed), 2 - rank->number / 2);
    assert_ok(rank, cclo_allreduce(reversed, ramp(rank, count, (int32_t)rank->number), sum, count,
                                   CCLO_SUM, NULL));
    assert_ramp(sum, count, 6 + 3 * (int32_t)parity, 3);
}

static void communicators_do_not_mix(void **state)
{
    (void)state;
    assert_runs_at_each_count(3, use_overlapping_pairs);
    assert_runs(3, usual, wait_past_a_lookalike, NULL);
    assert_runs_at_each_count(6, use_nested_communicators);
}

static void work_in_place(struct rank *rank)
{
    const uint32_t count = count_of(rank);
    const int32_t start = (int32_t)(rank->number * count);
    struct cclo_buffer *const all = ramp(rank, 5 * count, 0);
    struct cclo_buffer *own = NULL;

    assert_ok(rank, cclo_buffer_slice(all, (size_t)start, count, &own));
    assert_ok(rank, cclo_allreduce(rank->world, all, all, 5 * count, CCLO_SUM, NULL));
    assert_ramp(all, 5 * count, 0, 5);
    assert_ok(rank, cclo_reduce_scatter(rank->world, all, own, count, CCLO_SUM, NULL));
    assert_ramp(own, count, 25 * start, 25);
    assert_ok(rank, cclo_allgather(rank->world, own, all, count, NULL));
    assert_ramp(all, 5 * count, 0, 25);
    assert_ok(rank, cclo_reduce_scatter(rank->world, all, all, count, CCLO_SUM, NULL));
    assert_ramp(all, count, 125 * start, 125);
}

static void collectives_work_in_place(void **state)
{
    (void)state;
    assert_runs_at_each_count(5, work_in_place);
    assert_runs(5, (struct cclo_settings){.rx_buffers = 1}, work_in_place, &counts[1]);
    assert_runs(5, (struct cclo_settings){.spare_bytes = 3000}, work_in_place, &counts[2]);
}

static void pass_through_streams(struct rank *rank)
{
    const uint32_t count = count_of(rank);
    const uint32_t next = (rank->number + 1) % 3;
    struct cclo_buffer *const result = ramp(rank, count, -1);
    struct cclo_buffer *stream = NULL;

    assert_ok(rank, cclo_buffer_stream(rank->cclo, CCLO_INT32, &stream));
    assert_ok(rank,
              cclo_stream_put(rank->world, ramp(rank, count, (int32_t)next), count, next, 9, NULL));
    assert_ok(rank, cclo_reduce(rank->world, stream, stream, count, CCLO_SUM, 1, NULL));
    if (rank->number == 1) {
        assert_ok(rank, cclo_copy(rank->cclo, stream, result, count, NULL));
        assert_ramp(result, count, 0 + 1 + 2, 3);
    }
}

static void streams_carry_operands_and_results(void **state)
{
    (void)state;
    assert_runs_at_each_count(3, pass_through_streams);
}

static void mix_float_types(struct rank *rank)
{
    const float wide[] = {1.5F, 1.0F + 0x1p-11F, -65520.0F};
    const uint16_t rounded[] = {0x3E00, 0x3C00, 0xFC00};
    const uint16_t doubled[] = {0x4200, 0x4000, 0xFC00};
    const struct cclo_options compress = {.compress = true};
    struct cclo_buffer *floats = NULL;
    struct cclo_buffer *halves = NULL;
    uint16_t found[3];

    assert_ok(rank, cclo_buffer_create(rank->cclo, CCLO_FLOAT32, 3, CCLO_HOST_MEMORY, &floats));
    assert_ok(rank, cclo_buffer_create(rank->cclo, CCLO_FLOAT16, 3, CCLO_CARD_MEMORY, &halves));
    assert_ok(rank, cclo_buffer_write(floats, 0, wide, 3));
    assert_ok(rank, cclo_copy(rank->cclo, floats, halves, 3, NULL));
    assert_ok(rank, cclo_buffer_read(halves, 0, found, 3));
    assert_memory_equal(found, rounded, sizeof found);
    assert_ok(rank, cclo_allreduce(rank->world, rank->number ? floats : halves, halves, 3, CCLO_SUM,
                                   &compress));
    assert_ok(rank, cclo_buffer_read(halves, 0, found, 3));
    assert_memory_equal(found, doubled, sizeof found);
}

static void float16_buffers_mix_with_float32(void **state)
{
    (void)state;
    assert_runs(2, usual, mix_float_types, NULL);
}

static void assert_invalid(const struct rank *rank, enum cclo_status status, const char *cause)
{
    assert_int_equal(status, CCLO_INVALID);
    assert_contains(cclo_error(rank->cclo), cause);
}

static void make_mistakes(struct rank *rank)
{
    struct cclo_comm *const world = rank->world;
    struct cclo_buffer *const four = ramp(rank, 4, 0);
    struct cclo_buffer *other = NULL;
    struct cclo_comm *comm = NULL;
    const uint32_t self = rank->number;
    int32_t value = 0;

    assert_invalid(rank, cclo_bcast(world, four, 4, 2, NULL), "rank 2 in a communicator of 2");
    assert_invalid(rank, cclo_allgather(world, four, four, 4, NULL), "has 4 elements, and needs 8");
    assert_invalid(rank, cclo_gather(world, four, NULL, 1, self, NULL), "gather needs a result");
    assert_invalid(rank, cclo_send(world, four, 4, 0, 0, &(struct cclo_options){.compress = true}),
                   "compress only float32");
    assert_invalid(rank, cclo_stream_put(world, four, 4, 0, 247, NULL), "end at 246");
    assert_invalid(rank, cclo_buffer_read(four, 4, &value, 1), "pass the end of a buffer of 4");
    assert_invalid(rank, cclo_buffer_slice(four, SIZE_MAX, 2, &other), "pass the end");
    assert_invalid(rank, cclo_comm_create(world, (uint32_t[]){self, self}, 2, &comm), "twice");
    assert_invalid(rank, cclo_comm_create(world, (uint32_t[]){1 - self}, 1, &comm),
                   "lacks this rank");
    assert_ok(rank, cclo_buffer_stream(rank->cclo, CCLO_INT64, &other));
    assert_invalid(rank, cclo_bcast(world, other, 1, 0, NULL), "cannot be a stream");
    assert_invalid(rank, cclo_copy(rank->cclo, four, other, 1, NULL), "differ in type");
    assert_int_equal(
        cclo_buffer_create(rank->cclo, CCLO_INT64, SIZE_MAX / 2, CCLO_CARD_MEMORY, &other),
        CCLO_NO_MEMORY);
    assert_ok(rank, cclo_barrier(world, NULL));
}

static void mistakes_are_named_and_change_nothing(void **state)
{
    (void)state;
    assert_runs(2, usual, make_mistakes, NULL);
}

static void send_too_much(struct rank *rank)
{
    const uint32_t count = count_of(rank);
    struct cclo_buffer *const buffer = ramp(rank, count, rank->number == 0 ? 0 : -1);
    const enum cclo_status status = rank->number == 0
                                        ? cclo_send(rank->world, buffer, count, 1, 0, NULL)
                                        : cclo_recv(rank->world, buffer, count - 1, 0, 0, NULL);
    const bool notices = rank->number == (count > 256 ? 0 : 1);
    int32_t last = 0;

    assert_int_equal(status, notices ? CCLO_CALL_FAILED : CCLO_OK);
    assert_ramp(buffer, count - 1, 0, 1);
    assert_ok(rank, cclo_buffer_read(buffer, count - 1, &last, 1));
    assert_int_equal(last, count - 1 - rank->number);
}

static void a_message_that_is_too_long_fails_and_overruns_nothing(void **state)
{
    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(counts); index++) {
        struct ranks ranks;

        ranks_open(&ranks, 2, usual);
        ranks.argument = &counts[index];
        assert_int_equal(ranks_run(&ranks, send_too_much), CCLO_OK);
        assert_int_equal(ranks.testbed->findings.counts[MONITOR_BAD_REQUEST], 1);
        assert_int_equal(ranks.testbed->findings.counts[MONITOR_CALL_MISMATCH], 1);
        assert_int_equal(ranks.testbed->findings.total, 2);
        ranks_close(&ranks);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_started_recv_lets_a_send_pass),
        cmocka_unit_test(a_started_recv_drains_while_a_long_eager_send_runs),
        cmocka_unit_test(an_exchange_that_starts_with_its_recv_never_hangs),
        cmocka_unit_test(requests_keep_their_order),
        cmocka_unit_test(tags_pick_the_recv),
        cmocka_unit_test(a_parked_send_goes_on_during_a_collective),
        cmocka_unit_test(communicators_do_not_mix),
        cmocka_unit_test(collectives_work_in_place),
        cmocka_unit_test(streams_carry_operands_and_results),
        cmocka_unit_test(float16_buffers_mix_with_float32),
        cmocka_unit_test(mistakes_are_named_and_change_nothing),
        cmocka_unit_test(a_message_that_is_too_long_fails_and_overruns_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
