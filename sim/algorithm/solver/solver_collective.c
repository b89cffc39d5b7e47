#include "sim/algorithm/solver/solver_collective.h"

#include <stdlib.h>
#include <string.h>

#include "model/algorithm/home.h"
#include "sim/algorithm/definition.h"

/* Leaves each address once. Gives false unless each was there `*times` times, which 0 leaves open.
 */
static bool fold_repeats(address_list *list, size_t *times)
{
    size_t kept = 0;

    if (list->count > 0) {
        qsort(list->items, list->count, sizeof *list->items, compare_addresses);
    }
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && list->items[end] == list->items[first]) {
            end++;
        }
        if (*times != 0 && end - first != *times) {
            return false;
        }
        *times = end - first;
        list->items[kept++] = list->items[first];
    }
    list->count = kept;
    return true;
}

static bool has_same_inputs_everywhere(const struct solver_collective *collective)
{
    const address_list *const first = &collective->ranks[0][BUFFER_INPUT];

    for (uint32_t rank = 1; rank < collective->rank_count; rank++) {
        if (memcmp(collective->ranks[rank][BUFFER_INPUT].items, first->items,
                   first->count * sizeof *first->items) != 0) {
            return false;
        }
    }
    return true;
}

static bool has_sizes_of(const struct solver_collective *collective,
                         const struct algorithm *candidate)
{
    for (uint32_t rank = 0; rank < collective->rank_count; rank++) {
        const address_list *const own = collective->ranks[rank];

        if (own[BUFFER_INPUT].count != input_chunks_of(candidate, rank) ||
            own[BUFFER_OUTPUT].count != algorithm_chunks(candidate, rank, BUFFER_OUTPUT)) {
            return false;
        }
    }
    return algorithm_has_equal_shares(candidate);
}

static bool has_outputs_of(const struct solver_collective *collective,
                           const struct algorithm *candidate)
{
    for (uint32_t rank = 0; rank < collective->rank_count; rank++) {
        const address_list *const outputs = &collective->ranks[rank][BUFFER_OUTPUT];

        for (uint32_t index = 0; index < outputs->count; index++) {
            const struct input_chunk due = due_at(candidate, rank, index);
            const address_list *const inputs =
                &collective->ranks[due.gpu == ALL_GPUS ? 0 : due.gpu][BUFFER_INPUT];

            if (outputs->items[index] != inputs->items[due.index]) {
                return false;
            }
        }
    }
    return true;
}

/* `terms` is how many chunks each output sums. */
static bool try_operation(const struct solver_collective *collective, size_t terms,
                          enum operation operation, struct algorithm *candidate)
{
    const enum chunk_buffer roots_buffer =
        spreads_from_root(operation) ? BUFFER_INPUT : BUFFER_OUTPUT;
    const bool sums = has_reduction(operation);

    candidate->operation = operation;
    candidate->root = 0;
    while (has_root(operation) && candidate->root + 1 < collective->rank_count &&
           collective->ranks[candidate->root][roots_buffer].count == 0) {
        candidate->root++;
    }
    return terms == (sums ? collective->rank_count : 1) && has_sizes_of(collective, candidate) &&
           (!sums || has_same_inputs_everywhere(collective)) &&
           has_outputs_of(collective, candidate);
}

bool identify_collective(struct solver_collective *collective, enum operation likeliest,
                         struct algorithm *algorithm)
{
    size_t times[BUFFER_SCRATCH] = {[BUFFER_INPUT] = 1};

    for (uint32_t rank = 0; rank < collective->rank_count; rank++) {
        for (int buffer = BUFFER_INPUT; buffer <= BUFFER_OUTPUT; buffer++) {
            address_list *const list = &collective->ranks[rank][buffer];

            if (!fold_repeats(list, &times[buffer])) {
                return false;
            }
            algorithm->loop_chunks = max32(algorithm->loop_chunks, (uint32_t)list->count);
        }
    }
    bool fits = is_data_collective(likeliest) &&
                try_operation(collective, times[BUFFER_OUTPUT], likeliest, algorithm);

    for (enum operation operation = OP_BCAST; !fits && is_collective(operation); operation++) {
        fits = is_data_collective(operation) &&
               try_operation(collective, times[BUFFER_OUTPUT], operation, algorithm);
    }
    return fits;
}
