/* The report on logs, for people. */
#include "core/text.h"
#include "sim/cli/explain/logs.h"
#include "sim/explain/comparison.h"

enum {
    MOST_ROWS_A_RANK = 12, /* of those that agree */
};

/* For logs that are reproduced, and have no wrong result, hang or return code. */
static void print_quiet_verdict(const struct diagnosis *diagnosis, const char *model)
{
    if (diagnosis->blame.causes) {
        say("",
            "Reproduced: our model of %s gives every logged value. The logs show no wrong "
            "result, but faultless cards would log other values.",
            model);
    } else {
        say("", "Reproduced: the logs show no fault, and our model of %s gives every logged value.",
            model);
    }
    if (diagnosis->blame.failing_run < diagnosis->staging.scenario.run_count) {
        say("", "The logs do not show all, and in our model a run fails: %s.",
            describe_runs(&diagnosis->blame, &diagnosis->blame.base).text);
    }
}

static void print_verdict(const struct diagnosis *diagnosis)
{
    const struct error model = describe_model(&diagnosis->blame, &diagnosis->staging.scenario);

    if (diagnosis->staging.logs->contradictions.count > 0) {
        say("", "Not reproduced: the logs contradict themselves, so no cause is named.");
    } else if (!diagnosis->blame.is_reproduced) {
        say("", "Not reproduced: our model of %s differs from the logs, so no cause is named.",
            model.text);
    } else if (diagnosis->blame.shows_fault) {
        say("", "Reproduced: our model of %s gives every logged symptom.", model.text);
    } else {
        print_quiet_verdict(diagnosis, model.text);
    }
    print_summary(&diagnosis->blame, "logs");
}

/* Of the rows that agree, those that only say that nothing has happened are left out. */
static bool is_worth_showing(const struct row *row)
{
    const struct logged_value *const logged = &row->claim->logged;

    if (!row->agrees) {
        return true;
    }
    if (logged->kind == LOGGED_FAILED || logged->kind == LOGGED_ENDING) {
        return logged->kind == LOGGED_ENDING &&
               (logged->value == ENDING_HUNG || logged->value == ENDING_ERROR);
    }
    return !row->is_plain || (logged->test != BEFORE_TESTS && (logged->kind != LOGGED_INBOUND ||
                                                               logged->index != row->claim->rank));
}

static void print_process(const struct diagnosis *diagnosis, const struct rank_log *log)
{
    const uint32_t run = log->run + diagnosis->staging.history.has_earlier_run;
    uint64_t agreeing = 0;

    printf("run %u, rank %u: %s (%s)\n", log->run + 1, log->rank,
           diagnosis->staging.scenario.runs[run].name, log->place.path);
    if (!log->out) {
        print_row("result", "not logged", status_words(diagnosis->blame.base.runs[run].status));
    }
    for (struct row row = {0}; next_row(diagnosis, log, &row);) {
        if (!is_symptom(row.claim->logged.kind)) {
            say("  ", "(%s; ours %s)", row.logged.text,
                row.agrees ? "the same" : row.simulated.text);
        } else if (is_worth_showing(&row) && (!row.agrees || agreeing++ < MOST_ROWS_A_RANK)) {
            print_beside(row.what.text, row.logged.text, row.simulated.text, row.agrees);
        }
    }
    if (agreeing > MOST_ROWS_A_RANK) {
        printf("  and %s more that agree\n", grouped(agreeing - MOST_ROWS_A_RANK).text);
    }
}

static void print_comparison(const struct diagnosis *diagnosis)
{
    const struct logs *const logs = diagnosis->staging.logs;

    putchar('\n');
    print_row("", "logged", "simulated");
    for (uint32_t run = 0; run < logs->runs.count; run++) {
        for (size_t index = 0; index < logs->ranks.count; index++) {
            if (logs->ranks.items[index].run == run) {
                print_process(diagnosis, &logs->ranks.items[index]);
            }
        }
    }
}

static void print_mismatches(const struct diagnosis *diagnosis)
{
    uint64_t count = 0;

    putchar('\n');
    print_notes("Contradiction: ", &diagnosis->staging.logs->contradictions);
    for (struct row row = {0}; next_row(diagnosis, NULL, &row);) {
        if (!row.agrees && is_symptom(row.claim->logged.kind)) {
            print_mismatch(&count, row.mismatch.text);
        }
    }
    print_closest(&diagnosis->blame, count);
}

void diagnosis_print_text(const struct diagnosis *diagnosis)
{
    const struct logs *const logs = diagnosis->staging.logs;

    print_verdict(diagnosis);
    print_comparison(diagnosis);
    if (diagnosis->blame.is_reproduced) {
        print_causes(&diagnosis->blame);
        print_chain(&diagnosis->blame);
    } else {
        print_mismatches(diagnosis);
    }
    print_caveats(&logs->assumptions, &logs->gaps);
}
