/* `cclosim exec` */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/device.h"
#include "host/launch.h"
#include "sim/cli/exec/crew.h"
#include "sim/cli/exec/junit.h"
#include "sim/cli/serve/hosting.h"

static const char USAGE[] =
    "usage: cclosim exec [OPTIONS] PROGRAM [ARGUMENT...]\n"
    "\n"
    "Starts a cluster, and a copy of the program for each rank, as mpirun does. It labels\n"
    "their output, passes on signals, explains and fails a hang, and ends them all if one\n"
    "fails. The exit status is then 1. Words after the program are its own.\n";

static const char EXAMPLES[] = "  cclosim exec -n 4 ./allreduce\n"
                               "  cclosim exec -n 8 --loss 1% --trace run.trace ./allreduce 65536\n"
                               "  cclosim exec -n 2 --fail-on-errata --hang-timeout 60 ./tests\n"
                               "  cclosim exec -n 2 --junit tests.xml ./tests\n"
                               "  cclosim exec -n 2 --once mpirun -n 2 ./mpi-program\n"
                               "  CCLO_DEVICE=coyote cclosim exec -n 2 ./allreduce\n";

struct exec_values {
    struct serving_values serving;
    uint64_t once;
    uint64_t no_labels;
    uint64_t json;
    const char *junit;
    char **command;
};

/* mpirun's -np would read as -n with the value "p", and the number after it as the program. */
static int count_own_words(const struct option_spec *options, int argc, char **argv)
{
    const int own = options_count_leading(options, argc, argv);

    if (own == 0 || strcmp(argv[own - 1], "-np") != 0) {
        return own;
    }
    argv[own - 1][strlen("-n")] = '\0';
    return options_count_leading(options, argc, argv);
}

static enum parse_result read_values(int argc, char **argv, struct exec_values *values)
{
    struct serving_values *const serving = &values->serving;
    const struct option_spec options[] = {
        with_letter('n', number_option("ranks", "how many (2, or those of a topology's file)",
                                       &serving->ranks, 1, SERVER_MAX_RANKS)),
        flag_option("once",
                    "start the program once, as for mpirun or a script that starts the ranks",
                    &values->once),
        flag_option("no-labels", "put no [RANK] before each line of output", &values->no_labels),
        with_letter('p',
                    number_option("port", "open the ports of ACCL's emulator too, from here on",
                                  &serving->port, 1, UINT16_MAX)),
        stack_option(serving),
        log_level_option(serving),
        SERVING_OPTIONS(serving),
        text_option("junit", "FILE", "also report as JUnit XML, with one test case",
                    &values->junit),
        flag_option("json", "report as JSON, and pass the ranks' stdout to stderr", &values->json),
        {0},
    };
    const int own = count_own_words(options, argc, argv);
    const enum parse_result parsed =
        options_parse(&(struct command_line){USAGE, EXAMPLES, options, NULL}, own, argv);

    values->command = argv + own + (own < argc && strcmp(argv[own], "--") == 0);
    if (parsed == PARSED && !values->command[0]) {
        cli_say("PROGRAM is missing: the one to run on each rank");
        return PARSE_FAILED;
    }
    return parsed;
}

/* A bare CCLO_DEVICE=emulator means our own ports. With options it may name anyone's. */
static bool wants_our_ports(void)
{
    const char *const device = launch_variable("CCLO_DEVICE");

    return device && strcmp(device, "emulator") == 0;
}

static bool set_variable(const char *name, const char *prefix, uint64_t number)
{
    struct error value;

    error_set(&value, "%s%" PRIu64, prefix, number);
    return setenv(name, value.text, true) == 0;
}

/* Ours come before a launcher's variables, so with --once they must not be there. */
static bool announce_ranks(const struct exec_values *values)
{
    if (values->once) {
        return unsetenv("CCLO_RANK") == 0 && unsetenv("CCLO_RANKS") == 0 &&
               unsetenv("CCLOSIM_COPIES") == 0;
    }
    return set_variable("CCLO_RANKS", "", values->serving.ranks) &&
           set_variable("CCLOSIM_COPIES", "", 1);
}

static bool start_ranks(struct hosting *hosting, struct crew *crew,
                        const struct exec_values *values, struct error *error)
{
    const struct crew_plan plan = {
        .command = values->command,
        .are_ranks = !values->once,
        .has_labels = !values->no_labels && !values->once,
        .output = values->json ? STDERR_FILENO : STDOUT_FILENO,
    };
    struct error prefix;

    /* Containers can share abstract sockets and still repeat a process id. */
    error_set(&prefix, "exec-%d-", getpid());
    if (!set_variable("CCLOSIM_SERVER", prefix.text, machine_clock_ns()) ||
        !announce_ranks(values) ||
        (wants_our_ports() &&
         !set_variable("CCLO_DEVICE", "emulator:port=", values->serving.port))) {
        return FAIL(error, "out of memory");
    }
    return server_listen(hosting->server, launch_server(), error) && crew_start(crew, &plan, error);
}

/* Returns false if the server could not go on. */
static bool serve_ranks(struct server *server, struct crew *crew)
{
    struct pollfd events = {.fd = crew->events};
    struct error error;

    while (crew->running > 0) {
        if (!server_turn(server, &events, 1, &error)) {
            cli_say("%s", error.text);
            return false;
        }
        if (events.revents) {
            crew_tend(crew);
        }
        for (uint32_t rank = 0; events.revents && rank < crew->size; rank++) {
            if (crew->members[rank].has_ended) {
                server_close_rank(server, rank);
            }
        }
        /* A program may ignore that its call has failed. */
        if (server_summary(server)->failed_calls > 0 || server_is_halted(server)) {
            crew_dismiss(crew);
        }
    }
    return true;
}

static void print_json(const struct hosting *hosting, const struct crew *crew, const char *status)
{
    enum {
        SIGNAL_BASE = 128 /* as a shell gives it */
    };
    yajl_gen json = json_begin();

    hosting_add_json(json, hosting, status);
    json_array(json, "exit_statuses");
    for (uint32_t rank = 0; rank < crew->size; rank++) {
        const int ending = crew->members[rank].status;

        json_number(
            json, NULL,
            (uint64_t)(WIFSIGNALED(ending) ? SIGNAL_BASE + WTERMSIG(ending) : WEXITSTATUS(ending)));
    }
    yajl_gen_array_close(json);
    json_end(json);
}

/* Returns false if it was asked for, and could not be written. */
static bool write_junit(const struct hosting *hosting, const struct exec_values *values,
                        const char *status, uint64_t start_ns)
{
    const struct exec_case outcome = {values->command, status,
                                      (double)(machine_clock_ns() - start_ns) / NS_PER_SECOND};
    struct error error;

    if (values->junit && !exec_junit_write(values->junit, hosting, &outcome, &error)) {
        cli_say("%s", error.text);
        return false;
    }
    return true;
}

static enum exit_status run_ranks(struct hosting *hosting, struct crew *crew,
                                  const struct exec_values *values)
{
    const uint64_t start_ns = machine_clock_ns();
    struct error error;

    if ((values->junit && !engines_spare_plugins(hosting->engines, values->junit, &error)) ||
        !start_ranks(hosting, crew, values, &error)) {
        cli_say("%s", error.text);
        serving_finish(hosting->server, &hosting->watching);
        return EXIT_USAGE;
    }
    const bool is_working = serve_ranks(hosting->server, crew);
    const bool has_rank_failed = crew->has_failed; /* by itself, and not by being ended now */

    crew_finish(crew);
    const bool is_finished = serving_finish(hosting->server, &hosting->watching);
    const char *status = hosting_status(hosting, !is_working || !is_finished);

    if (crew->has_failed && strcmp(status, "ok") == 0) {
        status = "error";
    }
    hosting_say_failures(hosting);
    if (values->json) {
        print_json(hosting, crew, status);
    }
    const bool is_reported = write_junit(hosting, values, status, start_ns);

    if (has_rank_failed || server_has_failed(hosting->server)) {
        return EXIT_FAILED;
    }
    return is_working && is_finished && is_reported ? EXIT_OK : EXIT_NO_ROOM;
}

/* So that a shell or make, which has had the signal too, knows to stop. */
static void die_of(int number)
{
    sigset_t signals;

    cli_flush();
    sigemptyset(&signals);
    sigaddset(&signals, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

static bool prepare_junit(const struct exec_values *values)
{
    struct error error;

    if (!exec_junit_check(values->junit, &values->serving, values->command[0], &error)) {
        cli_say("%s", error.text);
        return false;
    }
    cli_keep_words();
    return true;
}

static enum exit_status carry_out(struct exec_values *values)
{
    struct server_config config;
    struct hosting hosting;
    struct crew crew;
    struct error error;

    if (values->serving.port == 0 && wants_our_ports()) {
        values->serving.port = DEFAULT_PORT;
    }
    if (!serving_configure(&values->serving, &config)) {
        return EXIT_USAGE;
    }
    if (values->junit && !prepare_junit(values)) {
        return EXIT_USAGE;
    }
    serving_raise_limits();
    if (!crew_init(&crew, values->once ? 1 : config.ranks, &error)) {
        cli_say("%s", error.text);
        crew_destroy(&crew);
        return EXIT_NO_ROOM;
    }
    enum exit_status status = hosting_begin(&hosting, &values->serving, config, true);

    if (status == EXIT_OK) {
        status = run_ranks(&hosting, &crew, values);
    }
    crew_destroy(&crew);
    status = hosting_end(&hosting, status);
    if (crew.interruption != 0 && crew.has_failed) {
        die_of(crew.interruption);
    }
    return status;
}

enum exit_status exec_command(int argc, char **argv)
{
    struct exec_values values = {.serving = serving_defaults(2, STACK_RDMA)};

    values.serving.port = 0;
    values.serving.fail_on_hang = true;
    const enum parse_result parsed = read_values(argc, argv, &values);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = carry_out(&values);
    }
    serving_values_destroy(&values.serving);
    return status;
}
