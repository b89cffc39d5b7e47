#include "sim/algorithm/solver/holdings.h"

#include <stdlib.h>

static int compare_holdings(const void *first, const void *second)
{
    const struct holding *const a = first;
    const struct holding *const b = second;
    const int order = compare32(a->rank, b->rank);

    return order ? order : compare32(a->address, b->address);
}

static bool add(struct holdings *holdings, uint32_t rank, uint32_t address)
{
    return ARRAY_ADD(&holdings->all, (struct holding){rank, address, .home = {BUFFER_SCRATCH, -1}});
}

static bool collect(struct holdings *holdings, const struct solution *solution)
{
    bool ok = true;

    for (uint32_t rank = 0; rank < solution->algorithm->gpu_count; rank++) {
        const struct gpu *const gpu = &solution->algorithm->gpus[rank];

        for (int buffer = BUFFER_INPUT; buffer <= BUFFER_OUTPUT; buffer++) {
            for (uint32_t index = 0; ok && index < gpu->declared_chunks[buffer]; index++) {
                ok = add(holdings, rank, gpu->addresses[buffer][index]);
            }
        }
    }
    for (size_t index = 0; ok && index < solution->sends.count; index++) {
        const struct solver_send *const send = &solution->sends.items[index];

        ok = add(holdings, send->from, send->address) && add(holdings, send->to, send->address);
    }
    return ok;
}

static void sort_without_repeats(struct holdings *holdings)
{
    struct holding *const all = holdings->all.items;
    size_t kept = 1;

    qsort(all, holdings->all.count, sizeof *all, compare_holdings);
    for (size_t index = 1; index < holdings->all.count; index++) {
        if (compare_holdings(&all[kept - 1], &all[index]) != 0) {
            all[kept++] = all[index];
        }
    }
    holdings->all.count = kept;
}

static void place_inputs_and_outputs(const struct holdings *holdings, uint32_t rank)
{
    const struct gpu *const gpu = &holdings->algorithm->gpus[rank];

    for (uint32_t index = 0; index < gpu->declared_chunks[BUFFER_INPUT]; index++) {
        struct holding *const holding =
            holding_of(holdings, rank, gpu->addresses[BUFFER_INPUT][index]);

        holding->whereabouts = HELD_IN_INPUT;
        holding->input = (struct chunk_place){BUFFER_INPUT, (int32_t)index};
    }
    for (uint32_t index = 0; index < gpu->declared_chunks[BUFFER_OUTPUT]; index++) {
        holding_of(holdings, rank, gpu->addresses[BUFFER_OUTPUT][index])->home =
            (struct chunk_place){BUFFER_OUTPUT, (int32_t)index};
    }
}

/* In the order of addresses, so that neighbours can travel together. */
static bool place_the_rest(struct holdings *holdings)
{
    for (size_t index = 0; index < holdings->all.count; index++) {
        struct holding *const holding = &holdings->all.items[index];
        const bool stays_in_input = holding->whereabouts == HELD_IN_INPUT && !holding->is_received;

        if (holding->home.buffer == BUFFER_SCRATCH && !stays_in_input &&
            !take_scratch(holdings, holding, &holding->home)) {
            return false;
        }
    }
    return true;
}

bool holdings_init(struct holdings *holdings, const struct solution *solution)
{
    *holdings = (struct holdings){
        .algorithm = solution->algorithm,
        .scratch = calloc(solution->algorithm->gpu_count, sizeof *holdings->scratch),
    };
    if (!holdings->scratch || !collect(holdings, solution) || !holdings->all.items) {
        return false;
    }
    sort_without_repeats(holdings);
    for (uint32_t rank = 0; rank < solution->algorithm->gpu_count; rank++) {
        place_inputs_and_outputs(holdings, rank);
    }
    for (size_t index = 0; index < solution->sends.count; index++) {
        const struct solver_send *const send = &solution->sends.items[index];

        holding_of(holdings, send->to, send->address)->is_received = true;
    }
    return place_the_rest(holdings);
}

void holdings_destroy(struct holdings *holdings)
{
    for (uint32_t rank = 0; holdings->scratch && rank < holdings->algorithm->gpu_count; rank++) {
        struct gpu *const gpu = &holdings->algorithm->gpus[rank];

        free(gpu->addresses[BUFFER_SCRATCH]);
        gpu->addresses[BUFFER_SCRATCH] = holdings->scratch[rank].items;
        gpu->declared_chunks[BUFFER_SCRATCH] = (uint32_t)holdings->scratch[rank].count;
    }
    free(holdings->scratch);
    free(holdings->all.items);
}

struct holding *holding_of(const struct holdings *holdings, uint32_t rank, uint32_t address)
{
    const struct holding key = {.rank = rank, .address = address};

    return bsearch(&key, holdings->all.items, holdings->all.count, sizeof key, compare_holdings);
}

bool take_scratch(struct holdings *holdings, const struct holding *holding,
                  struct chunk_place *place)
{
    *place = (struct chunk_place){BUFFER_SCRATCH, (int32_t)holdings->scratch[holding->rank].count};
    return ARRAY_ADD(&holdings->scratch[holding->rank], holding->address);
}
