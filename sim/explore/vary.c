#include "sim/explore/vary.h"

#include <limits.h>
#include <string.h>

#include "core/random.h"
#include "core/text.h"
#include "net/stack.h"

#define LONGEST_DELAY (4 * PS_PER_MS)

enum {
    MOST_PACKET_FAULTS = 3,
    MOST_STAGGERED_RANKS = 16,
    MOST_SLOWNESS = 64,
};

const char *const variation_names[] = {
    "late",  "pause",   "slow-rank", "slow-pair", "link-down", "drop", "duplicate", "reorder",
    "delay", "corrupt", "all",       "timing",    "faults",    "none", NULL,
};

bool variations_parse(const char *list, uint32_t *variations, struct error *error)
{
    static const uint32_t sets[] = {VARY_ALL, VARY_TIMING, VARY_FAULTS, 0};

    *variations = 0;
    do {
        const size_t length = strcspn(list, ",");
        struct short_text typed;

        snprintf(typed.text, sizeof typed.text, "%.*s", (int)length, list);
        const char *const nearest = nearest_name(typed.text, variation_names);
        uint32_t index = 0;

        if (strcmp(typed.text, nearest) != 0) {
            return FAIL(error, "there is no kind '%s'; did you mean %s?", typed.text, nearest);
        }
        while (variation_names[index] != nearest) {
            index++;
        }
        *variations |= index < VARIATION_COUNT ? 1U << index : sets[index - VARIATION_COUNT];
        list += length;
    } while (*list++ == ',');
    return true;
}

struct drawing {
    struct random random;
    const struct scenario *program;
    const struct census *census;
    struct variant *variant;

    /* These keep the faults within what the stack's retries are meant to survive. */
    picoseconds longest_fault;
    uint32_t packet_faults_left;
};

static uint32_t below(struct drawing *drawing, uint64_t bound)
{
    return random_below(&drawing->random, clip(bound, UINT32_MAX));
}

static bool one_in(struct drawing *drawing, uint32_t chances)
{
    return below(drawing, chances) == 0;
}

/* Mostly one, so that one cause does not hide another. */
static uint32_t a_few(struct drawing *drawing)
{
    return one_in(drawing, 3) ? 2 + below(drawing, 2) : 1;
}

/* Whole nanoseconds of every magnitude, the longer ones more often. */
static picoseconds some_time(struct drawing *drawing, picoseconds longest)
{
    const uint64_t most_ns = max64(longest / PS_PER_NS, 1);
    const uint32_t bits = 64 - (uint32_t)__builtin_clzll(most_ns);
    const uint32_t one = below(drawing, bits);
    const uint64_t least_ns = UINT64_C(1) << max32(one, below(drawing, bits));

    return min64(least_ns + below(drawing, least_ns), most_ns) * PS_PER_NS;
}

static void add_delay(struct drawing *drawing, struct delay delay)
{
    struct variant *const variant = drawing->variant;

    if (variant->delay_count < MOST_DELAYS) {
        variant->delays[variant->delay_count++] = delay;
    }
}

static void add_fault(struct drawing *drawing, struct fault fault)
{
    struct fault_config *const faults = &drawing->variant->faults;

    if (faults->count < MOST_FAULTS) {
        faults->script[faults->count++] = fault;
    }
}

static uint32_t next_call(const struct job *job, uint32_t step)
{
    while (step < job->step_count && job->steps[step].kind != STEP_CALL) {
        step++;
    }
    return step;
}

/* One rank, a stretch of them together, or many that each have a time of their own. */
static void start_late(struct drawing *drawing)
{
    const uint32_t ranks = drawing->program->ranks;
    const uint32_t run = below(drawing, drawing->program->run_count);
    struct delay delay = {run, next_call(&drawing->program->runs[run].job, 0), 0, 1, 0};

    delay.first_rank = below(drawing, ranks);
    delay.duration = some_time(drawing, LONGEST_DELAY);
    if (!one_in(drawing, 3)) {
        add_delay(drawing, delay);
    } else if (one_in(drawing, 2)) {
        delay.rank_count = 1 + below(drawing, ranks - delay.first_rank);
        add_delay(drawing, delay);
    } else {
        const picoseconds spread = delay.duration;

        for (uint32_t index = 0; index < min32(ranks, MOST_STAGGERED_RANKS); index++) {
            delay.duration = (1 + below(drawing, spread / PS_PER_NS)) * PS_PER_NS;
            add_delay(drawing, delay);
            delay.first_rank = (delay.first_rank + 1) % ranks;
        }
    }
}

static uint32_t some_caller(struct drawing *drawing, const struct step *step)
{
    const struct rank_list *const list = step->ranks.count > 0 ? &step->ranks : &step->comm;

    return list->count > 0 ? list->ranks[below(drawing, list->count)]
                           : below(drawing, drawing->program->ranks);
}

static void pause_before_call(struct drawing *drawing)
{
    const uint32_t run = below(drawing, drawing->program->run_count);
    const struct job *const job = &drawing->program->runs[run].job;
    const uint32_t step = next_call(job, below(drawing, job->step_count));

    if (step < job->step_count) {
        const uint32_t rank = some_caller(drawing, &job->steps[step]);

        add_delay(drawing, (struct delay){run, step, rank, 1, some_time(drawing, LONGEST_DELAY)});
    }
}

static struct fault blank_fault(enum fault_action action)
{
    return (struct fault){
        .action = action, .from = ANY_RANK, .to = ANY_RANK, .first = 1, .last = 1, .bit = ANY_BIT};
}

static void slow_a_rank(struct drawing *drawing)
{
    struct fault fault = blank_fault(FAULT_SLOW_RANK);

    fault.from = below(drawing, drawing->program->ranks);
    fault.factor = 2 + below(drawing, MOST_SLOWNESS - 1);
    add_fault(drawing, fault);
}

static const struct flow *some_flow(struct drawing *drawing)
{
    return &drawing->census->flows.items[below(drawing, drawing->census->flows.count)];
}

static void slow_a_pair(struct drawing *drawing)
{
    const struct flow *const flow = some_flow(drawing);
    struct fault fault = blank_fault(FAULT_DELAY);

    fault.packets = PACKETS_DATA;
    fault.from = flow->source;
    fault.to = flow->destination;
    fault.last = UINT64_MAX;
    fault.duration = some_time(drawing, drawing->longest_fault);
    add_fault(drawing, fault);
}

static void take_link_down(struct drawing *drawing)
{
    const struct census *const census = drawing->census;
    struct fault fault = blank_fault(FAULT_LINK_DOWN);

    fault.link = census->links.items[below(drawing, census->links.count)];
    fault.at = random_next(&drawing->random) % (census->end / PS_PER_NS + 1) * PS_PER_NS;
    fault.duration = some_time(drawing, drawing->longest_fault);
    add_fault(drawing, fault);
}

/* The ends are special: nothing came before the first, and nothing makes up for the last. */
static uint64_t some_packet(struct drawing *drawing, const struct flow *flow)
{
    if (one_in(drawing, 2)) {
        return one_in(drawing, 3) ? 1 : flow->packets;
    }
    return 1 + below(drawing, flow->packets);
}

static void hit_a_packet(struct drawing *drawing, enum fault_action action)
{
    const struct flow *const flow = some_flow(drawing);
    const bool is_answer = one_in(drawing, action == FAULT_DROP ? 2 : 4);
    struct fault fault = blank_fault(action);

    fault.packets = is_answer ? PACKETS_ACK : PACKETS_DATA;
    fault.from = is_answer ? flow->destination : flow->source;
    fault.to = is_answer ? flow->source : flow->destination;
    fault.first = some_packet(drawing, flow);
    fault.last = fault.first;
    if (action == FAULT_REORDER || action == FAULT_DELAY) {
        fault.duration = some_time(drawing, drawing->longest_fault);
    } else if (action == FAULT_CORRUPT) {
        const uint32_t bytes =
            one_in(drawing, 2) ? HEADER_BYTES : drawing->program->network.fabric.nic.mtu;

        fault.bit = below(drawing, bytes * CHAR_BIT);
    }
    add_fault(drawing, fault);
    drawing->packet_faults_left--;

    /* No run without faults has a NAK to aim at, but a lost packet may draw one. */
    if (action == FAULT_DROP && !is_answer && drawing->packet_faults_left > 0 &&
        one_in(drawing, 4)) {
        fault = blank_fault(FAULT_DROP);
        fault.packets = PACKETS_NAK;
        fault.from = flow->destination;
        fault.to = flow->source;
        add_fault(drawing, fault);
        drawing->packet_faults_left--;
    }
}

static void draw(struct drawing *drawing, enum variation variation)
{
    const bool has_traffic = drawing->census->flows.count > 0;

    if (variation == VARY_LATE) {
        start_late(drawing);
    } else if (variation == VARY_PAUSE) {
        for (uint32_t left = a_few(drawing); left > 0; left--) {
            pause_before_call(drawing);
        }
    } else if (variation == VARY_SLOW_RANK) {
        slow_a_rank(drawing);
    } else if (variation == VARY_SLOW_PAIR && has_traffic) {
        slow_a_pair(drawing);
    } else if (variation == VARY_LINK_DOWN && has_traffic) {
        take_link_down(drawing);
    } else if (has_traffic) {
        for (uint32_t left = a_few(drawing); left > 0 && drawing->packet_faults_left > 0; left--) {
            hit_a_packet(drawing, (enum fault_action)(FAULT_DROP + (variation - VARY_DROP)));
        }
    }
}

static enum variation some_variation(struct drawing *drawing, uint32_t variations)
{
    static const uint32_t shares[VARIATION_COUNT] = {
        [VARY_LATE] = 3,      [VARY_PAUSE] = 2,   [VARY_SLOW_RANK] = 1, [VARY_SLOW_PAIR] = 2,
        [VARY_LINK_DOWN] = 1, [VARY_DROP] = 4,    [VARY_DUPLICATE] = 1, [VARY_REORDER] = 1,
        [VARY_DELAY] = 1,     [VARY_CORRUPT] = 3,
    };
    enum variation chosen = VARY_LATE;
    uint32_t total = 0;

    for (enum variation variation = 0; variation < VARIATION_COUNT; variation++) {
        if (variations >> variation & 1) {
            total += shares[variation];
            chosen = below(drawing, total) < shares[variation] ? variation : chosen;
        }
    }
    return chosen;
}

struct variant vary(const struct scenario *program, const struct census *census,
                    uint32_t variations, uint64_t seed)
{
    const struct stack_rules rules = stack_rules_of(&program->network.fabric.nic);
    struct variant variant = variant_plain(program);
    struct drawing drawing = {
        .random = random_from(seed),
        .program = program,
        .census = census,
        .variant = &variant,
        .longest_fault = min64(rules.timeout * rules.retry_limit / 4, LONGEST_DELAY),
        .packet_faults_left = min32(max32(rules.retry_limit / 2, 1), MOST_PACKET_FAULTS),
    };

    variant.fabric_seed = seed;
    if (one_in(&drawing, 4) && (variations & VARY_TIMING)) {
        variations &= VARY_TIMING;
    }
    for (uint32_t left = a_few(&drawing); left > 0 && variations != 0; left--) {
        const enum variation variation = some_variation(&drawing, variations);

        draw(&drawing, variation);
        variations &= ~(1U << variation);
    }
    return variant;
}
