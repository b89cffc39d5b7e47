/* `cclosim explore` */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "sim/cli/cli.h"
#include "sim/cli/explore/report.h"
#include "sim/cli/explore/team.h"
#include "sim/explore/workers.h"

#define OUT_OF_MEMORY "out of memory; fewer --jobs, a smaller program or --no-payload need less"

enum {
    ECHO_MS = 200
};

static atomic_bool is_interrupted;
static atomic_uint_least64_t interrupted_ms;

/*
 * Ctrl-C ends the stage in hand, and another ends the program if that takes too long. `timeout`
 * sends its signal twice, which counts as once.
 */
static void note_interrupt(int number)
{
    const uint64_t ms = wall_ms();
    const bool is_echo = ms - atomic_exchange(&interrupted_ms, ms) < ECHO_MS;

    if (!is_echo && atomic_exchange(&is_interrupted, true)) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void catch_interrupts(void)
{
    struct sigaction action = {.sa_flags = SA_RESTART};

    action.sa_handler = note_interrupt;
    sigaction(SIGINT, &action, NULL);
}

/* Each thread takes about as much memory as the first run of the scenario has taken. */
static uint32_t jobs_that_fit(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return workers_that_fit((uint64_t)usage.ru_maxrss * KIB);
}

/* The guard round native code watches one thread. */
static uint32_t jobs_of(const struct explore_plan *plan)
{
    struct firmware_use use;

    if (firmwares_use_of(engines_firmwares(plan->run.engines), plan->run.cluster.ranks, 0, &use)) {
        return 1;
    }
    return plan->jobs > 0 ? (uint32_t)plan->jobs : jobs_that_fit();
}

static bool shrink_groups(const struct subject *subject, struct progress *progress,
                          struct explore_report *report)
{
    const size_t count = report->groups.each.count;

    report->examples = calloc(count + 1, sizeof *report->examples);
    report->handouts = calloc(count + 1, sizeof *report->handouts);
    atomic_store(&is_interrupted, false);
    progress_begin(progress, "examples shrunk", count);
    return report->examples && report->handouts &&
           workers_shrink(&progress->workers, subject, &report->groups, report->examples);
}

static bool search(struct team *team, const struct subject *subject, struct progress *progress,
                   struct explore_report *report, struct error *error)
{
    const struct explore_plan *const plan = report->plan;

    progress_begin(progress, "seeds tried", plan->seeds);
    if (!team->mpi) {
        return workers_search(&progress->workers, subject, plan->first_seed, plan->seeds,
                              &report->groups);
    }
    const bool ok = explore_lead(team, plan, subject, progress, &report->groups, error);

    team_disband(team);
    return ok;
}

/* It leaves `error` as it is when out of memory. */
static bool search_and_shrink(struct team *team, const struct subject *subject,
                              struct explore_report *report, struct error *error)
{
    struct progress progress = {
        .workers = {.count = jobs_of(report->plan), .stop = &is_interrupted},
        .keeps_log = team->mpi != NULL,
    };
    const bool ok = groups_add_baseline(&report->groups, &subject->baseline) &&
                    search(team, subject, &progress, report, error) &&
                    shrink_groups(subject, &progress, report);

    progress_clear(&progress);
    return ok;
}

/* An example that could not be written is not lost. */
static void hand_out(const struct subject *subject, struct explore_report *report)
{
    for (size_t index = 0; index < report->groups.each.count; index++) {
        struct handout *const handout = &report->handouts[index];
        struct error error;

        if (handout_make(handout, report->plan->folder, &subject->conditions,
                         &report->groups.each.items[index], &report->examples[index], &error)) {
            continue;
        }
        cli_say("%s", error.text);
        if (handout->text && !handout->path) {
            cli_say_lines("the scenario would have been:\n%s", handout->text);
        }
    }
}

static void destroy_report(struct explore_report *report)
{
    for (size_t index = 0;
         report->examples && report->handouts && index < report->groups.each.count; index++) {
        example_destroy(&report->examples[index]);
        handout_destroy(&report->handouts[index]);
    }
    free(report->examples);
    free(report->handouts);
    free(report->groups.each.items);
}

/* Where any finding fails `run OP`, the scenarios that stand for it need the option for that. */
static struct conditions conditions_of(const struct run_plan *run)
{
    struct conditions conditions = {
        .no_payload = run->cluster.card.no_payload,
        .algorithm = run->algorithm,
        .engines = run->engines,
        .strictness = run->strictness,
    };

    conditions.strictness.fails_on_findings |= !plan_run(run, 0)->job.tolerates_findings;
    return conditions;
}

static enum exit_status lead(struct team *team, const struct explore_plan *plan,
                             const struct subject *subject)
{
    struct explore_report report = {.plan = plan};
    struct error error = {OUT_OF_MEMORY};
    enum exit_status status = EXIT_NO_ROOM;

    if (search_and_shrink(team, subject, &report, &error)) {
        hand_out(subject, &report);
        (plan->json ? explore_print_json : explore_print_text)(&report);
        status = report.groups.each.count > 0 ? EXIT_FAILED : EXIT_OK;
    } else {
        cli_say("%s", error.text);
    }
    destroy_report(&report);
    return status;
}

static enum exit_status explore(struct team *team, const struct explore_plan *plan)
{
    const struct conditions conditions = conditions_of(&plan->run);
    struct subject subject;
    struct error error;
    enum exit_status status = EXIT_NO_ROOM;

    if (team->is_leader && !explore_check_folder(plan->folder, &error)) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    if (!subject_start(&subject, &plan->run.scenario, plan->run.repeats, &conditions,
                       plan->variations)) {
        cli_say(OUT_OF_MEMORY);
    } else if (team->is_leader) {
        status = lead(team, plan, &subject);
    } else {
        explore_follow(team, plan, &subject);
    }
    subject_destroy(&subject);
    return status;
}

enum exit_status explore_command(int argc, char **argv)
{
    struct team team;
    struct explore_plan plan;

    if (!team_form(&team, argc, argv)) {
        return EXIT_USAGE;
    }
    catch_interrupts();
    const enum parse_result parsed = explore_options_parse(argc, argv, &plan);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = explore(&team, &plan);
    }
    team_disband(&team);
    explore_plan_destroy(&plan);
    return team.is_leader ? status : EXIT_OK;
}
