/* Single elements of the five types. This shares no code with the model, whose results it judges.
 */
#ifndef SIM_ELEMENT_H
#define SIM_ELEMENT_H

#include "host/cclo.h"

static inline bool type_is_integer(enum cclo_type type)
{
    return type == CCLO_INT32 || type == CCLO_INT64;
}

/* Of a floating type. */
double type_epsilon(enum cclo_type type);

double half_value(uint16_t bits);

/* To the nearest, ties to even. */
uint16_t half_bits(double value);

/* The nearest value of a floating type. */
double type_round(enum cclo_type type, double value);

/* Wraps to the width of an integer type. */
static inline int64_t type_wrap(enum cclo_type type, uint64_t integer)
{
    return type == CCLO_INT32 ? (int32_t)integer : (int64_t)integer;
}

/* Of an integer type. */
static inline int64_t element_integer(enum cclo_type type, const void *elements, size_t index)
{
    return type == CCLO_INT32 ? ((const int32_t *)elements)[index]
                              : ((const int64_t *)elements)[index];
}

/* Of any type. */
static inline double element_real(enum cclo_type type, const void *elements, size_t index)
{
    if (type == CCLO_FLOAT32) {
        return ((const float *)elements)[index];
    }
    if (type == CCLO_FLOAT64) {
        return ((const double *)elements)[index];
    }
    return type == CCLO_FLOAT16 ? half_value(((const uint16_t *)elements)[index])
                                : (double)element_integer(type, elements, index);
}

/* These store `count` values as elements: of an integer type, and of a floating type. */
void elements_from_integers(enum cclo_type type, const uint64_t *integers, size_t count,
                            void *elements);
void elements_from_reals(enum cclo_type type, const double *reals, size_t count, void *elements);

#endif
