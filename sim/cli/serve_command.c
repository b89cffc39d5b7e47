/* `cclosim serve` */
#include <inttypes.h>
#include <unistd.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/fault_json.h"
#include "sim/cli/serving.h"

static const char USAGE[] =
    "usage: cclosim serve [OPTIONS]\n"
    "\n"
    "Hosts a cluster for programs that speak the socket protocol of ACCL's emulator.\n"
    "The cards keep their state from one program to the next. It runs until SIGINT or\n"
    "SIGTERM, and then exits with 1 if it has failed a stuck call, or has met what\n"
    "a --fail-on option names.\n";

static const char EXAMPLES[] =
    "  cclosim serve --ranks 4\n"
    "  cclosim serve --ranks 2 --port 6000 --fail-on-hang --hang-timeout 60\n"
    "  cclosim serve --trace served.trace --fail-on-errata\n";

struct serve_values {
    struct serving_values serving;
    uint64_t no_loopback;
    uint64_t json;
};

static enum parse_result read_values(int argc, char **argv, struct serve_values *values)
{
    struct serving_values *const serving = &values->serving;
    const struct option_spec options[] = {
        with_letter('n', number_option("ranks", "how many cards (2)", &serving->ranks, 1,
                                       SERVER_MAX_RANKS)),
        port_option(serving),
        with_letter('c', choice_option("comms", "the stack that the cards report (cyt_rdma)",
                                       &serving->stack, stack_names)),
        flag_option("no-loopback", "take stream input from kernels, not from the card's own output",
                    &values->no_loopback),
        log_level_option(serving),
        SERVING_OPTIONS(serving),
        flag_option("json", "print a line of JSON when ready, and one at the end", &values->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, NULL}, argc, argv);
}

static void print_note(void *context, enum note_level level, uint32_t rank, const char *text)
{
    const struct serving_values *const values = context;

    (void)rank;
    if (level <= values->log_level) {
        cli_say("%s", text);
    }
}

static void announce(const struct serve_values *values)
{
    const struct serving_values *const serving = &values->serving;

    serving_mention_stack((enum network_stack)serving->stack, serving->log_level);
    if (values->json) {
        yajl_gen json = json_begin();

        json_string(json, "status", "ready");
        json_number(json, "ranks", serving->ranks);
        json_number(json, "port", serving->port);
        json_string(json, "comms", stack_names[serving->stack]);
        json_end(json);
    } else {
        printf("serving %" PRIu64 " rank%s from 127.0.0.1:%" PRIu64 "\n", serving->ranks,
               plural(serving->ranks), serving->port);
    }
    fflush(stdout);
}

static enum exit_status conclude(const struct serve_values *values, const struct server *server,
                                 bool has_broken)
{
    const struct server_summary *const summary = server_summary(server);
    const uint64_t failed_calls = summary->failed_calls;
    const bool ok = !server_has_failed(server) && !has_broken;
    const char *const fault = failed_calls > 0 && !has_broken ? "hang" : "error";

    if (failed_calls > 0) {
        cli_say("%" PRIu64 " stuck call%s failed", failed_calls, plural(failed_calls));
    }
    if (values->json) {
        yajl_gen json = json_begin();

        json_boolean(json, "ok", ok);
        json_string(json, "status", ok ? "ok" : fault);
        json_number(json, "failed_calls", failed_calls);
        json_string(json, "digest", hex_digest(summary->digest).text);
        json_errata(json, "errata", summary->errata);
        json_findings(json, &summary->findings);
        json_end(json);
    }
    return ok ? EXIT_OK : EXIT_FAILED;
}

static enum exit_status serve(struct server *server, const struct serve_values *values, int signals)
{
    struct pollfd stop = {.fd = signals};
    struct error error;
    bool is_working = true;

    for (uint32_t rank = 0; rank < values->serving.ranks; rank++) {
        if (!server_open_rank(server, rank, !values->no_loopback, &error)) {
            cli_say("%s", error.text);
            return EXIT_USAGE;
        }
    }
    if (values->serving.trace && !server_record(server, values->serving.trace, &error)) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    announce(values);
    while (is_working && !stop.revents) {
        is_working = server_turn(server, &stop, 1, &error);
    }
    if (!is_working) {
        cli_say("%s", error.text);
    }
    const bool is_finished = server_finish(server, &error);

    if (!is_finished) {
        cli_say("%s", error.text);
    }
    return conclude(values, server, !is_working || !is_finished);
}

enum exit_status serve_command(int argc, char **argv)
{
    struct serve_values values = {
        .serving = {.ranks = 2, .port = DEFAULT_PORT, .stack = STACK_RDMA, .log_level = NOTE_INFO},
    };
    struct server_config config;
    struct error error;
    const enum parse_result parsed = read_values(argc, argv, &values);

    if (parsed != PARSED || !serving_configure(&values.serving, &config)) {
        return parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    }
    const int signals = serving_prepare_process();

    if (signals < 0) {
        return EXIT_FAILED;
    }
    config.note = print_note;
    config.context = &values.serving;
    struct server *const server = server_create(&config, &error);
    enum exit_status status = EXIT_FAILED;

    if (server) {
        status = serve(server, &values, signals);
    } else {
        cli_say("%s", error.text);
    }
    server_destroy(server);
    close(signals);
    return status;
}
