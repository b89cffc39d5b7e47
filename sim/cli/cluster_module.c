/* The module behind cclo_cluster_create: a testbed, set up by the words of a command line. */
#include <stdlib.h>
#include <string.h>

#include "core/text_stream.h"
#include "host/simulator.h"
#include "rtl/module/guard.h"
#include "sim/access.h"
#include "sim/cli/options/algorithm.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/options/errata.h"
#include "sim/cli/options/network.h"
#include "sim/footprint.h"
#include "sim/local/testbed.h"
#include "sim/recording.h"

/* That of a main thread, since the programs are written as for one. */
#define RANK_STACK_BYTES (8 * MIB)

struct simulation {
    struct network_values network; /* the cluster points into it */
    struct strictness strictness;
    struct engines *engines;
    struct loaded_algorithm *algorithm;
    struct testbed *testbed;
    struct trace_writer *trace;

    bool has_native_code; /* of the user's */
    bool has_guard;
    double guard_seconds;

    uint64_t runs;
    bool has_begun_run;
    simulated_program *program;
    void *argument;
    char *hang;
    char *warnings;
};

/* As typed. */
struct cluster_values {
    const char *trace;
    const char *algorithm;
    struct errata_values errata;
    struct engine_values engines;
};

/* The process is the user's, so the guard is there only while we run code that they have named. */
static void raise_guard(struct simulation *simulation)
{
    if (simulation->has_native_code && guard_borrow(simulation->guard_seconds)) {
        simulation->has_guard = true;
    }
}

static void lower_guard(struct simulation *simulation)
{
    if (simulation->has_guard) {
        guard_give_back();
        simulation->has_guard = false;
    }
}

static bool read_values(const char *const *words, struct simulation *simulation,
                        struct cluster_values *values, struct error *error)
{
    const struct option_spec options[] = {
        text_option("trace", "FILE", "", &values->trace),
        algorithm_option(&values->algorithm),
        revision_option(&values->errata),
        enact_option(&values->errata),
        ignore_errata_option(&values->errata),
        fail_on_errata_option(&values->errata),
        fail_on_findings_option(&values->errata),
        NETWORK_OPTIONS(&simulation->network),
        network_seed_option(&simulation->network),
        engine_option(&values->engines, 0),
        engine_option(&values->engines, 1),
        firmware_option(&values->engines),
        patience_option(&values->engines),
        no_interlock_option(&values->engines),
        {0},
    };
    int count = 0;

    while (words && words[count]) {
        count++;
    }
    return options_read(&(struct command_line){.options = options}, count, (char **)words, error);
}

static bool load_algorithm(struct simulation *simulation, const struct cluster_values *values,
                           struct cluster_config *config, struct error *error)
{
    if (!values->algorithm) {
        return true;
    }
    if (engine_options_suit_algorithm(&values->engines, error) &&
        option_spares("trace", values->trace, values->algorithm, error)) {
        simulation->algorithm = algorithm_load(values->algorithm, NULL, error);
    }
    config->algorithm = simulation->algorithm;
    return simulation->algorithm != NULL;
}

static bool configure(struct simulation *simulation, const struct cluster_values *values,
                      struct cluster_config *config, struct error *error)
{
    const struct engine_choices choices = engine_choices_of(&values->engines);

    cluster_fit_world(config);
    config->card.revision = (enum revision)values->errata.revision;
    config->card.kernel_loopback = !choices.plugins;
    if (!errata_options_read(&values->errata, &config->card.enacted, &simulation->strictness,
                             error) ||
        !network_options_load(&simulation->network, error) ||
        !network_options_spare(&simulation->network, values->trace, error) ||
        !network_options_apply(&simulation->network, config, error)) {
        return false;
    }
    simulation->strictness.ignored |= errata_of_driver() & ~config->card.enacted;
    simulation->has_native_code = choices.plugins || choices.firmwares;
    if (simulation->has_native_code && !guard_read_seconds(&simulation->guard_seconds, error)) {
        return false;
    }
    raise_guard(simulation);
    simulation->engines = engines_open(&choices, config->ranks, error);
    config->engines = simulation->engines;
    return simulation->engines && engines_spare_plugins(simulation->engines, values->trace, error);
}

static enum cclo_status build(struct simulation *simulation, const struct cluster_config *config,
                              const char *trace_path, struct error *error)
{
    if (!footprint_check_cards(config, error)) {
        return CCLO_NO_MEMORY;
    }
    bool has_memory = (simulation->testbed = testbed_create(config, false)) != NULL;

    for (uint32_t rank = 0; has_memory && rank < config->ranks; rank++) {
        has_memory = host_grow_stack(&simulation->testbed->hosts[rank], RANK_STACK_BYTES);
    }
    if (!has_memory) {
        error_set(error, "out of memory");
        return CCLO_NO_MEMORY;
    }
    if (trace_path) {
        simulation->trace =
            recording_start(simulation->testbed->cluster, trace_path, HOSTS_LOCAL, error);
    }
    return !trace_path || simulation->trace ? CCLO_OK : CCLO_INVALID;
}

static bool destroy(struct simulation *simulation)
{
    struct error error;
    bool is_written = true;

    if (simulation->trace) {
        simulation->testbed->cluster->runtime.tracer = NULL;
        is_written = trace_writer_close(simulation->trace, &error);
    }
    raise_guard(simulation);
    testbed_destroy(simulation->testbed);
    is_written &= engines_close(simulation->engines, &error);
    lower_guard(simulation);
    algorithm_unload(simulation->algorithm);
    network_values_destroy(&simulation->network);
    free(simulation->hang);
    free(simulation->warnings);
    free(simulation);
    return is_written;
}

static enum cclo_status create(uint32_t ranks, const char *const *options,
                               struct simulation **created, struct error *error)
{
    struct cluster_values values = {0};
    enum cclo_status status = CCLO_INVALID;

    if (ranks < 1 || ranks > MAX_RANKS) {
        error_set(error, "a cluster has 1 to %d ranks, not %u", MAX_RANKS, ranks);
        return CCLO_INVALID;
    }
    struct cluster_config config = cluster_default_config(ranks);
    struct simulation *const simulation = calloc(1, sizeof *simulation);

    if (!simulation) {
        error_set(error, "out of memory");
        return CCLO_NO_MEMORY;
    }
    if (read_values(options, simulation, &values, error) &&
        load_algorithm(simulation, &values, &config, error) &&
        configure(simulation, &values, &config, error)) {
        status = build(simulation, &config, values.trace, error);
    }
    lower_guard(simulation);
    engine_values_destroy(&values.engines);
    if (status == CCLO_OK) {
        *created = simulation;
    } else {
        destroy(simulation);
    }
    return status;
}

static void begin_run(struct simulation *simulation)
{
    struct testbed *const testbed = simulation->testbed;

    simulation->has_begun_run = true;
    simulation->runs++;
    for (uint32_t rank = 0; rank < testbed->cluster->ranks; rank++) {
        access_begin_program(testbed->cluster, rank, simulation->runs);
    }
    for (uint32_t rank = 0; testbed->failure == CCLO_OK && rank < testbed->cluster->ranks; rank++) {
        host_drop_abandoned_calls(&testbed->hosts[rank]);
    }
}

static void run_on_host(struct host *host, void *argument)
{
    const struct simulation *const simulation = argument;

    simulation->program(&host->device, simulation->argument);
}

static void run(struct simulation *simulation, simulated_program *program, void *argument)
{
    raise_guard(simulation);
    if (!simulation->has_begun_run) {
        begin_run(simulation);
    }
    simulation->program = program;
    simulation->argument = argument;
    testbed_run(simulation->testbed, run_on_host, simulation);
    lower_guard(simulation);
}

static const char *first_hold(const struct simulation *simulation)
{
    return firmwares_first_hold(engines_firmwares(simulation->engines));
}

static const char *list_warnings(struct simulation *simulation)
{
    const struct testbed *const testbed = simulation->testbed;
    size_t length = 0;
    struct error notice;

    free(simulation->warnings);
    simulation->warnings = NULL;
    FILE *const out = text_stream_open(&simulation->warnings, &length);

    if (out && footprint_outgrows_real_cards(&testbed->cluster->config, 0, &notice)) {
        fprintf(out, "%s\n", notice.text);
    }
    for (enum erratum erratum = 0; out && erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(testbed->errata & ~simulation->strictness.ignored, erratum)) {
            fprintf(out, "%s\n", erratum_warning(erratum, simulation->engines).text);
        }
    }
    for (size_t index = 0; out && index < testbed->findings.kept.count; index++) {
        fprintf(out, "%s\n", finding_describe(&testbed->findings.kept.items[index]).text);
    }
    if (out && first_hold(simulation)) {
        fprintf(out, "%s; here it was held back\n", first_hold(simulation));
    }
    return out && fclose(out) == 0 ? simulation->warnings : "out of memory\n";
}

static struct simulation_report judge(struct simulation *simulation)
{
    struct testbed *const testbed = simulation->testbed;
    struct simulation_report report = {testbed->failure, "", list_warnings(simulation), 0};

    free(simulation->hang);
    simulation->hang = testbed->hang;
    testbed->hang = NULL;
    if (report.status == CCLO_HANG) {
        report.cause = simulation->hang;
    } else if (report.status == CCLO_HALTED) {
        report.cause = testbed->cluster->runtime.halt_cause.text;
    } else if (report.status != CCLO_OK) {
        report.cause = "out of memory";
    } else if (strictness_fails(&simulation->strictness, testbed->errata,
                                testbed->findings.total + (first_hold(simulation) != NULL))) {
        report.status = CCLO_CALL_FAILED;
        report.cause = report.warnings;
    }
    return report;
}

/* The digest takes the time of each rank's latest call, which is its closing reset. */
static void add_timings(const struct testbed *testbed)
{
    for (uint32_t rank = 0; rank < testbed->cluster->ranks; rank++) {
        const struct controller *const first = &testbed->hosts[rank].card->controllers.each[0];

        access_add_timing(testbed->cluster, rank, first->number, first->result.ended);
    }
}

static struct simulation_report conclude(struct simulation *simulation, bool has_failed)
{
    struct testbed *const testbed = simulation->testbed;
    struct simulation_report report = judge(simulation);
    enum trace_status status = report.status == CCLO_HANG ? TRACE_STATUS_HANG : TRACE_STATUS_ERROR;

    if (report.status == CCLO_OK) {
        status = has_failed ? TRACE_STATUS_ERROR : TRACE_STATUS_OK;
        add_timings(testbed);
    }
    report.digest = access_give_verdict(testbed->cluster, status);
    if (simulation->trace) {
        trace_writer_flush(simulation->trace);
    }
    free(testbed->findings.kept.items);
    testbed->findings = (struct findings){0};
    testbed->errata = 0;
    firmwares_forget_holds(engines_firmwares(simulation->engines));
    raise_guard(simulation);
    testbed_recover(testbed);
    lower_guard(simulation);
    simulation->has_begun_run = false;
    return report;
}

__attribute__((visibility("default")))
const struct simulator cclo_simulator = {CCLO_VERSION, create, run, conclude, destroy};
