#include "sim/cli/explore/team.h"

#include <inttypes.h>

#include "sim/cli/team/lead.h"

/* A seed may take less time than a message, so a task has several, if there are many. */
enum {
    MOST_SEEDS_PER_TASK = 16,
    LEAST_TASKS = 256,
};

struct batch {
    bool is_out_of_memory;
    uint32_t count;
    struct seed_result each[MOST_SEEDS_PER_TASK];
};

/* A task is the position of its first seed. */
struct search {
    struct tasks tasks;
    const struct explore_plan *plan;
    const struct subject *subject;
    struct progress *progress;
    struct groups *groups;
    uint64_t begun;
};

static struct search *search_of(struct tasks *tasks)
{
    return CONTAINER_OF(tasks, struct search, tasks);
}

static uint32_t seeds_of_task(const struct explore_plan *plan, uint64_t task)
{
    return clip(plan->seeds - task, max32(clip(plan->seeds / LEAST_TASKS, MOST_SEEDS_PER_TASK), 1));
}

static void work(struct tasks *tasks, uint64_t task, void *result)
{
    const struct search *const search = search_of(tasks);
    struct batch *const batch = result;
    struct variant variant;

    batch->count = seeds_of_task(search->plan, task);
    for (uint32_t index = 0; index < batch->count && !batch->is_out_of_memory; index++) {
        batch->is_out_of_memory =
            !subject_try_seed(search->subject, search->plan->first_seed + task + index,
                              &batch->each[index], &variant);
    }
}

static uint64_t next(struct tasks *tasks)
{
    struct search *const search = search_of(tasks);
    const uint64_t task = search->begun;

    if (task == search->plan->seeds || atomic_load(search->progress->workers.stop)) {
        return NO_TASK;
    }
    search->begun += seeds_of_task(search->plan, task);
    return task;
}

static bool take(struct tasks *tasks, uint64_t task, const void *result, struct error *error)
{
    struct search *const search = search_of(tasks);
    const struct batch *const batch = result;
    bool ok = !batch->is_out_of_memory;

    (void)task;
    for (uint32_t index = 0; ok && index < batch->count; index++) {
        ok = groups_add(search->groups, &batch->each[index]);
    }
    progress_show(search->progress, search->groups->tried, search->plan->seeds);
    return ok || FAIL(error, "out of memory; a smaller program or --no-payload needs less");
}

static bool lose(struct tasks *tasks, uint64_t task, const char *cause, struct error *error)
{
    return FAIL(error, "at seed %" PRIu64 " or soon after, %s",
                search_of(tasks)->plan->first_seed + task, cause);
}

static struct search search_for(const struct explore_plan *plan, const struct subject *subject)
{
    return (struct search){
        .tasks = {plan->fingerprint, sizeof(struct batch), false, work, next, take, lose},
        .plan = plan,
        .subject = subject,
    };
}

bool explore_lead(struct team *team, const struct explore_plan *plan, const struct subject *subject,
                  struct progress *progress, struct groups *groups, struct error *error)
{
    struct search search = search_for(plan, subject);

    search.progress = progress;
    search.groups = groups;
    const bool ok = team_lead(team, &search.tasks, max32((uint32_t)plan->jobs, 1), error);

    groups_sort(groups);
    return ok;
}

void explore_follow(struct team *team, const struct explore_plan *plan,
                    const struct subject *subject)
{
    struct search search = search_for(plan, subject);

    team_follow(team, &search.tasks);
}
