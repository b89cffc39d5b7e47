/* Each monitor reports its mistake with rank and cycle. The property tests show that none cries
 * wolf. */
#include "sim/access.h"
#include "tests/support/played.h"
#include "tests/support/ranks.h"
#include "tests/support/test.h"

static void assert_found(const struct findings *findings, enum monitor monitor, uint32_t rank,
                         const char *text)
{
    const struct finding *const finding = finding_by(findings, monitor);

    assert_int_equal(finding->rank, rank);
    assert_true(finding->when > 0);
    assert_contains(finding->what.text, text);
}

static const struct findings *findings_of(const char *cluster, const char *calls,
                                          const char *status)
{
    return &play("cluster: {%s}\nruns: [{calls: [%s], expect: {status: %s}}]", cluster, calls,
                 status)
                ->runs[0]
                .findings;
}

/* Runs a program on two ranks, and checks the one finding of its monitor. */
static void assert_program_finds(void (*program)(struct rank *rank), enum monitor monitor,
                                 uint32_t rank, const char *text)
{
    struct ranks ranks;

    ranks_open(&ranks, 2, (struct cclo_settings){0});
    assert_int_equal(ranks_run(&ranks, program), CCLO_OK);
    assert_int_equal(ranks.testbed->findings.counts[monitor], 1);
    assert_found(&ranks.testbed->findings, monitor, rank, text);
    ranks_close(&ranks);
}

static void send_a_number_twice(struct rank *rank)
{
    const uint32_t world = (uint32_t)rx_entry(16);

    for (int turn = 0; rank->number == 0 && turn < 2; turn++) {
        access_write_word(rank->host->cluster, 0, rank_entry(world, 1) + RANK_OUTBOUND, 0);
        assert_ok(rank, cclo_send(rank->world, ramp(rank, 4, 0), 4, 1, 0, NULL));
    }
}

static void sequence_numbers_that_skip_or_repeat(void **state)
{
    (void)state;
    assert_found(findings_of("enact: rendezvous-advances-sequence",
                             "{op: sendrecv, count: 300}, {op: sendrecv, count: 4}", "hang"),
                 MONITOR_SEQUENCE_GAP, 0, "to rank 1 has sequence number 2, which skips number 0");
    assert_program_finds(send_a_number_twice, MONITOR_SEQUENCE_GAP, 0,
                         "sequence number 0, which is a repeat");
}

static void peers_that_disagree(void **state)
{
    (void)state;
    assert_found(
        findings_of("enact: rendezvous-advances-sequence", "{op: sendrecv, count: 300}", "ok"),
        MONITOR_SEQUENCE_DISAGREEMENT, 1, "for rank 0 is 0, and that rank's outbound one is 2");
    assert_found(
        findings_of("ranks: 2",
                    "{op: sendrecv, count: 4}, {op: reset, ranks: 1}, {op: sendrecv, count: 4}",
                    "hang"),
        MONITOR_SEQUENCE_DISAGREEMENT, 1, "for rank 0 is 0, and that rank's outbound one is 2");
}

static void a_message_that_waits_is_no_disagreement(void **state)
{
    (void)state;
    assert_int_equal(findings_of("ranks: 2",
                                 "{op: send, ranks: 0, to: 1, tag: 1, count: 4}, "
                                 "{op: recv, ranks: 1, from: 0, tag: 2, count: 4}",
                                 "hang")
                         ->total,
                     0);
}

static void what_is_left_over_at_a_reset(void **state)
{
    (void)state;
    assert_found(findings_of("ranks: 2", "{op: send, ranks: 0, to: 1, count: 4}", "ok"),
                 MONITOR_LEFT_OVER, 1, "rx buffer 0: 16 bytes from rank 0, with sequence number 0");
    assert_found(findings_of("ranks: 2", "{op: recv, ranks: 1, from: 0, kill_after: 9us}", "ok"),
                 MONITOR_LEFT_OVER, 0, "an address message from rank 1");
}

static void a_register_that_this_run_never_wrote(void **state)
{
    (void)state;
    assert_found(findings_of("enact: [config-count-not-written, return-code-ignored]", "nop", "ok"),
                 MONITOR_STALE_REGISTER, 0, "config uses the count register");
}

static struct cclo_buffer *unwritten(const struct rank *rank, uint32_t count)
{
    struct cclo_buffer *buffer = NULL;

    assert_ok(rank, cclo_buffer_create(rank->cclo, CCLO_INT32, count, CCLO_HOST_MEMORY, &buffer));
    return buffer;
}

static void copy_what_is_half_written(struct rank *rank)
{
    static const int32_t half[16] = {0};
    struct cclo_buffer *const source = unwritten(rank, 32);

    assert_ok(rank, cclo_buffer_write(source, 0, half, 16));
    assert_ok(rank,
              cclo_copy(rank->cclo, source, unwritten(rank, 32), rank->number ? 17 : 16, NULL));
}

static void a_read_of_what_nothing_wrote(void **state)
{
    (void)state;
    assert_program_finds(copy_what_is_half_written, MONITOR_UNWRITTEN_READ, 1,
                         "a move reads host memory that nothing wrote");
}

/* libcclo checks sizes, so the call is made past it. */
static void copy_one_element_too_many(struct rank *rank)
{
    struct cclo_buffer *const source = ramp(rank, 9, 0);
    struct cclo_buffer *const result = ramp(rank, 8, 0);

    assert_ok(rank, cclo_copy(rank->cclo, source, result, 8, NULL));
    struct call_words words = rank->host->card->controllers.each[0].request.words;

    words.count += rank->number;
    access_start_call(rank->host->cluster, rank->number, 2, &words, false);
    host_sleep(rank->host, 10000 * PS_PER_NS);
    controller_read(&rank->host->card->controllers, 2, CALL_REG_CONTROL);
}

static void a_write_outside_any_buffer(void **state)
{
    (void)state;
    assert_program_finds(copy_one_element_too_many, MONITOR_STRAY_WRITE, 1,
                         "a move's result passes the end of a buffer in card memory");
    assert_found(findings_of("enact: flat-reduce-writes-host-spare",
                             "{op: reduce, placement: host}", "wrong"),
                 MONITOR_STRAY_WRITE, 0, "but that buffer is in card memory");
}

static void calls_that_do_not_match(void **state)
{
    static const struct {
        const char *first;
        const char *second;
        const char *status;
        const char *finding;
    } cases[] = {
        {"allreduce", "barrier", "hang", "its barrier meets allreduce on rank 0"},
        {"bcast, count: 8", "bcast, count: 16", "hang", "has count 16, and rank 0's bcast has 8"},
        {"bcast, count: 8", "bcast, count: 8, root: 1", "ok",
         "has root 1, and rank 0's bcast has 0"},
        {"allreduce", "allreduce, dtype: int32", "wrong",
         "takes the sum of int32, and rank 0's takes the sum of float32"},
        {"send, to: 1, count: 300", "recv, from: 0, count: 400", "wrong",
         "its recv has count 400, and rank 0's send has 300"},
        {"send, to: 1, count: 8", "recv, from: 0, count: 4, dtype: int64", "wrong", "count 4"},
        {"send, to: 1, count: 0", "recv, from: 0, count: 4", "hang", "send has 0"},
        {"bcast, dtype: int32", "bcast", "wrong", "takes float32, and rank 0's takes int32"},
        {"bcast, count: 4", "recv, from: 0, count: 4", "wrong", "from rank 0 that no send was for"},
        {"bcast, count: 4, root: 1", "send, to: 0, count: 4", "hang",
         "its send meets bcast on rank 0"},
    };
    char calls[256];

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        snprintf(calls, sizeof calls, "{ranks: 0, op: %s}, {ranks: 1, op: %s}", cases[index].first,
                 cases[index].second);
        assert_found(findings_of("ranks: 2", calls, cases[index].status), MONITOR_CALL_MISMATCH, 1,
                     cases[index].finding);
    }
}

static void communicators_and_runs_are_kept_apart(void **state)
{
    const struct played *const played =
        play("cluster: {ranks: 4}\n"
             "runs:\n"
             "  - calls: [{op: barrier, ranks: 0, kill_after: 5us}]\n"
             "  - calls:\n"
             "      - {op: allreduce, count: 8, comm: [0, 1]}\n"
             "      - {op: bcast, count: 9, comm: [3, 2]}\n"
             "      - {op: gather, count: 10, comm: [1, 0]}\n"
             "      - {op: allgather, count: 11}\n");

    (void)state;
    assert_int_equal(played->runs[1].findings.total, 0);
}

static void two_calls_are_warned_of_only_without_a_host_barrier(void **state)
{
    const struct played *const played = play("cluster: {ranks: 3}\n"
                                             "runs:\n"
                                             "  - calls: [scatter, barrier]\n"
                                             "  - calls: [scatter, host_barrier, barrier]\n");

    (void)state;
    assert_int_equal(played->runs[0].errata, erratum_bit(ANY_ADDRESS_FROM_NEXT_CALL));
    assert_int_equal(played->runs[1].errata, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequence_numbers_that_skip_or_repeat),
        cmocka_unit_test(peers_that_disagree),
        cmocka_unit_test(a_message_that_waits_is_no_disagreement),
        cmocka_unit_test(what_is_left_over_at_a_reset),
        cmocka_unit_test(a_register_that_this_run_never_wrote),
        cmocka_unit_test(a_read_of_what_nothing_wrote),
        cmocka_unit_test(a_write_outside_any_buffer),
        cmocka_unit_test(calls_that_do_not_match),
        cmocka_unit_test(communicators_and_runs_are_kept_apart),
        cmocka_unit_test(two_calls_are_warned_of_only_without_a_host_barrier),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
