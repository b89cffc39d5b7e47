/* What `cclosim verify` prints. */
#ifndef SIM_CLI_VERIFY_REPORT_H
#define SIM_CLI_VERIFY_REPORT_H

#include "sim/verify/candidates.h"

void verify_print_text(const struct verification *verification,
                       const struct candidates *candidates);
void verify_print_json(const struct verification *verification,
                       const struct candidates *candidates);

/* The two share these. */

enum {
    WRONG_ELEMENTS_SHOWN = 6
};

enum method {
    METHOD_EXACT,
    METHOD_ALL_ORDERS,
    METHOD_BOUND,
};

struct phrase {
    char text[256];
};

enum method method_of(const struct verification *verification);
struct short_text value_text(enum cclo_type type, struct value value);
struct value expected_at(const struct verification *verification, size_t index);
struct phrase candidate_text(const struct claim *claim, const struct candidate *candidate);

#endif
