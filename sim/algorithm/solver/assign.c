/* Puts tasks into thread blocks. A connection whose blocks are full goes on in a new channel. */
#include <stdlib.h>

#include "sim/algorithm/limits.h"
#include "sim/algorithm/runtimes.h"
#include "sim/algorithm/solver/tasks.h"

struct plan {
    uint32_t most_steps;
    uint32_t most_blocks;
    uint32_t most_channels;
    bool is_duplex; /* one block sends to a peer and receives from it: half as many, but slower */
};

/* From what all runtimes take, through what some do, to what only cclosim does. */
static const struct plan plans[] = {
    {64, 64, 32, false},
    {64, 64, 32, true},
    {64, 128, 32, false},
    {64, 128, 32, true},
    {256, 128, 32, false},
    {256, 128, 32, true},
    {256, 216, 32, true},
    {64, 1024, 32, true},
    {UINT32_MAX, UINT32_MAX, 2 * MOST_GPUS / RUNTIME_MOST_BLOCKS_PER_CHANNEL, false},
};

struct draft_block {
    uint32_t id;
    struct thread_block heading;
    ARRAY_OF(struct block_step) steps;
    uint32_t rank;
    uint32_t partner;      /* the block at the other end of its connection */
    uint32_t asker;        /* the last search for waits that met this block */
    uint32_t awaited_step; /* the latest of its steps that the search found */
};

struct draft_gpu {
    uint32_t block_count;
    uint32_t local_block;
};

struct channel_load {
    uint32_t senders;
    uint32_t receivers;
};

struct seat {
    uint32_t block;
    uint32_t position;
};

/* Blocks are numbered from 1, across all GPUs. */
struct draft {
    const struct task_list *list;
    const struct plan *plan;
    uint32_t rank_count;
    ARRAY_OF(struct draft_block) blocks;
    struct draft_gpu *gpus;
    uint32_t *senders;          /* by sender and receiver: the block that now serves them, or 0 */
    struct channel_load *loads; /* by rank and channel */
    struct seat *seats;         /* by task */
    ARRAY_OF(uint32_t) awaited_blocks;
    uint32_t search_count;
    bool lacks_memory;
};

static struct draft_block *block_at(const struct draft *draft, uint32_t number)
{
    return &draft->blocks.items[number - 1];
}

static const struct task *task_at(const struct draft *draft, uint32_t number)
{
    return &draft->list->tasks.items[number - 1];
}

static bool check_memory(struct draft *draft, bool has_memory)
{
    draft->lacks_memory |= !has_memory;
    return has_memory;
}

/* Finds the other blocks that a task would wait for in `own`, and the latest step of each. */
static void find_waits(struct draft *draft, uint32_t task, uint32_t own)
{
    const struct task_link *const links = draft->list->links.items;

    draft->search_count++;
    draft->awaited_blocks.count = 0;
    for (uint32_t link = task_at(draft, task)->first_wait; link != NO_LINK;
         link = links[link - 1].next) {
        const struct seat seat = draft->seats[links[link - 1].task];
        struct draft_block *const block = block_at(draft, seat.block);

        if (seat.block != own && block->asker != draft->search_count) {
            block->asker = draft->search_count;
            block->awaited_step = 0;
            check_memory(draft, ARRAY_ADD(&draft->awaited_blocks, seat.block));
        }
        block->awaited_step = max32(block->awaited_step, seat.position);
    }
}

static bool has_room(struct draft *draft, uint32_t block, uint32_t task)
{
    if (block == 0) {
        return false;
    }
    find_waits(draft, task, block);
    return block_at(draft, block)->steps.count + max64(draft->awaited_blocks.count, 1) <=
           draft->plan->most_steps;
}

/* The task itself takes the last dependency, and nops before it the others. */
static bool seat_task(struct draft *draft, uint32_t number, uint32_t task)
{
    if (!has_room(draft, number, task)) {
        return false;
    }
    struct draft_block *const block = block_at(draft, number);
    const struct block_step *const own = &task_at(draft, task)->step;
    const size_t wait_count = draft->awaited_blocks.count;

    for (size_t index = 0; index < max64(wait_count, 1); index++) {
        const struct block_step nop = {ACTION_NOP, .line = own->line,
                                       .solver_step = own->solver_step};
        struct block_step step = index + 1 < wait_count ? nop : *own;

        step.awaited_block = NO_BLOCK;
        step.awaited_step = -1;
        if (wait_count > 0) {
            const struct draft_block *const awaited =
                block_at(draft, draft->awaited_blocks.items[index]);

            step.awaited_block = (int32_t)awaited->id;
            step.awaited_step = (int32_t)awaited->awaited_step;
            awaited->steps.items[awaited->awaited_step].publishes = true;
        }
        check_memory(draft, ARRAY_ADD(&block->steps, step));
    }
    draft->seats[task] = (struct seat){number, (uint32_t)block->steps.count - 1};
    return !draft->lacks_memory;
}

static struct channel_load *load_of(const struct draft *draft, uint32_t rank, uint32_t channel)
{
    return &draft->loads[(size_t)rank * draft->plan->most_channels + channel];
}

/* Gives 0 if the GPU can have no more. */
static uint32_t open_block(struct draft *draft, uint32_t rank, struct thread_block heading)
{
    const struct draft_block block = {draft->gpus[rank].block_count++, heading, .rank = rank};

    if (block.id >= draft->plan->most_blocks ||
        !check_memory(draft, ARRAY_ADD(&draft->blocks, block))) {
        return 0;
    }
    load_of(draft, rank, heading.channel)->senders += heading.send_peer != NO_PEER;
    load_of(draft, rank, heading.channel)->receivers += heading.receive_peer != NO_PEER;
    return (uint32_t)draft->blocks.count;
}

static uint32_t *sender_of(const struct draft *draft, uint32_t from, uint32_t to)
{
    return &draft->senders[(size_t)from * draft->rank_count + to];
}

static uint32_t next_free_channel(const struct draft *draft, uint32_t from, uint32_t to)
{
    const uint32_t sender = *sender_of(draft, from, to);
    uint32_t channel = sender ? block_at(draft, sender)->heading.channel + 1 : 0;

    while (channel < draft->plan->most_channels &&
           (load_of(draft, from, channel)->senders == RUNTIME_MOST_BLOCKS_PER_CHANNEL ||
            load_of(draft, to, channel)->receivers == RUNTIME_MOST_BLOCKS_PER_CHANNEL)) {
        channel++;
    }
    return channel;
}

static bool open_connection(struct draft *draft, uint32_t from, uint32_t to)
{
    const bool is_duplex = draft->plan->is_duplex;
    const uint32_t channel = next_free_channel(draft, from, to);
    const struct thread_block sending = {(int32_t)to, is_duplex ? (int32_t)to : NO_PEER,
                                         .channel = channel};
    const struct thread_block receiving = {is_duplex ? (int32_t)from : NO_PEER, (int32_t)from,
                                           .channel = channel};
    const uint32_t sender =
        channel < draft->plan->most_channels ? open_block(draft, from, sending) : 0;
    const uint32_t receiver = sender ? open_block(draft, to, receiving) : 0;

    if (receiver == 0) {
        return false;
    }
    block_at(draft, sender)->partner = receiver;
    block_at(draft, receiver)->partner = sender;
    *sender_of(draft, from, to) = sender;
    if (is_duplex) {
        *sender_of(draft, to, from) = receiver;
    }
    return true;
}

static bool seat_transfer(struct draft *draft, uint32_t send, uint32_t receive)
{
    const uint32_t from = task_at(draft, send)->rank;
    const uint32_t to = task_at(draft, receive)->rank;
    const uint32_t *const sender = sender_of(draft, from, to);
    const bool fits = has_room(draft, *sender, send) &&
                      has_room(draft, block_at(draft, *sender)->partner, receive);

    return (fits || open_connection(draft, from, to)) && seat_task(draft, *sender, send) &&
           seat_task(draft, block_at(draft, *sender)->partner, receive);
}

static bool seat_local(struct draft *draft, uint32_t number)
{
    const struct task *const task = task_at(draft, number);
    struct draft_gpu *const gpu = &draft->gpus[task->rank];

    if (seat_task(draft, draft->seats[task->companion].block, number) ||
        seat_task(draft, gpu->local_block, number)) {
        return true;
    }
    gpu->local_block = open_block(
        draft, task->rank, (struct thread_block){.send_peer = NO_PEER, .receive_peer = NO_PEER});
    return seat_task(draft, gpu->local_block, number);
}

static bool seat_all(struct draft *draft)
{
    bool fits = true;

    for (uint32_t task = 1; fits && task <= draft->list->tasks.count; task++) {
        const struct action_traits *const traits =
            &action_traits[task_at(draft, task)->step.action];

        if (traits->sends) {
            fits = seat_transfer(draft, task, task + 1);
        } else if (!traits->receives) {
            fits = seat_local(draft, task);
        }
    }
    return fits;
}

/* A step that publishes is never fused. Each dependency here names its own step, so none changes.
 */
static void prevent_wrong_fusion(struct thread_block *block)
{
    for (uint32_t position = 0; position + 1 < block->step_count; position++) {
        struct block_step *const step = &block->steps[position];

        step->publishes |= is_fused_wrongly(step, step + 1);
    }
}

static bool hand_over(struct draft *draft, struct algorithm *algorithm)
{
    for (uint32_t rank = 0; rank < algorithm->gpu_count; rank++) {
        struct gpu *const gpu = &algorithm->gpus[rank];

        for (; gpu->block_count > 0; gpu->block_count--) {
            free(gpu->blocks[gpu->block_count - 1].steps);
        }
        free(gpu->blocks);
        gpu->blocks = calloc(draft->gpus[rank].block_count + 1, sizeof *gpu->blocks);
        if (!check_memory(draft, gpu->blocks != NULL)) {
            return false;
        }
        gpu->block_count = draft->gpus[rank].block_count;
    }
    algorithm->settings.channel_count = 1;
    for (size_t index = 0; index < draft->blocks.count; index++) {
        struct draft_block *const draft_block = &draft->blocks.items[index];
        struct thread_block *const block =
            &algorithm->gpus[draft_block->rank].blocks[draft_block->id];

        *block = draft_block->heading;
        block->steps = draft_block->steps.items;
        block->step_count = (uint32_t)draft_block->steps.count;
        block->line = block->steps[0].line;
        draft_block->steps.items = NULL;
        prevent_wrong_fusion(block);
        algorithm->settings.channel_count =
            max32(algorithm->settings.channel_count, block->channel + 1);
    }
    return true;
}

static bool try_plan(struct draft *draft, struct algorithm *algorithm)
{
    const size_t ranks = draft->rank_count;

    draft->gpus = calloc(ranks, sizeof *draft->gpus);
    draft->senders = calloc(ranks * ranks, sizeof *draft->senders);
    draft->loads = calloc(ranks * draft->plan->most_channels, sizeof *draft->loads);
    draft->seats = calloc(draft->list->tasks.count + 1, sizeof *draft->seats);
    const bool fits =
        check_memory(draft, draft->gpus && draft->senders && draft->loads && draft->seats) &&
        seat_all(draft) && hand_over(draft, algorithm);

    for (size_t index = 0; index < draft->blocks.count; index++) {
        free(draft->blocks.items[index].steps.items);
    }
    free(draft->blocks.items);
    free(draft->gpus);
    free(draft->senders);
    free(draft->loads);
    free(draft->seats);
    free(draft->awaited_blocks.items);
    return fits;
}

bool assign_tasks(const struct task_list *list, struct algorithm *algorithm)
{
    for (size_t index = 0; index < ARRAY_LENGTH(plans); index++) {
        struct draft draft = {list, &plans[index], .rank_count = algorithm->gpu_count};

        if (try_plan(&draft, algorithm) || draft.lacks_memory) {
            return !draft.lacks_memory;
        }
    }
    return false;
}
