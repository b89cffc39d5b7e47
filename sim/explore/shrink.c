#include "sim/explore/shrink.h"

#include "sim/explore/shrinker.h"

static bool start_draft(const struct subject *subject, const struct group *group,
                        struct draft *draft)
{
    struct variant variant = variant_plain(&subject->whole);
    struct seed_result result;

    if (group->has_baseline) {
        return draft_start(draft, &subject->whole, &variant);
    }
    return subject_try_seed(subject, group->lightest.seed, &result, &variant) &&
           draft_start(draft, &subject->lenient.program, &variant);
}

/* Learns how the example fails, and drops the runs after that. */
static void confirm(struct shrinker *shrinker)
{
    struct draft *const best = shrinker->best;
    struct attempt attempt;

    if (shrinker_attempt(shrinker, &best->program, &best->variant, &attempt, NULL)) {
        shrinker->details = attempt.details;
        draft_remove_runs(best, attempt.run + 1, best->program.run_count - attempt.run - 1);
    }
}

/* Times come last: once a delay is only just long enough, little else can be changed. */
static void shrink_all(struct shrinker *shrinker)
{
    uint32_t edits = 0;

    shrink_expectations(shrinker);
    shrinker_choose_control(shrinker);
    do {
        edits = shrinker->edits;
        shrink_to_script(shrinker);
        shrink_variant_parts(shrinker, 0);
        shrinker->aims_again = true;
        shrink_program_parts(shrinker);
        shrink_cluster(shrinker);
        shrinker->aims_again = false;
        if (shrinker->edits == edits) {
            shrink_variant_numbers(shrinker, 0);
            shrink_program_times(shrinker);
        }
    } while (shrinker->edits > edits);
}

/* What a scenario expects holds for its own program, so only what the seed added may go. */
static void shrink_additions(struct shrinker *shrinker, uint32_t own_faults)
{
    uint32_t edits = 0;

    do {
        edits = shrinker->edits;
        shrink_variant_parts(shrinker, own_faults);
        shrink_variant_numbers(shrinker, own_faults);
    } while (shrinker->edits > edits);
}

bool shrink_group(const struct subject *subject, const struct group *group, const atomic_bool *stop,
                  struct example *example)
{
    struct shrinker shrinker = {
        .conditions = &subject->conditions,
        .cause = &group->cause,
        .stop = stop,
        .control = CONTROL_NONE,
        .best = &example->draft,
    };

    *example = (struct example){0};
    if (!start_draft(subject, group, &example->draft)) {
        return false;
    }
    confirm(&shrinker);
    if (group->cause.origin == ORIGIN_EXPECTATION) {
        shrink_additions(&shrinker, subject->lenient.variant.faults.count);
    } else {
        shrink_all(&shrinker);
    }
    example->details = shrinker.details;
    example->attempts = shrinker.attempts;
    example->is_minimal = !shrinker_is_spent(&shrinker);
    return !shrinker.is_out_of_memory &&
           variant_apply(&example->draft.variant, &example->draft.program, &example->scenario);
}

void example_destroy(struct example *example)
{
    scenario_destroy(&example->scenario);
    draft_destroy(&example->draft);
}
