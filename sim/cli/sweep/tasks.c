#include "sim/cli/sweep/tasks.h"

#include <stdlib.h>

#include "sim/cli/fingerprint.h"
#include "sim/cli/progress.h"
#include "sim/cli/sweep/run.h"
#include "sim/cli/team/lead.h"

/* Rough figures, good enough to order the points and to keep the workers within memory. */
enum {
    BYTES_PER_CARD = 512 * KIB,
    COPIES_OF_DATA = 3,
    WORK_PER_CARD = 16 * KIB, /* to set one up costs about as much as to move these bytes */
};

struct report {
    bool is_measured;
    struct point_result result; /* otherwise, only its cause */
};

struct job_to_do {
    uint64_t work;
    uint32_t point;
};

struct campaign {
    struct tasks tasks;
    struct sweep_plan *plan;
    struct journal *journal;
    struct progress progress;
    ARRAY_OF(struct job_to_do) to_do; /* the next is last */
    uint64_t ended;
};

static struct campaign *campaign_of(struct tasks *tasks)
{
    return CONTAINER_OF(tasks, struct campaign, tasks);
}

size_t sweep_count_done(const struct sweep *sweep)
{
    size_t done = 0;

    for (size_t index = 0; index < sweep->points.count; index++) {
        done += sweep->points.items[index].is_done;
    }
    return done;
}

static void work(struct tasks *tasks, uint64_t task, void *result)
{
    const struct sweep_plan *const plan = campaign_of(tasks)->plan;
    struct report *const report = result;

    report->is_measured = sweep_run_measure(plan, &plan->sweep.points.items[task], &report->result,
                                            &report->result.measurement.cause);
}

static uint64_t next(struct tasks *tasks)
{
    struct campaign *const campaign = campaign_of(tasks);

    return campaign->to_do.count > 0 ? campaign->to_do.items[--campaign->to_do.count].point
                                     : NO_TASK;
}

static void count_ending(struct campaign *campaign)
{
    progress_show(&campaign->progress, ++campaign->ended, campaign->plan->sweep.points.count);
}

static bool lose(struct tasks *tasks, uint64_t task, const char *cause, struct error *error)
{
    struct campaign *const campaign = campaign_of(tasks);
    struct measurement *const measurement =
        &campaign->plan->sweep.points.items[task].result.measurement;

    (void)error;
    measurement->status = RUN_ERROR;
    error_set(&measurement->cause, "%s", cause);
    count_ending(campaign);
    return true;
}

static bool take(struct tasks *tasks, uint64_t task, const void *result, struct error *error)
{
    struct campaign *const campaign = campaign_of(tasks);
    struct point *const point = &campaign->plan->sweep.points.items[task];
    const struct report *const report = result;

    if (!report->is_measured) {
        return lose(tasks, task, report->result.measurement.cause.text, error);
    }
    point->result = report->result;
    point->is_done = true;
    count_ending(campaign);
    return journal_add(campaign->journal, point, error);
}

static struct campaign campaign_for(struct sweep_plan *plan)
{
    struct campaign campaign = {
        .tasks = {0, sizeof(struct report), plan->has_rtl, work, next, take, lose},
        .plan = plan,
    };

    for (size_t index = 0; index < plan->sweep.points.count; index++) {
        campaign.tasks.fingerprint =
            fingerprint_add_number(campaign.tasks.fingerprint, plan->sweep.points.items[index].key);
    }
    return campaign;
}

static int by_work(const void *a, const void *b)
{
    const struct job_to_do *const first = a;
    const struct job_to_do *const second = b;

    if (first->work != second->work) {
        return first->work < second->work ? -1 : 1;
    }
    return first->point > second->point ? -1 : 1;
}

/* The largest go first, so that no worker is left with one when the others have ended. */
static bool list_jobs(struct campaign *campaign)
{
    const struct sweep *const sweep = &campaign->plan->sweep;

    for (uint32_t index = 0; index < sweep->points.count; index++) {
        const struct point *const point = &sweep->points.items[index];
        const struct job_to_do job = {
            (point_bytes(sweep, point) + WORK_PER_CARD) * series_of(sweep, point)->ranks, index};

        if (!point->is_done && !ARRAY_ADD(&campaign->to_do, job)) {
            return false;
        }
    }
    if (campaign->to_do.count > 0) {
        qsort(campaign->to_do.items, campaign->to_do.count, sizeof(struct job_to_do), by_work);
    }
    return true;
}

static uint32_t count_children(const struct team *team, const struct campaign *campaign)
{
    const struct sweep *const sweep = &campaign->plan->sweep;
    uint64_t memory = 0;

    for (size_t index = 0; index < campaign->to_do.count; index++) {
        const struct point *const point = &sweep->points.items[campaign->to_do.items[index].point];
        const uint64_t data = sweep->has_payload ? point_bytes(sweep, point) * COPIES_OF_DATA : 0;

        memory = max64(memory, (data + BYTES_PER_CARD) * series_of(sweep, point)->ranks);
    }
    const uint32_t usual = team->mpi ? 1 : workers_that_fit(memory);

    return clip(campaign->plan->jobs > 0 ? campaign->plan->jobs : usual,
                max32((uint32_t)campaign->to_do.count, 1));
}

bool sweep_lead(struct team *team, struct sweep_plan *plan, struct journal *journal,
                struct error *error)
{
    struct campaign campaign = campaign_for(plan);
    bool ok = list_jobs(&campaign) || FAIL(error, "out of memory");

    campaign.journal = journal;
    campaign.ended = sweep_count_done(&plan->sweep);
    campaign.progress.keeps_log = true;
    progress_begin(&campaign.progress, "points", plan->sweep.points.count);
    ok = ok && team_lead(team, &campaign.tasks, count_children(team, &campaign), error);
    progress_clear(&campaign.progress);
    free(campaign.to_do.items);
    return ok;
}

void sweep_follow(struct team *team, struct sweep_plan *plan)
{
    struct campaign campaign = campaign_for(plan);

    team_follow(team, &campaign.tasks);
}
