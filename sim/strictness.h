/* What becomes of a predicted erratum and of a monitor's finding: a warning, or a failure too. */
#ifndef SIM_STRICTNESS_H
#define SIM_STRICTNESS_H

#include "model/errata/errata.h"

struct engines;

struct strictness {
    errata_set ignored;
    bool fails_on_errata;
    bool fails_on_findings;
};

static inline bool strictness_fails(const struct strictness *strictness, errata_set predicted,
                                    uint64_t findings)
{
    return (strictness->fails_on_errata && (predicted & ~strictness->ignored)) ||
           (strictness->fails_on_findings && findings > 0);
}

/* Names the erratum, with its outcome, its cause and a way round. `engines` may be NULL. */
struct error erratum_warning(enum erratum erratum, const struct engines *engines);

#endif
