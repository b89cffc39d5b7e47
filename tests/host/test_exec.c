/* `cclosim exec`: output, failure, signals, hangs, and what is left afterwards. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/host_programs.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "tests/support/traced.h"

static const char *script(const char *text)
{
    return scratch_text("rank.sh", text);
}

static void lines_are_labelled_whole(void **state)
{
    const char *const path =
        script("printf \"rank $CCLO_RANK\"; sleep 0.05; echo \" of $CCLO_RANKS\"\n"
               "echo \"got $*\" >&2; printf unended\n");
    struct process *exec = cclosim_expecting(0, "exec -n3 sh %s -n 7 --help", path);

    (void)state;
    assert_contains(process_stdout(exec), "[0] rank 0 of 3\n");
    assert_contains(process_stdout(exec), "[2] rank 2 of 3\n");
    assert_contains(process_stdout(exec), "[1] unended\n");
    assert_contains(process_stderr(exec), "[1] got -n 7 --help\n");
    exec = cclosim_expecting(0, "exec --ranks=1 --no-labels -- sh %s", path);
    assert_string_equal(process_stdout(exec), "rank 0 of 1\nunended");
}

static void a_program_runs_unchanged_on_an_algorithm(void **state)
{
    const char *const command =
        "exec --json --algorithm " SOURCE_DIRECTORY "/examples/algorithms/ring-allreduce.xml";
    struct process *exec = cclosim_expecting(0, "%s " ALLREDUCE " 4096", command);

    (void)state;
    assert_contains(process_stdout(exec), "\"served_calls\":1,\"unfit_calls\":0");
    exec = cclosim_expecting(0, "%s " ALLREDUCE " 4095", command);
    assert_contains(process_stderr(exec), "1 call ran the built-in allreduce: the algorithm is for "
                                          "4 ranks and counts that are multiples of 4");
}

static void no_output_is_lost(void **state)
{
    const char *const text = process_stdout(cclosim_expecting(0, "exec -np 2 seq 20000"));
    size_t lines = 0;

    (void)state;
    for (const char *at = text; *at; at++) {
        lines += *at == '\n';
    }
    assert_int_equal(lines, 40000);
    assert_contains(text, "[0] 20000\n");
    assert_contains(text, "[1] 20000\n");
}

static void output_that_nobody_reads_ends_the_ranks(void **state)
{
    struct process *const shell =
        process_start("/bin/sh", "%s", script(CCLOSIM_PROGRAM " exec -n 1 yes | head -1"));

    (void)state;
    process_expect_exit(shell, 0);
    assert_string_equal(process_stdout(shell), "[0] y\n");
    assert_contains(process_stderr(shell), "cannot write the output: Broken pipe");
}

static bool is_alive(const char *file_of_id)
{
    char path[64];
    char state = 'Z';

    snprintf(path, sizeof path, "/proc/%ld/stat", strtol(scratch_read(file_of_id, NULL), NULL, 10));
    FILE *const stat = fopen(path, "r");
    const bool is_known = stat && fscanf(stat, "%*s %*s %c", &state) == 1;

    if (stat) {
        fclose(stat);
    }
    return is_known && state != 'Z';
}

static void await_end(const char *file_of_id)
{
    for (struct patience patience = {0}; is_alive(file_of_id);) {
        keep_waiting(&patience, "a rank's process to end");
    }
}

static void one_failure_ends_all_and_what_they_started(void **state)
{
    const char *const id = scratch_path("grandchild");
    const char *const path =
        script("if [ $CCLO_RANK = 0 ]; then sleep 600 & echo $! >$1.new; mv $1.new $1; wait; fi\n"
               "until [ -e $1 ]; do sleep 0.01; done; echo why; exit 3\n");
    struct process *const exec = cclosim_expecting(1, "exec --json sh %s %s", path, id);
    yajl_val report = tree_parse(process_stdout(exec));
    yajl_val statuses = tree_member(report, "exit_statuses", yajl_t_array);

    (void)state;
    assert_contains(process_stderr(exec), "[1] why\ncclosim: rank 1 has exited with status 3\n");
    assert_string_equal(tree_string(report, "status"), "error");
    assert_int_equal(YAJL_GET_INTEGER(statuses->u.array.values[0]), 128 + SIGTERM);
    assert_int_equal(YAJL_GET_INTEGER(statuses->u.array.values[1]), 3);
    yajl_tree_free(report);
    await_end(id);
    assert_contains(process_stderr(cclosim_expecting(1, "exec sh %s", script("kill -9 $$"))),
                    "was killed by signal 9");
}

static void signals_are_passed_on(void **state)
{
    const char *const path = script("trap 'echo usr1' USR1; trap 'echo term; exit 0' TERM\n"
                                    "echo ready; while :; do sleep 0.01; done\n");
    struct process *const exec = process_start(CCLOSIM_PROGRAM, "exec sh %s", path);

    (void)state;
    process_await_stdout(exec, "[0] ready");
    process_await_stdout(exec, "[1] ready");
    process_signal(exec, SIGUSR1);
    process_await_stdout(exec, "[0] usr1");
    process_await_stdout(exec, "[1] usr1");
    process_signal(exec, SIGTERM);
    process_expect_exit(exec, 0);
    assert_contains(process_stdout(exec), "[0] term");
    assert_contains(process_stdout(exec), "[1] term");
}

static void ranks_die_with_a_killed_exec(void **state)
{
    const char *const id = scratch_path("rank");
    struct process *const exec =
        process_start(CCLOSIM_PROGRAM, "exec -n 1 sh %s %s",
                      script("echo $$ >$1; echo ready; exec sleep 600"), id);

    (void)state;
    process_await_stdout(exec, "ready");
    assert_true(is_alive(id));
    process_kill(exec);
    await_end(id);
}

static void a_hang_is_explained_and_replays(void **state)
{
    const char *const trace = scratch_path("hang.trace");
    struct process *const exec =
        cclosim_expecting(1, "exec --json --trace %s " MISBEHAVE " wrong-tag", trace);

    (void)state;
    assert_contains(process_stderr(exec), "rank 1 waits in recv for rank 0, tag 7");
    assert_contains(process_stderr(exec), "the tags differ");
    assert_contains(process_stdout(exec), "\"hang\"");
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s", trace)), "events match");
}

static void a_slow_program_is_not_failed(void **state)
{
    (void)state;
    assert_lacks(process_stderr(cclosim_expecting(0, "exec " MISBEHAVE " slow")), "failing");
}

static void a_rank_that_never_opens_is_named(void **state)
{
    const char *const path = script("[ $CCLO_RANK = 1 ] || exec " MISBEHAVE);

    (void)state;
    assert_contains(process_stderr(cclosim_expecting(1, "exec sh %s", path)),
                    "rank 1 has gone without opening its card");
}

static void a_rank_may_be_late_from_an_earlier_program(void **state)
{
    const char *const path = script("CCLO_DEVICE=coyote " MISBEHAVE " late && " MISBEHAVE);

    (void)state;
    cclosim_expecting(0, "exec sh %s", path);
}

static void an_mpi_program_must_be_started_once(void **state)
{
    const char *const path =
        script("export HAS_STARTED_MPI=1 PMI_SIZE=2; echo \"rank $CCLO_RANK\"\n"
               "PMI_RANK=1 " MISBEHAVE " & PMI_RANK=0 " MISBEHAVE " && wait $!");

    (void)state;
    assert_contains(process_stderr(cclosim_expecting(1, "HAS_STARTED_MPI=1 exec " MISBEHAVE)),
                    "needs mpirun: try `cclosim exec -n 2 --once mpirun");
    assert_string_equal(process_stdout(cclosim_expecting(0, "CCLO_RANK=5 exec --once sh %s", path)),
                        "rank \n");
}

static void what_needs_several_calls_in_flight_is_told(void **state)
{
    (void)state;
    assert_contains(process_stderr(cclosim_expecting(0, "exec " MISBEHAVE " head-on")),
                    "a recv starts during a send above the eager limit. Other devices take one");
    assert_lacks(process_stderr(cclosim_expecting(0, "exec " PERSISTENT_BSEND)), "warning");
}

static void records_of_cards_without_rdma_are_explained(void **state)
{
    const char *const record = scratch_path("udp.jsonl");

    (void)state;
    cclosim_expecting(0, "CCLO_RECORD=%s exec --comms udp " CONFORMANCE " reductions", record);
    assert_contains(process_stdout(cclosim_expecting(0, "explain %s", record)), "Reproduced");
}

/* Its stdout is a pipe that does not block, and that is read only when the test says so. */
static pid_t start_into_pipe(const char *last_number, int *reading)
{
    int ends[2];

    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    const pid_t child = fork();

    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execl(CCLOSIM_PROGRAM, "cclosim", "exec", "-n1", "seq", last_number, NULL);
        _exit(EXIT_FAILURE);
    }
    for (struct patience patience = {0}; poll(&(struct pollfd){ends[1], POLLOUT, 0}, 1, 0) > 0;) {
        keep_waiting(&patience, "the pipe to fill");
    }
    close(ends[1]);
    *reading = ends[0];
    return child;
}

static void a_slow_reader_loses_nothing_and_holds_up_no_signal(void **state)
{
    int reading = -1;
    int status = 0;
    pid_t child = start_into_pipe("50000", &reading);
    FILE *const stream = fdopen(reading, "r");
    size_t lines = 0;

    (void)state;
    for (int character = 0; (character = getc(stream)) != EOF;) {
        lines += character == '\n';
    }
    fclose(stream);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 && lines == 50000);
    child = start_into_pipe("999999999", &reading);
    kill(child, SIGTERM);
    for (struct patience patience = {0}; waitpid(child, &status, WNOHANG) == 0;) {
        keep_waiting(&patience, "exec to end");
    }
    close(reading);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static void bad_usage_is_named(void **state)
{
    (void)state;
    assert_contains(process_stderr(cclosim_expecting(2, "exec -n 2")), "PROGRAM is missing");
    assert_contains(process_stderr(cclosim_expecting(2, "exec -n 0 true")), "from 1 to 512");
    assert_contains(process_stderr(cclosim_expecting(2, "exec ./no-such")),
                    "cannot run ./no-such: No such file");
    assert_contains(process_stdout(cclosim_expecting(0, "exec --help")), "examples:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(lines_are_labelled_whole),
        PROCESS_TEST(a_program_runs_unchanged_on_an_algorithm),
        PROCESS_TEST(no_output_is_lost),
        PROCESS_TEST(output_that_nobody_reads_ends_the_ranks),
        PROCESS_TEST(one_failure_ends_all_and_what_they_started),
        PROCESS_TEST(signals_are_passed_on),
        PROCESS_TEST(ranks_die_with_a_killed_exec),
        PROCESS_TEST(a_hang_is_explained_and_replays),
        PROCESS_TEST(a_slow_program_is_not_failed),
        PROCESS_TEST(a_rank_that_never_opens_is_named),
        PROCESS_TEST(a_rank_may_be_late_from_an_earlier_program),
        PROCESS_TEST(an_mpi_program_must_be_started_once),
        PROCESS_TEST(what_needs_several_calls_in_flight_is_told),
        PROCESS_TEST(records_of_cards_without_rdma_are_explained),
        PROCESS_TEST(a_slow_reader_loses_nothing_and_holds_up_no_signal),
        PROCESS_TEST(bad_usage_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
