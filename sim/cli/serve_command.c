/* `cclosim serve` */
#include <inttypes.h>
#include <unistd.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/engine_report.h"
#include "sim/cli/fault_json.h"
#include "sim/cli/serving.h"

static const char USAGE[] =
    "usage: cclosim serve [OPTIONS]\n"
    "\n"
    "Hosts a cluster for programs that speak the socket protocol of ACCL's emulator.\n"
    "The cards keep their state from one program to the next. It runs until SIGINT or\n"
    "SIGTERM, and then exits with 1 if it has failed a stuck call, if its RTL has\n"
    "halted, or if it has met what a --fail-on option names.\n";

static const char EXAMPLES[] =
    "  cclosim serve --ranks 4\n"
    "  cclosim serve --ranks 2 --port 6000 --fail-on-hang --hang-timeout 60\n"
    "  cclosim serve --ranks 8 --topology leaf-spine --loss 1% --seed 7\n"
    "  cclosim serve --trace served.trace --fail-on-errata\n"
    "  cclosim serve --ranks 4 --pcap served.pcap --pcap-links r0\n"
    "  cclosim serve --ranks 4 --engine rtl:0 --wave served.fst\n";

struct serve_values {
    struct serving_values serving;
    uint64_t no_loopback;
    uint64_t json;
};

static enum parse_result read_values(int argc, char **argv, struct serve_values *values)
{
    struct serving_values *const serving = &values->serving;
    const struct option_spec options[] = {
        with_letter('n', number_option("ranks", "how many cards (2, or those of a topology's file)",
                                       &serving->ranks, 1, SERVER_MAX_RANKS)),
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
                                 const struct engines *engines, bool has_broken)
{
    const struct server_summary *const summary = server_summary(server);
    const uint32_t ranks = (uint32_t)values->serving.ranks;
    const uint64_t failed_calls = summary->failed_calls;
    const bool ok = !server_has_failed(server) && !has_broken;
    const char *const fault =
        failed_calls > 0 && !has_broken && !summary->halt_cause ? "hang" : "error";

    if (failed_calls > 0) {
        cli_say("%" PRIu64 " stuck call%s failed", failed_calls, plural(failed_calls));
    }
    if (values->json) {
        yajl_gen json = json_begin();

        json_boolean(json, "ok", ok);
        json_string(json, "status", ok ? "ok" : fault);
        if (summary->halt_cause) {
            json_string(json, "cause", summary->halt_cause);
        }
        json_number(json, "failed_calls", failed_calls);
        json_string(json, "digest", hex_digest(summary->digest).text);
        json_errata(json, "errata", summary->errata);
        json_findings(json, &summary->findings);
        json_engines(json, engines, ranks);
        json_end(json);
    } else {
        print_engines(engines, ranks, summary->halt_cause != NULL);
        print_plugins(engines, ranks, false);
    }
    return ok ? EXIT_OK : EXIT_FAILED;
}

/* Returns false if the server could not go on. */
static bool serve_until_stopped(struct server *server, const struct serve_values *values,
                                int signals)
{
    struct pollfd stop = {.fd = signals};
    struct error error;

    announce(values);
    while (!stop.revents) {
        if (!server_turn(server, &stop, 1, &error)) {
            cli_say("%s", error.text);
            return false;
        }
    }
    return true;
}

static enum exit_status serve(struct server *server, const struct serve_values *values,
                              const struct engines *engines, int signals)
{
    struct watching watching;
    struct error error;

    for (uint32_t rank = 0; rank < values->serving.ranks; rank++) {
        if (!server_open_rank(server, rank, !values->no_loopback, &error)) {
            cli_say("%s", error.text);
            return EXIT_USAGE;
        }
    }
    if (!serving_start_records(server, &values->serving, &watching, &error)) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    /* Cards that have halted as they were made have no client to see off. */
    const bool is_working =
        server_is_halted(server) || serve_until_stopped(server, values, signals);
    const bool is_finished = serving_finish(server, &watching);

    return conclude(values, server, engines, !is_working || !is_finished);
}

static enum exit_status host_cluster(struct serve_values *values, struct server_config config,
                                     int signals)
{
    struct engines *const engines = serving_open_engines(&values->serving);
    enum exit_status status = EXIT_FAILED;
    struct error error;

    if (!engines) {
        return EXIT_USAGE;
    }
    config.engines = engines;
    config.note = print_note;
    config.context = &values->serving;
    struct server *const server = server_create(&config, &error);

    if (server) {
        status = serve(server, values, engines, signals);
    } else {
        cli_say("%s", error.text);
    }
    server_destroy(server);
    return cli_close_engines(engines, status);
}

static enum exit_status carry_out(struct serve_values *values)
{
    struct server_config config;

    if (!serving_configure(&values->serving, &config)) {
        return EXIT_USAGE;
    }
    const int signals = serving_prepare_process();

    if (signals < 0) {
        return EXIT_FAILED;
    }
    const enum exit_status status = host_cluster(values, config, signals);

    close(signals);
    return status;
}

enum exit_status serve_command(int argc, char **argv)
{
    struct serve_values values = {.serving = serving_defaults(2, STACK_RDMA)};
    const enum parse_result parsed = read_values(argc, argv, &values);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = carry_out(&values);
    }
    serving_values_destroy(&values.serving);
    return status;
}
