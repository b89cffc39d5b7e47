/* The faults of ACCL's hardware drivers. They lie between libcclo and the card, never in libcclo.
 */
#ifndef SIM_LOCAL_DRIVER_H
#define SIM_LOCAL_DRIVER_H

#include "model/errata/errata.h"

/* Those drivers write the count register only for calls that move data. */
static inline bool driver_skips_count(errata_set enacted, const struct call_words *words)
{
    return errata_has(enacted, CONFIG_COUNT_NOT_WRITTEN) &&
           (words->operation == OP_CONFIG || words->operation == OP_BARRIER ||
            words->operation == OP_NOP);
}

/* The return code that the program gets to see. */
static inline uint32_t driver_return_code(errata_set enacted, uint32_t return_code)
{
    return errata_has(enacted, RETURN_CODE_IGNORED) ? 0 : return_code;
}

#endif
