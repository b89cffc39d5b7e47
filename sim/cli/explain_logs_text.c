/* The report on logs, for people. */
#include <string.h>

#include "core/text.h"
#include "sim/cli/explain_logs.h"
#include "sim/explain/comparison.h"

enum {
    WIDTH = 100,
    WHAT_WIDTH = 26,
    LOGGED_WIDTH = 40,
    MOST_MISMATCHES = 8,
    MOST_ROWS_A_RANK = 12, /* of those that agree */
};

/* Breaks the text at spaces. Its first line follows `lead`, and the others stand below that. */
static void print_wrapped(const char *lead, const char *text)
{
    const int indent = (int)strlen(lead);
    const size_t room = (size_t)(WIDTH - indent);

    for (fputs(lead, stdout); strlen(text) > room; printf("%*s", indent, "")) {
        const char *space = memrchr(text, ' ', room + 1);

        space = space ? space : strchr(text, ' ');
        if (!space) {
            break;
        }
        printf("%.*s\n", (int)(space - text), text);
        text = space + 1;
    }
    puts(text);
}

PRINTF_LIKE(2) static void say(const char *lead, const char *format, ...)
{
    struct error text;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&text, format, arguments);
    va_end(arguments);
    print_wrapped(lead, text.text);
}

static const char *status_words(enum run_status status)
{
    static const char *const words[] = {
        [RUN_OK] = "right",
        [RUN_WRONG] = "wrong",
        [RUN_HANG] = "hangs",
        [RUN_ERROR] = "stops with an error",
    };

    return words[status];
}

/* As in "run 1 right, run 2 wrong". */
static struct error describe_runs(const struct diagnosis *diagnosis,
                                  const struct experiment *experiment)
{
    struct error text = {0};

    for (uint32_t run = 0; run < diagnosis->staging.scenario.run_count; run++) {
        text_extend(&text, ", ", "run %u %s", run_number(&diagnosis->staging, run),
                    status_words(experiment->runs[run].status));
    }
    return text;
}

/* It names only members of the causes. */
static void print_summary(const struct diagnosis *diagnosis)
{
    const errata_set damage = diagnosis->causes & diagnosis->damage;
    const errata_set hiding = diagnosis->causes & diagnosis->hiding;
    const errata_set named = damage ? damage : diagnosis->causes & diagnosis->actual_causes;
    struct error text = {0};

    if (named) {
        text = errata_list(named, damage ? " with " : " and ");
    }
    if (damage && hiding) {
        text_extend(&text, ", ", "hidden in run %u by %s",
                    run_number(&diagnosis->staging, diagnosis->failing_run - 1),
                    errata_list(hiding, " and ").text);
    } else if (!damage && stand_ins(diagnosis)) {
        text_extend(&text, ", with ", "the errata below for which %s can stand in",
                    errata_list(stand_ins(diagnosis), " and ").text);
    }
    say(diagnosis->shows_fault ? "Cause: " : "Cause of those values: ", "%s.", text.text);
}

/* For logs that are reproduced, and have no wrong result, hang or return code. */
static void print_quiet_verdict(const struct diagnosis *diagnosis, const char *model)
{
    if (diagnosis->causes) {
        say("",
            "Reproduced: our model of %s gives every logged value. The logs show no wrong "
            "result, but faultless cards would log other values.",
            model);
    } else {
        say("", "Reproduced: the logs show no fault, and our model of %s gives every logged value.",
            model);
    }
    if (diagnosis->failing_run < diagnosis->staging.scenario.run_count) {
        say("", "The logs do not show all, and in our model a run fails: %s.",
            describe_runs(diagnosis, &diagnosis->base).text);
    }
}

static void print_verdict(const struct diagnosis *diagnosis)
{
    const struct scenario *const scenario = &diagnosis->staging.scenario;
    struct error model;

    error_set(&model, "ACCL %s on %u card%s", revision_names[scenario->revision], scenario->ranks,
              plural(scenario->ranks));
    if (diagnosis->base.enacted != scenario->enacted) {
        text_extend(&model, " ", "(enacting %s)", errata_list(diagnosis->base.enacted, ", ").text);
    }
    if (diagnosis->staging.logs->contradictions.count > 0) {
        say("", "Not reproduced: the logs contradict themselves, so no cause is named.");
    } else if (!diagnosis->is_reproduced) {
        say("", "Not reproduced: our model of %s differs from the logs, so no cause is named.",
            model.text);
    } else if (diagnosis->shows_fault) {
        say("", "Reproduced: our model of %s gives every logged symptom.", model.text);
    } else {
        print_quiet_verdict(diagnosis, model.text);
    }
    if (diagnosis->causes) {
        print_summary(diagnosis);
    }
    if (diagnosis->is_reproduced && diagnosis->suspects) {
        say("Caution: ",
            "the real design is also predicted to meet %s, which cannot be enacted. "
            "Our model goes on as if that were mended, so real cards may not give these logs.",
            errata_list(diagnosis->suspects, " and ").text);
    }
}

static void print_row(const char *what, const char *logged, const char *simulated)
{
    printf("  %-*s %-*s %s\n", WHAT_WIDTH, what, LOGGED_WIDTH, logged, simulated);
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

static void print_symptom(const struct row *row)
{
    struct error ours;

    error_set(&ours, "%s%s", row->agrees ? "" : "DIFFERS: ",
              strcmp(row->logged.text, row->simulated.text) == 0 && row->agrees
                  ? "the same"
                  : row->simulated.text);
    print_row(row->what.text, row->logged.text, ours.text);
}

static void print_process(const struct diagnosis *diagnosis, const struct rank_log *log)
{
    const uint32_t run = log->run + diagnosis->staging.history.has_earlier_run;
    uint64_t agreeing = 0;

    printf("run %u, rank %u: %s (%s)\n", log->run + 1, log->rank,
           diagnosis->staging.scenario.runs[run].name, log->place.path);
    if (!log->out) {
        print_row("result", "not logged", status_words(diagnosis->base.runs[run].status));
    }
    for (struct row row = {0}; next_row(diagnosis, log, &row);) {
        if (!is_symptom(row.claim->logged.kind)) {
            say("  ", "(%s; ours %s)", row.logged.text,
                row.agrees ? "the same" : row.simulated.text);
        } else if (is_worth_showing(&row) && (!row.agrees || agreeing++ < MOST_ROWS_A_RANK)) {
            print_symptom(&row);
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

static void print_errata(const struct diagnosis *diagnosis, const char *heading, errata_set set)
{
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        const struct erratum_entry *const entry = &errata[erratum];

        if (!errata_has(set, erratum)) {
            continue;
        }
        printf("%s: %s", heading, entry->name);
        if (errata_has(diagnosis->acted, erratum)) {
            printf(" (with it off: %s)",
                   describe_runs(diagnosis, diagnosis->without[erratum]).text);
        }
        putchar('\n');
        say("  ", "%s. Way round: %s.", entry->cause, entry->way_round);
    }
}

static void print_suspects(const struct diagnosis *diagnosis)
{
    print_errata(diagnosis, "Suspect, which cannot be enacted", diagnosis->suspects);
}

/* Gives the errata that it names. */
static errata_set print_alternatives(const struct diagnosis *diagnosis)
{
    errata_set named = 0;

    for (uint32_t index = 0; index < diagnosis->alternative_count; index++) {
        const errata_set other = diagnosis->alternatives[index];
        const errata_set added = other & ~diagnosis->causes;

        if (other != diagnosis->actual_causes) {
            say("", "%s %swould give the same symptoms in place of %s.",
                errata_list(added, " and ").text,
                added & ~diagnosis->acted ? "" : "acted too, and ",
                errata_list(diagnosis->causes & ~other, " and ").text);
            named |= added;
        }
    }
    return named;
}

static void print_causes(const struct diagnosis *diagnosis)
{
    const errata_set parts = diagnosis->damage | diagnosis->hiding;

    putchar('\n');
    print_errata(diagnosis, "Does the damage", diagnosis->damage);
    print_errata(diagnosis, "Only hid it", diagnosis->hiding);
    print_errata(diagnosis, "Shapes what was logged", diagnosis->actual_causes & ~parts);
    if (stand_ins(diagnosis)) {
        say("Stand-in: ",
            "%s would give the same symptoms in place of %s. It counts among the "
            "causes, as they are the smallest set, but switching it off changes no symptom.",
            errata_list(stand_ins(diagnosis), " with ").text,
            errata_list(diagnosis->actual_causes & ~diagnosis->causes, " with ").text);
    }
    const errata_set explained =
        parts | diagnosis->causes | diagnosis->actual_causes | print_alternatives(diagnosis);

    print_suspects(diagnosis);
    if (diagnosis->acted & ~explained) {
        say("", "Also acted, though %s: %s.",
            diagnosis->repeated.runs ? "all results are right" : "the symptoms do not need them",
            errata_list(diagnosis->acted & ~explained, ", ").text);
    }
    if (diagnosis->reprogrammed.runs) {
        say("", "With the cards reprogrammed between the runs: %s.",
            describe_runs(diagnosis, &diagnosis->reprogrammed).text);
    }
    if (diagnosis->repeated.runs) {
        say("", "One more run of the same program on these cards: %s.",
            status_words(diagnosis->repeated.runs[diagnosis->staging.scenario.run_count].status));
    }
}

static void print_chain(const struct diagnosis *diagnosis)
{
    bool has_begun = false;

    for (size_t index = 0; index < diagnosis->story.episodes.count; index++) {
        const struct episode *const episode = &diagnosis->story.episodes.items[index];
        struct error lead;

        if (!is_in_chain(diagnosis, episode)) {
            continue;
        }
        if (!has_begun) {
            puts("\nrun rank   cycle  the chain of events");
            has_begun = true;
        }
        error_set(&lead, "%3u %4s %7s  ", episode->run,
                  episode->rank == NO_RANK ? "all" : grouped(episode->rank).text,
                  grouped(episode->when).text);
        print_wrapped(lead.text, episode->what.text);
    }
}

static void print_notes(const char *lead, const struct notes *notes)
{
    for (uint32_t index = 0; index < notes->count; index++) {
        print_wrapped(lead, notes->kept[index].text);
    }
    if (notes->left_out > 0) {
        say(lead, "and %s more", grouped(notes->left_out).text);
    }
}

static void print_closest(const struct diagnosis *diagnosis)
{
    static const char lead[] = "Closest match: ";
    const struct experiment *const closest = diagnosis->closest;

    if (!closest) {
        say(lead, "the simulation above (%s). No fewer errata come nearer.",
            describe_runs(diagnosis, &diagnosis->base).text);
        return;
    }
    const struct error dropped = errata_list(diagnosis->base.enacted & ~closest->enacted, " and ");

    if (closest->mismatches > 0) {
        say(lead, "without %s, %s of the symptoms would still differ.", dropped.text,
            grouped(closest->mismatches).text);
        return;
    }
    say(lead,
        "without %s, every symptom would match. If the design was patched so, give:", dropped.text);
    printf("  --enact %s\n", errata_list(closest->enacted, ",").text);
}

static void print_mismatches(const struct diagnosis *diagnosis)
{
    uint64_t count = 0;

    putchar('\n');
    print_notes("Contradiction: ", &diagnosis->staging.logs->contradictions);
    for (struct row row = {0}; next_row(diagnosis, NULL, &row);) {
        if (!row.agrees && is_symptom(row.claim->logged.kind) && count++ < MOST_MISMATCHES) {
            print_wrapped("Mismatch: ", row.mismatch.text);
        }
    }
    if (count > MOST_MISMATCHES) {
        say("Mismatch: ", "and %s more", grouped(count - MOST_MISMATCHES).text);
    }
    print_closest(diagnosis);
    print_suspects(diagnosis);
}

void diagnosis_print_text(const struct diagnosis *diagnosis)
{
    const struct logs *const logs = diagnosis->staging.logs;

    print_verdict(diagnosis);
    print_comparison(diagnosis);
    if (diagnosis->is_reproduced) {
        print_causes(diagnosis);
        print_chain(diagnosis);
    } else {
        print_mismatches(diagnosis);
    }
    if (logs->assumptions.count + logs->gaps.count > 0) {
        putchar('\n');
    }
    print_notes("Assumed: ", &logs->assumptions);
    print_notes("Lacking: ", &logs->gaps);
}
