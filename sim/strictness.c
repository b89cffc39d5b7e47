#include "sim/strictness.h"

struct error erratum_warning(enum erratum erratum)
{
    const struct erratum_entry *const entry = &errata[erratum];
    struct error warning;

    error_set(&warning, "warning: real cards have the erratum %s here (%s)\n  %s\n  way round: %s",
              entry->name, entry->outcome, entry->cause, entry->way_round);
    return warning;
}
