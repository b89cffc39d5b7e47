#include "sim/explore/subject.h"

#include <string.h>

#include "sim/explore/vary.h"
#include "sim/scenario/format.h"

/* A finding alone fails no run of a scenario's file, and such a file is what we hand out. */
static bool write_out_repeats(const struct scenario *scenario, uint32_t repeats,
                              struct scenario *whole)
{
    *whole = *scenario;
    memset(&whole->owned, 0, sizeof whole->owned);
    scenario_network(whole);
    whole->run_count = repeats * scenario->run_count;
    whole->runs = scenario_allocate(whole, whole->run_count, sizeof *whole->runs);
    for (uint32_t run = 0; whole->runs && run < whole->run_count; run++) {
        whole->runs[run] = scenario->runs[run % scenario->run_count];
        whole->runs[run].job.tolerates_findings = true;
    }
    return whole->runs != NULL;
}

/* Messages take the rx buffers in the order in which they come. */
static bool depends_on_timing(enum quantity quantity)
{
    return quantity == QUANTITY_CYCLES || quantity_subject(quantity) == STATE_RX_BUFFER;
}

static bool relax_step(struct scenario *owner, struct step *step)
{
    struct expected_value *const kept =
        scenario_allocate(owner, step->expected_count, sizeof *kept);
    uint32_t count = 0;

    for (uint32_t index = 0; kept && index < step->expected_count; index++) {
        if (!depends_on_timing(step->expected[index].quantity)) {
            kept[count++] = step->expected[index];
        }
    }
    step->expected = kept;
    step->expected_count = count;
    step->kind = count > 0 ? STEP_EXPECT : STEP_HOST_BARRIER;
    return kept != NULL;
}

static bool relax(struct draft *draft)
{
    for (uint32_t run = 0; run < draft->program.run_count; run++) {
        /* Some errata are predicted only if two calls happen to overlap. */
        draft->program.runs[run].expected.errata = 0;
        for (uint32_t index = 0; index < draft->program.runs[run].job.step_count; index++) {
            struct step *const step = &draft_steps(draft, run)[index];

            if (step->kind == STEP_EXPECT && !relax_step(&draft->program, step)) {
                return false;
            }
        }
    }
    return true;
}

/* What is found when the cards are only opened and closed would be blamed for all that follows. */
static bool learn_usual_monitors(struct subject *subject)
{
    struct scenario idle = subject->whole;
    struct scenario_run run = {.job = idle.runs[0].job};
    struct attempt attempt;

    run.job.step_count = 0;
    idle.runs = &run;
    idle.run_count = 1;
    if (!attempt_scenario(&idle, &subject->conditions, &attempt, NULL)) {
        return false;
    }
    subject->conditions.usual_monitors = attempt.monitors;
    return true;
}

bool subject_start(struct subject *subject, const struct scenario *scenario, uint32_t repeats,
                   const struct conditions *conditions, uint32_t variations)
{
    *subject = (struct subject){.conditions = *conditions, .variations = variations};
    if (!write_out_repeats(scenario, repeats, &subject->whole)) {
        return false;
    }
    const struct variant plain = variant_plain(&subject->whole);

    if (!draft_start(&subject->lenient, &subject->whole, &plain) || !relax(&subject->lenient) ||
        !learn_usual_monitors(subject) ||
        !attempt_scenario(&subject->whole, &subject->conditions, &subject->baseline,
                          &subject->census)) {
        return false;
    }
    if (!subject->baseline.has_failed) {
        subject->conditions.usual_monitors |= subject->baseline.monitors;
    }
    return true;
}

void subject_destroy(struct subject *subject)
{
    census_destroy(&subject->census);
    draft_destroy(&subject->lenient);
    scenario_destroy(&subject->whole);
}

/* A fault may leave a mark and do no harm. It goes if the run ends the same way without it. */
static bool acquit_faults(const struct subject *subject, struct variant *variant,
                          struct attempt *attempt)
{
    const struct draft *const plain = &subject->lenient;

    for (uint32_t index = variant->faults.count;
         attempt->cause.origin == ORIGIN_FABRIC && index-- > plain->variant.faults.count;) {
        struct draft without = {.variant = *variant};
        struct attempt second;

        draft_remove_fault(&without, index);
        if (!attempt_variant(&without.variant, &plain->program, &subject->conditions, &second,
                             NULL)) {
            return false;
        }
        if (second.has_failed && second.run == attempt->run &&
            second.cause.status == attempt->cause.status) {
            *variant = without.variant;
            *attempt = second;
        }
    }
    return true;
}

bool subject_try_seed(const struct subject *subject, uint64_t seed, struct seed_result *result,
                      struct variant *variant)
{
    const struct scenario *const program = &subject->lenient.program;
    struct attempt attempt;

    *variant = vary(program, &subject->census, subject->variations, seed);
    if (!attempt_variant(variant, program, &subject->conditions, &attempt, NULL) ||
        (attempt.has_failed && !acquit_faults(subject, variant, &attempt))) {
        return false;
    }
    *result =
        (struct seed_result){seed, attempt.has_failed, attempt.cause, variant_weight(variant)};
    return true;
}
