/* What may have made an element wrong. That a cause fits is no proof of it. */
#ifndef SIM_VERIFY_CAUSE_H
#define SIM_VERIFY_CAUSE_H

#include "sim/verify/verify.h"

#define WHOLE_RESULT UINT32_MAX

enum cause_kind {
    CAUSE_MISSED,
    CAUSE_OTHERS_MISSED,
    CAUSE_TWICE,
    CAUSE_NEVER_WRITTEN,
    CAUSE_OTHER_FUNCTION,
    CAUSE_ROUNDED_INPUTS,
    CAUSE_ROUNDING,
    CAUSE_NO_COMPRESSION,
    CAUSE_SHIFT,
    CAUSE_FLIP,
    CAUSE_KINDS,
};

struct cause {
    enum cause_kind kind;
    uint32_t term;               /* the one that it struck, or WHOLE_RESULT */
    int64_t offset;              /* of a shift: where the data came from, in elements */
    const struct format *format; /* of rounding */
    enum cclo_type type;         /* of a flip: the elements', or the wire's */
    uint32_t bit;
};

/* Whether the observed element could have come out, had this happened. */
enum fit cause_fit(const struct verification *verification, const struct cause *cause,
                   size_t index);

#endif
