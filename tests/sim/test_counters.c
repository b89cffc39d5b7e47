/* `--counters` and `--plot`, from outside. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/counters/chart.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "tests/support/traced.h"

/* It pauses, marks, drops and resends. */
static const char *troubled(void)
{
    return scratch_text("troubled.yaml", "cluster: {ranks: 5}\n"
                                         "network:\n"
                                         "  congestion: [pfc, dcqcn]\n"
                                         "  loss: 2%\n"
                                         "  set: {port_buffer_bytes: 8K, mark_all_bytes: 10K}\n"
                                         "runs: [{calls: [{op: gather, count: 8K}]}]\n");
}

static yajl_val entry(yajl_val report, const char *key, size_t index)
{
    yajl_val list = tree_member(report, key, yajl_t_array);

    assert_true(index < list->u.array.len);
    return list->u.array.values[index];
}

static int64_t sum_of(yajl_val report, const char *list, const char *key)
{
    int64_t sum = 0;

    for (size_t index = 0; index < tree_member(report, list, yajl_t_array)->u.array.len; index++) {
        sum += tree_number(entry(report, list, index), key);
    }
    return sum;
}

static void one_message_is_counted_as_by_hand(void **state)
{
    /* 1,000 bytes, a header of 64, and 82 round them. At 8 Gb/s a byte takes 1 ns. */
    yajl_val report = tree_parse(process_stdout(cclosim_expecting(
        0, "run sendrecv --count 250 --set link_megabits_per_second=8000 --counters --json")));
    yajl_val link = entry(report, "links", 0);
    yajl_val pair = entry(report, "queue_pairs", 0);
    const double use = tree_member(link, "use", yajl_t_number)->u.number.d;

    (void)state;
    assert_string_equal(tree_string(link, "from"), "r0");
    assert_string_equal(tree_string(link, "to"), "s0");
    assert_int_equal(tree_number(link, "busy_ns"), 1146);
    assert_int_equal(lround(use * (double)tree_number(report, "time_ns")), 1146);
    assert_int_equal(tree_number(pair, "to"), 1);
    assert_int_equal(tree_number(pair, "delivered_bytes"), 1064);
    yajl_tree_free(report);
}

static void each_run_adds_up_to_its_packet_counts(void **state)
{
    static const char *const sums[][3] = {
        {"data", "queue_pairs", "packets"},  {"resent", "queue_pairs", "resends"},
        {"dropped", "queue_pairs", "drops"}, {"cnp", "queue_pairs", "cnps"},
        {"dropped", "links", "drops"},       {"marked", "links", "marks"},
        {"paused", "links", "pauses"},
    };
    yajl_val report = tree_parse(
        process_stdout(cclosim_expecting(0, "run %s --runs 2 --counters --json", troubled())));

    (void)state;
    for (size_t run = 0; run < 2; run++) {
        yajl_val own = entry(report, "runs", run);
        yajl_val packets = tree_member(own, "packets", yajl_t_object);

        for (size_t index = 0; index < ARRAY_LENGTH(sums); index++) {
            assert_true(run > 0 || tree_number(packets, sums[index][0]) > 0);
            assert_int_equal(tree_number(packets, sums[index][0]),
                             sum_of(own, sums[index][1], sums[index][2]));
        }
    }
    yajl_tree_free(report);
}

static void a_quiet_run_does_not_inherit_a_queue_peak(void **state)
{
    const char *const scenario = scratch_text("two.yaml", "cluster: {ranks: 5}\n"
                                                          "runs:\n"
                                                          "  - calls: [{op: gather, count: 8K}]\n"
                                                          "  - calls: [{op: barrier}]\n");
    yajl_val report =
        tree_parse(process_stdout(cclosim_expecting(0, "run %s --counters --json", scenario)));

    (void)state;
    assert_true(tree_number(entry(entry(report, "runs", 0), "links", 1), "queue_peak_bytes") >
                9000);
    assert_in_range(tree_number(entry(report, "links", 1), "queue_peak_bytes"), 1, 1000);
    yajl_tree_free(report);
}

static void trouble_shows_in_the_text_only_when_there_is_some(void **state)
{
    (void)state;
    assert_contains(process_stdout(cclosim_expecting(0, "run sendrecv --count 1")),
                    "  packets  1 data, 1 ack\n  digest");
    const char *const text = process_stdout(
        cclosim_expecting(1, "run sendrecv --count 1 --loss 1 --set retry_limit=2 --counters"));

    assert_contains(text, "  packets  3 data, 0 ack, 3 dropped, 2 resent\n");
    assert_contains(text, "  gave up\n");
}

static void a_long_table_keeps_the_row_with_trouble(void **state)
{
    const char *const scenario =
        scratch_text("wide.yaml", "cluster: {ranks: 24}\n"
                                  "network: {faults: [drop ack from=22 to=23 nth=1]}\n"
                                  "runs: [{calls: [{op: alltoall, count: 1}]}]\n");
    const char *const text = process_stdout(cclosim_expecting(0, "run %s --counters", scenario));

    (void)state;
    assert_contains(text, "48 of 48 directions in use");
    assert_contains(text, "    r22:s0 ");
    assert_contains(text, "    and 28 more, which --json lists\n");
    assert_contains(text, "    23 to 22 ");
    assert_contains(text, "    and 532 more, which --json lists\n");
}

static void watching_changes_nothing(void **state)
{
    const char *const traces[] = {scratch_path("p.trace"), scratch_path("w.trace")};
    size_t lengths[2];

    (void)state;
    cclosim_expecting(0, "run %s --trace %s", troubled(), traces[0]);
    cclosim_expecting(0, "run %s --trace %s --counters --plot %s --pcap %s", troubled(), traces[1],
                      scratch_path("w.svg"), scratch_path("w.pcap"));
    const char *const plain = scratch_read(traces[0], &lengths[0]);
    const char *const watched = scratch_read(traces[1], &lengths[1]);

    assert_int_equal(lengths[0], lengths[1]);
    assert_memory_equal(plain, watched, lengths[0]);
}

struct block {
    size_t rows;
    double last[5]; /* the position, the time, and the first three values */
    double peak;    /* of the first value */
};

static struct block read_block(const char *data, enum panel panel)
{
    struct block block = {0};

    for (enum panel skipped = 0; skipped <= panel; skipped++) {
        data = strstr(data, "# position");
        assert_non_null(data);
        data = strchr(data, '\n') + 1;
    }
    for (; *data != '\n'; data = strchr(data, '\n') + 1, block.rows++) {
        const char *cell = data;

        for (size_t column = 0; column < ARRAY_LENGTH(block.last) && *cell != '\n'; column++) {
            char *end = NULL;

            block.last[column] = strtod(cell, &end);
            cell = end;
        }
        block.peak = fmax(block.peak, block.last[2]);
    }
    return block;
}

static void a_plot_agrees_with_the_report(void **state)
{
    yajl_val report = tree_parse(process_stdout(cclosim_expecting(
        0, "run %s --counters --json --plot %s", troubled(), scratch_path("trouble.svg"))));
    yajl_val packets = tree_member(report, "packets", yajl_t_object);
    const char *const data = scratch_read(scratch_path("trouble.svg.dat"), NULL);
    const char *const picture = scratch_read(scratch_path("trouble.svg"), NULL);
    const struct block trouble = read_block(data, PANEL_TROUBLE);

    (void)state;
    assert_int_equal(lround(trouble.last[2]), tree_number(packets, "marked"));
    assert_int_equal(lround(trouble.last[3]), tree_number(packets, "dropped"));
    assert_int_equal(lround(trouble.last[4]), tree_number(packets, "resent"));
    assert_int_equal(lround(KIB * read_block(data, PANEL_QUEUE).peak),
                     tree_number(entry(report, "links", 1), "queue_peak_bytes"));
    assert_contains(picture, "s0:r0");
    assert_contains(picture, "rank 4 to 0");
    assert_contains(scratch_read(scratch_path("trouble.svg.gp"), NULL), "./trouble.svg.dat");
    yajl_tree_free(report);
}

static void a_long_flow_is_drawn_at_its_rate_in_few_samples(void **state)
{
    (void)state;
    cclosim_expecting(0,
                      "run sendrecv --count 512K --no-payload --set link_megabits_per_second=10000 "
                      "--plot %s",
                      scratch_path("flow.png"));
    const char *const data = scratch_read(scratch_path("flow.png.dat"), NULL);
    const struct block goodput = read_block(data, PANEL_GOODPUT);

    assert_in_range(goodput.rows, SAMPLER_MOST_SAMPLES / 3, SAMPLER_MOST_SAMPLES);
    assert_in_range(lround(100 * goodput.peak), 970, 1030);
    assert_int_equal(lround(read_block(data, PANEL_USE).peak), 100);
    assert_int_equal(lround(read_block(data, PANEL_RATE).peak), 10);
    assert_memory_equal(scratch_read(scratch_path("flow.png"), NULL), "\x89PNG", 4);
}

static void a_timeout_is_cut_out_of_the_axis(void **state)
{
    const char *const scenario =
        scratch_text("lossy.yaml", "network: {faults: [drop send nth=1]}\n"
                                   "runs: [{calls: [{op: bcast, count: 1}]}]\n");

    (void)state;
    cclosim_expecting(0, "run %s --plot %s", scenario, scratch_path("timeout.svg"));
    const struct block use =
        read_block(scratch_read(scratch_path("timeout.svg.dat"), NULL), PANEL_USE);

    assert_true(use.last[0] < 10 && use.last[1] > 67e6);
    assert_contains(scratch_read(scratch_path("timeout.svg"), NULL), "67.1 ms quiet");
}

static void a_deadlock_is_drawn_as_a_pause_without_end(void **state)
{
    (void)state;
    cclosim_expecting(0, "run %s/examples/pause-deadlock.yaml --plot %s", SOURCE_DIRECTORY,
                      scratch_path("deadlock.svg"));
    const char *const data = scratch_read(scratch_path("deadlock.svg.dat"), NULL);

    assert_int_equal(lround(read_block(data, PANEL_PAUSE).last[2]), 100);
    assert_int_equal(lround(read_block(data, PANEL_GOODPUT).last[2]), 0);
}

static void a_run_without_packets_has_an_empty_plot(void **state)
{
    struct process *const run = cclosim_expecting(0, "run nop --plot %s", scratch_path("nop.svg"));

    (void)state;
    assert_string_equal(process_stderr(run), "");
    assert_contains(scratch_read(scratch_path("nop.svg"), NULL), "no marks, drops or resends");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(one_message_is_counted_as_by_hand),
        PROCESS_TEST(each_run_adds_up_to_its_packet_counts),
        PROCESS_TEST(a_quiet_run_does_not_inherit_a_queue_peak),
        PROCESS_TEST(trouble_shows_in_the_text_only_when_there_is_some),
        PROCESS_TEST(a_long_table_keeps_the_row_with_trouble),
        PROCESS_TEST(watching_changes_nothing),
        PROCESS_TEST(a_plot_agrees_with_the_report),
        PROCESS_TEST(a_long_flow_is_drawn_at_its_rate_in_few_samples),
        PROCESS_TEST(a_timeout_is_cut_out_of_the_axis),
        PROCESS_TEST(a_deadlock_is_drawn_as_a_pause_without_end),
        PROCESS_TEST(a_run_without_packets_has_an_empty_plot),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
