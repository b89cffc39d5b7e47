/* What the reports on logs and on records share, for people. */
#include <string.h>

#include "core/text.h"
#include "sim/cli/explain/blame.h"

enum {
    WIDTH = 100,
    LOGGED_WIDTH = 40,
    MOST_MISMATCHES = 8,
};

void print_wrapped(const char *lead, const char *text)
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

void say(const char *lead, const char *format, ...)
{
    struct error text;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&text, format, arguments);
    va_end(arguments);
    print_wrapped(lead, text.text);
}

const char *status_words(enum run_status status)
{
    static const char *const words[] = {
        [RUN_OK] = "right",
        [RUN_WRONG] = "wrong",
        [RUN_HANG] = "hangs",
        [RUN_ERROR] = "stops with an error",
    };

    return words[status];
}

struct error describe_runs(const struct blame *blame, const struct experiment *experiment)
{
    struct error text = {0};

    for (uint32_t run = 0; run < blame->run_count; run++) {
        text_extend(&text, ", ", "run %u %s", blame_run_number(blame, run),
                    status_words(experiment->runs[run].status));
    }
    return text;
}

/* It names only members of the causes. */
static void print_cause_line(const struct blame *blame)
{
    const errata_set damage = blame->causes & blame->damage;
    const errata_set hiding = blame->causes & blame->hiding;
    const errata_set named = damage ? damage : blame->causes & blame->actual_causes;
    struct error text = {0};

    if (named) {
        text = errata_list(named, damage ? " with " : " and ");
    }
    if (damage && hiding) {
        text_extend(&text, ", ", "hidden in run %u by %s",
                    blame_run_number(blame, blame->failing_run - 1),
                    errata_list(hiding, " and ").text);
    } else if (!damage && stand_ins(blame)) {
        text_extend(&text, ", with ", "the errata below for which %s can stand in",
                    errata_list(stand_ins(blame), " and ").text);
    }
    say(blame->shows_fault ? "Cause: " : "Cause of those values: ", "%s.", text.text);
}

void print_summary(const struct blame *blame, const char *evidence)
{
    if (blame->causes) {
        print_cause_line(blame);
    }
    if (blame->is_reproduced && blame->suspects) {
        say("Caution: ",
            "the real design is also predicted to meet %s, which cannot be enacted. "
            "Our model goes on as if that were mended, so real cards may not give these %s.",
            errata_list(blame->suspects, " and ").text, evidence);
    }
}

struct error describe_model(const struct blame *blame, const struct scenario *scenario)
{
    struct error model;

    error_set(&model, "ACCL %s on %u card%s", revision_names[scenario->revision], scenario->ranks,
              plural(scenario->ranks));
    if (blame->base.enacted != scenario->enacted) {
        text_extend(&model, " ", "(enacting %s)", errata_list(blame->base.enacted, ", ").text);
    }
    return model;
}

void print_row(const char *what, const char *logged, const char *simulated)
{
    printf("  %-*s %-*s %s\n", WHAT_WIDTH, what, LOGGED_WIDTH, logged, simulated);
}

void print_beside(const char *what, const char *logged, const char *simulated, bool agrees)
{
    struct error ours;

    error_set(&ours, "%s%s", agrees ? "" : "DIFFERS: ",
              agrees && strcmp(logged, simulated) == 0 ? "the same" : simulated);
    print_row(what, logged, ours.text);
}

static void print_errata(const struct blame *blame, const char *heading, errata_set set)
{
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        const struct erratum_entry *const entry = &errata[erratum];

        if (!errata_has(set, erratum)) {
            continue;
        }
        printf("%s: %s", heading, entry->name);
        if (errata_has(blame->acted, erratum)) {
            printf(" (with it off: %s)", describe_runs(blame, blame->without[erratum]).text);
        }
        putchar('\n');
        say("  ", "%s. Way round: %s.", entry->cause, entry->way_round);
    }
}

void print_suspects(const struct blame *blame)
{
    print_errata(blame, "Suspect, which cannot be enacted", blame->suspects);
}

/* Gives the errata that it names. */
static errata_set print_alternatives(const struct blame *blame)
{
    errata_set named = 0;

    for (uint32_t index = 0; index < blame->alternative_count; index++) {
        const errata_set other = blame->alternatives[index];
        const errata_set added = other & ~blame->causes;

        if (other != blame->actual_causes) {
            say("", "%s %swould give the same symptoms in place of %s.",
                errata_list(added, " and ").text, added & ~blame->acted ? "" : "acted too, and ",
                errata_list(blame->causes & ~other, " and ").text);
            named |= added;
        }
    }
    return named;
}

void print_causes(const struct blame *blame)
{
    const errata_set parts = blame->damage | blame->hiding;

    putchar('\n');
    print_errata(blame, "Does the damage", blame->damage);
    print_errata(blame, "Only hid it", blame->hiding);
    print_errata(blame, "Shapes what was logged", blame->actual_causes & ~parts);
    if (stand_ins(blame)) {
        say("Stand-in: ",
            "%s would give the same symptoms in place of %s. It counts among the "
            "causes, as they are the smallest set, but switching it off changes no symptom.",
            errata_list(stand_ins(blame), " with ").text,
            errata_list(blame->actual_causes & ~blame->causes, " with ").text);
    }
    const errata_set explained =
        parts | blame->causes | blame->actual_causes | print_alternatives(blame);

    print_suspects(blame);
    if (blame->acted & ~explained) {
        say("", "Also acted, though %s: %s.",
            blame->repeated.runs ? "all results are right" : "the symptoms do not need them",
            errata_list(blame->acted & ~explained, ", ").text);
    }
    if (blame->reprogrammed.runs) {
        say("", "With the cards reprogrammed between the runs: %s.",
            describe_runs(blame, &blame->reprogrammed).text);
    }
    if (blame->repeated.runs) {
        say("", "One more run of the same program on these cards: %s.",
            status_words(blame->repeated.runs[blame->run_count].status));
    }
}

void print_chain(const struct blame *blame)
{
    bool has_begun = false;

    for (size_t index = 0; index < blame->story.episodes.count; index++) {
        const struct episode *const episode = &blame->story.episodes.items[index];
        struct error lead;

        if (!is_in_chain(blame, episode)) {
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

void print_notes(const char *lead, const struct notes *notes)
{
    for (uint32_t index = 0; index < notes->count; index++) {
        print_wrapped(lead, notes->kept[index].text);
    }
    if (notes->left_out > 0) {
        say(lead, "and %s more", grouped(notes->left_out).text);
    }
}

static void print_closest_match(const struct blame *blame)
{
    static const char lead[] = "Closest match: ";
    const struct experiment *const closest = blame->closest;

    if (!closest) {
        say(lead, "the simulation above (%s). No fewer errata come nearer.",
            describe_runs(blame, &blame->base).text);
        return;
    }
    const struct error dropped = errata_list(blame->base.enacted & ~closest->enacted, " and ");

    if (closest->mismatches > 0) {
        say(lead, "without %s, %s of the symptoms would still differ.", dropped.text,
            grouped(closest->mismatches).text);
        return;
    }
    say(lead,
        "without %s, every symptom would match. If the design was patched so, give:", dropped.text);
    printf("  --enact %s\n", errata_list(closest->enacted, ",").text);
}

void print_mismatch(uint64_t *count, const char *text)
{
    if (++*count <= MOST_MISMATCHES) {
        print_wrapped("Mismatch: ", text);
    }
}

void print_closest(const struct blame *blame, uint64_t mismatch_count)
{
    if (mismatch_count > MOST_MISMATCHES) {
        say("Mismatch: ", "and %s more", grouped(mismatch_count - MOST_MISMATCHES).text);
    }
    print_closest_match(blame);
    print_suspects(blame);
}

void print_caveats(const struct notes *assumptions, const struct notes *gaps)
{
    if (assumptions->count + gaps->count > 0) {
        putchar('\n');
    }
    print_notes("Assumed: ", assumptions);
    print_notes("Lacking: ", gaps);
}
