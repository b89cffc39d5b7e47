/*
 * The inputs of a call, and what its results must be. It shares no code with the model: it works
 * from each operation's definition, in doubles and 64-bit integers.
 *
 * Random integers fill their whole range, and wrap. Floats have a random sign and a magnitude from
 * 1 to 2. All results are exact, except that a float sum of N terms may be off by N * epsilon *
 * sum|x|, where epsilon is that of the type on the wire. That holds for any order of addition.
 * Where the bound could pass 1/2, the inputs are small integers instead, which add exactly, and the
 * bound is 0. So a sum that misses a rank, and is off by 1 or more, is always caught.
 *
 * Other inputs may hold anything. A sum that could overflow may then come out infinite or NaN, and
 * the max of a NaN and others may be any value, since both depend on the order.
 */
#ifndef SIM_RUN_REFERENCE_H
#define SIM_RUN_REFERENCE_H

#include "sim/pattern.h"
#include "sim/run/job.h"

enum {
    REFERENCE_CHUNK = 2048
}; /* the most elements that these functions take at once */

struct reference {
    struct job_call call;
    uint32_t ranks;
    uint64_t seed;
    const struct input *const *inputs; /* for each rank; NULL, or where NULL, the call's */
};

/* Elements of any type: `integers` is used for integer types, and the rest for floats. */
struct numbers {
    uint32_t count;
    uint64_t integers[REFERENCE_CHUNK];
    double reals[REFERENCE_CHUNK];
    double bounds[REFERENCE_CHUNK];
};

/* Input N is rank N's source, and input `ranks` + N its second operand. It is one of these two. */
const void *reference_given(const struct reference *reference, uint32_t input);
struct pattern reference_pattern(const struct reference *reference, uint32_t input);

/* Part of an input. */
void reference_input(const struct reference *reference, uint32_t input, uint64_t first,
                     uint32_t count, void *elements);

void reference_result(const struct reference *reference, uint32_t rank, uint64_t first,
                      uint32_t count, struct numbers *expected);

/* Whether every rank that has a result has the same. */
bool reference_is_same_everywhere(const struct reference *reference);

/* comparison.c */

/* Of one element. A bcast's input is its root's result too, and so may have met the wire. */
bool reference_is_input_kept(const struct job_call *call, const void *before, const void *after);

/* Returns how many elements are wrong, and the position of the first. */
uint32_t reference_compare(const struct reference *reference, const struct numbers *expected,
                           const void *elements, uint32_t *first_wrong);

/* "is X, and should be Y" */
void reference_describe(const struct reference *reference, const struct numbers *expected,
                        const void *elements, uint32_t position, char *text, size_t text_bytes);

#endif
