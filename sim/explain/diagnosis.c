#include "sim/explain/diagnosis.h"

#include <stdlib.h>

/* An experiment that costs more than this is too slow to try with every set of errata. */
enum {
    CHEAP_COST = 10000
};

struct error errata_list(errata_set set, const char *separator)
{
    struct error list = {0};

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(set, erratum)) {
            text_extend(&list, separator, "%s", errata[erratum].name);
        }
    }
    return set ? list : (struct error){"none"};
}

/* The next smaller subset of `whole` that has `size` members. Start from `whole` + 1. */
static bool next_subset(errata_set whole, int size, errata_set *subset)
{
    while (*subset > 0) {
        *subset = (*subset - 1) & whole;
        if (__builtin_popcountll(*subset) == size) {
            return true;
        }
    }
    return false;
}

/* Each set is simulated only once. Returns NULL when out of memory. */
static const struct experiment *with(struct diagnosis *diagnosis, errata_set enacted)
{
    for (size_t index = 0; index < diagnosis->experiments.count; index++) {
        if (diagnosis->experiments.items[index]->enacted == enacted) {
            return diagnosis->experiments.items[index];
        }
    }
    struct experiment *const experiment = calloc(1, sizeof *experiment);

    if (!experiment || !ARRAY_ADD(&diagnosis->experiments, experiment)) {
        free(experiment);
        return NULL;
    }
    return experiment_run(&diagnosis->staging, enacted, experiment, NULL, NULL) ? experiment : NULL;
}

static uint32_t first_failure(const struct diagnosis *diagnosis,
                              const struct experiment *experiment)
{
    uint32_t run = 0;

    while (run < diagnosis->staging.scenario.run_count && experiment->runs[run].status == RUN_OK) {
        run++;
    }
    return run;
}

static bool is_all_right(const struct diagnosis *diagnosis, const struct experiment *experiment)
{
    return first_failure(diagnosis, experiment) == diagnosis->staging.scenario.run_count;
}

/* Switches each erratum off in turn. Gives those that may matter to some run. */
static bool switch_off_each(struct diagnosis *diagnosis, errata_set *candidates)
{
    const struct experiment *const base = &diagnosis->base;

    *candidates = base->cost <= CHEAP_COST ? base->enacted : 0;
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (!errata_has(base->enacted, erratum)) {
            continue;
        }
        const struct experiment *const without =
            with(diagnosis, base->enacted & ~erratum_bit(erratum));

        if (!without) {
            return false;
        }
        diagnosis->without[erratum] = without;
        for (uint32_t run = 0; run < diagnosis->staging.scenario.run_count; run++) {
            if (without->runs[run].fingerprint == base->runs[run].fingerprint &&
                without->runs[run].status == base->runs[run].status) {
                continue;
            }
            *candidates |= erratum_bit(erratum);
            if (run == diagnosis->failing_run || is_all_right(diagnosis, base)) {
                diagnosis->acted |= erratum_bit(erratum);
            }
        }
        *candidates |= without->predicted & base->enacted;
    }
    return true;
}

static void add_alternative(struct diagnosis *diagnosis, errata_set set)
{
    for (uint32_t index = 0; index < diagnosis->alternative_count; index++) {
        if (diagnosis->alternatives[index] == set) {
            return;
        }
    }
    if (diagnosis->alternative_count < MOST_ALTERNATIVES) {
        diagnosis->alternatives[diagnosis->alternative_count++] = set;
    }
}

/*
 * The fewest candidates that give the symptoms together with `kept`. The counters break a tie, and
 * the other sets become alternatives. `best` stays NULL if there is none.
 */
static bool find_smallest(struct diagnosis *diagnosis, errata_set kept, errata_set candidates,
                          const struct experiment **best)
{
    for (int size = 0; !*best && size <= __builtin_popcountll(candidates); size++) {
        for (errata_set set = candidates + 1; next_subset(candidates, size, &set);) {
            const struct experiment *other = with(diagnosis, kept | set);

            if (!other) {
                return false;
            }
            if (other->mismatches > 0) {
                continue;
            }
            if (!*best || other->counter_mismatches < (*best)->counter_mismatches) {
                const struct experiment *const beaten = *best;

                *best = other;
                other = beaten;
            }
            if (other) {
                add_alternative(diagnosis, other->enacted);
            }
        }
    }
    return true;
}

static bool find_causes(struct diagnosis *diagnosis, errata_set candidates)
{
    const struct experiment *best = NULL;

    if (!find_smallest(diagnosis, 0, candidates, &best) ||
        (!best && !find_smallest(diagnosis, 0, diagnosis->base.enacted, &best))) {
        return false;
    }
    const errata_set causes = best ? best->enacted : diagnosis->base.enacted;

    diagnosis->causes = causes;
    diagnosis->actual_causes = causes;
    diagnosis->acted |= causes;

    /* If the symptoms stay when a cause alone is off, then others can take its place. */
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        const struct experiment *other = NULL;

        if (errata_has(causes, erratum) && diagnosis->without[erratum]->mismatches == 0 &&
            !find_smallest(diagnosis, causes & ~erratum_bit(erratum), candidates & ~causes,
                           &other)) {
            return false;
        }
        if (other) {
            add_alternative(diagnosis, other->enacted);
        }
    }
    return true;
}

/* Any one erratum whose removal makes all runs right, or else the fewest that do so together. */
static bool find_damage(struct diagnosis *diagnosis, errata_set candidates)
{
    for (int size = 1; !diagnosis->damage && size <= __builtin_popcountll(candidates); size++) {
        for (errata_set set = candidates + 1; next_subset(candidates, size, &set);) {
            const struct experiment *const experiment =
                with(diagnosis, diagnosis->base.enacted & ~set);

            if (!experiment) {
                return false;
            }
            if (is_all_right(diagnosis, experiment) && (size == 1 || !diagnosis->damage)) {
                diagnosis->damage |= set;
            }
        }
    }
    diagnosis->acted |= diagnosis->damage;
    return true;
}

static void find_hiding(struct diagnosis *diagnosis)
{
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(diagnosis->acted & ~diagnosis->damage, erratum) &&
            first_failure(diagnosis, diagnosis->without[erratum]) < diagnosis->failing_run) {
            diagnosis->hiding |= erratum_bit(erratum);
        }
    }
}

/*
 * A cause that the base can do without only stands in for others. Those may be stand-ins in their
 * turn, so it goes on until each is needed by what is left of the base.
 */
static bool find_actual_causes(struct diagnosis *diagnosis, errata_set candidates)
{
    errata_set left = diagnosis->base.enacted;
    errata_set settled = diagnosis->damage | diagnosis->hiding;

    while (diagnosis->actual_causes & ~settled) {
        const errata_set causes = diagnosis->actual_causes;
        const errata_set cause = erratum_bit((enum erratum)__builtin_ctzll(causes & ~settled));
        const struct experiment *const without = with(diagnosis, left & ~cause);
        const struct experiment *other = NULL;

        if (!without ||
            (without->mismatches == 0 &&
             !find_smallest(diagnosis, causes & ~cause, candidates & left & ~causes, &other))) {
            return false;
        }
        if (other) {
            diagnosis->actual_causes = other->enacted;
            left &= ~cause;
        }
        settled |= cause;
    }
    diagnosis->acted |= diagnosis->actual_causes;
    return true;
}

/* Of the sets that come nearest, the largest. */
static bool find_closest(struct diagnosis *diagnosis, errata_set candidates)
{
    const struct experiment *best = &diagnosis->base;

    for (int size = 1; best->mismatches > 0 && size <= __builtin_popcountll(candidates); size++) {
        for (errata_set set = candidates + 1; next_subset(candidates, size, &set);) {
            const struct experiment *const experiment =
                with(diagnosis, diagnosis->base.enacted & ~set);

            if (!experiment) {
                return false;
            }
            best = experiment->mismatches < best->mismatches ? experiment : best;
        }
    }
    diagnosis->closest = best == &diagnosis->base ? NULL : best;
    return true;
}

static bool try_history(const struct diagnosis *diagnosis, struct history history,
                        struct experiment *experiment)
{
    struct staging staging;
    const bool ok = staging_create(&staging, diagnosis->staging.logs,
                                   diagnosis->staging.scenario.revision, history, CLAIM_ALL) &&
                    experiment_run(&staging, diagnosis->base.enacted, experiment, NULL, NULL);

    staging_destroy(&staging);
    return ok;
}

static bool find_parts(struct diagnosis *diagnosis, errata_set candidates)
{
    struct history history = diagnosis->staging.history;
    const bool fails = !is_all_right(diagnosis, &diagnosis->base);

    if (!find_causes(diagnosis, candidates) || (fails && !find_damage(diagnosis, candidates))) {
        return false;
    }
    if (fails) {
        find_hiding(diagnosis);
    }
    if (!find_actual_causes(diagnosis, candidates)) {
        return false;
    }
    if (!fails) {
        history.has_later_run = true;
        return try_history(diagnosis, history, &diagnosis->repeated);
    }
    if (history.reprograms || diagnosis->staging.scenario.run_count == 1) {
        return true;
    }
    history.reprograms = true;
    return try_history(diagnosis, history, &diagnosis->reprogrammed);
}

/* Also takes a log that breaks off where our rank hangs as the log of a hang. */
static void survey_claims(struct diagnosis *diagnosis, struct logs *logs)
{
    for (size_t index = 0; index < diagnosis->staging.claims.count; index++) {
        struct claim *const claim = &diagnosis->staging.claims.items[index];
        struct logged_value *const logged = &claim->logged;

        if (logged->kind == LOGGED_ENDING && logged->value == ENDING_BREAKS_OFF) {
            if (diagnosis->readings[index].value != ENDING_HUNG) {
                continue;
            }
            logged->value = ENDING_HUNG;
            notes_add(&logs->assumptions, "%s breaks off in a test, which is taken for a hang",
                      claim->path);
        }
        const bool tells_of_fault = logged->kind == LOGGED_WRONG || logged->kind == LOGGED_FAILED ||
                                    logged->kind == LOGGED_ENDING;

        diagnosis->has_symptoms |= is_symptom(logged->kind) && claim->moment > 0;
        diagnosis->shows_fault |=
            logged->kind == LOGGED_ELEMENT || (tells_of_fault && logged->value != 0);
    }
}

/* Starts the diagnosis afresh from one set of errata. */
static bool take_base(struct diagnosis *diagnosis, struct logs *logs, const struct fit *fit,
                      errata_set *candidates)
{
    diagnosis_destroy(diagnosis);
    if (!staging_create(&diagnosis->staging, logs, fit->revision, fit->history, CLAIM_ALL)) {
        return false;
    }
    diagnosis->readings = calloc(diagnosis->staging.claims.count + 1, sizeof(struct reading));
    if (!diagnosis->readings ||
        !story_create(&diagnosis->story, diagnosis->staging.scenario.ranks) ||
        !experiment_run(&diagnosis->staging, fit->enacted, &diagnosis->base, diagnosis->readings,
                        &diagnosis->story)) {
        return false;
    }
    survey_claims(diagnosis, logs);
    diagnosis->failing_run = first_failure(diagnosis, &diagnosis->base);
    diagnosis->is_reproduced = diagnosis->base.mismatches == 0 && logs->contradictions.count == 0;
    return switch_off_each(diagnosis, candidates) && find_closest(diagnosis, *candidates);
}

static void note_fit(struct logs *logs, const struct question *question, const struct fit *fit)
{
    const errata_set mended = errata_enactable(fit->revision) & ~fit->enacted;

    if (fit->history.has_earlier_run) {
        notes_add(&logs->assumptions, "the logs fit fresh cards less well than cards that have run "
                                      "the same program once before, so that is added as run 0");
    }
    if (fit->history.reprograms) {
        notes_add(&logs->assumptions, "the logs fit only if the cards were reprogrammed between "
                                      "the runs, so that is assumed");
    }
    if (mended && !question->enacted) {
        notes_add(&logs->assumptions, "the logs fit only without %s, so that is taken as patched",
                  errata_list(mended, " and ").text);
    }
}

bool diagnose(struct logs *logs, const struct question *question, struct diagnosis *diagnosis)
{
    struct fit fit;
    errata_set candidates = 0;

    *diagnosis = (struct diagnosis){0};
    if (!fit_logs(logs, question, &fit) || !take_base(diagnosis, logs, &fit, &candidates)) {
        return false;
    }
    /* An unknown commit may lie between the two revisions, and have only some of the errata. */
    if (!fit.knows_firmware && diagnosis->closest && diagnosis->closest->mismatches == 0) {
        fit.enacted = diagnosis->closest->enacted;
        if (!take_base(diagnosis, logs, &fit, &candidates)) {
            return false;
        }
    }
    note_fit(logs, question, &fit);
    diagnosis->suspects = diagnosis->base.predicted & ~errata_enactable(fit.revision);
    if (diagnosis->is_reproduced) {
        return find_parts(diagnosis, candidates);
    }
    diagnosis->acted = 0;
    return true;
}

enum run_status logged_status(const struct diagnosis *diagnosis, uint32_t run)
{
    const struct staging *const staging = &diagnosis->staging;
    const uint32_t number = run_number(staging, run);
    bool has_errors = false;
    bool has_verdict = false;
    bool has_failed = false;

    /* The status is of all ranks, so a run that matches the logs knows it better than they do. */
    if (diagnosis->is_reproduced || number == 0) {
        return diagnosis->base.runs[run].status;
    }
    for (size_t index = 0; index < staging->claims.count; index++) {
        const struct logged_value *const logged = &staging->claims.items[index].logged;

        if (staging->claims.items[index].run + 1 != number) {
            continue;
        }
        if (logged->kind == LOGGED_ENDING &&
            (logged->value == ENDING_HUNG || logged->value == ENDING_ERROR)) {
            return logged->value == ENDING_HUNG ? RUN_HANG : RUN_ERROR;
        }
        has_errors |=
            logged->kind == LOGGED_ELEMENT || (logged->kind == LOGGED_WRONG && logged->value != 0);
        has_verdict |= logged->kind == LOGGED_FAILED;
        has_failed |= logged->kind == LOGGED_FAILED && logged->value != 0;
    }
    return (has_verdict ? has_failed : has_errors) ? RUN_WRONG : RUN_OK;
}

void diagnosis_destroy(struct diagnosis *diagnosis)
{
    for (size_t index = 0; index < diagnosis->experiments.count; index++) {
        free(diagnosis->experiments.items[index]->runs);
        free(diagnosis->experiments.items[index]);
    }
    free(diagnosis->experiments.items);
    free(diagnosis->base.runs);
    free(diagnosis->reprogrammed.runs);
    free(diagnosis->repeated.runs);
    free(diagnosis->readings);
    story_destroy(&diagnosis->story);
    staging_destroy(&diagnosis->staging);
    *diagnosis = (struct diagnosis){0};
}
