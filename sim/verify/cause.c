#include "sim/verify/cause.h"

#include <string.h>

#include "sim/element.h"

static enum fit fit_of(const struct reduction *reduction, const struct observation *observation)
{
    const enum fit fit = reduction_fit(reduction, observation);

    return fit == FIT_BOUND && sum_usually_gives(reduction, observation) ? FIT_ORDER : fit;
}

static enum fit better(enum fit a, enum fit b)
{
    return a > b ? a : b;
}

/* Puts a value in the place of all the terms. */
static void replace_result(struct reduction *reduction, struct value value)
{
    reduction->format = format_of(reduction->type);
    reduction->terms[0] = (struct term){value, 0};
    reduction->count = 1;
}

/* Libraries differ in what they round: each step, the terms, those that travel, or the result. */
static enum fit rounding_fit(const struct verification *verification, const struct format *narrow,
                             size_t index, const struct observation *observation)
{
    struct reduction reduction = reduction_at(verification, index, ALLOW_EVIDENT);
    const uint32_t own = reduction.count > 1 ? verification->claim.rank % reduction.count : 0;
    const struct term own_term = reduction.terms[own];

    reduction.format = narrow;
    enum fit fit = fit_of(&reduction, observation);

    reduction.format = format_of(reduction.type);
    if (fit > FIT_BOUND ||
        observation_covers(observation, format_round(narrow, reduction_result(&reduction).real))) {
        return FIT_ORDER;
    }
    for (uint32_t term = 0; term < reduction.count; term++) {
        const double real = format_round(narrow, reduction.terms[term].value.real);

        reduction.terms[term] = (struct term){.value.real = real};
    }
    fit = better(fit, fit_of(&reduction, observation));
    reduction.terms[own] = own_term;
    return reduction.count > 1 ? better(fit, fit_of(&reduction, observation)) : fit;
}

/* Gives false if there is no element at that offset. */
static bool shift(const struct verification *verification, const struct cause *cause, size_t index,
                  struct reduction *reduction)
{
    const struct claim *const claim = &verification->claim;
    const uint64_t offset = (uint64_t)cause->offset;

    if (cause->term == WHOLE_RESULT && index + offset < claim->observed->cells.count) {
        *reduction = reduction_at(verification, index + offset, ALLOW_EVIDENT);
        return true;
    }
    for (uint32_t term = 0; term < reduction->count; term++) {
        if (cause->term == WHOLE_RESULT || cause->term == term) {
            struct source source = claim_source(claim, index, term);

            source.index += offset;
            if (source.index >= claim->inputs->elements) {
                return false;
            }
            reduction->terms[term] = term_from(verification, source, ALLOW_EVIDENT);
        }
    }
    return true;
}

static struct value flipped(const struct cause *cause, struct value value)
{
    const uint64_t mask = UINT64_C(1) << cause->bit;

    if (type_is_integer(cause->type)) {
        return (struct value){.integer = type_wrap(cause->type, (uint64_t)value.integer ^ mask)};
    }
    if (cause->type == CCLO_FLOAT16) {
        return (struct value){.real = half_value(half_bits(value.real) ^ (uint16_t)mask)};
    }
    if (cause->type == CCLO_FLOAT32) {
        union {
            float real;
            uint32_t bits;
        } single = {(float)value.real};

        single.bits ^= (uint32_t)mask;
        return (struct value){.real = single.real};
    }
    union {
        double real;
        uint64_t bits;
    } wide = {value.real};

    wide.bits ^= mask;
    return (struct value){.real = wide.real};
}

/*
 * Flipping the observed value back covers every order of a sum. Flipping the expected one covers an
 * observed value whose low bits were lost in print.
 */
static enum fit result_flip_fit(const struct cause *cause, struct reduction *reduction,
                                const struct observation *observation)
{
    const struct value before = flipped(cause, observation->value);
    const bool is_of_type =
        type_round(cause->type, observation->value.real) == observation->value.real;
    const struct observation unflipped = {before, {before.real, before.real}};
    const enum fit fit = is_of_type ? fit_of(reduction, &unflipped) : FIT_NONE;

    replace_result(reduction, flipped(cause, reduction_result(reduction)));
    return better(fit, fit_of(reduction, observation));
}

enum fit cause_fit(const struct verification *verification, const struct cause *cause, size_t index)
{
    const struct observation observation = observation_at(verification, index, ALLOW_EVIDENT);
    struct reduction reduction = reduction_at(
        verification, index, cause->kind == CAUSE_ROUNDED_INPUTS ? ALLOW_POSSIBLE : ALLOW_EVIDENT);
    struct term *const terms = reduction.terms;

    switch (cause->kind) {
    case CAUSE_MISSED:
        reduction.count--;
        memmove(&terms[cause->term], &terms[cause->term + 1],
                (reduction.count - cause->term) * sizeof *terms);
        break;
    case CAUSE_OTHERS_MISSED:
        terms[0] = terms[cause->term];
        reduction.count = 1;
        break;
    case CAUSE_TWICE:
        terms[reduction.count++] = terms[cause->term];
        break;
    case CAUSE_NEVER_WRITTEN:
        replace_result(&reduction, (struct value){0});
        break;
    case CAUSE_OTHER_FUNCTION:
        reduction.function = reduction.function == CCLO_SUM ? CCLO_MAX : CCLO_SUM;
        break;
    case CAUSE_ROUNDING:
        return rounding_fit(verification, cause->format, index, &observation);
    case CAUSE_NO_COMPRESSION:
        reduction.format = format_of(reduction.type);
        break;
    case CAUSE_SHIFT:
        if (!shift(verification, cause, index, &reduction)) {
            return FIT_NONE;
        }
        break;
    case CAUSE_FLIP:
        if (cause->term == WHOLE_RESULT) {
            return result_flip_fit(cause, &reduction, &observation);
        }
        terms[cause->term].value = flipped(cause, terms[cause->term].value);
        break;
    default:
        break;
    }
    return fit_of(&reduction, &observation);
}
