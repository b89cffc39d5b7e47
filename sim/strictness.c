#include "sim/strictness.h"

#include "sim/engines.h"

struct error erratum_warning(enum erratum erratum, const struct engines *engines)
{
    const struct erratum_entry *const entry = &errata[erratum];
    const bool may_not_apply = firmwares_are_loaded(engines_firmwares(engines)) &&
                               !errata_has(errata_of_driver(), erratum);
    struct error warning;

    error_set(
        &warning, "warning: real cards have the erratum %s here (%s)\n  %s\n  way round: %s%s",
        entry->name, entry->outcome, entry->cause, entry->way_round,
        may_not_apply ? "\n  this is predicted for ACCL's firmware, and yours may differ" : "");
    return warning;
}
