/* Finds, by experiment, which errata the logged symptoms need, and the part that each plays. */
#ifndef SIM_EXPLAIN_DIAGNOSIS_H
#define SIM_EXPLAIN_DIAGNOSIS_H

#include "sim/explain/experiment.h"
#include "sim/explain/fit.h"

enum {
    MOST_ALTERNATIVES = 8
};

struct diagnosis {
    struct staging staging;
    struct experiment base; /* with all that the cards are taken to have */
    struct reading *readings;
    struct story story;

    bool is_reproduced;
    bool shows_fault;     /* the logs themselves do */
    bool has_symptoms;    /* they show something from after a test began */
    uint32_t failing_run; /* the first of the base that is not right, or the number of runs */

    /* If reproduced. */
    errata_set causes;                          /* empty unless the logs show a fault */
    errata_set alternatives[MOST_ALTERNATIVES]; /* as small, or with stand-ins for one */
    uint32_t alternative_count;
    errata_set acted; /* the causes, and all that changed the failing run */
    errata_set damage;
    errata_set hiding;
    const struct experiment *without[ERRATUM_COUNT]; /* for each that acted: the base less it */
    struct experiment reprogrammed;                  /* has no runs if there is only one */
    struct experiment repeated;                      /* with one more run, if all were right */

    /* If not. */
    const struct experiment *closest; /* a part of the base that comes nearer, or NULL */
    errata_set suspects;              /* predicted, but they cannot be enacted */

    ARRAY_OF(struct experiment *) experiments;
};

/* Adds to the logs' assumptions. Returns false when out of memory. Either way, destroy it. */
bool diagnose(struct logs *logs, const struct question *question, struct diagnosis *diagnosis);
void diagnosis_destroy(struct diagnosis *diagnosis);

/* The names, with `separator` between them, or "none". */
struct error errata_list(errata_set set, const char *separator);

#endif
