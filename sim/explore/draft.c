#include "sim/explore/draft.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void *copy_into(struct scenario *owner, const void *items, size_t count, size_t item_bytes)
{
    void *const copy = scenario_allocate(owner, count, item_bytes);

    return copy && count > 0 ? memcpy(copy, items, count * item_bytes) : copy;
}

static bool own_list(struct scenario *owner, struct rank_list *list)
{
    if (list->count > 0) {
        list->ranks = copy_into(owner, list->ranks, list->count, sizeof *list->ranks);
    }
    return list->count == 0 || list->ranks;
}

static bool own_steps(struct scenario *owner, struct job *job)
{
    struct step *const steps = copy_into(owner, job->steps, job->step_count, sizeof *steps);
    bool ok = steps != NULL;

    job->steps = steps;
    for (uint32_t step = 0; ok && step < job->step_count; step++) {
        ok = own_list(owner, &steps[step].ranks) && own_list(owner, &steps[step].comm);
    }
    return ok;
}

bool draft_start(struct draft *draft, const struct scenario *program, const struct variant *variant)
{
    struct scenario *const copy = &draft->program;

    *draft = (struct draft){*program, *variant};
    memset(&copy->owned, 0, sizeof copy->owned);
    copy->runs = copy_into(copy, program->runs, program->run_count, sizeof *program->runs);
    bool ok = copy->runs != NULL;

    for (uint32_t run = 0; ok && run < copy->run_count; run++) {
        ok = own_steps(copy, &copy->runs[run].job);
    }
    return ok;
}

void draft_destroy(struct draft *draft)
{
    scenario_destroy(&draft->program);
}

struct step *draft_steps(struct draft *draft, uint32_t run)
{
    return (struct step *)draft->program.runs[run].job.steps;
}

static void cut(void *items, uint32_t *total, size_t item_bytes, uint32_t first, uint32_t count)
{
    char *const gap = (char *)items + first * item_bytes;

    memmove(gap, gap + count * item_bytes, (*total - first - count) * item_bytes);
    *total -= count;
}

/* Where a position is once `count` things from `first` have gone. */
static uint32_t after_cut(uint32_t position, uint32_t first, uint32_t count)
{
    return position <= first ? position : position - min32(position - first, count);
}

void draft_remove_delay(struct draft *draft, uint32_t index)
{
    cut(draft->variant.delays, &draft->variant.delay_count, sizeof(struct delay), index, 1);
}

void draft_remove_fault(struct draft *draft, uint32_t index)
{
    cut(draft->variant.faults.script, &draft->variant.faults.count, sizeof(struct fault), index, 1);
}

void draft_remove_runs(struct draft *draft, uint32_t first, uint32_t count)
{
    cut(draft->program.runs, &draft->program.run_count, sizeof(struct scenario_run), first, count);
    for (uint32_t index = draft->variant.delay_count; index-- > 0;) {
        struct delay *const delay = &draft->variant.delays[index];

        if (delay->run >= first && delay->run - first < count) {
            draft_remove_delay(draft, index);
        } else {
            delay->run = after_cut(delay->run, first, count);
        }
    }
}

void draft_remove_steps(struct draft *draft, uint32_t run, uint32_t first, uint32_t count)
{
    cut(draft_steps(draft, run), &draft->program.runs[run].job.step_count, sizeof(struct step),
        first, count);
    for (uint32_t index = 0; index < draft->variant.delay_count; index++) {
        struct delay *const delay = &draft->variant.delays[index];

        delay->step = delay->run == run ? after_cut(delay->step, first, count) : delay->step;
    }
}

/* Returns where in the list the rank was, or ANY_RANK. */
static uint32_t remove_from_list(struct rank_list *list, uint32_t rank)
{
    uint32_t *const ranks = (uint32_t *)list->ranks;
    uint32_t position = list->count == 0 ? rank : ANY_RANK;

    for (uint32_t index = list->count; index-- > 0;) {
        if (ranks[index] == rank) {
            position = index;
            cut(ranks, &list->count, sizeof *ranks, index, 1);
        } else {
            ranks[index] = after_cut(ranks[index], rank, 1);
        }
    }
    return position;
}

/* Returns whether anything is left of the step. */
static bool remove_from_step(struct step *step, uint32_t rank)
{
    const bool had_ranks = step->ranks.count > 0;
    const bool had_comm = step->comm.count > 0;
    const uint32_t position = remove_from_list(&step->comm, rank);
    const bool was_root = step->call.root == position;

    remove_from_list(&step->ranks, rank);
    step->call.root = was_root ? 0 : after_cut(step->call.root, position, 1);
    return had_ranks == (step->ranks.count > 0) && had_comm == (step->comm.count > 0) &&
           !(was_root && step->call.has_peer);
}

uint32_t rank_named(const struct node_name *name)
{
    char *end = NULL;

    if (name->text[0] != 'r' || !isdigit((unsigned char)name->text[1])) {
        return ANY_RANK;
    }
    const unsigned long rank = strtoul(name->text + 1, &end, 10);

    return *end == '\0' ? clip(rank, ANY_RANK) : ANY_RANK;
}

static bool fault_names_rank(const struct fault *fault, uint32_t rank)
{
    return fault->from == rank || fault->to == rank || rank_named(&fault->link.sender) == rank ||
           rank_named(&fault->link.receiver) == rank;
}

static uint32_t renumbered(uint32_t rank, uint32_t removed)
{
    return rank == ANY_RANK ? rank : after_cut(rank, removed, 1);
}

static void rename_card(struct node_name *name, uint32_t removed)
{
    const uint32_t rank = rank_named(name);

    if (rank != ANY_RANK) {
        snprintf(name->text, sizeof name->text, "r%u", renumbered(rank, removed));
    }
}

static void remove_from_variant(struct draft *draft, uint32_t rank)
{
    for (uint32_t index = draft->variant.delay_count; index-- > 0;) {
        struct delay *const delay = &draft->variant.delays[index];
        const uint32_t end = after_cut(delay->first_rank + delay->rank_count, rank, 1);

        delay->first_rank = after_cut(delay->first_rank, rank, 1);
        delay->rank_count = end - delay->first_rank;
        if (delay->rank_count == 0) {
            draft_remove_delay(draft, index);
        }
    }
    for (uint32_t index = draft->variant.faults.count; index-- > 0;) {
        struct fault *const fault = &draft->variant.faults.script[index];

        if (fault_names_rank(fault, rank)) {
            draft_remove_fault(draft, index);
            continue;
        }
        fault->from = renumbered(fault->from, rank);
        fault->to = renumbered(fault->to, rank);
        rename_card(&fault->link.sender, rank);
        rename_card(&fault->link.receiver, rank);
    }
}

void draft_remove_rank(struct draft *draft, uint32_t rank)
{
    for (uint32_t run = 0; run < draft->program.run_count; run++) {
        for (uint32_t step = draft->program.runs[run].job.step_count; step-- > 0;) {
            if (!remove_from_step(&draft_steps(draft, run)[step], rank)) {
                draft_remove_steps(draft, run, step, 1);
            }
        }
    }
    remove_from_variant(draft, rank);
    draft->program.ranks--;
}

bool draft_names_rank(const struct draft *draft, uint32_t rank)
{
    const struct variant *const variant = &draft->variant;
    bool is_named = false;

    for (uint32_t index = 0; index < variant->delay_count; index++) {
        is_named |= variant->delays[index].first_rank == rank;
    }
    for (uint32_t index = 0; index < variant->faults.count; index++) {
        is_named |= fault_names_rank(&variant->faults.script[index], rank);
    }
    return is_named;
}
