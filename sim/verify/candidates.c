#include "sim/verify/candidates.h"

#include <stdlib.h>

#include "sim/element.h"

enum {
    NEAR_ELEMENTS = 16, /* one beat of float32 */
    MOST_OF_A_KIND = 4,

    /* Beyond this, no shift or flip is tried on single terms: there are too many. */
    MOST_SEARCHED_TERMS = 64,

    /* Wrong elements to try, times the cube of the number of terms. */
    EFFORT = 1 << 16,
    FEWEST_TRIED = 8,
};

struct search {
    const struct verification *verification;
    const struct claim *claim;
    uint32_t terms;
    struct candidates *found;
    bool has_memory;
};

bool claim_has_blocks(const struct claim *claim)
{
    return max64(claim->inputs->elements, claim->observed->cells.count) > claim->call.count;
}

/* A cause that fits neither the first wrong element nor most of them counts as fitting none. */
static struct candidate try_cause(const struct search *search, struct cause cause)
{
    const struct verification *const verification = search->verification;
    const size_t tried = search->found->tried;
    struct candidate candidate = {.cause = cause};

    for (size_t each = 0; each < tried; each++) {
        const size_t index = verification->wrong.items[each * verification->wrong.count / tried];
        const enum fit fit = cause_fit(verification, &cause, index);

        if (fit != FIT_NONE) {
            candidate.example = candidate.fits == 0 ? index : candidate.example;
            candidate.fits_first |= each == 0;
            candidate.exact_fits += fit != FIT_BOUND;
            candidate.fits++;
        } else if (!candidate.fits_first && 2 * (each + 1 - candidate.fits) >= tried) {
            return (struct candidate){0};
        }
    }
    candidate.fits_most = 2 * candidate.fits > tried;
    return candidate;
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
    if (a->fits_most != b->fits_most) {
        return a->fits_most;
    }
    if (a->exact_fits != b->exact_fits) {
        return a->exact_fits > b->exact_fits;
    }
    return a->fits != b->fits ? a->fits > b->fits : a->fits_first && !b->fits_first;
}

static void add(struct search *search, const struct candidate *candidate)
{
    if (candidate->fits > 0) {
        search->has_memory &= ARRAY_ADD(&search->found->list, *candidate);
    }
}

static void try_on_result(struct search *search, struct cause cause)
{
    cause.term = WHOLE_RESULT;
    const struct candidate candidate = try_cause(search, cause);

    add(search, &candidate);
}

/* Makes one candidate of the ranks that fit best. */
static void try_on_each_term(struct search *search, struct cause cause)
{
    const uint32_t distinct = search->claim->call.operation == OP_COMBINE ? 1 : search->terms;
    struct candidate best = {0};
    struct candidate candidate = {0};

    for (cause.term = 0; cause.term < distinct; cause.term++) {
        /* Ranks that share a table all fare as the first does. */
        if (cause.term == 0 || search->claim->inputs->tables > 1) {
            candidate = try_cause(search, cause);
        }
        if (is_better(&candidate, &best)) {
            best = candidate;
        }
        if (!is_better(&best, &candidate) && best.rank_count++ < MOST_NAMED_RANKS) {
            best.ranks[best.rank_count - 1] =
                claim_source(search->claim, candidate.example, cause.term).rank;
        }
    }
    add(search, &best);
}

static bool searches_terms(const struct search *search)
{
    return search->terms > 1 && search->terms <= MOST_SEARCHED_TERMS;
}

static void try_wrong_terms(struct search *search)
{
    if (search->terms > 1) {
        try_on_each_term(search, (struct cause){.kind = CAUSE_MISSED});
        if (search->terms > 2) {
            try_on_each_term(search, (struct cause){.kind = CAUSE_OTHERS_MISSED});
        }
        if (search->claim->call.function == CCLO_SUM) {
            try_on_each_term(search, (struct cause){.kind = CAUSE_TWICE});
        }
        try_on_result(search, (struct cause){.kind = CAUSE_OTHER_FUNCTION});
    }
    try_on_result(search, (struct cause){.kind = CAUSE_NEVER_WRITTEN});
}

static void try_roundings(struct search *search)
{
    static const struct format formats[] = {
        {"float32", 24, 127, false}, {"float16", 11, 15, false}, {"float16", 11, 15, true},
        {"bfloat16", 8, 127, false}, {"bfloat16", 8, 127, true},
    };
    const struct job_call *const call = &search->claim->call;

    if (type_is_integer(call->type)) {
        return;
    }
    try_on_result(search, (struct cause){.kind = CAUSE_ROUNDED_INPUTS});
    for (const struct format *format = formats; format < formats + ARRAY_LENGTH(formats);
         format++) {
        if (format->digits < format_of(call->type)->digits) {
            try_on_result(search, (struct cause){.kind = CAUSE_ROUNDING, .format = format});
        }
    }
    if (call->compress) {
        try_on_result(search, (struct cause){.kind = CAUSE_NO_COMPRESSION});
    }
}

struct distances {
    ARRAY_OF(uint64_t) list;
};

static void add_distance(struct search *search, struct distances *distances, uint64_t distance)
{
    for (size_t index = 0; index < distances->list.count; index++) {
        if (distances->list.items[index] == distance) {
            return;
        }
    }
    search->has_memory &= ARRAY_ADD(&distances->list, distance);
}

static void try_shift(struct search *search, int64_t offset)
{
    const struct job_call *const call = &search->claim->call;
    const struct cause cause = {.kind = CAUSE_SHIFT, .offset = offset};
    const size_t before = search->found->list.count;

    try_on_result(search, cause);

    /* Alltoall's sender may take a block that is meant for another rank. */
    if (searches_terms(search) || (call->operation == OP_ALLTOALL && offset % call->count == 0)) {
        try_on_each_term(search, cause);
    }
    const struct candidate *const added = search->found->list.items;

    /* That the whole result moved says it all, unless one term fits more. */
    if (search->found->list.count == before + 2 && !is_better(&added[before + 1], &added[before])) {
        search->found->list.count--;
    }
}

/* The likeliest first: one place, a row, whole blocks, and then the other near places. */
static void try_shifts(struct search *search)
{
    const struct claim *const claim = search->claim;
    struct distances distances = {0};

    add_distance(search, &distances, 1);
    add_distance(search, &distances, claim->observed->columns);
    add_distance(search, &distances, claim->inputs->columns);
    for (uint64_t blocks = 1; claim_has_blocks(claim) && blocks < claim->ranks; blocks++) {
        add_distance(search, &distances, blocks * claim->call.count);
    }
    for (uint64_t near = 2; near <= NEAR_ELEMENTS; near++) {
        add_distance(search, &distances, near);
    }
    for (size_t index = 0; index < distances.list.count; index++) {
        try_shift(search, (int64_t)distances.list.items[index]);
        try_shift(search, -(int64_t)distances.list.items[index]);
    }
    free(distances.list.items);
}

static void try_flips(struct search *search, enum cclo_type type)
{
    struct cause cause = {.kind = CAUSE_FLIP, .type = type};

    for (cause.bit = 0; cause.bit < 8 * cclo_type_bytes(type); cause.bit++) {
        try_on_result(search, cause);
    }
    for (cause.bit = 0; searches_terms(search) && cause.bit < 8 * cclo_type_bytes(type);
         cause.bit++) {
        try_on_each_term(search, cause);
    }
}

/* Equals stay in the order in which they were tried. */
static void sort_best_first(struct candidate *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        const struct candidate moved = items[next];
        size_t place = next;

        for (; place > 0 && is_better(&moved, &items[place - 1]); place--) {
            items[place] = items[place - 1];
        }
        items[place] = moved;
    }
}

/* If the best fits all the wrong elements, those that do not are dropped. */
static void keep_the_best(struct candidates *found)
{
    struct candidate *const items = found->list.items;
    size_t of_kind[CAUSE_KINDS] = {0};
    size_t kept = 0;

    sort_best_first(items, found->list.count);
    for (size_t index = 0; index < found->list.count; index++) {
        if (items[0].fits == found->tried && items[index].fits < found->tried) {
            continue;
        }
        if (of_kind[items[index].cause.kind]++ < MOST_OF_A_KIND) {
            items[kept++] = items[index];
        } else {
            found->left_out++;
        }
    }
    found->list.count = kept;
}

bool candidates_find(const struct verification *verification, struct candidates *candidates)
{
    const struct claim *const claim = &verification->claim;
    const uint64_t terms = claim_terms(claim);
    struct search search = {verification, claim, (uint32_t)terms, candidates, true};

    *candidates = (struct candidates){
        .tried =
            min64(verification->wrong.count, max64(EFFORT / (terms * terms * terms), FEWEST_TRIED)),
    };
    if (candidates->tried == 0) {
        return true;
    }
    try_wrong_terms(&search);
    try_roundings(&search);
    try_shifts(&search);
    if (claim->call.compress) {
        try_flips(&search, CCLO_FLOAT16);
    }
    try_flips(&search, claim->call.type);
    keep_the_best(candidates);
    return search.has_memory;
}
