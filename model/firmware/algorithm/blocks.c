/* Runs a card's thread blocks side by side: those that can go on take turns. */
#include <stdio.h>

#include "model/firmware/algorithm/execution.h"
#include "model/firmware/processor.h"

enum obstacle {
    NO_OBSTACLE,
    HAS_FINISHED,
    LACKS_DEPENDENCY,
    LACKS_MESSAGE,
    LACKS_OFFER,
    IS_DAWDLING,
    IS_MOVING,
};

static enum obstacle obstacle_of(const struct execution *execution, uint32_t block)
{
    const struct block_state *const state = &execution->blocks[block];

    if (state->position == execution->gpu->blocks[block].step_count) {
        return HAS_FINISHED;
    }
    if (state->phase == PHASE_DAWDLING) {
        return execution->call->processor->now < state->dawdles_until ? IS_DAWDLING : NO_OBSTACLE;
    }
    if (state->phase == PHASE_STORING || state->phase == PHASE_SENDING) {
        return NO_OBSTACLE;
    }
    if (state->phase != PHASE_WAITING) {
        return moves_have_ended(execution->call->processor, state->last_move) ? NO_OBSTACLE
                                                                              : IS_MOVING;
    }
    const struct block_step *const step = current_step(execution, block);

    if (step->awaited_block != NO_BLOCK &&
        execution->blocks[step->awaited_block].published < step->awaited_step) {
        return LACKS_DEPENDENCY;
    }
    if (action_traits[step->action].receives && !peers_have_delivered(execution, block)) {
        return LACKS_MESSAGE;
    }
    if (action_traits[step->action].sends && !peers_have_offered(execution, block)) {
        return LACKS_OFFER;
    }
    return NO_OBSTACLE;
}

static void end_step(struct execution *execution, uint32_t block)
{
    struct block_state *const state = &execution->blocks[block];
    const struct block_step *const step = current_step(execution, block);

    if (step->publishes && step->action != ACTION_NOP) {
        state->published = (int32_t)state->position;
        sleep_end(execution, &state->sleepers);
    }
    state->phase = PHASE_WAITING;
    state->position++;
    execution->unfinished_blocks -= state->position == execution->gpu->blocks[block].step_count;
}

static void enter_phase(struct block_state *state, enum phase phase)
{
    state->phase = phase;
    state->issued = 0;
}

/* With jitter, every other step does. */
static bool begins_to_dawdle(struct execution *execution, struct block_state *state)
{
    const struct processor *const processor = execution->call->processor;
    const uint32_t longest = processor->timing.block_jitter;

    if (longest == 0 || random_below(&execution->jitter, 2) == 0) {
        return false;
    }
    state->dawdles_until = processor->now + 1 + random_below(&execution->jitter, longest);
    state->phase = PHASE_DAWDLING;
    return true;
}

/* Takes the block as far as one move. */
static void advance(struct execution *execution, uint32_t block)
{
    struct block_state *const state = &execution->blocks[block];
    const struct action_traits *const traits =
        &action_traits[current_step(execution, block)->action];

    if (state->phase == PHASE_STORED || state->phase == PHASE_SENT) {
        moves_note_awaited(execution->call->processor, state->last_move);
    } else if (state->phase == PHASE_DAWDLING) {
        FOLLOW(execution->call->ports, path_dawdle, state->dawdles_until);
    }
    if (state->phase == PHASE_WAITING && begins_to_dawdle(execution, state)) {
        return;
    }
    if (state->phase == PHASE_WAITING || state->phase == PHASE_DAWDLING) {
        peers_claim_slots(execution, block);
        enter_phase(state, traits->writes_target ? PHASE_STORING : PHASE_STORED);
    }
    if (state->phase == PHASE_STORED) {
        enter_phase(state, traits->sends ? PHASE_SENDING : PHASE_SENT);
    }
    if (state->phase == PHASE_STORING) {
        state->phase = transfers_store(execution, block) ? PHASE_STORED : PHASE_STORING;
    } else if (state->phase == PHASE_SENDING) {
        state->phase = transfers_send(execution, block) ? PHASE_SENT : PHASE_SENDING;
    } else {
        end_step(execution, block);
    }
}

static void wait_out(const struct execution *execution, uint32_t block, enum obstacle obstacle)
{
    const struct block_mapping *const ends = &execution->gpu_mapping->blocks[block];

    switch (obstacle) {
    case HAS_FINISHED:
        sleep_begin(execution, block, NULL);
        break;
    case LACKS_DEPENDENCY:
        sleep_begin(execution, block,
                    &execution->blocks[current_step(execution, block)->awaited_block].sleepers);
        break;
    case LACKS_MESSAGE:
        sleep_begin(execution, block, &execution->inflows[ends->inbound->inbound].sleepers);
        break;
    case LACKS_OFFER:
        sleep_begin(execution, block, &execution->grants[ends->outbound->pair->outbound].sleepers);
        break;
    case IS_DAWDLING:
        unit_wake(&execution->call->processor->unit, execution->blocks[block].dawdles_until);
        break;
    case IS_MOVING:
    case NO_OBSTACLE:
        break;
    }
}

static bool find_block_among(const struct execution *execution, uint32_t first, uint32_t end,
                             uint32_t *block)
{
    for (*block = sleep_next_awake(execution, first); *block < end;
         *block = sleep_next_awake(execution, *block + 1)) {
        const enum obstacle obstacle = obstacle_of(execution, *block);

        if (obstacle == NO_OBSTACLE) {
            return true;
        }
        wait_out(execution, *block, obstacle);
    }
    return false;
}

static bool find_next_block(const struct execution *execution, uint32_t *block)
{
    return find_block_among(execution, execution->next_block, execution->gpu->block_count, block) ||
           find_block_among(execution, 0, execution->next_block, block);
}

bool blocks_can_go_on(const struct execution *execution)
{
    uint32_t block = 0;

    return find_next_block(execution, &block) || peers_have_news(execution);
}

static void start_blocks(struct execution *execution)
{
    execution->next_block = 0;
    execution->unfinished_blocks = 0;
    for (uint32_t block = 0; block < execution->gpu->block_count; block++) {
        execution->blocks[block].published = -1;
        execution->unfinished_blocks += execution->gpu->blocks[block].step_count > 0;
    }
}

void blocks_run(struct execution *execution)
{
    start_blocks(execution);
    while (execution->unfinished_blocks > 0) {
        uint32_t block = 0;

        /* News comes first, or the blocks that await it would not get their turns. */
        if (peers_take_news(execution)) {
            continue;
        }
        if (find_next_block(execution, &block)) {
            advance(execution, block);
            execution->next_block = block + 1;
        } else {
            processor_park(execution->call, (struct expectation){.kind = WAIT_STEP});
        }
    }
}

static void visit_block(const struct execution *execution, uint32_t block, enum obstacle obstacle,
                        struct wait_visitor *visitor)
{
    const struct thread_block *const own = &execution->gpu->blocks[block];
    const struct block_step *const step = current_step(execution, block);
    char place[80];
    char awaited[80];
    struct wait wait = {.operation = execution->call->words.operation, .place = place};

    snprintf(place, sizeof place, "thread block %u, step %u (%s, line %u)", block,
             execution->blocks[block].position, action_traits[step->action].name, step->line);
    if (obstacle == LACKS_DEPENDENCY) {
        snprintf(awaited, sizeof awaited, "its thread block %d to publish step %d",
                 step->awaited_block, step->awaited_step);
        wait.kind = WAIT_STEP;
        wait.why = awaited;
    } else {
        const bool receives = obstacle == LACKS_MESSAGE;

        wait.kind = receives ? WAIT_DONE : WAIT_ADDRESS;
        wait.rank = (uint32_t)(receives ? own->receive_peer : own->send_peer);
        wait.card = rank_word(execution->call, wait.rank, RANK_SESSION);
        wait.tag = receives ? own->channel : TAG_ANY;
    }
    visitor->visit(visitor, &wait);
}

void blocks_visit_waits(const struct execution *execution, struct wait_visitor *visitor)
{
    for (uint32_t block = 0; block < execution->gpu->block_count; block++) {
        const enum obstacle obstacle = obstacle_of(execution, block);

        if (obstacle == LACKS_DEPENDENCY || obstacle == LACKS_MESSAGE || obstacle == LACKS_OFFER) {
            visit_block(execution, block, obstacle, visitor);
        }
    }
}
