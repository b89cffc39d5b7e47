/* `--firmware` with files that are not firmware, and firmware that hangs or crashes. */
#include <ctype.h>
#include <string.h>

#include "core/error.h"
#include "tests/support/firmware.h"
#include "tests/support/host_programs.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "tests/support/traced.h"

struct fault {
    const char *name;
    const char *words;
};

/* Only rank 1 has the fault. Returns what the run says. */
static const char *run_with(const char *fault, const char *status)
{
    struct process *const run = cclosim_expecting(
        1,
        "FAULT=%s CCLOSIM_PLUGIN_SECONDS=0.3 run copy --count 4 --patience 1000 --json "
        "--firmware " FAULTY ":1",
        fault);
    yajl_val report = tree_parse(process_stdout(run));

    assert_string_equal(tree_string(report, "status"), status);
    yajl_tree_free(report);
    return process_stderr(run);
}

static void assert_refused(const char *path, const char *why)
{
    const char *const said = process_stderr(cclosim_expecting(2, "run nop --firmware %s", path));

    assert_contains(said, why);
    assert_lacks(said, "the impostor has run");
}

static void what_is_not_firmware_is_refused_unrun(void **state)
{
    (void)state;
    assert_refused(scratch_path("missing.so"), "No such file");
    assert_refused(SOURCE_DIRECTORY, "it is not a file");
    assert_refused(scratch_text("empty.so", ""), "it is not a shared object");
    assert_refused(SOURCE_DIRECTORY "/examples/firmware/chain.c", "it is not a shared object");
    assert_refused(FIRMWARE("impostor"), "it is not firmware: it exports no C function run_accl");
    assert_refused(FIRMWARE("impostor_with_entry"), "not built with cclosim's headers");
    assert_contains(process_stderr(cclosim_expecting(2, "run allreduce --firmware " CHAIN
                                                        " --algorithm " SOURCE_DIRECTORY
                                                        "/examples/algorithms/ring-allreduce.xml")),
                    "does not go with --firmware");
    assert_refused(CHAIN ":2", "the ranks are 0 to 1");
    assert_refused(CHAIN " --trace " CHAIN, "is firmware, and would be written over");
    assert_contains(
        process_stderr(cclosim_expecting(2, "FAULT=constructor run nop --firmware " FAULTY)),
        "in a constructor, its native code aborted");
}

static const char *renamed(const char *name, const char *new_name)
{
    size_t length = 0;
    char *const bytes = scratch_read(FAULTY, &length);

    memcpy(memmem(bytes, length, name, strlen(name)), new_name, strlen(name));
    return scratch_bytes("renamed.so", bytes, length);
}

static void damaged_firmware_is_refused(void **state)
{
    size_t length = 0;
    const char *const bytes = scratch_read(CHAIN, &length);
    const size_t cuts[] = {5, 64, 1000, length / 2, length - 1};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cuts); index++) {
        assert_refused(scratch_bytes("cut.so", bytes, cuts[index]), "the file is cut short");
    }
    assert_refused(renamed("cclosim_link_1", "cclosim_link_9"), "headers of another release");
    assert_refused(renamed("getenv", "gotenv"), "renamed.so: undefined symbol: gotenv");
}

static void hidden_streams_are_refused(void **state)
{
    (void)state;
    require_emulated_firmware();
    assert_refused(FIRMWARE("hidden"), "build it without -fvisibility=hidden");
}

static void a_library_of_its_own_is_explained(void **state)
{
    (void)state;
    assert_refused(FIRMWARE("helped_by_origin"), "where $ORIGIN finds nothing");
    assert_contains(process_stderr(cclosim_expecting(0, "run nop --firmware " FIRMWARE("helped"))),
                    "needs the library libfirmware_helper.so, whose variables all ranks share");
    assert_string_equal(process_stderr(cclosim_expecting(0, "run nop --firmware " CHAIN)), "");
}

static void endless_firmware_is_a_hang(void **state)
{
    static const struct fault faults[] = {
        {"poll", "which polls for a notification without end\n"},
        {"word", "which polls exchange memory without end\n"},
        {"clock", "if it waits for a time, raise --patience\n"},
        {"nap", "which polls for a notification without end\n"},
        {"sleep", "which sleeps again and again; if it waits for a time, raise --patience\n"},
        {"yield", "which goes round without any effect"},
        {"moves", "which issues moves or address messages without end\n"},
        {"deaf", "more moves than the queues hold, and reads none of their statuses\n"},
        {"status", "which reads the status of a move, and has issued none\n"},
        {"stump", "while its address message still lacks words\n"},
        {"pending", "it writes to its pending queue, which is full"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(faults); index++) {
        const char *const said = run_with(faults[index].name, "hang");

        assert_contains(said, "rank 1 waits in copy for its firmware");
        assert_contains(said, faults[index].words);
    }
}

static int64_t cycle_of_hang(const char *fault)
{
    const char *const said = process_stderr(cclosim_expecting(
        1, "FAULT=%s run copy --ranks 1 --count 256K --patience 1000 --firmware " FAULTY, fault));
    int64_t cycles = 0;

    assert_contains(said, "issues moves or address messages without end");
    for (const char *at = strstr(said, "hang at cycle "); *at != ':'; at++) {
        cycles = isdigit((unsigned char)*at) ? 10 * cycles + (*at - '0') : cycles;
    }
    return cycles;
}

static void endless_moves_end_soon_whatever_their_size(void **state)
{
    (void)state;
    assert_in_range(cycle_of_hang("moves"), 1, 1000000);
    assert_in_range(cycle_of_hang("crumbs"), 1, 1000000);
    cclosim_expecting(0, "FAULT=piecemeal run copy --count 4K --patience 1 --firmware " FAULTY);
}

static void a_hang_names_a_cause_in_the_firmware(void **state)
{
    (void)state;
    assert_contains(
        process_stderr(cclosim_expecting(1, "FAULT=stranger run allreduce --firmware " FAULTY)),
        "it receives from rank 1000, and a communicator of 2 has no such rank\n");
    assert_contains(run_with("afterwards", "hang"),
                    "does not take the call: it issues moves or address messages without end");
}

/* Rank 0 ends its call without doing anything. */
static void a_hang_is_told_apart_from_wrong_elements(void **state)
{
    (void)state;
    assert_contains(
        process_stdout(cclosim_expecting(1, "run allreduce --count 16 --firmware " FAULTY ":0")),
        ": hang, with 16 elements wrong\n");
}

static void a_call_must_outlast_its_moves(void **state)
{
    (void)state;
    assert_contains(run_with("early", "error"),
                    "the firmware ends the copy while a move still uses its result buffer");
    cclosim_expecting(0, "FAULT=unread run copy --firmware " FAULTY);
}

static void a_hang_names_the_peer(void **state)
{
    const char *const absent = scratch_text(
        "absent.yaml", "{cluster: {ranks: 3}, runs: [{calls: [{op: bcast, ranks: [0, 2]}]}]}");
    const char *const lone =
        scratch_text("lone.yaml", "runs: [{calls: [{op: send, ranks: 0, to: 1, tag: 7}]}]");
    const char *said = process_stderr(cclosim_expecting(1, "run %s --firmware " CHAIN, absent));

    (void)state;
    assert_contains(said, "rank 2 waits in bcast for rank 1, wildcard tag, to write its data by "
                          "rendezvous\n    its firmware reads a notification, and none comes\n");
    assert_contains(said,
                    "rank 1 has no call pending\n    it holds an address message from rank 2");
    require_emulated_firmware();
    said = process_stderr(cclosim_expecting(1, "run %s --firmware " EMULATED, lone));
    assert_contains(said, "rank 0 waits in send for rank 1, tag 7, to send its address message\n"
                          "    its firmware retries the call without end\n");
}

static void a_fault_of_native_code_names_its_rank(void **state)
{
    static const struct fault faults[] = {
        {"crash", "in copy: its native code crashed"},
        {"overrun", "in copy: its native code crashed (SIGSEGV)"},
        {"exit", "in copy: its native code aborted, or called exit"},
        {"overflow", "in copy: its native code overflowed its stack"},
        {"loop", "in copy: its native code has not returned for 0.3 s"},
        {"return", "in copy: run_accl has returned"},
        {"coma", "in copy: it sleeps for over a minute"},
        {"channel", "in copy: it uses a FIFO that the card does not have"},
        {"offset", "in copy: exchange memory has no word at 0x10000"},
        {"answer", "stopped: it gives a return code, and has no call to end"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(faults); index++) {
        const char *const said = run_with(faults[index].name, "error");

        assert_contains(said, "rank 1, cycle ");
        assert_contains(said, ": the firmware faulty.so stopped");
        assert_contains(said, faults[index].words);
    }
}

/* Each rank that spun there would take its ten seconds. */
static void a_fault_at_the_start_keeps_other_ranks_from_starting(void **state)
{
    const char *const said =
        process_stderr(cclosim_expecting(1, "FAULT=start run nop --ranks 4 --firmware " FAULTY));

    (void)state;
    assert_contains(said, "rank 0, cycle 0: the firmware faulty.so stopped");
    assert_contains(said, "it has started");
    assert_lacks(strstr(said, "it has started") + 1, "it has started");
}

static void senseless_words_are_findings(void **state)
{
    (void)state;
    assert_contains(run_with("mode", "wrong"), "the operand mode 7, which does not exist");
    assert_contains(run_with("huge", "wrong"), "has 4 GiB or more");
    assert_contains(run_with("session", "wrong"), "on session 999, which leads to no card");
}

static void a_move_that_would_read_too_early_is_held(void **state)
{
    struct process *const run =
        cclosim_expecting(0, "FAULT=race run copy --ranks 3 --json --firmware " FAULTY);

    (void)state;
    assert_contains(process_stdout(run), "\"held_moves\":3");
    assert_contains(process_stderr(run), "on a card it may read too early");
}

static void held_moves_fail_a_strict_run(void **state)
{
    const char *const report = scratch_path("held.xml");

    (void)state;
    cclosim_expecting(1, "FAULT=race run copy --fail-on-findings --junit %s --firmware " FAULTY,
                      report);
    assert_contains(scratch_read(report, NULL), "<failure type=\"error\" message=\"rank 0, cycle ");
    assert_contains(scratch_read(report, NULL), "issued a move before the end of another");
    cclosim_expecting(0, "run copy --fail-on-findings --firmware " CHAIN);
    cclosim_expecting(0, "FAULT=race exec -n 2 --firmware " FAULTY " " MISBEHAVE " copy");
    cclosim_expecting(1, "FAULT=race exec -n 2 --fail-on-findings --firmware " FAULTY " " MISBEHAVE
                         " copy");
}

static void without_the_interlock_a_race_is_lost(void **state)
{
    const char *const raced = scratch_path("raced.trace");
    const char *const held = scratch_path("held.trace");

    (void)state;
    assert_contains(
        process_stdout(cclosim_expecting(
            1, "FAULT=race run copy --no-interlock --trace %s --firmware " FAULTY, raced)),
        ": wrong");
    assert_contains(
        process_stdout(cclosim_expecting(0, "FAULT=race replay %s --firmware " FAULTY, raced)),
        " events match\n");
    cclosim_expecting(0, "FAULT=race run copy --trace %s --firmware " FAULTY, held);
    assert_contains(process_stderr(cclosim_expecting(
                        1, "FAULT=race replay %s --no-interlock --firmware " FAULTY, held)),
                    "a replay with a change: the firmware ran without --no-interlock");
}

static void explore_hands_out_commands_with_the_firmware(void **state)
{
    (void)state;
    const char *const report = process_stdout(cclosim_expecting(
        1, "FAULT=crash explore nop --ranks 4 --seeds 5 --output %s --firmware " FAULTY ":1,3",
        scratch_path("found")));
    const char *const command = strstr(report, "cclosim run ") + strlen("cclosim ");
    const int length = (int)strcspn(command, "\n");

    assert_contains(report, "error-halt.yaml --firmware " FAULTY ":1\n");
    assert_contains(process_stderr(cclosim_expecting(1, "FAULT=crash %.*s", length, command)),
                    "its native code crashed");
    cclosim_expecting(0, "explore allreduce --ranks 3 --count 300 --seeds 20 --vary timing "
                         "--firmware " CHAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(what_is_not_firmware_is_refused_unrun),
        PROCESS_TEST(damaged_firmware_is_refused),
        PROCESS_TEST(hidden_streams_are_refused),
        PROCESS_TEST(a_library_of_its_own_is_explained),
        PROCESS_TEST(endless_firmware_is_a_hang),
        PROCESS_TEST(endless_moves_end_soon_whatever_their_size),
        PROCESS_TEST(a_hang_names_a_cause_in_the_firmware),
        PROCESS_TEST(a_hang_is_told_apart_from_wrong_elements),
        PROCESS_TEST(a_call_must_outlast_its_moves),
        PROCESS_TEST(a_hang_names_the_peer),
        PROCESS_TEST(a_fault_of_native_code_names_its_rank),
        PROCESS_TEST(a_fault_at_the_start_keeps_other_ranks_from_starting),
        PROCESS_TEST(senseless_words_are_findings),
        PROCESS_TEST(a_move_that_would_read_too_early_is_held),
        PROCESS_TEST(held_moves_fail_a_strict_run),
        PROCESS_TEST(without_the_interlock_a_race_is_lost),
        PROCESS_TEST(explore_hands_out_commands_with_the_firmware),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
