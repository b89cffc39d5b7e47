/*
 * Turns the solver's sends into tasks. Accesses are ordered by address, wherever it is kept, so
 * that the result is right in place too.
 */
#include "sim/algorithm/solver/tasks.h"

#include <stdlib.h>

#include "sim/algorithm/runtimes.h"
#include "sim/algorithm/solver/holdings.h"

/* A chunk that waits in scratch until its step's sends have read the old value. */
struct arrival {
    const struct solver_send *send;
    struct holding *holding;
    struct chunk_place place;
    uint32_t receive;
};

struct lister {
    struct task_list *list;
    struct holdings holdings;
    uint32_t most_count;
    ARRAY_OF(struct arrival) arrivals; /* of this step */
};

static uint32_t last_task(const struct lister *lister)
{
    return (uint32_t)lister->list->tasks.count;
}

static bool add_link(struct lister *lister, uint32_t *first, uint32_t task)
{
    struct task_list *const list = lister->list;

    if (task == NO_TASK || (*first != NO_LINK && list->links.items[*first - 1].task == task)) {
        return true;
    }
    if (!ARRAY_ADD(&list->links, (struct task_link){task, *first})) {
        return false;
    }
    *first = (uint32_t)list->links.count;
    return true;
}

static bool make_wait(struct lister *lister, uint32_t task, uint32_t earlier)
{
    return add_link(lister, &lister->list->tasks.items[task - 1].first_wait, earlier);
}

static bool note_read(struct lister *lister, uint32_t task, struct holding *holding)
{
    return make_wait(lister, task, holding->writer) &&
           add_link(lister, &holding->first_reader, task);
}

static bool note_write(struct lister *lister, uint32_t task, struct holding *holding)
{
    /* Readers follow the writer already. */
    bool ok = holding->first_reader != NO_LINK || make_wait(lister, task, holding->writer);

    for (uint32_t link = holding->first_reader; ok && link != NO_LINK;
         link = lister->list->links.items[link - 1].next) {
        ok = make_wait(lister, task, lister->list->links.items[link - 1].task);
    }
    holding->writer = task;
    holding->first_reader = NO_LINK;
    holding->whereabouts = HELD_AT_HOME;
    return ok;
}

static struct task task_for(uint32_t rank, enum action action, const struct solver_send *send)
{
    return (struct task){
        .rank = rank,
        .step = {action, .count = 1, .line = send->line, .solver_step = send->step},
    };
}

static bool is_after(struct chunk_place place, struct chunk_place start, uint32_t count)
{
    return place.buffer == start.buffer && place.offset == start.offset + (int32_t)count;
}

/* Whether `next` can become one more chunk of the task that is `distance` from the list's end. */
static bool continues(const struct lister *lister, uint32_t distance, const struct task *next)
{
    if (last_task(lister) < distance) {
        return false;
    }
    const struct task *const task = &lister->list->tasks.items[last_task(lister) - distance];
    const struct block_step *const step = &task->step;
    const struct action_traits *const traits = &action_traits[step->action];

    return task->rank == next->rank && task->companion == next->companion &&
           step->action == next->step.action && step->solver_step == next->step.solver_step &&
           step->count < lister->most_count &&
           (!traits->reads_source || is_after(next->step.source, step->source, step->count)) &&
           (!traits->writes_target || is_after(next->step.target, step->target, step->count));
}

/* Adds tasks that belong together, or lengthens the last such. */
static bool add_tasks(struct lister *lister, const struct task *tasks, uint32_t count)
{
    bool merges = true;

    for (uint32_t index = 0; index < count; index++) {
        merges &= continues(lister, count - index, &tasks[index]);
    }
    for (uint32_t index = 0; index < count; index++) {
        if (merges) {
            lister->list->tasks.items[last_task(lister) - count + index].step.count++;
        } else if (!ARRAY_ADD(&lister->list->tasks, tasks[index])) {
            return false;
        }
    }
    return true;
}

static bool add_transfer(struct lister *lister, const struct solver_send *send)
{
    struct holding *const from = holding_of(&lister->holdings, send->from, send->address);
    struct holding *const to = holding_of(&lister->holdings, send->to, send->address);
    const bool is_exchanged = to->sending_step == send->step;
    const bool adds = !is_exchanged && to->whereabouts != HELD_NOWHERE;
    struct task pair[] = {
        task_for(send->from, ACTION_SEND, send),
        task_for(send->to, adds ? ACTION_RECEIVE_REDUCE_COPY : ACTION_RECEIVE, send),
    };
    struct block_step *const receive = &pair[1].step;

    pair[0].step.source = holding_place(from);
    receive->source = holding_place(to);
    receive->target = to->home;
    if ((is_exchanged && !take_scratch(&lister->holdings, to, &receive->target)) ||
        !add_tasks(lister, pair, 2) || !note_read(lister, last_task(lister) - 1, from)) {
        return false;
    }
    return is_exchanged ? ARRAY_ADD(&lister->arrivals,
                                    (struct arrival){send, to, receive->target, last_task(lister)})
                        : note_write(lister, last_task(lister), to);
}

/* Copies or adds a chunk to the home of an arrival's address. */
static bool add_local(struct lister *lister, const struct arrival *arrival, enum action action,
                      struct chunk_place source)
{
    struct task task = task_for(arrival->holding->rank, action, arrival->send);

    task.step.source = source;
    task.step.target = arrival->holding->home;
    task.companion = arrival->receive;
    return add_tasks(lister, &task, 1) && make_wait(lister, last_task(lister), arrival->receive) &&
           note_write(lister, last_task(lister), arrival->holding);
}

static bool settle_arrivals(struct lister *lister)
{
    bool ok = true;

    for (size_t index = 0; ok && index < lister->arrivals.count; index++) {
        const struct arrival *const arrival = &lister->arrivals.items[index];

        ok = arrival->holding->whereabouts != HELD_IN_INPUT ||
             add_local(lister, arrival, ACTION_COPY, arrival->holding->input);
    }
    for (size_t index = 0; ok && index < lister->arrivals.count; index++) {
        const struct arrival *const arrival = &lister->arrivals.items[index];
        const bool adds = arrival->holding->whereabouts != HELD_NOWHERE;

        ok = add_local(lister, arrival, adds ? ACTION_REDUCE : ACTION_COPY, arrival->place);
    }
    lister->arrivals.count = 0;
    return ok;
}

static bool add_step(struct lister *lister, const struct solver_send *sends, size_t count)
{
    bool ok = true;

    for (const struct solver_send *send = sends; send < sends + count; send++) {
        holding_of(&lister->holdings, send->from, send->address)->sending_step = send->step;
    }
    for (const struct solver_send *send = sends; ok && send < sends + count; send++) {
        ok = add_transfer(lister, send);
    }
    return ok && settle_arrivals(lister);
}

/* The outputs that no send brings. Nothing else writes them, so these copies wait for nothing. */
static bool copy_own_outputs(struct lister *lister)
{
    for (size_t index = 0; index < lister->holdings.all.count; index++) {
        const struct holding *const holding = &lister->holdings.all.items[index];
        const struct task task = {
            .rank = holding->rank,
            .step = {ACTION_COPY, holding->input, holding->home, .count = 1,
                     .line = lister->holdings.algorithm->gpus[holding->rank].line},
        };

        if (holding->whereabouts == HELD_IN_INPUT && holding->home.buffer == BUFFER_OUTPUT &&
            !holding->is_received && !add_tasks(lister, &task, 1)) {
            return false;
        }
    }
    return true;
}

/* Also gives the GPUs their scratch. False means out of memory. */
static bool list_tasks(const struct solution *solution, bool merges_chunks, struct task_list *list)
{
    const struct solver_send *const sends = solution->sends.items;
    struct lister lister = {list, .most_count = merges_chunks ? RUNTIME_MOST_COUNT : 1};
    bool ok = holdings_init(&lister.holdings, solution) && copy_own_outputs(&lister);

    for (size_t first = 0, end = 0; ok && first < solution->sends.count; first = end) {
        while (end < solution->sends.count && sends[end].step == sends[first].step) {
            end++;
        }
        ok = add_step(&lister, sends + first, end - first);
    }
    holdings_destroy(&lister.holdings);
    free(lister.arrivals.items);
    return ok;
}

bool lower_solution(const struct solution *solution, bool merges_chunks)
{
    struct task_list list = {0};
    const bool ok =
        list_tasks(solution, merges_chunks, &list) && assign_tasks(&list, solution->algorithm);

    free(list.tasks.items);
    free(list.links.items);
    return ok;
}
