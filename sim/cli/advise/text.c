/* The report of `cclosim advise`, for people. */
#include <string.h>

#include "sim/advice/notation.h"
#include "sim/cli/advise/report.h"
#include "sim/cli/cli.h"
#include "sim/cli/explain/blame.h"
#include "traces/describe.h"

enum {
    LONGEST_NAME = 48, /* of an erratum, with a comma and a space */
};

void advise_print_errata(const char *lead, errata_set set)
{
    char names[ERRATUM_COUNT * LONGEST_NAME] = "none";
    size_t length = 0;

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(set, erratum)) {
            length += (size_t)snprintf(names + length, sizeof names - length, "%s%s",
                                       length > 0 ? ", " : "", errata[erratum].name);
        }
    }
    print_wrapped(lead, names);
}

static struct short_text time_or_status(const struct measurement *measurement)
{
    struct short_text text = grouped(measurement->time / PS_PER_NS);

    if (measurement->status != RUN_OK) {
        snprintf(text.text, sizeof text.text, "%s",
                 trace_status_name((enum trace_status)measurement->status));
    }
    return text;
}

static struct short_text speedup_text(const struct measurement *before,
                                      const struct measurement *after)
{
    struct short_text text = {"-"};

    if (speedup_of(before, after) > 0) {
        snprintf(text.text, sizeof text.text, "%.2fx", speedup_of(before, after));
    }
    return text;
}

static void print_gain(const struct measurement *usual, const struct measurement *advised)
{
    const double speedup = speedup_of(usual, advised);

    if (usual->status != RUN_OK) {
        say("  gain    ", "the mix ends, and with the defaults it does not: %.300s",
            usual->cause.text);
    } else if (usual->time == advised->time) {
        puts("  gain    none in time");
    } else if (speedup > 1) {
        printf("  gain    %.2f times as fast as the defaults: %.1f%% less time\n", speedup,
               100 - 100 / speedup);
    } else {
        printf("  price   %.1f%% more time than the defaults, which %s\n", 100 / speedup - 100,
               usual->errata ? "meet errata" : "the options rule out");
    }
}

static void print_verdict(const struct advise_plan *plan, const struct advice *advice)
{
    const struct measurement *const usual = &advice->showings[SHOWING_DEFAULT].whole;
    const struct measurement *const advised = &advice->showings[SHOWING_ADVISED].whole;
    const uint32_t ranks = plan->mix.cluster.ranks;

    printf("advice for %s rank%s, revision %s: %s\n", grouped(ranks).text, plural(ranks),
           revision_names[plan->mix.cluster.card.revision],
           advised->status != RUN_OK ? "none, since the mix fails with the best settings found"
           : advised->errata         ? "no settings avoid all errata; these meet the fewest"
                                     : "these settings meet no erratum");
    if (advised->status != RUN_OK) {
        say("  cause   ", "%s: %.300s", time_or_status(advised).text, advised->cause.text);
        return;
    }
    print_gain(usual, advised);
    printf("  search  %s simulation%s; the result was %s with real data\n",
           grouped(advice->simulations).text, plural(advice->simulations),
           advice->is_confirmed ? "confirmed" : "not run");
}

static void print_settings(const struct advice *advice)
{
    const struct showing *const showings = advice->showings;

    printf("\n%-22s %14s %14s %14s\n", "", "ACCL's own", "defaults", "advised");
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        printf("  %-20s", knob_keys[knob]);
        for (enum showing_kind kind = 0; kind < SHOWING_COUNT; kind++) {
            printf(" %14s", size_text(knob_of(&showings[kind].tuning, knob)).text);
        }
        const bool is_changed = knob_of(&showings[SHOWING_ADVISED].tuning, knob) !=
                                knob_of(&showings[SHOWING_DEFAULT].tuning, knob);

        puts(is_changed ? " *" : "");
    }
    printf("  %-20s", "time of the mix, ns");
    for (enum showing_kind kind = 0; kind < SHOWING_COUNT; kind++) {
        printf(" %14s", time_or_status(&showings[kind].whole).text);
    }
    puts("\n\nerrata");
    advise_print_errata("  ACCL's own  ", showings[SHOWING_ACCL].whole.errata);
    advise_print_errata("  defaults    ", showings[SHOWING_DEFAULT].whole.errata);
    advise_print_errata("  advised     ", showings[SHOWING_ADVISED].whole.errata);
}

static struct error label_of(const struct mix_call *call)
{
    struct error label = notation_of(call);
    const size_t length = strlen(label.text);

    if (call->comm.count > 0) {
        snprintf(label.text + length, sizeof label.text - length, " of %u", call->comm.count);
    }
    return label;
}

static void print_calls(const struct advice *advice)
{
    const struct mix *const mix = advice->mix;
    const struct showing *const usual = &advice->showings[SHOWING_DEFAULT];
    const struct showing *const advised = &advice->showings[SHOWING_ADVISED];
    uint32_t width = 20;

    for (size_t index = 0; index < mix->calls.count; index++) {
        width = max32(width, (uint32_t)strlen(label_of(&mix->calls.items[index]).text));
    }
    printf("\n%-*s %14s %14s %14s %8s\n", (int)width + 2, "each call alone, ns", "times",
           "defaults", "advised", "speed");
    for (size_t index = 0; index < mix->calls.count; index++) {
        const struct mix_call *const call = &mix->calls.items[index];

        printf("  %-*s %14s %14s %14s %8s  %s\n", (int)width, label_of(call).text,
               grouped(call->times).text, time_or_status(&usual->calls[index]).text,
               time_or_status(&advised->calls[index]).text,
               speedup_text(&usual->calls[index], &advised->calls[index]).text,
               course_name(course_of(mix, call, &advised->tuning)).text);
    }
}

static void print_remaining(const struct advice *advice, enum erratum erratum)
{
    const struct showing *const advised = &advice->showings[SHOWING_ADVISED];

    printf("\n%s %s\n", errata[erratum].name,
           errata_has(advice->unavoidable, erratum) ? "is met with all settings within the limits"
                                                    : "is avoided only by meeting another");
    for (size_t index = 0; index < advice->mix->calls.count; index++) {
        if (errata_has(advised->calls[index].errata, erratum)) {
            printf("  met by     %s\n", label_of(&advice->mix->calls.items[index]).text);
        }
    }
    print_wrapped("  when       ", errata[erratum].condition);
    print_wrapped("  outcome    ", errata[erratum].outcome);
    print_wrapped("  way round  ", errata[erratum].way_round);
}

static void print_cautions(const struct advice *advice)
{
    const struct mix *const mix = advice->mix;
    const struct showing *const advised = &advice->showings[SHOWING_ADVISED];
    const bool is_sequence = mix->calls.count > 1 || mix->calls.items->times > 1;

    putchar('\n');
    if (is_sequence && !mix->scenario && !mix->has_host_barriers) {
        print_wrapped("note: ", "the calls may follow each other at once, in any order. If the "
                                "hosts wait for one another between them, give --host-barriers.");
    }
    if (advice_has_flat_sums(advice)) {
        say("note: ",
            "ACCL's flat reduction may read a sum before it is written, which no erratum "
            "predicts. Check the results on your cards%s.",
            advice->rules.avoids_flat_sums ? "" : ", or give --avoid-flat-sums");
    }
    if (mix_exchange_bytes(mix, &advised->tuning.settings) > REAL_EXCHANGE_BYTES) {
        print_wrapped("note: ",
                      "a real card's 8 KiB of exchange memory cannot list so many ranks.");
    }
    print_wrapped("note: ", "the errata were found on a model of ACCL, not on hardware.");
}

void advise_print_text(const struct advise_plan *plan, const struct advice *advice)
{
    const struct measurement *const advised = &advice->showings[SHOWING_ADVISED].whole;

    print_verdict(plan, advice);
    if (advised->status != RUN_OK) {
        return;
    }
    print_settings(advice);
    print_calls(advice);
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(advised->errata, erratum)) {
            print_remaining(advice, erratum);
        }
    }
    if (advice->roomier.rx_memory > 0) {
        printf("\nfewer errata are met with --rx-memory %s --spare-memory %s\n",
               size_text(advice->roomier.rx_memory).text,
               size_text(advice->roomier.spare_memory).text);
    }
    advise_print_recipes(plan, advice);
    print_cautions(advice);
}
