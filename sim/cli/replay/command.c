/* `cclosim replay` */
#include "core/file.h"
#include "core/machine.h"
#include "sim/cli/options/algorithm.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/options/network.h"
#include "sim/cli/replay/report.h"
#include "sim/cli/report/engine.h"
#include "sim/cli/trace/input.h"
#include "sim/cli/watching.h"
#include "sim/firmware/record.h"
#include "sim/footprint.h"

#define NOT_GIVEN UINT64_MAX

static const char USAGE[] =
    "usage: cclosim replay FILE [OPTIONS]\n"
    "\n"
    "Runs a trace again without the program that made it, and checks every event.\n"
    "That holds on RTL too, where --wave turns the run into waveforms.\n"
    "With a change of errata, revision, timing or network, a plug-in, or --engine model, it makes\n"
    "each request after the completion that it followed, judges the results, and says how each\n"
    "run now goes. What is not given stays as recorded. A trace that was made with a plug-in\n"
    "replays event by event with --exact and the same engine options. One that was made with\n"
    "--firmware needs that option again; other firmware, or built-in, is a change.\n";

static const char EXAMPLES[] =
    "  cclosim replay run.trace\n"
    "  cclosim replay run.trace --until 18204\n"
    "  cclosim replay run.trace --pcap run.pcap --counters --plot run.svg\n"
    "  cclosim replay run.trace --engine rtl --wave run.fst --wave-cycles 18000..18204\n"
    "  cclosim replay mine.trace --exact --engine lockstep --plugin ./my_reducer.so\n"
    "  cclosim replay run.trace --without flat-reduce-writes-host-spare --trace fixed.trace\n"
    "  cclosim replay run.trace --topology fat-tree --loss 1% --seed 7\n"
    "  cclosim replay run.trace --profile ideal --set link_megabits_per_second=25000 --json\n";

/* As typed. */
struct values {
    const char *path;
    const char *until;
    const char *copy_path;
    const char *enact;
    const char *without;
    const char *algorithm_path;
    struct loaded_algorithm *algorithm;
    uint64_t revision;
    struct engine_values engines;
    struct network_values network;
    struct watch_values watch;
    uint64_t exact;
    uint64_t json;
};

static enum parse_result read_values(int argc, char **argv, struct values *values)
{
    const struct option_spec operand =
        text_option("FILE", "FILE", "a trace, as --trace writes it", &values->path);
    const struct option_spec options[] = {
        text_option("until", "CYCLE", "stop after this cycle, and say what is under way",
                    &values->until),
        text_option("cycle", "CYCLE", "the same as --until", &values->until),
        text_option("enact", "NAME,...", "give the cards just these errata, or all, or none",
                    &values->enact),
        text_option("without", "NAME,...", "take these errata away", &values->without),
        choice_option("revision", "of ACCL; it takes away the errata that it does not have",
                      &values->revision, revision_names),
        algorithm_option(&values->algorithm_path),
        NETWORK_OPTIONS(&values->network),
        network_seed_option(&values->network),
        ENGINE_OPTIONS(&values->engines),
        flag_option("exact", "check every event, though there is a plug-in or other firmware",
                    &values->exact),
        text_option("trace", "FILE", "record the replay itself", &values->copy_path),
        CAPTURE_OPTIONS(&values->watch),
        COUNTER_OPTIONS(&values->watch),
        flag_option("json", "report as JSON", &values->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
}

/* Our own RTL gives the model's very events. `--engine model` is the way to ask for the judge. */
static bool engines_make_change(const struct values *values, const struct cluster_config *config)
{
    bool has_rtl = false;

    for (uint32_t rank = 0; rank < config->ranks; rank++) {
        if (engines_plugin(config->engines, rank, MODULE_DATAPLANE) ||
            engines_plugin(config->engines, rank, MODULE_REDUCER)) {
            return true;
        }
        has_rtl |= engines_setup(config->engines, rank)->kind != ENGINE_MODEL;
    }
    return values->engines.engines.count > 0 && !has_rtl;
}

static bool changes_cluster(const struct values *values)
{
    return values->enact || values->without || values->revision != NOT_GIVEN ||
           values->algorithm_path || network_options_are_given(&values->network);
}

static bool asks_for_change(const struct values *values, const struct cluster_config *config)
{
    return changes_cluster(values) || (!values->exact && engines_make_change(values, config));
}

static bool change_errata(const struct values *values, struct card_config *card,
                          struct error *error)
{
    errata_set without = 0;

    if (values->without &&
        !errata_parse_enacted(values->without, card->revision, &without, error)) {
        return false;
    }
    if (values->revision != NOT_GIVEN && values->revision != card->revision) {
        card->revision = (enum revision)values->revision;
        card->enacted &= errata_enactable(card->revision);
    }
    if (values->enact &&
        !errata_parse_enacted(values->enact, card->revision, &card->enacted, error)) {
        return false;
    }
    if (without != 0 && (without & card->enacted) == 0) {
        cli_say("--without changes nothing: the cards do not have %s", values->without);
    }
    card->enacted &= ~without;
    return true;
}

static bool can_lose_packets(const struct fabric_config *fabric)
{
    bool can_lose = fabric->faults.count > 0 || fabric->switches.port_buffer_bytes > 0 ||
                    fabric->nic.receive_bytes > 0;

    for (enum fault_action action = 0; action < PACKET_FAULT_COUNT; action++) {
        can_lose |= fabric->faults.chances[action] > 0;
    }
    return can_lose;
}

static bool change_network(struct values *values, struct replay_plan *plan, struct error *error)
{
    struct network_values *const network = &values->network;
    struct fabric_config *const fabric = &plan->config.fabric;

    if (!network_options_load(network, error) ||
        !network_options_spare(network, values->copy_path, error) ||
        !network_options_spare(network, values->engines.wave, error) ||
        !network_options_apply(network, &plan->config, error)) {
        return false;
    }
    /* A trace of a lossless fabric has no timers, without which nothing lost is sent again. */
    if (can_lose_packets(fabric) && !can_lose_packets(&plan->recorded.fabric) &&
        !network_options_set(network, "timers")) {
        fabric->nic.has_timers = true;
    }
    return true;
}

static bool change_algorithm(struct values *values, struct cluster_config *config,
                             struct error *error)
{
    const struct recordings recordings = {values->copy_path, &values->engines, &values->watch};

    if (!algorithm_options_load(values->algorithm_path, NULL, recordings, &values->algorithm,
                                error)) {
        return false;
    }
    config->algorithm = values->algorithm ? values->algorithm : config->algorithm;
    return true;
}

static bool make_plan(struct values *values, struct trace_reader *reader, struct replay_plan *plan,
                      struct error *error)
{
    if (!replay_plan(plan, reader, values->path, error) ||
        !footprint_check_cards(&plan->config, error)) {
        return false;
    }
    if (values->exact && changes_cluster(values)) {
        return FAIL(
            error, "--exact needs the recorded cluster, so it does not go with --enact, "
                   "--without, --revision, --algorithm, --profile, --set or the network's options");
    }
    if (values->until && !parse_cycle(values->until, &plan->until)) {
        return FAIL(error, "--until takes one cycle, such as 18204 or 18,204, not '%s'",
                    values->until);
    }
    if (values->copy_path && file_is_same(values->copy_path, values->path)) {
        return FAIL(error, "--trace %s would overwrite the trace that is replayed",
                    values->copy_path);
    }
    plan->copy_path = values->copy_path;
    return change_errata(values, &plan->config.card, error) &&
           change_network(values, plan, error) && change_algorithm(values, &plan->config, error);
}

/* A trace never has native code loaded, and the built-in firmware must not stand in unasked. */
static bool plan_firmware(const struct values *values, struct replay_plan *plan,
                          struct error *error)
{
    const struct engines *const engines = plan->config.engines;
    struct error difference;

    if (values->enact || values->without) {
        say_errata_without_effect(engines, plan->config.ranks,
                                  plan->config.card.enacted ^ plan->recorded.card.enacted);
    }
    if (firmware_record_matches(trace_reader_header(plan->reader), engines_firmwares(engines),
                                &difference)) {
        return true;
    }
    if (values->engines.firmwares.count == 0) {
        return FAIL(error,
                    "in this trace %.250s; name that file with --firmware, or give "
                    "--firmware " BUILT_IN_FIRMWARE " to replay it with ours",
                    difference.text);
    }
    cli_say("the firmware is not the trace's%s: %s",
            values->exact ? "" : ", so this is a replay with a change", difference.text);
    plan->mode = values->exact ? plan->mode : REPLAY_CHANGED;
    return true;
}

static bool plan_engines(struct values *values, struct replay_plan *plan, struct engines **engines,
                         struct error *error)
{
    if (!engine_options_spare(&values->engines, values->path, error)) {
        return false;
    }
    if (values->engines.patience == 0) {
        values->engines.patience = firmware_record_patience(trace_reader_header(plan->reader));
    }
    values->engines.no_interlock |=
        firmware_record_lacks_interlock(trace_reader_header(plan->reader));
    *engines = engine_options_open(&values->engines, plan->config.ranks, values->copy_path, error);
    for (uint32_t rank = 0; rank < plan->config.ranks; rank++) {
        if (engines_kernel(*engines, rank)) {
            return FAIL(error,
                        "%s is a kernel, and a replay takes none: what kernels did is in the trace",
                        module_name(engines_kernel(*engines, rank)));
        }
    }
    plan->config.engines = *engines;
    plan->mode = asks_for_change(values, &plan->config) ? REPLAY_CHANGED : REPLAY_EXACT;
    return *engines && plan_firmware(values, plan, error);
}

/* Carries out --pcap, --counters and --plot. */
struct watcher {
    struct replay_spectator spectator;
    const struct values *values;
    struct watching watching;
    struct tally tally;
    bool has_tally;
    bool has_failed;
};

static bool begin_watching(struct replay_spectator *spectator, struct cluster *cluster,
                           struct error *error)
{
    struct watcher *const watcher = CONTAINER_OF(spectator, struct watcher, spectator);

    return watching_start(&watcher->watching, &watcher->values->watch, cluster, error);
}

static void end_watching(struct replay_spectator *spectator, bool has_replay_failed)
{
    struct watcher *const watcher = CONTAINER_OF(spectator, struct watcher, spectator);
    struct tally_keeper *const keeper = watcher->watching.tallies;

    if (has_replay_failed) {
        watching_abandon(&watcher->watching);
        return;
    }
    watcher->has_tally = keeper && tally_take(keeper, 0, &watcher->tally);
    if (keeper && !watcher->has_tally) {
        cli_say("out of memory for the counters");
        watcher->has_failed = true;
    }
    watcher->has_failed |= !watching_finish(&watcher->watching, watcher->values->path);
}

static bool plan_watching(struct watcher *watcher, struct replay_plan *plan, struct error *error)
{
    const struct values *const values = watcher->values;
    const struct watch_values *const watch = &values->watch;

    watcher->spectator = (struct replay_spectator){begin_watching, end_watching};
    plan->spectator = &watcher->spectator;
    return watch_options_check(watch, &values->network, &values->engines, plan->config.engines,
                               error) &&
           watch_options_spare(watch, values->path, error) &&
           watch_options_spare(watch, values->copy_path, error);
}

static enum exit_status replay_and_report(struct values *values, struct trace_reader *reader)
{
    struct replay_plan plan;
    struct replay_outcome outcome = {0};
    struct watcher watcher = {.values = values};
    struct engines *engines = NULL;
    struct error error;
    enum exit_status status = EXIT_USAGE;

    if (make_plan(values, reader, &plan, &error) && plan_engines(values, &plan, &engines, &error) &&
        plan_watching(&watcher, &plan, &error) && replay(&plan, &outcome, &error)) {
        const bool is_complete = cli_trace_is_complete(reader);
        const struct replay_report report = {&plan, &outcome, is_complete,
                                             trace_reader_ending(reader, &error) == TRACE_DAMAGED,
                                             watcher.has_tally ? &watcher.tally : NULL};

        (values->json ? replay_print_json : replay_print_text)(&report);
        status = replay_is_ok(&report) ? EXIT_OK : EXIT_FAILED;
        status = watcher.has_failed && status == EXIT_OK ? EXIT_USAGE : status;
    } else {
        cli_say("%s", error.text);
        if (error_is_lack_of_memory(&error)) {
            engines_give_up_wave(engines);
        }
    }
    tally_destroy(&watcher.tally);
    replay_outcome_destroy(&outcome);
    replay_plan_destroy(&plan);
    return cli_close_engines(engines, status);
}

enum exit_status replay_command(int argc, char **argv)
{
    struct values values = {.revision = NOT_GIVEN};
    const enum parse_result parsed = read_values(argc, argv, &values);
    struct trace_reader *const reader = parsed == PARSED ? cli_open_trace(values.path) : NULL;
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (reader) {
        status = cli_close_trace(reader, replay_and_report(&values, reader));
    }
    algorithm_unload(values.algorithm);
    network_values_destroy(&values.network);
    engine_values_destroy(&values.engines);
    return status;
}
