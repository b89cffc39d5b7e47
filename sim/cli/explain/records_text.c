/* The report on records, for people. */
#include <string.h>

#include "core/text.h"
#include "sim/cli/explain/records.h"

enum {
    MOST_RANKS_SHOWN = 8, /* in a run, besides those that differ */
    MOST_HELD_SHOWN = 4,
    MOST_RUNS_TOLD = 4,
};

static void print_verdict(const struct inquest *inquest)
{
    const struct blame *const blame = &inquest->blame;
    const struct error model = describe_model(blame, &inquest->rehearsal.scenario);

    if (!blame->is_reproduced) {
        say("", "Not reproduced: our model of %s differs from the records, so no cause is named.",
            model.text);
    } else if (blame->shows_fault) {
        say("", "Reproduced: our model of %s gives every recorded symptom.", model.text);
    } else if (blame->causes) {
        say("",
            "Reproduced: our model of %s gives every recorded value. No call hangs or fails, "
            "but faultless cards would record other values.",
            model.text);
    } else {
        say("",
            "Reproduced: the records show no fault, and our model of %s gives every recorded "
            "value.",
            model.text);
    }
    if (blame->is_reproduced && blame->shows_fault && !blame->causes) {
        say("", "No erratum is needed: faultless cards do the same with these calls.");
    }
    print_summary(blame, "records");
}

static void print_faults(const struct inquest *inquest)
{
    uint32_t told = 0;

    for (uint32_t run = 0; run < inquest->account.run_count && told < MOST_RUNS_TOLD; run++) {
        const char *const fault = inquest->account.runs[run].fault.text;
        const bool is_error = inquest->blame.base.runs[run].status == RUN_ERROR;

        if (fault[0]) {
            say("", "%s run %u %s: %s.", is_error ? "Our" : "Records hold no results, but our",
                run + 1, is_error ? status_words(RUN_ERROR) : "has wrong ones", fault);
            told++;
        }
    }
}

/* The rows of one rank in one run begin at `first`. */
static size_t end_of_rank(const struct record_rows *rows, size_t first, bool *differs)
{
    const struct record_row *const each = rows->each.items;
    size_t end = first;

    for (; end < rows->each.count && each[end].session == each[first].session; end++) {
        *differs |= each[end].is_symptom && !each[end].agrees;
    }
    return end;
}

static void print_rank(const struct record_row *rows, size_t count)
{
    printf("run %u, rank %u (%s:%u)\n", rows->run + 1, rows->session->rank, rows->session->path,
           rows->session->line);
    for (const struct record_row *row = rows; row < rows + count; row++) {
        const char *const what = strlen(row->what.text) > WHAT_WIDTH ? "" : row->what.text;
        struct error ours;

        if (!*what) {
            printf("  %s\n", row->what.text);
        }
        if (row->is_symptom || row->agrees) {
            print_beside(what, row->logged.text, row->simulated.text, row->agrees);
        } else {
            error_set(&ours, "%s (not compared)", row->simulated.text);
            print_row(what, row->logged.text, ours.text);
        }
    }
}

static void print_comparison(const struct record_rows *rows)
{
    uint64_t left_out = 0;
    uint32_t shown = 0;

    putchar('\n');
    print_row("", "recorded", "simulated");
    for (size_t first = 0, end = 0; first < rows->each.count; first = end) {
        const struct record_row *const row = &rows->each.items[first];
        bool differs = false;

        end = end_of_rank(rows, first, &differs);
        shown = first > 0 && row[-1].run == row->run ? shown : 0;
        if (differs || shown++ < MOST_RANKS_SHOWN) {
            print_rank(row, end - first);
        } else {
            left_out++;
        }
    }
    if (left_out > 0) {
        printf("and the records of %s more that agree\n", grouped(left_out).text);
    }
}

static void print_held(const struct session *session)
{
    uint32_t held = 0;

    for (uint32_t buffer = 0; buffer < session->settings.rx_buffers; buffer++) {
        if (is_held(&session->last.rx[buffer]) && held++ < MOST_HELD_SHOWN) {
            printf("    rx buffer %u holds %s\n", buffer,
                   describe_rx(&session->last.rx[buffer]).text);
        }
    }
    if (held == 0) {
        puts("    its rx buffers hold nothing");
    } else if (held > MOST_HELD_SHOWN) {
        printf("    and %u more, of its %u rx buffers\n", held - MOST_HELD_SHOWN,
               session->settings.rx_buffers);
    }
}

static void print_waiting(const struct records *records, const struct session *session)
{
    for (size_t index = 0; index < session->calls.count; index++) {
        if (!has_ended(&session->calls.items[index])) {
            printf("  rank %u %s in call %zu, %s\n", session->rank,
                   session->last.rx ? "waits" : "breaks off", index + 1,
                   describe_call(records, &session->calls.items[index]).text);
        }
    }
    if (session->last.rx) {
        print_held(session);
    }
}

static void print_hang(const struct inquest *inquest, uint32_t run)
{
    const struct records *const records = inquest->plan.records;
    uint32_t waiting = 0;

    for (uint32_t rank = 0; rank < records->ranks; rank++) {
        const struct session *const session = session_at(records, run, rank);

        if (is_waiting(session) && waiting == 0) {
            printf("\nRun %u, as recorded:\n", run + 1);
        }
        if (is_waiting(session) && waiting++ < MOST_RANKS_SHOWN) {
            print_waiting(records, session);
        }
    }
    if (waiting > MOST_RANKS_SHOWN) {
        printf("  and %s more ranks\n", grouped(waiting - MOST_RANKS_SHOWN).text);
    }
    if (inquest->account.runs[run].hang) {
        printf("\nRun %u, as simulated: %s", run + 1, inquest->account.runs[run].hang);
    }
}

static void print_hangs(const struct inquest *inquest)
{
    uint32_t told = 0;

    for (uint32_t run = 0; run < inquest->account.run_count && told < MOST_RUNS_TOLD; run++) {
        if (inquest->plan.runs[run].is_unfinished || inquest->account.runs[run].hang) {
            print_hang(inquest, run);
            told++;
        }
    }
}

static void print_mismatches(const struct inquest *inquest)
{
    const struct record_rows *const rows = &inquest->account.rows;
    uint64_t count = 0;

    putchar('\n');
    for (size_t index = 0; index < rows->each.count; index++) {
        const struct record_row *const row = &rows->each.items[index];

        if (row->is_symptom && !row->agrees) {
            print_mismatch(&count, describe_mismatch(row).text);
        }
    }
    print_closest(&inquest->blame, count);
}

void inquest_print_text(const struct inquest *inquest)
{
    const struct blame *const blame = &inquest->blame;

    print_verdict(inquest);
    print_faults(inquest);
    print_comparison(&inquest->account.rows);
    print_hangs(inquest);
    if (!blame->is_reproduced) {
        print_mismatches(inquest);
    } else if (blame->causes || (blame->acted && blame_has_failure(blame))) {
        print_causes(blame);
        print_chain(blame);
    } else if (blame->suspects) {
        putchar('\n');
        print_suspects(blame);
    }
    print_caveats(&inquest->plan.records->assumptions, &inquest->plan.records->gaps);
}
