/* `cclosim show` and `cclosim state`, from outside, on a small trace that is written here. */
#include <stdio.h>
#include <string.h>

#include "core/registers.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "traces/format.h"
#include "traces/writer.h"

#define CYCLE(number) ((number)*UINT64_C(4000))

/* Rank 1 begins its second run while rank 0 is still in its first. */
static const struct trace_event story[] = {
    {.time = CYCLE(0), .kind = TRACE_PROGRAM, .program = {1}},
    {.time = CYCLE(0), .rank = 1, .kind = TRACE_PROGRAM, .program = {1}},
    {.time = CYCLE(0), .kind = TRACE_WRITE_WORD, .word = {REG_RX_BUFFER_COUNT, 1}},
    {.time = CYCLE(0), .kind = TRACE_WRITE_WORD, .word = {REG_RX_BUFFER_BYTES, 64}},
    {.time = CYCLE(0), .kind = TRACE_WRITE_WORD, .word = {REG_RX_BUFFERS + RX_ADDRESS + 4, 0x7f}},
    {.time = CYCLE(0), .kind = TRACE_WRITE_WORD, .word = {0x24 + COMM_SIZE, 2}},
    {.time = CYCLE(0), .kind = TRACE_WRITE_WORD, .word = {0x44 + RANK_IP, 0x0A000102}},
    {.time = CYCLE(0), .kind = TRACE_WRITE_WORD, .word = {0x44 + RANK_PORT, 5005}},
    {.time = CYCLE(10),
     .kind = TRACE_CALL,
     .call = {.number = 1, .operation = OP_BARRIER, .comm = 0x24}},
    {.time = CYCLE(1200), .rank = 1, .kind = TRACE_PROGRAM, .program = {2}},
    {.time = CYCLE(1500), .kind = TRACE_RX_FILL, .rx_fill = {0, RX_RESERVED, TAG_ANY, 32, 1, 11}},
    {.time = CYCLE(1500), .kind = TRACE_SEQUENCE, .sequence = {0x44 + RANK_INBOUND, 1, 0, 12, 0}},
    {.time = CYCLE(1600),
     .cause = 9,
     .kind = TRACE_CALL_END,
     .call_end = {1, 0, OP_BARRIER, 0, 1590}},
    {.time = CYCLE(2000), .kind = TRACE_PROGRAM, .program = {2}},
    {.time = CYCLE(2000), .kind = TRACE_REPROGRAM},
    {.time = CYCLE(2001), .rank = 1, .kind = TRACE_FINDING, .data = "a\x1b\xff\"", .data_bytes = 4},
    {.time = CYCLE(2002),
     .rank = NO_RANK,
     .kind = TRACE_VERDICT,
     .verdict = {1, 0xFEDCBA9876543211, 0}},
};

static const char *whole_trace(void)
{
    const struct trace_header header = {2, REAL_EXCHANGE_BYTES, 4000, "name=\x07\n"};
    const char *const path = scratch_path("whole.trace");
    struct error error;
    struct trace_writer *const writer = trace_writer_create(path, &header, &error);
    struct tracer *const tracer = trace_writer_tracer(writer);

    for (size_t index = 0; index < ARRAY_LENGTH(story); index++) {
        tracer->record(tracer, &story[index]);
        trace_writer_flush(writer);
    }
    assert_true(trace_writer_close(writer, &error));
    return path;
}

static struct process *run_on(const char *path, const char *arguments, int status)
{
    struct process *const process = process_start(CCLOSIM_PROGRAM, "%s %s", arguments, path);

    process_expect_exit(process, status);
    return process;
}

static const char *output_of(const char *arguments)
{
    return process_stdout(run_on(whole_trace(), arguments, 0));
}

static yajl_val element(yajl_val object, const char *key, size_t index)
{
    yajl_val array = tree_member(object, key, yajl_t_array);

    assert_true(index < array->u.array.len);
    return array->u.array.values[index];
}

static void show_gives_a_line_for_each_event(void **state)
{
    const char *const text = output_of("show");

    (void)state;
    assert_contains(text, "\n      #13       1,600     0  call-end        "
                          "call 1: barrier ends after 1,590 cycles  <- #9\n");
    assert_contains(text, "  -  verdict         wrong, digest fedcba9876543211\n");
    assert_contains(text, "bad-request: a\\x1b\\xff\"\n");
}

static void show_filters(void **state)
{
    static const struct {
        const char *options;
        const char *ids;
    } cases[] = {
        {"--rank 1", " 2 10 16"},
        {"--rank 1,0 --cycle 2000..", " 14 15 16"},
        {"--kind call", " 9"},
        {"--kind calls,resets", " 9 13 15"},
        {"--kind rx --kind sequences", " 11 12"},
        {"--cycle 1,500", " 11 12"},
        {"--cycle 1..1,200", " 9 10"},
        {"--cycle ..9 --kind host", " 1 2"},
        {"--cycle 18446744073709551615", ""},
        {"--run 2", " 10 14 15 16 17"},
        {"--run 3", ""},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        char arguments[100];
        char ids[100] = "";

        snprintf(arguments, sizeof arguments, "show --json %s", cases[index].options);
        yajl_val report = tree_parse(output_of(arguments));
        yajl_val events = tree_member(report, "events", yajl_t_array);

        for (size_t event = 0; event < events->u.array.len; event++) {
            sprintf(ids + strlen(ids), " %d",
                    (int)tree_number(events->u.array.values[event], "id"));
        }
        assert_string_equal(ids, cases[index].ids);
        yajl_tree_free(report);
    }
}

static void json_keeps_hashes_and_any_text(void **state)
{
    yajl_val report = tree_parse(output_of("show --json"));
    yajl_val end = element(report, "events", 12);

    (void)state;
    tree_member(report, "complete", yajl_t_true);
    assert_string_equal(tree_string(end, "kind"), "call-end");
    assert_int_equal(tree_number(end, "cause"), 9);
    assert_int_equal(tree_number(end, "cycle"), 1600);
    assert_int_equal(tree_number(end, "time_ps"), 6400000);
    assert_int_equal(tree_number(end, "cycles"), 1590);
    assert_string_equal(tree_string(element(report, "events", 15), "data"), "a\\x1b\\xff\"");
    assert_string_equal(tree_string(element(report, "events", 16), "digest"), "fedcba9876543211");
    tree_member(element(report, "events", 16), "rank", yajl_t_null);
    yajl_tree_free(report);
}

static void the_summary_counts_runs_and_kinds(void **state)
{
    const char *const text = output_of("show --summary");
    yajl_val report = tree_parse(output_of("show --summary --json --rank 1"));

    (void)state;
    assert_contains(text, "the trace is whole: 17 events up to cycle 2,002, in 2 runs\n"
                          "  run 1: cycles 0 to 1,600, 12 events\n"
                          "  run 2: cycles 1,200 to 2,002, 5 events, wrong, digest fedc");
    assert_contains(text, "  name=\\x07\n");
    assert_int_equal(tree_number(report, "event_count"), 17);
    assert_int_equal(tree_number(tree_member(report, "counts", yajl_t_object), "program"), 2);
    assert_int_equal(tree_number(element(report, "runs", 1), "first_cycle"), 1200);
    yajl_tree_free(report);
}

static void state_has_the_layout_of_accls_dumps(void **state)
{
    (void)state;
    assert_string_equal(
        output_of("state --rank 0 --cycle 1,500"),
        "rank 0, run 1, after cycle 1,500\n"
        "  not configured; limits as at power-on; count registers 0 0 0\n"
        "  since cycle 10 in call 1: barrier, communicator 0x24\n"
        "Communicator 0 (0x24):\n"
        "local rank: 0 \t number of ranks: 2\n"
        "> rank 0 (ip 0.0.0.0:0 ; session 0 ; max segment size 0) : "
        "<- inbound seq number 0, -> outbound seq number 0\n"
        "> rank 1 (ip 10.0.1.2:5005 ; session 0 ; max segment size 0) : "
        "<- inbound seq number 12, -> outbound seq number 0\n"
        "CCLO address: 0\n"
        "rx address: 4\n"
        "Spare RX Buffer 0:\t address: 0x7f00000000 \t status: RESERVED \t occupancy: 32/64 "
        "\t MPI tag: ffffffff \t seq: 11 \t src: 1\n");
}

static void state_is_at_a_cycle_a_run_or_the_end(void **state)
{
    struct process *const late = run_on(whole_trace(), "state --cycle 1M", 0);
    yajl_val report = tree_parse(output_of("state --run 1 --json"));
    yajl_val rank = element(report, "ranks", 0);
    yajl_val world = element(rank, "communicators", 0);

    (void)state;
    assert_contains(output_of("state --cycle 1499"), "status: NOT USED");
    assert_lacks(output_of("state"), "Communicator");
    assert_contains(process_stdout(late), "\n\nrank 1, run 2, after cycle 2,002\n");
    assert_contains(process_stderr(late), "the trace ends at cycle 2,002");
    assert_int_equal(tree_number(report, "cycle"), 1600);
    assert_int_equal(tree_number(element(report, "ranks", 1), "run"), 1);
    assert_int_equal(tree_number(element(world, "ranks", 1), "inbound_seq"), 12);
    assert_string_equal(tree_string(element(rank, "rx_buffers", 0), "status"), "reserved");
    yajl_tree_free(report);
}

/* Also a command that needs only the start of the trace must tell how it ends. */
static void assert_all_note(const char *path, int status, const char *note)
{
    static const char *const commands[] = {"show --json", "show --json --cycle 0",
                                           "show --json --summary", "state --json --cycle 0"};

    for (size_t index = 0; index < ARRAY_LENGTH(commands); index++) {
        struct process *const process = run_on(path, commands[index], status);
        yajl_val report = tree_parse(process_stdout(process));

        tree_member(report, "complete", yajl_t_false);
        assert_contains(process_stderr(process), note);
        assert_contains(process_stderr(process), "all after event 16, at cycle 2,001");
        yajl_tree_free(report);
    }
    assert_contains(process_stdout(run_on(path, "show", status)), "#16");
}

static void a_cut_is_a_note_and_damage_is_an_error(void **state)
{
    size_t length = 0;
    char *const bytes = scratch_read(whole_trace(), &length);
    const size_t in_last_event = length - 2 * BLOCK_HEAD_BYTES;

    (void)state;
    assert_all_note(scratch_bytes("cut.trace", bytes, in_last_event), 0, "is cut off");
    bytes[in_last_event] ^= 1;
    assert_all_note(scratch_bytes("damaged.trace", bytes, length), 2, "is damaged");
}

static void misuse_is_refused(void **state)
{
    static const char *const misuses[][2] = {
        {"show --kind mesages", "did you mean messages?"},
        {"show --kind call,", "there is no kind ''"},
        {"show --rank 0,2", "--rank 2 is not among the trace's ranks, 0 to 1"},
        {"show --rank one", "--rank takes numbers"},
        {"show --cycle 9..3", "--cycle takes a cycle or a rising range"},
        {"show --cycle 1,5", "--cycle takes"},
        {"show --run 0", "--run takes"},
        {"state --rank 2", "--rank 2 is not among"},
        {"state --cycle 1..2", "--cycle takes one cycle"},
        {"state --cycle 1 --run 1", "give only one"},
        {"state --run 3", "there is no run 3"},
    };
    const char *const path = whole_trace();

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(misuses); index++) {
        struct process *const process = run_on(path, misuses[index][0], 2);

        assert_contains(process_stderr(process), misuses[index][1]);
        assert_string_equal(process_stdout(process), "");
    }
    assert_contains(process_stderr(run_on("", "state", 2)), "FILE is missing");
    assert_contains(process_stderr(run_on(scratch_text("log", "hello\n"), "show", 2)),
                    "is not a trace");
    assert_contains(process_stdout(run_on("", "show --help", 0)), "calls      call call-end\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(show_gives_a_line_for_each_event),
        PROCESS_TEST(show_filters),
        PROCESS_TEST(json_keeps_hashes_and_any_text),
        PROCESS_TEST(the_summary_counts_runs_and_kinds),
        PROCESS_TEST(state_has_the_layout_of_accls_dumps),
        PROCESS_TEST(state_is_at_a_cycle_a_run_or_the_end),
        PROCESS_TEST(a_cut_is_a_note_and_damage_is_an_error),
        PROCESS_TEST(misuse_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
