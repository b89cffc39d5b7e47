#include "sim/cli/serve/serving.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include "sim/cli/cli.h"
#include "sim/cli/report/engine.h"
#include "sim/footprint.h"

struct serving_values serving_defaults(uint32_t ranks, enum network_stack stack)
{
    return (struct serving_values){
        .usual_ranks = ranks,
        .port = DEFAULT_PORT,
        .stack = stack,
        .log_level = NOTE_INFO,
        .network = {.reads_environment = true},
        .engines = {.reads_environment = true},
        .watch = {.reads_environment = true},
    };
}

void serving_values_destroy(struct serving_values *values)
{
    network_values_destroy(&values->network);
    engine_values_destroy(&values->engines);
    algorithm_unload(values->algorithm);
}

struct option_spec port_option(struct serving_values *values)
{
    return with_letter('p',
                       number_option("port", "the first of 4 ports a rank, on 127.0.0.1 (5500)",
                                     &values->port, 1, UINT16_MAX));
}

struct option_spec stack_option(struct serving_values *values)
{
    return with_letter('c', choice_option("comms", "the stack that the cards report (cyt_rdma)",
                                          &values->stack, stack_names));
}

struct option_spec log_level_option(struct serving_values *values)
{
    return with_letter('l',
                       number_option("loglevel", "0 hangs, 2 warnings, 3 notes, 4 every call (3)",
                                     &values->log_level, 0, UINT32_MAX));
}

struct option_spec fail_on_hang_option(struct serving_values *values)
{
    struct option_spec option = flag_option(
        "fail-on-hang", "fail calls that wait only for ranks that wait too, or have gone",
        &values->fail_on_hang);

    option.variable = "CCLOSIM_FAIL_ON_HANG";
    return option;
}

struct option_spec hang_timeout_option(struct serving_values *values)
{
    return (struct option_spec){
        .name = "hang-timeout",
        .help = "fail any call that has stood still for this long",
        .kind = OPTION_SECONDS,
        .value = &values->hang_timeout_ms,
        .variable = "CCLOSIM_HANG_TIMEOUT",
    };
}

static bool load_algorithm(struct serving_values *values, struct error *error)
{
    const struct recordings recordings = {values->trace, &values->engines, &values->watch};

    if (!algorithm_options_load(values->algorithm_path, NULL, recordings, &values->algorithm,
                                error)) {
        return false;
    }
    if (values->algorithm) {
        values->usual_ranks = values->algorithm->algorithm->gpu_count;
    }
    return true;
}

static bool configure_network(struct serving_values *values, struct error *error)
{
    struct network_values *const network = &values->network;
    struct error notice;

    if (!network_options_load(network, error)) {
        return false;
    }
    if (values->ranks == 0) {
        values->ranks = network_options_ranks(network, values->usual_ranks);
    }
    if (values->ranks > SERVER_MAX_RANKS) {
        return FAIL(error, "%s has %" PRIu64 " ranks, and a server hosts at most %d",
                    network->topology, values->ranks, SERVER_MAX_RANKS);
    }
    values->cluster = cluster_default_config((uint32_t)values->ranks);
    values->cluster.algorithm = values->algorithm;
    cluster_fit_world(&values->cluster);
    if (footprint_outgrows_real_cards(&values->cluster, 0, &notice)) {
        cli_say("%s", notice.text);
    }
    return network_options_spare(network, values->trace, error) &&
           network_options_spare(network, values->engines.wave, error) &&
           network_options_apply(network, &values->cluster, error);
}

bool serving_configure(struct serving_values *values, struct server_config *config)
{
    struct error error;

    if (!load_algorithm(values, &error) || !configure_network(values, &error)) {
        cli_say("%s", error.text);
        return false;
    }
    *config = (struct server_config){
        .ranks = (uint32_t)values->ranks,
        .port = (uint32_t)values->port,
        .stack = (enum network_stack)values->stack,
        .fails_deadlocks = values->fail_on_hang,
        .hang_timeout_ms = values->hang_timeout_ms,
        .revision = (enum revision)values->errata.revision,
        .network = &values->cluster,
    };
    const uint32_t ports = SERVER_PORTS_PER_RANK * config->ranks;

    if (!errata_options_read(&values->errata, &config->enacted, &config->strictness, &error)) {
        cli_say("%s", error.text);
        return false;
    }
    if (config->port + ports - 1 > UINT16_MAX) {
        cli_say("--port %u is too high: the cluster needs %u ports from there, and they end at %d",
                config->port, ports, UINT16_MAX);
        return false;
    }
    return true;
}

struct engines *serving_open_engines(const struct serving_values *values, errata_set enacted)
{
    struct error error;
    struct engines *const engines =
        engine_options_open(&values->engines, (uint32_t)values->ranks, values->trace, &error);

    if (engines &&
        watch_options_check(&values->watch, &values->network, &values->engines, engines, &error) &&
        watch_options_spare(&values->watch, values->trace, &error)) {
        say_errata_without_effect(engines, (uint32_t)values->ranks, enacted);
        return engines;
    }
    cli_say("%s", error.text);
    cli_close_engines(engines, EXIT_USAGE);
    return NULL;
}

bool serving_start_records(struct server *server, const struct serving_values *values,
                           struct watching *watching, struct error *error)
{
    if (!watching_start(watching, &values->watch, server_cluster(server), error)) {
        return false;
    }
    if (values->trace && !server_record(server, values->trace, error)) {
        watching_abandon(watching);
        return false;
    }
    return true;
}

bool serving_finish(struct server *server, struct watching *watching)
{
    struct error error;
    const bool is_finished = server_finish(server, &error);

    if (!is_finished) {
        cli_say("%s", error.text);
    }
    say_unserved_calls(server_cluster(server));
    return watching_finish(watching, "") && is_finished;
}

void serving_mention_stack(enum network_stack stack, uint64_t log_level)
{
    if (stack != STACK_RDMA && log_level >= NOTE_INFO) {
        cli_say("the cards report a %s stack, but the timing is RoCE's", stack_names[stack]);
    }
}

void serving_raise_limits(void)
{
    struct rlimit descriptors;

    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    signal(SIGPIPE, SIG_IGN);
}

int serving_prepare_process(void)
{
    sigset_t signals;

    serving_raise_limits();
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);

    if (descriptor < 0) {
        cli_say("cannot watch for signals: %s", strerror(errno));
    }
    return descriptor;
}
