/*
 * Firmware that goes round with moves or address messages is never quiet. It is told by asking for
 * far more than any algorithm needs for its calls.
 */
#include "sim/firmware/cpu.h"

enum {
    /* How often an algorithm may go over a call's largest buffer. A flat reduce needs 2 a rank. */
    PASSES = 16,
    PASSES_PER_RANK = 4,

    ELEMENTS_PER_PATIENCE = 256,
    REPEATS_PER_RANK = 16,
    LEAST_MOVES = 8, /* fewer are no loop, however large they are */
};

static uint64_t allowance_of(const struct cpu *cpu, const struct call_words *call)
{
    return max64(buffers_most_elements(cpu, call), 1) *
           (PASSES + PASSES_PER_RANK * (uint64_t)buffers_ranks(cpu, call));
}

static uint64_t allowance_of_all(const struct cpu *cpu)
{
    uint64_t allowance = 0;

    for (uint32_t age = 0; age < cpu->call_count; age++) {
        allowance += allowance_of(cpu, &cpu->calls[age].request.words);
    }
    return allowance;
}

static void note_order(struct cpu *cpu, uint32_t elements, bool is_repeat)
{
    struct orders *const orders = &cpu->orders;
    const uint64_t patience = cpu->options->manner.patience;
    const uint64_t allowance = allowance_of_all(cpu);
    const uint64_t few = patience + REPEATS_PER_RANK * (uint64_t)cpu->ports->network.nic->nodes;
    const uint64_t most_elements = ELEMENTS_PER_PATIENCE * patience + allowance;

    orders->count++;
    orders->elements += min64(elements, most_elements / LEAST_MOVES);
    orders->repeats = is_repeat ? orders->repeats + 1 : 0;
    orders->are_endless = orders->repeats > few || orders->count > few + allowance ||
                          orders->elements > most_elements;
    rest_note_progress(cpu);
}

/* The card refuses a move of 4 GiB or more. */
static uint32_t elements_moved(const struct cpu *cpu, const struct move *move)
{
    const uint64_t each =
        exchange_read(&cpu->ports->exchange, (uint64_t)move->arith + ARITH_ELEMENT_BYTES);

    return move->count * each > UINT32_MAX ? 0 : move->count;
}

/* A relay uses the same memory again and again, but for data that come from elsewhere. */
void runaway_note_move(struct cpu *cpu, const struct move *move)
{
    const bool takes_input = move->op0.mode == MODE_STREAM || move->op1.mode == MODE_RECEIVE;

    note_order(cpu, elements_moved(cpu, move),
               !takes_input && interlock_sees_repeat(&cpu->interlock));
}

/* It brings something new only when a done message answers it, which clears the repeats. */
void runaway_note_offer(struct cpu *cpu)
{
    note_order(cpu, 0, true);
}
