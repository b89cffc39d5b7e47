/* Edits of the runs and their steps. `target.run` and `target.index` say which one. */
#include "sim/explore/shrinker.h"

/* An edit that was kept may have taken later runs with it, which then have no steps. */
static uint32_t step_count(const struct shrinker *shrinker, uint32_t run)
{
    const struct scenario *const program = &shrinker->best->program;

    return run < program->run_count ? program->runs[run].job.step_count : 0;
}

static struct step *step_at(struct draft *draft, struct target target)
{
    return &draft_steps(draft, target.run)[target.index];
}

/*
 * Expected values name ranks and elements, which other edits may take away. Earlier runs may be
 * meant to hang, and so keep their status.
 */
void shrink_expectations(struct shrinker *shrinker)
{
    struct draft *const draft = shrinker->best;
    struct scenario *const program = &draft->program;

    for (uint32_t run = 0; run < program->run_count; run++) {
        struct expected_outcome *const expected = &program->runs[run].expected;
        const bool keeps_status =
            run + 1 < program->run_count || shrinker->cause->origin == ORIGIN_STRICTNESS;

        *expected = (struct expected_outcome){.status = keeps_status ? expected->status : RUN_OK};
        for (uint32_t index = 0; index < program->runs[run].job.step_count; index++) {
            struct step *const step = &draft_steps(draft, run)[index];

            *step = step->kind == STEP_EXPECT ? (struct step){.kind = STEP_HOST_BARRIER} : *step;
        }
    }
}

/* `target.value` runs from `target.index`. The last is the one that fails. */
static bool remove_runs(struct draft *draft, struct target target)
{
    if (target.index + target.value >= draft->program.run_count) {
        return false;
    }
    draft_remove_runs(draft, target.index, (uint32_t)target.value);
    return true;
}

static void shrink_runs(struct shrinker *shrinker)
{
    const struct scenario *const best = &shrinker->best->program;

    for (uint32_t size = best->run_count - 1; size > 0; size /= 2) {
        for (uint32_t first = 0; first + size < best->run_count;) {
            first += try_edit(shrinker, remove_runs, (struct target){0, first, size}) ? 0 : size;
        }
    }
}

static bool remove_steps(struct draft *draft, struct target target)
{
    draft_remove_steps(draft, target.run, target.index, (uint32_t)target.value);
    return true;
}

static bool is_part_of_call(const struct step *step)
{
    return step->kind == STEP_CALL && (step->ranks.count > 0 || step->call.has_peer);
}

static bool remove_whole_steps(struct draft *draft, struct target target)
{
    for (uint32_t index = 0; index < target.value; index++) {
        if (is_part_of_call(step_at(draft, target) + index)) {
            return false;
        }
    }
    return remove_steps(draft, target);
}

static uint32_t peer_of(const struct step *step)
{
    return step->comm.count > 0 ? step->comm.ranks[step->call.root] : step->call.root;
}

static bool are_halves(const struct step *a, const struct step *b)
{
    return a->call.has_peer && b->call.has_peer && a->call.operation != b->call.operation &&
           is_same_list(&a->comm, &b->comm) && a->ranks.count == 1 && b->ranks.count == 1 &&
           a->ranks.ranks[0] == peer_of(b) && b->ranks.ranks[0] == peer_of(a);
}

/* A send or recv, with the next step that is its other half. */
static bool remove_halves(struct draft *draft, struct target target)
{
    const uint32_t count = draft->program.runs[target.run].job.step_count;

    for (uint32_t other = target.index + 1; other < count; other++) {
        if (are_halves(step_at(draft, target), &draft_steps(draft, target.run)[other])) {
            draft_remove_steps(draft, target.run, other, 1);
            draft_remove_steps(draft, target.run, target.index, 1);
            return true;
        }
    }
    return false;
}

/* With no control, nothing would notice that a call has lost one of its parts. */
static void shrink_steps(struct shrinker *shrinker, uint32_t run)
{
    edit *const remove = shrinker->control == CONTROL_NONE ? remove_whole_steps : remove_steps;

    for (uint32_t size = step_count(shrinker, run) / 2; size > 0; size /= 2) {
        for (uint32_t first = 0; first + size <= step_count(shrinker, run);) {
            first += try_edit(shrinker, remove, (struct target){run, first, size}) ? 0 : size;
        }
    }
    for (uint32_t index = 0; index < step_count(shrinker, run);) {
        index += !try_edit(shrinker, remove_halves, (struct target){run, index, 0});
    }
}

static bool has_data(const struct step *step)
{
    return step->kind == STEP_CALL && job_call_has_data(&step->call);
}

/* The parts of a call must agree, so all parts that have the same count change together. */
static bool set_count(struct draft *draft, struct target target)
{
    const struct step chosen = *step_at(draft, target);

    step_at(draft, target)->call.count = (uint32_t)target.value;
    for (uint32_t index = 0; index < draft->program.runs[target.run].job.step_count; index++) {
        struct step *const step = &draft_steps(draft, target.run)[index];

        if (is_part_of_call(&chosen) && is_part_of_call(step) && has_data(step) &&
            step->call.count == chosen.call.count) {
            step->call.count = (uint32_t)target.value;
        }
    }
    return true;
}

enum feature {
    FEATURE_KILL,
    FEATURE_PLACEMENT,
    FEATURE_INPUT,
    FEATURE_COMPRESSION,
    FEATURE_ROOT,
    FEATURE_COUNT,
};

/* `target.value` is a feature. */
static bool remove_feature(struct draft *draft, struct target target)
{
    struct step *const step = step_at(draft, target);
    const struct step before = *step;
    const bool is_whole = !is_part_of_call(step);

    if (target.value == FEATURE_KILL && step->is_killed) {
        step->is_killed = false;
        step->duration = 0;
    } else if (target.value == FEATURE_PLACEMENT) {
        step->call.placement = PLACE_CARD;
    } else if (target.value == FEATURE_INPUT) {
        step->call.input = (struct input){.kind = INPUT_RANDOM};
    } else if (target.value == FEATURE_COMPRESSION && is_whole) {
        step->call.compress = false;
    } else if (target.value == FEATURE_ROOT && is_whole) {
        step->call.root = 0;
    }
    return step->is_killed != before.is_killed || step->call.placement != before.call.placement ||
           step->call.input.kind != before.call.input.kind ||
           step->call.compress != before.call.compress || step->call.root != before.call.root;
}

static void shrink_calls(struct shrinker *shrinker, uint32_t run)
{
    for (uint32_t index = 0; index < step_count(shrinker, run); index++) {
        const struct step step = draft_steps(shrinker->best, run)[index];

        if (has_data(&step)) {
            try_lower(shrinker, set_count, (struct target){run, index, step.call.count}, 1);
        }
        for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
            try_edit(shrinker, remove_feature, (struct target){run, index, feature});
        }
    }
}

void shrink_program_parts(struct shrinker *shrinker)
{
    shrink_runs(shrinker);
    for (uint32_t run = 0; run < shrinker->best->program.run_count; run++) {
        shrink_steps(shrinker, run);
    }
    shrink_ranks(shrinker);
    for (uint32_t run = 0; run < shrinker->best->program.run_count; run++) {
        shrink_calls(shrinker, run);
    }
}

static bool set_duration(struct draft *draft, struct target target)
{
    step_at(draft, target)->duration = target.value;
    return true;
}

void shrink_program_times(struct shrinker *shrinker)
{
    for (uint32_t run = 0; run < shrinker->best->program.run_count; run++) {
        for (uint32_t index = 0; index < step_count(shrinker, run); index++) {
            const picoseconds duration = draft_steps(shrinker->best, run)[index].duration;

            if (duration > 0) {
                try_shorter(shrinker, set_duration, (struct target){run, index, duration});
            }
        }
    }
}
