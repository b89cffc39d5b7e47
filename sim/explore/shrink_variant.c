/* Edits of the delays and faults. `target.index` says which one. */
#include <string.h>

#include "sim/explore/shrinker.h"

/* An edit that was kept may have taken others with it, so these may give NULL. */
static struct delay *delay_at(struct draft *draft, struct target target)
{
    return target.index < draft->variant.delay_count ? &draft->variant.delays[target.index] : NULL;
}

static struct fault *fault_at(struct draft *draft, struct target target)
{
    return &draft->variant.faults.script[target.index];
}

static bool remove_delay(struct draft *draft, struct target target)
{
    if (!delay_at(draft, target)) {
        return false;
    }
    draft_remove_delay(draft, target.index);
    return true;
}

static bool remove_fault(struct draft *draft, struct target target)
{
    draft_remove_fault(draft, target.index);
    return true;
}

static bool keep_first_ranks(struct draft *draft, struct target target)
{
    struct delay *const delay = delay_at(draft, target);

    if (delay) {
        delay->rank_count = (uint32_t)target.value;
    }
    return delay != NULL;
}

static bool keep_last_ranks(struct draft *draft, struct target target)
{
    struct delay *const delay = delay_at(draft, target);

    if (delay) {
        delay->first_rank += delay->rank_count - (uint32_t)target.value;
    }
    return keep_first_ranks(draft, target);
}

static bool set_delay(struct draft *draft, struct target target)
{
    struct delay *const delay = delay_at(draft, target);

    if (delay) {
        delay->duration = target.value;
    }
    return delay != NULL;
}

static bool hit_first_link(struct draft *draft, struct target target)
{
    struct fault *const fault = fault_at(draft, target);
    const bool applies = fault->action < PACKET_FAULT_COUNT && fault->link.sender.text[0];

    fault->link = (struct link_name){{""}, {""}};
    return applies;
}

static bool hit_one_packet(struct draft *draft, struct target target)
{
    struct fault *const fault = fault_at(draft, target);
    const bool applies = fault->action < PACKET_FAULT_COUNT && fault->last > fault->first;

    fault->last = fault->first;
    return applies;
}

static bool set_first_packet(struct draft *draft, struct target target)
{
    struct fault *const fault = fault_at(draft, target);

    fault->last -= fault->last == UINT64_MAX ? 0 : fault->first - target.value;
    fault->first = target.value;
    return true;
}

static bool set_duration(struct draft *draft, struct target target)
{
    fault_at(draft, target)->duration = target.value;
    return true;
}

static bool set_start(struct draft *draft, struct target target)
{
    fault_at(draft, target)->at = target.value;
    return true;
}

static bool set_factor(struct draft *draft, struct target target)
{
    fault_at(draft, target)->factor = (uint32_t)target.value;
    return true;
}

static bool set_bit(struct draft *draft, struct target target)
{
    fault_at(draft, target)->bit = (uint32_t)target.value;
    return true;
}

static bool use_own_seed(struct draft *draft, struct target target)
{
    const bool applies = draft->variant.fabric_seed != draft->program.network.fabric.seed;

    (void)target;
    draft->variant.fabric_seed = draft->program.network.fabric.seed;
    return applies;
}

/* Here `target.index` is an action. */
static bool remove_chance(struct draft *draft, struct target target)
{
    const bool applies = draft->variant.faults.chances[target.index] > 0;

    draft->variant.faults.chances[target.index] = 0;
    return applies;
}

static bool is_outage(const struct fault *fault)
{
    return fault->action == FAULT_LINK_DOWN;
}

static bool is_packet_fault(const struct fault *fault)
{
    return fault->action < PACKET_FAULT_COUNT;
}

static void try_hits_instead(struct shrinker *shrinker, const struct hits *hits,
                             bool (*is_replaced)(const struct fault *))
{
    struct draft draft;
    struct fault_config *const faults = &draft.variant.faults;

    shrinker->is_out_of_memory =
        !draft_start(&draft, &shrinker->best->program, &shrinker->best->variant);
    for (uint32_t index = faults->count; index-- > 0;) {
        if (is_replaced(&faults->script[index])) {
            draft_remove_fault(&draft, index);
        }
    }
    if (shrinker->is_out_of_memory || hits->count > MOST_FAULTS - faults->count) {
        draft_destroy(&draft);
        return;
    }
    for (uint32_t index = 0; index < hits->count; index++) {
        faults->script[faults->count++] = hits->each[index];
    }
    if (is_replaced == is_packet_fault) {
        memset(faults->chances, 0, sizeof faults->chances);
    }
    try_draft(shrinker, &draft);
}

/* A chance or an outage hits other packets as soon as anything changes, and a script does not. */
void shrink_to_script(struct shrinker *shrinker)
{
    const struct draft *const best = shrinker->best;
    struct census census = {0};
    struct attempt attempt;
    bool has_chance = false;

    for (uint32_t action = 0; action < PACKET_FAULT_COUNT; action++) {
        try_edit(shrinker, remove_chance, (struct target){.index = action});
        has_chance |= best->variant.faults.chances[action] > 0;
    }
    if (!shrinker_is_spent(shrinker) &&
        shrinker_attempt(shrinker, &best->program, &best->variant, &attempt, &census)) {
        if (has_chance) {
            try_hits_instead(shrinker, &census.by_packet_faults, is_packet_fault);
        } else if (census.by_outages.count > 0) {
            try_hits_instead(shrinker, &census.by_outages, is_outage);
        }
    }
    census_destroy(&census);
}

static bool differs_only_in_which(const struct fault *a, const struct fault *b)
{
    return is_packet_fault(a) && a->action == b->action && a->packets == b->packets &&
           a->from == b->from && a->to == b->to;
}

static bool is_continued_by(const struct fault *a, const struct fault *b)
{
    return differs_only_in_which(a, b) && a->last == b->first - 1;
}

/* Every other packet of eight tries is hard to read, and one range over them all is not. */
static bool span_like_faults(struct draft *draft, struct target target)
{
    enum {
        FEWEST_TO_SPAN = 3
    };
    struct fault *const span = fault_at(draft, target);
    uint32_t spanned = 1;

    for (uint32_t index = draft->variant.faults.count; --index > target.index;) {
        const struct fault *const other = &draft->variant.faults.script[index];

        if (differs_only_in_which(span, other)) {
            span->first = min64(span->first, other->first);
            span->last = max64(span->last, other->last);
            draft_remove_fault(draft, index);
            spanned++;
        }
    }
    return spanned >= FEWEST_TO_SPAN;
}

/* Joins it to an earlier one that ends just before it. */
static bool join_fault(struct draft *draft, struct target target)
{
    for (struct fault *earlier = draft->variant.faults.script; earlier < fault_at(draft, target);
         earlier++) {
        if (is_continued_by(earlier, fault_at(draft, target))) {
            earlier->last = fault_at(draft, target)->last;
            return remove_fault(draft, target);
        }
    }
    return false;
}

void shrink_variant_parts(struct shrinker *shrinker, uint32_t first_fault)
{
    const struct variant *const best = &shrinker->best->variant;

    for (uint32_t index = best->faults.count; index-- > first_fault;) {
        if (!try_edit(shrinker, remove_fault, (struct target){.index = index})) {
            try_edit(shrinker, hit_first_link, (struct target){.index = index});
        }
    }
    for (uint32_t index = best->delay_count; index-- > 0;) {
        try_edit(shrinker, remove_delay, (struct target){.index = index});
    }
    for (uint32_t index = 0; index < best->delay_count; index++) {
        try_lower(shrinker, keep_first_ranks,
                  (struct target){.index = index, .value = best->delays[index].rank_count}, 1);
        try_lower(shrinker, keep_last_ranks,
                  (struct target){.index = index, .value = best->delays[index].rank_count}, 1);
    }
    try_edit(shrinker, use_own_seed, (struct target){0});
}

/* To the roundest earlier time that works. */
static void round_start(struct shrinker *shrinker, uint32_t index, picoseconds at)
{
    for (picoseconds unit = 10000 * PS_PER_MS; at % unit != 0; unit /= 10) {
        if (at % unit != at % (unit / 10) &&
            try_edit(shrinker, set_start, (struct target){0, index, at - at % unit})) {
            return;
        }
    }
}

static void shrink_fault(struct shrinker *shrinker, uint32_t index)
{
    const struct fault *const fault = &shrinker->best->variant.faults.script[index];

    if (fault->action == FAULT_SLOW_RANK) {
        try_lower(shrinker, set_factor, (struct target){0, index, fault->factor}, 2);
    } else if (fault->action == FAULT_LINK_DOWN) {
        round_start(shrinker, index, fault->at);
    } else {
        try_edit(shrinker, hit_one_packet, (struct target){.index = index});
        try_lower(shrinker, set_first_packet, (struct target){0, index, fault->first}, 1);
    }
    if (fault->action == FAULT_CORRUPT && fault->bit != ANY_BIT) {
        try_lower(shrinker, set_bit, (struct target){0, index, fault->bit}, 0);
    }
    if (fault->duration > 0) {
        try_shorter(shrinker, set_duration, (struct target){0, index, fault->duration});
    }
}

void shrink_variant_numbers(struct shrinker *shrinker, uint32_t first_fault)
{
    const struct variant *const best = &shrinker->best->variant;

    for (uint32_t index = best->faults.count; index-- > first_fault;) {
        try_edit(shrinker, join_fault, (struct target){.index = index});
    }
    for (uint32_t index = first_fault; index < best->faults.count; index++) {
        try_edit(shrinker, span_like_faults, (struct target){.index = index});
        shrink_fault(shrinker, index);
    }
    for (uint32_t index = 0; index < best->delay_count; index++) {
        try_shorter(shrinker, set_delay, (struct target){0, index, best->delays[index].duration});
    }
}
