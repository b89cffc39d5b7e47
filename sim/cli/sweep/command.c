/* `cclosim sweep` */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "core/machine.h"
#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/sweep/files.h"
#include "sim/cli/sweep/points.h"
#include "sim/cli/sweep/report.h"
#include "sim/cli/sweep/tasks.h"

static void say_how_to_resume(int number)
{
    static const char words[] = "\ncclosim: stopped; the same command goes on from here\n";

    (void)!write(STDERR_FILENO, words, sizeof words - 1);
    signal(number, SIG_DFL);
    raise(number);
}

static bool resume(struct sweep_plan *plan, const char *path, struct journal *journal,
                   struct error *error)
{
    if (!journal_open(journal, path, &plan->sweep, error)) {
        return false;
    }
    const size_t done = sweep_count_done(&plan->sweep);

    if (done > 0) {
        cli_say("%s of %s points are in %s already", grouped(done).text,
                grouped(plan->sweep.points.count).text, path);
    }
    if (signal(SIGINT, say_how_to_resume) == SIG_IGN) {
        signal(SIGINT, SIG_IGN);
    }
    return true;
}

/* Files come first, as a reader of stdout may end us. Returns whether all was written. */
static bool report(const struct sweep_plan *plan)
{
    bool is_written = sweep_files_write(plan, TO_FILES);

    if (plan->json) {
        sweep_print_json(plan);
    } else if (!sweep_prints_csv(plan)) {
        sweep_print_table(&plan->sweep);
    }
    is_written &= sweep_files_write(plan, TO_STDOUT) && cli_flush();
    sweep_say_failures(plan);
    return is_written;
}

static void retire(struct journal *journal)
{
    if (journal->other_points == 0) {
        journal_remove(journal);
    } else {
        cli_say("%s stays, since it holds %s point%s of another sweep or build", journal->path,
                grouped(journal->other_points).text, plural(journal->other_points));
    }
}

/* Such a point says nothing of the cluster. */
static size_t count_starved(const struct sweep *sweep)
{
    size_t count = 0;

    for (size_t index = 0; index < sweep->points.count; index++) {
        const struct point *const point = &sweep->points.items[index];

        count += !point->is_done && error_is_lack_of_memory(&point->result.measurement.cause);
    }
    return count;
}

/* The journal goes only when nothing in it could still be wanted. */
static enum exit_status conclude(const struct sweep_plan *plan, struct journal *journal)
{
    const struct sweep *const sweep = &plan->sweep;
    const bool is_written = report(plan);

    if (is_written && !plan->journal_path && sweep_count_done(sweep) == sweep->points.count) {
        retire(journal);
    }
    const size_t starved = count_starved(sweep);

    if (sweep_count_failures(sweep) > starved) {
        return EXIT_FAILED;
    }
    return is_written && starved == 0 ? EXIT_OK : EXIT_NO_ROOM;
}

static enum exit_status lead(struct team *team, struct sweep_plan *plan)
{
    char path[PATH_MAX];
    struct journal journal = {0};
    struct error error;
    enum exit_status status = EXIT_USAGE;

    if (sweep_files_check_outputs(plan, &error) &&
        (!sweep_files_name_journal(plan, path) || resume(plan, path, &journal, &error)) &&
        sweep_lead(team, plan, &journal, &error)) {
        team_disband(team);
        status = conclude(plan, &journal);
    } else {
        cli_say("%s", error.text);
    }
    journal_close(&journal);
    return status;
}

static enum exit_status carry_out(struct team *team, struct sweep_plan *plan)
{
    struct error error;

    if (!sweep_files_check_inputs(plan, &error) || !sweep_points_make(plan, &error)) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    if (team->is_leader) {
        return lead(team, plan);
    }
    sweep_follow(team, plan);
    return EXIT_OK;
}

enum exit_status sweep_command(int argc, char **argv)
{
    struct team team;
    struct sweep_plan plan;

    /* Each series is planned as a run of its own, and would repeat the warnings of the last. */
    cli_set_voice(VOICE_NO_REPEATS);
    if (!team_form(&team, argc, argv)) {
        return EXIT_USAGE;
    }
    const enum parse_result parsed = sweep_options_parse(argc, argv, &plan);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = carry_out(&team, &plan);
    }
    team_disband(&team);
    sweep_plan_destroy(&plan);
    return team.is_leader ? status : EXIT_OK;
}
