#include "sim/explore/groups.h"

#include <stdlib.h>

static struct group *group_for(struct groups *groups, const struct cause *cause)
{
    for (size_t index = 0; index < groups->each.count; index++) {
        if (cause_is_same(&groups->each.items[index].cause, cause)) {
            return &groups->each.items[index];
        }
    }
    if (!ARRAY_ADD(&groups->each, (struct group){.cause = *cause, .first_seed = UINT64_MAX})) {
        return NULL;
    }
    return &groups->each.items[groups->each.count - 1];
}

bool groups_add_baseline(struct groups *groups, const struct attempt *baseline)
{
    struct group *const group = baseline->has_failed ? group_for(groups, &baseline->cause) : NULL;

    if (group) {
        group->has_baseline = true;
    }
    return group || !baseline->has_failed;
}

static bool is_lighter(const struct seed_result *a, const struct seed_result *b)
{
    return a->weight != b->weight ? a->weight < b->weight : a->seed < b->seed;
}

bool groups_add(struct groups *groups, const struct seed_result *result)
{
    groups->tried++;
    if (!result->has_failed) {
        return true;
    }
    struct group *const group = group_for(groups, &result->cause);

    if (!group) {
        return false;
    }
    groups->failed++;
    group->first_seed = min64(group->first_seed, result->seed);
    if (group->seed_count++ == 0 || is_lighter(result, &group->lightest)) {
        group->lightest = *result;
    }
    return true;
}

static int compare_groups(const void *first, const void *second)
{
    const struct group *const a = first;
    const struct group *const b = second;

    if (a->has_baseline != b->has_baseline) {
        return a->has_baseline ? -1 : 1;
    }
    return (a->first_seed > b->first_seed) - (a->first_seed < b->first_seed);
}

void groups_sort(struct groups *groups)
{
    if (groups->each.count > 1) {
        qsort(groups->each.items, groups->each.count, sizeof(struct group), compare_groups);
    }
}
