/* Judges one rank's result of a call by the call's definition, with no simulation. */
#ifndef SIM_VERIFY_VERIFY_H
#define SIM_VERIFY_VERIFY_H

#include "sim/table/inputs.h"
#include "sim/verify/reduction.h"

/* That `observed` is the result of `rank`. It must have result_size() numbers. */
struct claim {
    struct job_call call;
    uint32_t ranks;
    uint32_t rank;
    const struct inputs *inputs;
    const struct table *observed;
};

/* What is allowed for numbers that were rounded when they were written. */
enum allowance {
    ALLOW_NOTHING,
    ALLOW_EVIDENT,
    ALLOW_POSSIBLE, /* also inputs that may just as well be exact */
};

struct verification {
    struct claim claim;
    ARRAY_OF(size_t) wrong;  /* the indices, in order */
    size_t right_as_printed; /* elements that are right only with ALLOW_EVIDENT */
    size_t right_in_one_step;
    struct precision precision; /* of the observed table */
    bool has_rounded_inputs;    /* evidently */

    void *elements; /* the observed ones */
    struct term *terms;
    double *partial_sums;
};

/* A place in a rank's source. */
struct source {
    uint32_t rank;
    uint64_t index;
};

/* Bcast's root counts as having one: its buffer stays as it was. */
uint64_t result_size(const struct job_call *call, uint32_t rank, uint32_t ranks);

/* Destroy it even if this fails. */
bool verify(const struct claim *claim, struct verification *verification, struct error *error);
void verification_destroy(struct verification *verification);

uint32_t claim_terms(const struct claim *claim);
bool claim_is_float_sum(const struct claim *claim);

/* Where a term of element `index` of the result comes from. */
struct source claim_source(const struct claim *claim, size_t index, uint32_t term);

struct term term_from(const struct verification *verification, struct source source,
                      enum allowance allowance);

/* Its terms, with room for one more, last until the next call. */
struct reduction reduction_at(const struct verification *verification, size_t index,
                              enum allowance allowance);

struct observation observation_at(const struct verification *verification, size_t index,
                                  enum allowance allowance);

#endif
