/* The regular topologies. Cards fill the lowest switches in order of rank. */
#include "net/graph.h"
#include "net/topology_parts.h"

/* Consecutive nodes. */
struct tier {
    uint32_t first;
    uint32_t count;
};

static struct tier tier_after(struct tier below, uint32_t count)
{
    return (struct tier){below.first + below.count, count};
}

static void name_tier(const struct plan *plan, struct tier tier, const char *prefix)
{
    for (uint32_t index = 0; index < tier.count; index++) {
        snprintf(plan->topology->names[tier.first + index].text, NODE_NAME_BYTES, "%s%u", prefix,
                 index);
    }
}

static struct link link_between(const struct plan *plan, uint32_t lower, uint32_t upper)
{
    return (struct link){{lower, upper}, plan->megabits_per_second, plan->delay};
}

/* Returns the next link to fill. */
static struct link *attach_cards(const struct plan *plan, struct tier tier, uint32_t per_switch)
{
    struct link *next = plan->topology->links;

    for (uint32_t rank = 0; rank < plan->topology->ranks; rank++) {
        *next++ = link_between(plan, rank, tier.first + rank / per_switch);
    }
    return next;
}

bool lay_out_star(const struct plan *plan)
{
    const uint32_t ranks = plan->topology->ranks;
    const struct tier hub = {ranks, 1};

    if (!plan_allocate(plan, hub.count, ranks)) {
        return false;
    }
    name_tier(plan, hub, "s");
    attach_cards(plan, hub, ranks);
    return true;
}

/* About as many as there are leaves, and so that there are two leaves at least. */
static uint32_t usual_leaf_ranks(uint32_t ranks)
{
    uint32_t leaf_ranks = 1;

    while (leaf_ranks * leaf_ranks < ranks) {
        leaf_ranks *= 2;
    }
    return ranks <= 2 ? 1 : min32((ranks + 1) / 2, leaf_ranks);
}

/* The rate of all of a leaf's links to the spines together, in Mb/s. */
static bool find_uplink_total(const struct plan *plan, uint32_t leaf_ranks, uint32_t spines,
                              uint64_t *total)
{
    const uint64_t rate = plan->megabits_per_second;
    const uint32_t ratio = plan->config->oversubscription;

    *total = ratio == 0 ? spines * rate : (leaf_ranks * rate + ratio / 2) / ratio;
    if (*total / spines >= LEAST_MEGABITS && divide_up(*total, spines) <= MOST_MEGABITS) {
        return true;
    }
    return FAIL(plan->error,
                "an oversubscription of %u, with %u card%s on a leaf and %u spine%s, gives the "
                "links to the spines the impossible rate %sb/s: " POSSIBLE_RATES,
                ratio, leaf_ranks, plural(leaf_ranks), spines, plural(spines),
                rate_text(*total / spines).text);
}

bool lay_out_leaf_spine(const struct plan *plan)
{
    const struct topology_config *const config = plan->config;
    const uint32_t ranks = plan->topology->ranks;
    const uint32_t leaf_ranks = config->leaf_ranks ? config->leaf_ranks : usual_leaf_ranks(ranks);
    const uint32_t usual_spines =
        (uint32_t)divide_up(leaf_ranks, max32(config->oversubscription, 1));
    const struct tier leaves = {ranks, (uint32_t)divide_up(ranks, leaf_ranks)};
    const struct tier spines = tier_after(leaves, config->spines ? config->spines : usual_spines);
    uint64_t total = 0;

    if (!find_uplink_total(plan, leaf_ranks, spines.count, &total) ||
        !plan_allocate(plan, (uint64_t)leaves.count + spines.count,
                       ranks + (uint64_t)leaves.count * spines.count)) {
        return false;
    }
    name_tier(plan, leaves, "leaf");
    name_tier(plan, spines, "spine");
    struct link *next = attach_cards(plan, leaves, leaf_ranks);

    for (uint32_t leaf = 0; leaf < leaves.count; leaf++) {
        for (uint32_t spine = 0; spine < spines.count; spine++, next++) {
            *next = link_between(plan, leaves.first + leaf, spines.first + spine);
            /* They differ by 1 Mb/s at most, and add up to the total. */
            next->megabits_per_second = (uint32_t)((total + spine) / spines.count);
        }
    }
    return true;
}

static uint32_t fat_tree_ranks(uint32_t radix)
{
    return radix * radix * radix / 4;
}

static bool choose_radix(const struct plan *plan, uint32_t *radix)
{
    const uint32_t ranks = plan->topology->ranks;
    uint32_t fitting = LEAST_RADIX;

    while (fat_tree_ranks(fitting) < ranks) {
        fitting += 2;
    }
    *radix = plan->config->radix ? plan->config->radix : fitting;
    if (*radix % 2 != 0 || *radix < LEAST_RADIX || *radix > MOST_RADIX) {
        return FAIL(plan->error, "a fat tree's radix is an even number from %d to %d, not %u",
                    LEAST_RADIX, MOST_RADIX, *radix);
    }
    return *radix >= fitting ||
           FAIL(plan->error, "a fat tree of radix %u holds %u cards; %u ranks need a radix of %u",
                *radix, fat_tree_ranks(*radix), ranks, fitting);
}

/* Edge switches and pods that would have no card are left out. */
bool lay_out_fat_tree(const struct plan *plan)
{
    const uint32_t ranks = plan->topology->ranks;
    uint32_t radix = 0;

    if (!choose_radix(plan, &radix)) {
        return false;
    }
    const uint32_t half = radix / 2;
    const struct tier edges = {ranks, (uint32_t)divide_up(ranks, half)};
    const struct tier aggs = tier_after(edges, (uint32_t)round_up(edges.count, half));
    const struct tier cores = tier_after(aggs, half * half);

    if (!plan_allocate(plan, edges.count + aggs.count + cores.count,
                       ranks + (edges.count + aggs.count) * half)) {
        return false;
    }
    name_tier(plan, edges, "edge");
    name_tier(plan, aggs, "agg");
    name_tier(plan, cores, "core");
    struct link *next = attach_cards(plan, edges, half);

    for (uint32_t edge = 0; edge < edges.count; edge++) {
        for (uint32_t up = 0; up < half; up++) {
            *next++ = link_between(plan, edges.first + edge, aggs.first + edge / half * half + up);
        }
    }
    for (uint32_t agg = 0; agg < aggs.count; agg++) {
        for (uint32_t up = 0; up < half; up++) {
            *next++ = link_between(plan, aggs.first + agg, cores.first + agg % half * half + up);
        }
    }
    return true;
}
