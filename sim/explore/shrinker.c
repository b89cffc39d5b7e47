#include "sim/explore/shrinker.h"

#include "sim/settings.h"

/* The limits count work and not seconds, so that the result is the same on any machine. */
#define MOST_EVENTS UINT64_C(1000000000)

enum {
    MOST_ATTEMPTS = 5000
};

bool shrinker_is_spent(const struct shrinker *shrinker)
{
    return shrinker->attempts >= MOST_ATTEMPTS || shrinker->events >= MOST_EVENTS ||
           shrinker->is_out_of_memory || atomic_load(shrinker->stop);
}

bool shrinker_attempt(struct shrinker *shrinker, const struct scenario *program,
                      const struct variant *variant, struct attempt *attempt, struct census *census)
{
    struct cluster_config config = scenario_cluster(program);
    struct error error;

    config.fabric.faults = variant->faults;
    if (!settings_check(&config, &error)) {
        return false;
    }
    if (!attempt_variant(variant, program, shrinker->conditions, attempt, census)) {
        shrinker->is_out_of_memory = true;
        return false;
    }
    shrinker->attempts++;
    shrinker->events += attempt->events;
    return true;
}

static bool control_goes_well(struct shrinker *shrinker, const struct draft *draft,
                              struct census *census)
{
    const struct variant nothing = {.fabric_seed = draft->variant.fabric_seed};
    struct scenario program = draft->program;
    struct attempt attempt;

    program.enacted = shrinker->control == CONTROL_FAULTLESS ? 0 : program.enacted;
    return shrinker_attempt(shrinker, &program, &nothing, &attempt, census) && !attempt.has_failed;
}

void shrinker_choose_control(struct shrinker *shrinker)
{
    shrinker->control = CONTROL_FAULTLESS;
    while (shrinker->control != CONTROL_NONE &&
           !control_goes_well(shrinker, shrinker->best, NULL)) {
        shrinker->control++;
    }
}

static bool fails_alike(struct shrinker *shrinker, const struct draft *draft,
                        struct attempt *attempt)
{
    return shrinker_attempt(shrinker, &draft->program, &draft->variant, attempt, NULL) &&
           attempt->has_failed && cause_is_same(&attempt->cause, shrinker->cause);
}

static bool hits_one_packet(const struct fault *fault)
{
    return fault->action < PACKET_FAULT_COUNT && fault->first == fault->last &&
           fault->from != ANY_RANK && fault->to != ANY_RANK;
}

static uint64_t last_packet_for(const struct fault *fault, const struct census *census)
{
    const bool is_answer = fault->packets == PACKETS_ACK;

    for (size_t index = 0; index < census->flows.count; index++) {
        const struct flow *const flow = &census->flows.items[index];

        if (flow->source == (is_answer ? fault->to : fault->from) &&
            flow->destination == (is_answer ? fault->from : fault->to)) {
            return flow->packets;
        }
    }
    return fault->first;
}

/* At the last packets of the census, or without one at the first. Returns whether any moved. */
static bool aim_again(struct fault_config *faults, const struct census *census)
{
    bool has_moved = false;

    for (struct fault *fault = faults->script; fault < faults->script + faults->count; fault++) {
        const uint64_t packet = census ? last_packet_for(fault, census) : 1;

        if (hits_one_packet(fault) && fault->first != packet) {
            fault->first = packet;
            fault->last = packet;
            has_moved = true;
        }
    }
    return has_moved;
}

static bool has_aimed_fault(const struct fault_config *faults)
{
    for (uint32_t index = 0; index < faults->count; index++) {
        if (hits_one_packet(&faults->script[index])) {
            return true;
        }
    }
    return false;
}

/* A smaller program sends other packets, so a fault that counts them may now miss. */
static bool fails_if_aimed_again(struct shrinker *shrinker, struct draft *draft,
                                 struct attempt *attempt)
{
    struct fault_config *const faults = &draft->variant.faults;
    struct census census = {0};

    if (!shrinker->aims_again || !has_aimed_fault(faults)) {
        return false;
    }
    control_goes_well(shrinker, draft, &census);
    const bool fails = (aim_again(faults, &census) && fails_alike(shrinker, draft, attempt)) ||
                       (aim_again(faults, NULL) && fails_alike(shrinker, draft, attempt));

    census_destroy(&census);
    return fails;
}

bool try_draft(struct shrinker *shrinker, struct draft *draft)
{
    struct attempt attempt;
    const bool is_kept =
        (fails_alike(shrinker, draft, &attempt) ||
         fails_if_aimed_again(shrinker, draft, &attempt)) &&
        (shrinker->control == CONTROL_NONE || control_goes_well(shrinker, draft, NULL));

    if (!is_kept) {
        draft_destroy(draft);
        return false;
    }
    draft_remove_runs(draft, attempt.run + 1, draft->program.run_count - attempt.run - 1);
    draft_destroy(shrinker->best);
    *shrinker->best = *draft;
    shrinker->details = attempt.details;
    shrinker->edits++;
    return true;
}

bool try_edit(struct shrinker *shrinker, edit *change, struct target target)
{
    struct draft draft;

    if (shrinker_is_spent(shrinker)) {
        return false;
    }
    shrinker->is_out_of_memory =
        !draft_start(&draft, &shrinker->best->program, &shrinker->best->variant);
    if (shrinker->is_out_of_memory || target.run >= draft.program.run_count ||
        !change(&draft, target)) {
        draft_destroy(&draft);
        return false;
    }
    return try_draft(shrinker, &draft);
}

static bool try_value(struct shrinker *shrinker, edit *change, struct target target, uint64_t value)
{
    target.value = value;
    return try_edit(shrinker, change, target);
}

void try_lower(struct shrinker *shrinker, edit *change, struct target target, uint64_t least)
{
    uint64_t too_low = least;
    uint64_t enough = target.value;

    if (enough <= least || try_value(shrinker, change, target, least)) {
        return;
    }
    while (too_low + 1 < enough) {
        const uint64_t middle = too_low + (enough - too_low) / 2;

        if (try_value(shrinker, change, target, middle)) {
            enough = middle;
        } else {
            too_low = middle;
        }
    }
}

/* 1 ns, 2 ns, 5 ns, 10 ns and so on, up to the 10 s that a scenario can hold. */
enum {
    ROUND_TIMES = 31
};

static picoseconds round_time(uint32_t rung)
{
    static const uint32_t digits[] = {1, 2, 5};
    picoseconds time = digits[rung % ARRAY_LENGTH(digits)] * PS_PER_NS;

    for (size_t zeros = rung / ARRAY_LENGTH(digits); zeros > 0; zeros--) {
        time *= 10;
    }
    return time;
}

/* If no shorter time works, the next round one above is tried. */
void try_shorter(struct shrinker *shrinker, edit *change, struct target target)
{
    uint32_t above = 0;

    while (above + 1 < ROUND_TIMES && round_time(above) < target.value) {
        above++;
    }
    uint32_t lowest = 0;
    uint32_t enough = above;

    while (lowest < enough) {
        const uint32_t middle = (lowest + enough) / 2;

        if (try_value(shrinker, change, target, round_time(middle))) {
            enough = middle;
        } else {
            lowest = middle + 1;
        }
    }
    if (enough == above && round_time(above) != target.value) {
        try_value(shrinker, change, target, round_time(above));
    }
}
