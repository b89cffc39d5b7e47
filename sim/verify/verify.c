#include "sim/verify/verify.h"

#include <math.h>
#include <stdlib.h>

#include "sim/element.h"

enum {
    TORCH_DECIMALS = 4,
    NUMPY_DECIMALS = 8,
};

/* Takes in a value that lay just half way, although the decimal is not exact in binary. */
#define TIE_MARGIN (1 + 1e-6)

uint64_t result_size(const struct job_call *call, uint32_t rank, uint32_t ranks)
{
    return call->operation == OP_BCAST ? call->count : shape_of(call, rank, ranks).result;
}

uint32_t claim_terms(const struct claim *claim)
{
    const enum operation operation = claim->call.operation;

    if (operation == OP_REDUCE || operation == OP_ALLREDUCE || operation == OP_REDUCE_SCATTER) {
        return claim->ranks;
    }
    return operation == OP_COMBINE ? 2 : 1;
}

bool claim_is_float_sum(const struct claim *claim)
{
    return claim_terms(claim) > 1 && claim->call.function == CCLO_SUM &&
           !type_is_integer(claim->call.type);
}

struct source claim_source(const struct claim *claim, size_t index, uint32_t term)
{
    const struct job_call *const call = &claim->call;
    const uint64_t own_block = source_blocks(call, claim->ranks) > 1 ? claim->rank : 0;
    const uint64_t place = own_block * call->count + index % call->count;

    switch (call->operation) {
    case OP_COPY:
    case OP_COMBINE:
        return (struct source){claim->rank, place};
    case OP_SENDRECV:
        return (struct source){0, place};
    case OP_BCAST:
    case OP_SCATTER:
        return (struct source){call->root, place};
    case OP_GATHER:
    case OP_ALLGATHER:
    case OP_ALLTOALL:
        return (struct source){(uint32_t)(index / call->count), place};
    default:
        return (struct source){term, place};
    }
}

/* A rank's own block never meets the wire, unless it is sent or reduced with others. */
static bool is_compressed(const struct claim *claim, size_t index)
{
    const enum operation operation = claim->call.operation;

    return claim->call.compress && operation != OP_COMBINE &&
           (operation == OP_SENDRECV || claim_terms(claim) > 1 ||
            claim_source(claim, index, 0).rank != claim->rank);
}

/* Inputs are the truth, so it takes more to call them rounded than it does for a result. */
static bool is_evidently_rounded(const struct precision *input, const struct precision *observed)
{
    const bool is_fixed = input->is_uniform && input->decimals >= TORCH_DECIMALS;

    if (input->is_print) {
        return is_fixed || input->decimals >= NUMPY_DECIMALS;
    }
    return is_fixed && observed->is_uniform && observed->decimals == input->decimals &&
           (observed->last_place == input->last_place || observed->digits == input->digits);
}

static struct value value_at(enum cclo_type type, const void *elements, size_t index)
{
    return type_is_integer(type) ? (struct value){.integer = element_integer(type, elements, index)}
                                 : (struct value){.real = element_real(type, elements, index)};
}

struct term term_from(const struct verification *verification, struct source source,
                      enum allowance allowance)
{
    const struct claim *const claim = &verification->claim;
    const struct precision *const precision = &claim->inputs->precisions[source.rank];
    const struct value value =
        value_at(claim->call.type, claim->inputs->given[source.rank], source.index);

    if (allowance == ALLOW_NOTHING ||
        (allowance == ALLOW_EVIDENT &&
         !is_evidently_rounded(precision, &verification->precision))) {
        return (struct term){value, 0};
    }
    const double slack = precision_slack(precision, value.real);

    /* A value that is only passed on prints as it did before. */
    const bool prints_the_same = !claim_is_float_sum(claim) && !claim->call.compress &&
                                 slack == precision_slack(&verification->precision, value.real);

    return (struct term){value, prints_the_same ? 0 : slack * TIE_MARGIN};
}

struct reduction reduction_at(const struct verification *verification, size_t index,
                              enum allowance allowance)
{
    const struct claim *const claim = &verification->claim;
    const struct reduction reduction = {
        .type = claim->call.type,
        .function = claim->call.function,
        .format = format_of(is_compressed(claim, index) ? CCLO_FLOAT16 : claim->call.type),
        .terms = verification->terms,
        .count = claim_terms(claim),
        .partial_sums = verification->partial_sums,
    };

    for (uint32_t term = 0; term < reduction.count; term++) {
        reduction.terms[term] =
            term_from(verification, claim_source(claim, index, term), allowance);
    }
    return reduction;
}

struct observation observation_at(const struct verification *verification, size_t index,
                                  enum allowance allowance)
{
    const struct claim *const claim = &verification->claim;
    const struct value value = value_at(claim->call.type, verification->elements, index);
    const double written = claim->observed->cells.items[index].real;

    if (allowance == ALLOW_NOTHING || !verification->precision.is_rounded) {
        return (struct observation){value, {value.real, value.real}};
    }
    const double slack = precision_slack(&verification->precision, written) * TIE_MARGIN;

    return (struct observation){
        value, {fmin(value.real, written - slack), fmax(value.real, written + slack)}};
}

static enum fit fit_at(const struct verification *verification, size_t index,
                       enum allowance allowance)
{
    const struct reduction reduction = reduction_at(verification, index, allowance);
    const struct observation observation = observation_at(verification, index, allowance);

    return reduction_fit(&reduction, &observation);
}

static bool judge(struct verification *verification, size_t index)
{
    enum fit fit = fit_at(verification, index, ALLOW_NOTHING);

    if (fit == FIT_NONE &&
        (verification->precision.is_rounded || verification->has_rounded_inputs)) {
        fit = fit_at(verification, index, ALLOW_EVIDENT);
        verification->right_as_printed += fit != FIT_NONE;
    }
    verification->right_in_one_step += fit == FIT_ONE_STEP;
    return fit != FIT_NONE || ARRAY_ADD(&verification->wrong, index);
}

/* Enough digits leave just one value of the type, however they were rounded. */
static bool has_rounded_inputs(const struct verification *verification)
{
    const struct inputs *const inputs = verification->claim.inputs;
    const enum cclo_type type = verification->claim.call.type;

    for (uint32_t rank = 0; rank < inputs->tables && !type_is_integer(type); rank++) {
        for (size_t index = 0; index < inputs->elements; index++) {
            const struct term term =
                term_from(verification, (struct source){rank, index}, ALLOW_EVIDENT);

            if (type_round(type, term.value.real - term.slack) <
                type_round(type, term.value.real + term.slack)) {
                return true;
            }
        }
    }
    return false;
}

bool verify(const struct claim *claim, struct verification *verification, struct error *error)
{
    *verification = (struct verification){
        .claim = *claim,
        .precision = table_precision(claim->observed),
        .elements = table_elements(claim->observed, claim->call.type, error),
        .terms = calloc(claim_terms(claim) + 1, sizeof(struct term)),
        .partial_sums = calloc(MOST_PARTIAL_SUMS, sizeof(double)),
    };
    if (!verification->elements) {
        return false;
    }
    verification->has_rounded_inputs = has_rounded_inputs(verification);
    bool has_memory = verification->terms && verification->partial_sums;

    for (size_t index = 0; has_memory && index < claim->observed->cells.count; index++) {
        has_memory = judge(verification, index);
    }
    return has_memory || FAIL(error, "out of memory");
}

void verification_destroy(struct verification *verification)
{
    free(verification->wrong.items);
    free(verification->elements);
    free(verification->terms);
    free(verification->partial_sums);
    *verification = (struct verification){0};
}
