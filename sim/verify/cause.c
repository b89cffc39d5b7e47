#include "sim/verify/cause.h"

#include "sim/element.h"

static bool fits(const struct reduction *reduction, const struct observation *observation)
{
    return reduction_fit(reduction, observation) != FIT_NONE;
}

/* Puts a value in the place of all the terms. */
static void replace_result(struct reduction *reduction, struct value value)
{
    reduction->format = format_of(reduction->type);
    reduction->terms[0] = (struct term){value, 0};
    reduction->count = 1;
}

/* Libraries differ in what they round: each step, the terms, those that travel, or the result. */
static bool rounding_fits(const struct verification *verification, const struct format *narrow,
                          size_t index, const struct observation *observation)
{
    struct reduction reduction = reduction_at(verification, index, ALLOW_EVIDENT);
    const uint32_t own = reduction.count > 1 ? verification->claim.rank % reduction.count : 0;
    const struct term own_term = reduction.terms[own];

    reduction.format = narrow;
    if (fits(&reduction, observation)) {
        return true;
    }
    reduction.format = format_of(reduction.type);
    const double result = reduction_result(&reduction).real;

    for (uint32_t term = 0; term < reduction.count; term++) {
        const double real = format_round(narrow, reduction.terms[term].value.real);

        reduction.terms[term] = (struct term){.value.real = real};
    }
    if (fits(&reduction, observation)) {
        return true;
    }
    reduction.terms[own] = own_term;
    return (reduction.count > 1 && fits(&reduction, observation)) ||
           observation_covers(observation, format_round(narrow, result));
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
static bool result_flip_fits(const struct cause *cause, struct reduction *reduction,
                             const struct observation *observation)
{
    const struct value before = flipped(cause, observation->value);
    const bool is_of_type =
        type_round(cause->type, observation->value.real) == observation->value.real;

    if (is_of_type && fits(reduction, &(struct observation){before, {before.real, before.real}})) {
        return true;
    }
    replace_result(reduction, flipped(cause, reduction_result(reduction)));
    return fits(reduction, observation);
}

bool cause_fits(const struct verification *verification, const struct cause *cause, size_t index)
{
    const struct observation observation = observation_at(verification, index, ALLOW_EVIDENT);
    struct reduction reduction = reduction_at(
        verification, index, cause->kind == CAUSE_ROUNDED_INPUTS ? ALLOW_POSSIBLE : ALLOW_EVIDENT);
    struct term *const terms = reduction.terms;

    switch (cause->kind) {
    case CAUSE_MISSED:
        terms[cause->term] = terms[--reduction.count];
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
        return rounding_fits(verification, cause->format, index, &observation);
    case CAUSE_NO_COMPRESSION:
        reduction.format = format_of(reduction.type);
        break;
    case CAUSE_SHIFT:
        return shift(verification, cause, index, &reduction) && fits(&reduction, &observation);
    case CAUSE_FLIP:
        if (cause->term == WHOLE_RESULT) {
            return result_flip_fits(cause, &reduction, &observation);
        }
        terms[cause->term].value = flipped(cause, terms[cause->term].value);
        break;
    default:
        break;
    }
    return fits(&reduction, &observation);
}
