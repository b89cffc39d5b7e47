/* `cclosim serve` */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/report/engine.h"
#include "sim/cli/serve/hosting.h"

static const char USAGE[] =
    "usage: cclosim serve [OPTIONS]\n"
    "\n"
    "Hosts a cluster for programs on libcclo, on the stand-in for Coyote, or on the socket\n"
    "protocol of ACCL's emulator. The first two find it by CCLOSIM_SERVER=PORT.\n"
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
        stack_option(serving),
        flag_option("no-loopback", "take stream input from kernels, not from the card's own output",
                    &values->no_loopback),
        log_level_option(serving),
        SERVING_OPTIONS(serving),
        flag_option("json", "print a line of JSON when ready, and one at the end", &values->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, NULL}, argc, argv);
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
    cli_flush();
}

static enum exit_status conclude(const struct serve_values *values, const struct hosting *hosting,
                                 bool has_broken)
{
    const char *const status = hosting_status(hosting, has_broken);

    hosting_say_failures(hosting);
    if (values->json) {
        yajl_gen json = json_begin();

        hosting_add_json(json, hosting, status);
        json_end(json);
    } else {
        const uint32_t ranks = (uint32_t)values->serving.ranks;

        print_engines(hosting->engines, ranks, server_is_halted(hosting->server));
        print_plugins(hosting->engines, ranks, false);
    }
    if (server_has_failed(hosting->server)) {
        return EXIT_FAILED;
    }
    return has_broken ? EXIT_NO_ROOM : EXIT_OK;
}

/* ACCL's driver can do without it, so a name that is taken is no reason to stop. */
static void listen_locally(struct server *server, uint64_t port)
{
    struct short_text name;
    struct error error;

    snprintf(name.text, sizeof name.text, "%" PRIu64, port);
    if (!server_listen(server, name.text, &error)) {
        cli_say("warning: %s", error.text);
    }
}

/* Returns false if the server could not go on. */
static bool serve_until_stopped(struct server *server, const struct serve_values *values,
                                int signals)
{
    struct pollfd stop = {.fd = signals};
    struct error error;

    listen_locally(server, values->serving.port);
    announce(values);
    while (!stop.revents) {
        if (!server_turn(server, &stop, 1, &error)) {
            cli_say("%s", error.text);
            return false;
        }
    }
    return true;
}

static enum exit_status host_cluster(struct serve_values *values, struct server_config config,
                                     int signals)
{
    struct hosting hosting;
    enum exit_status status =
        hosting_begin(&hosting, &values->serving, config, !values->no_loopback);

    if (status == EXIT_OK) {
        /* Cards that have halted as they were made have no client to see off. */
        const bool is_working = server_is_halted(hosting.server) ||
                                serve_until_stopped(hosting.server, values, signals);
        const bool is_finished = serving_finish(hosting.server, &hosting.watching);

        status = conclude(values, &hosting, !is_working || !is_finished);
    }
    return hosting_end(&hosting, status);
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
