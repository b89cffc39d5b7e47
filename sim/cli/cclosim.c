/* The program `cclosim`: it hands over to one of its commands. */
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/cli.h"

enum {
    MOST_SLIPS = 2
};

static const struct {
    const char *name;
    const char *summary;
    enum exit_status (*run)(int argc, char **argv);
} commands[] = {
    {"run", "simulate an operation or a scenario, and check its results", run_command},
    {"exec", "start a cluster, and a copy of a program for each rank", exec_command},
    {"serve", "host a cluster for outside programs", serve_command},
    {"reprogram", "return the cards of a server to their state at power-on", reprogram_command},
    {"show", "list the events of a trace, or the frames of a capture", show_command},
    {"state", "give a rank's communicators and rx buffers at a cycle of a trace", state_command},
    {"diff", "compare two runs, two traces, or a capture and a trace", diff_command},
    {"export", "turn a trace into a timeline, JSON lines or a picture", export_command},
    {"replay", "run a trace again, as it was or with a change", replay_command},
    {"import", "turn ACCL's logs or libcclo's records into a scenario", import_command},
    {"explain", "find the cause of a failure, in logs, records or a trace", explain_command},
    {"verify", "judge a result that came from elsewhere", verify_command},
    {"check", "prove an MSCCL algorithm right, or show why it is not", check_command},
    {"explore", "search seeds for failures, and shrink each to a small scenario", explore_command},
    {"profile", "show the numbers of a timing profile, or write them as YAML", profile_command},
    {"sweep", "time an operation over sizes, ranks and any other choice", sweep_command},
    {"advise", "find the fastest settings for a mix of calls that meet no erratum", advise_command},
    {"calibrate", "fit a timing profile to measurements", calibrate_command},
    {"errata", "list the faults of ACCL's real design", errata_command},
};

static void print_usage(FILE *out)
{
    fprintf(out, "usage: cclosim COMMAND [OPTIONS]\n\n"
                 "Simulates FPGA cards that run ACCL's collectives over RoCE, to the cycle.\n\n"
                 "commands:\n");
    for (size_t index = 0; index < ARRAY_LENGTH(commands); index++) {
        fprintf(out, "  %-11s%s\n", commands[index].name, commands[index].summary);
    }
    fprintf(out, "\nexamples:\n"
                 "  cclosim run allreduce --ranks 8 --count 256K\n"
                 "  cclosim run --help\n"
                 "  cclosim --version\n\n"
                 "exit status: 0 all is well, 1 the simulated run failed, 2 bad usage\n");
}

static void refuse_command(const char *typed)
{
    const char *names[ARRAY_LENGTH(commands) + 1] = {NULL};

    for (size_t index = 0; index < ARRAY_LENGTH(commands); index++) {
        names[index] = commands[index].name;
    }
    const char *const nearest = nearest_name(typed, names);

    if (edit_distance(typed, strlen(typed), nearest) <= MOST_SLIPS) {
        cli_say("there is no command '%s'; did you mean %s?", typed, nearest);
    } else {
        cli_say("there is no command '%s'; see --help", typed);
    }
}

static enum exit_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("cclosim %s\n", CCLOSIM_VERSION);
        return EXIT_OK;
    }
    for (size_t index = 0; index < ARRAY_LENGTH(commands); index++) {
        if (strcmp(argv[1], commands[index].name) == 0) {
            return commands[index].run(argc - 2, argv + 2);
        }
    }
    refuse_command(argv[1]);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    cli_begin();
    return (int)cli_finish(dispatch(argc, argv));
}
