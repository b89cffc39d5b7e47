/*
 * A block that has finished, or that awaits another block or a peer, is left out of the turns until
 * what it awaits changes. That changes no turn, and keeps many blocks from costing their square.
 */
#include "model/firmware/algorithm/execution.h"

static uint64_t bit_of(uint32_t block)
{
    return UINT64_C(1) << block % BLOCKS_PER_WORD;
}

void sleep_begin(const struct execution *execution, uint32_t block, struct sleepers *list)
{
    execution->asleep[block / BLOCKS_PER_WORD] |= bit_of(block);
    if (list) {
        execution->blocks[block].later_sleepers = *list;
        list->first = block + 1;
    }
}

void sleep_end(const struct execution *execution, struct sleepers *list)
{
    while (list->first > 0) {
        const uint32_t block = list->first - 1;

        execution->asleep[block / BLOCKS_PER_WORD] &= ~bit_of(block);
        *list = execution->blocks[block].later_sleepers;
    }
}

uint32_t sleep_next_awake(const struct execution *execution, uint32_t block)
{
    uint32_t word = block / BLOCKS_PER_WORD;
    uint64_t awake = ~execution->asleep[word] & -bit_of(block);

    /* The bit after the last block's is never set. */
    while (awake == 0) {
        awake = ~execution->asleep[++word];
    }
    return word * BLOCKS_PER_WORD + (uint32_t)__builtin_ctzll(awake);
}
