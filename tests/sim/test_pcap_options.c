/* `--pcap` and its kin, from outside. tests/net/check_captures.py judges the frames themselves. */
#include <glob.h>
#include <pcap/pcap.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "net/roce.h"
#include "tests/support/process_server.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

enum {
    TTL_OFFSET = ETHERNET_BYTES + 8,
    OPCODE_OFFSET = ETHERNET_BYTES + IPV4_BYTES + UDP_BYTES,
    MOST_FRAMES = 64,
};

struct seen_frame {
    uint64_t nanoseconds;
    uint32_t length;
    uint32_t kept;
    uint8_t bytes[OPCODE_OFFSET + 1];
};

struct seen {
    size_t count;
    struct seen_frame frames[MOST_FRAMES];
};

static struct seen read_frames(const char *path)
{
    char error[PCAP_ERRBUF_SIZE];
    pcap_t *const file =
        pcap_open_offline_with_tstamp_precision(path, PCAP_TSTAMP_PRECISION_NANO, error);
    struct pcap_pkthdr *header = NULL;
    const u_char *bytes = NULL;
    struct seen seen = {0};
    int result = 0;

    assert_non_null(file);
    while ((result = pcap_next_ex(file, &header, &bytes)) == 1 && seen.count < MOST_FRAMES) {
        struct seen_frame *const frame = &seen.frames[seen.count++];

        frame->nanoseconds = (uint64_t)(header->ts.tv_sec * 1000000000 + header->ts.tv_usec);
        frame->length = header->len;
        frame->kept = header->caplen;
        memcpy(frame->bytes, bytes, min64(header->caplen, sizeof frame->bytes));
    }
    assert_int_equal(result, PCAP_ERROR_BREAK);
    pcap_close(file);
    return seen;
}

/* One SEND from rank 0 to rank 1, of 186 bytes as a frame, and its ACK. */
static struct seen capture_one_send(const char *options)
{
    const char *const path = scratch_path("one.pcap");

    cclosim_expecting(0, "run sendrecv --count 16 --pcap %s %s", path, options);
    return read_frames(path);
}

static void assert_nothing_starts_with(const char *path)
{
    char pattern[1024];
    glob_t found;

    snprintf(pattern, sizeof pattern, "%s*", path);
    assert_int_equal(glob(pattern, 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
}

static void by_default_each_packet_is_there_once(void **state)
{
    const struct seen seen = capture_one_send("--topology fat-tree");

    (void)state;
    assert_int_equal(seen.count, 2);
    assert_int_equal(seen.frames[0].bytes[OPCODE_OFFSET], OPCODE_SEND_ONLY);
    assert_int_equal(seen.frames[1].bytes[OPCODE_OFFSET], OPCODE_ACKNOWLEDGE);
    assert_int_equal(seen.frames[0].bytes[TTL_OFFSET], 64);
    assert_int_equal(seen.frames[1].bytes[TTL_OFFSET], 64);
}

static void two_cards_see_a_packet_at_its_two_ends(void **state)
{
    /* At 8 Gb/s a byte takes 1 ns, on each of two links. */
    const struct seen seen =
        capture_one_send("--pcap-links r0,r1 --profile ideal --set link_megabits_per_second=8000");
    const struct seen_frame *const sent = &seen.frames[0];
    const struct seen_frame *const received = &seen.frames[1];
    const uint8_t from_rank_0[] = {2, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0};
    const uint8_t to_rank_1[] = {2, 0, 0, 0, 0, 1, 2, 0, 1, 0, 0, 1};

    (void)state;
    assert_int_equal(seen.count, 4);
    assert_int_equal(received->nanoseconds - sent->nanoseconds, 2 * (186 + 24 + 25));
    assert_int_equal(received->bytes[TTL_OFFSET], 63);
    assert_memory_equal(sent->bytes, from_rank_0, sizeof from_rank_0);
    assert_memory_equal(received->bytes, to_rank_1, sizeof to_rank_1);
}

static void a_switch_stands_for_all_its_links(void **state)
{
    (void)state;
    assert_int_equal(capture_one_send("--pcap-links s0").count, 4);
    assert_int_equal(capture_one_send("--pcap-links s0:r1").count, 2);
    assert_int_equal(capture_one_send("--pcap-links s0,s0:r1").count, 4);
}

static void only_its_sender_sees_a_packet_that_is_lost(void **state)
{
    const char *const scenario =
        scratch_text("lossy.yaml", "network: {faults: [drop send nth=1]}\n"
                                   "runs: [{calls: [{op: bcast, count: 1}]}]\n");
    const char *const path = scratch_path("lossy.pcap");

    (void)state;
    cclosim_expecting(0, "run %s --pcap %s --pcap-links r0", scenario, path);
    assert_int_equal(read_frames(path).count, 3);
    cclosim_expecting(0, "run %s --pcap %s --pcap-links r1", scenario, path);
    assert_int_equal(read_frames(path).count, 2);
}

static void a_snapshot_keeps_the_true_length(void **state)
{
    const struct seen seen = capture_one_send("--pcap-snap 100");

    (void)state;
    assert_int_equal(seen.frames[0].length, 186);
    assert_int_equal(seen.frames[0].kept, 100);
    assert_int_equal(seen.frames[1].kept, 62);
}

static void a_run_that_hangs_is_captured(void **state)
{
    const char *const path = scratch_path("hang.pcap");

    (void)state;
    assert_contains(process_stdout(cclosim_expecting(
                        1, "run sendrecv --count 16 --loss 1 --set retry_limit=2 --pcap %s", path)),
                    "hang");
    assert_int_equal(read_frames(path).count, 3);
}

static void a_full_disk_is_reported_and_leaves_the_old_file(void **state)
{
    const char *const path = scratch_text("full.pcap", "old");
    struct rlimit usual;

    (void)state;
    assert_contains(process_stderr(cclosim_expecting(2, "run barrier --pcap /dev/full")),
                    "cannot write /dev/full: No space left");

    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max});
    struct process *const run =
        process_start(CCLOSIM_PROGRAM, "run bcast --count 16K --pcap %s", path);

    setrlimit(RLIMIT_FSIZE, &usual);
    process_expect_exit(run, 2);
    assert_contains(process_stdout(run), ": ok");
    assert_contains(process_stderr(run), "full.pcap: File too large");
    assert_string_equal(scratch_read(path, NULL), "old");
    assert_nothing_starts_with(scratch_path("full.pcap."));
}

static void bad_options_are_named_and_write_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"--pcap-links r2",
         "cannot capture at 'r2': no node has that name; the cards are r0 to r1"},
        {"--pcap-links r0,", "cannot capture at '': no node"},
        {"--pcap-links r0:r1", "cannot capture at 'r0:r1': "},
        {"--pcap-snap 0", "--pcap-snap takes a whole number from 14"},
        {"--trace /nowhere/run.trace", "/nowhere/run.trace"},
        {"--plot /nowhere/run.svg", "cannot write /nowhere/run.svg"},
        {"--plot run.jpg", "--plot run.jpg does not end in .svg or .png"},
    };
    const char *const path = scratch_path("never.pcap");

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        struct process *const run =
            cclosim_expecting(2, "run nop --pcap %s %s", path, cases[index][0]);

        assert_contains(process_stderr(run), cases[index][1]);
        assert_string_equal(process_stdout(run), "");
        assert_nothing_starts_with(path);
    }
    assert_contains(process_stderr(cclosim_expecting(2, "run nop --pcap-links r0")),
                    "needs --pcap");
    assert_contains(process_stderr(cclosim_expecting(2, "run nop --pcap -")), "stdout is for");
}

static void no_other_file_is_written_over(void **state)
{
    static const char *const cases[][2] = {
        {"run", "runs: [{calls: [{op: nop}]}]\n"},
        {"run bcast --input", "1,2\n"},
        {"run bcast --topology", "links: [[r0, a], [r1, a]]\n"},
        {"run bcast --trace", "old"},
        {"run bcast --output", "old"},
        {"serve --trace", "old"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        const char *const command = cases[index][0];
        const char *const path = scratch_text("kept.svg.dat", cases[index][1]);

        assert_contains(
            process_stderr(cclosim_expecting(2, "%s %s --pcap %s", command, path, path)),
            "would write over");
        if (strncmp(command, "run", 3) == 0) {
            assert_contains(process_stderr(cclosim_expecting(2, "%s %s --plot %s", command, path,
                                                             scratch_path("kept.svg"))),
                            "would write over");
        }
        assert_string_equal(scratch_read(path, NULL), cases[index][1]);
    }
}

static void a_replay_gives_the_capture_of_its_run(void **state)
{
    const char *const trace = scratch_path("run.trace");
    const char *const paths[] = {scratch_path("run.pcap"), scratch_path("replay.pcap")};
    size_t lengths[2];

    (void)state;
    cclosim_expecting(0, "run bcast --ranks 3 --loss 10%% --trace %s --pcap %s", trace, paths[0]);
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s --pcap %s --counters --plot %s",
                                                     trace, paths[1], scratch_path("replay.svg"))),
                    "    0 to 2 ");
    const char *const original = scratch_read(paths[0], &lengths[0]);
    const char *const replayed = scratch_read(paths[1], &lengths[1]);

    assert_true(lengths[0] > 8 * KIB && lengths[0] == lengths[1]);
    assert_memory_equal(original, replayed, lengths[0]);
    assert_contains(scratch_read(scratch_path("replay.svg"), NULL), "rank 0 to 2");
    assert_contains(process_stderr(cclosim_expecting(2, "replay %s --pcap %s", trace, trace)),
                    "would write over");
    assert_contains(process_stderr(cclosim_expecting(2, "replay %s --pcap /dev/full", trace)),
                    "No space left");
}

static void a_server_writes_its_capture_when_it_stops(void **state)
{
    const char *const path = scratch_path("served.pcap");
    char options[1024];

    (void)state;
    snprintf(options, sizeof options, "--pcap %s --pcap-links r0,r1", path);
    struct served served = served_start(2, options);

    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 0);
    assert_int_equal(read_frames(path).count, 4);
}

static void the_emulators_of_a_cluster_write_one_capture(void **state)
{
    const char *const path = scratch_path("emulated.pcap");
    const uint32_t port = ports_reserve();
    char options[1024];

    (void)state;
    snprintf(options, sizeof options, "-c cyt_rdma --pcap %s", path);
    struct process *const host = emu_start(port, 0, 2, options);
    struct process *const other = process_start(
        CCLO_EMU_PROGRAM, "CCLOSIM_PCAP=%s CCLOSIM_PCAP_SNAP=64 -c cyt_rdma -s 2 -r 1 -p %u", path,
        port);

    process_expect_exit(other, 2);
    assert_contains(process_stderr(other), "all ranks need the same --pcap options");

    struct process *const guest = emu_start(port, 1, 2, options);
    struct socket_card *const sender = socket_card_open(port, 0, 2, NULL);
    struct socket_card *const receiver = socket_card_open(port, 1, 2, NULL);

    assert_can_send(sender, receiver);
    socket_card_close(sender);
    socket_card_close(receiver);
    process_stop(guest, 0);
    process_stop(host, 0);
    assert_int_equal(read_frames(path).count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(by_default_each_packet_is_there_once),
        PROCESS_TEST(two_cards_see_a_packet_at_its_two_ends),
        PROCESS_TEST(a_switch_stands_for_all_its_links),
        PROCESS_TEST(only_its_sender_sees_a_packet_that_is_lost),
        PROCESS_TEST(a_snapshot_keeps_the_true_length),
        PROCESS_TEST(a_run_that_hangs_is_captured),
        PROCESS_TEST(a_full_disk_is_reported_and_leaves_the_old_file),
        PROCESS_TEST(bad_options_are_named_and_write_nothing),
        PROCESS_TEST(no_other_file_is_written_over),
        PROCESS_TEST(a_replay_gives_the_capture_of_its_run),
        PROCESS_TEST(a_server_writes_its_capture_when_it_stops),
        PROCESS_TEST(the_emulators_of_a_cluster_write_one_capture),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
