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
    errata_set suspects;  /* predicted, but they cannot be enacted */

    /* If reproduced. */
    errata_set causes;        /* the fewest that give the symptoms: none if faultless cards do */
    errata_set actual_causes; /* the same, with each stand-in replaced by what acted in the base */
    errata_set alternatives[MOST_ALTERNATIVES]; /* as small, or with stand-ins for one */
    uint32_t alternative_count;
    errata_set acted; /* both sets of causes, and all that changed the failing run */
    errata_set damage;
    errata_set hiding;
    const struct experiment *without[ERRATUM_COUNT]; /* for each that acted: the base less it */
    struct experiment reprogrammed;                  /* has no runs if there is only one */
    struct experiment repeated;                      /* with one more run, if all were right */

    /* If not. */
    const struct experiment *closest; /* a part of the base that comes nearer, or NULL */

    ARRAY_OF(struct experiment *) experiments;
};

/* Adds to the logs' assumptions. Returns false when out of memory. Either way, destroy it. */
bool diagnose(struct logs *logs, const struct question *question, struct diagnosis *diagnosis);
void diagnosis_destroy(struct diagnosis *diagnosis);

/* The causes that would give a symptom which in the base came from others. */
static inline errata_set stand_ins(const struct diagnosis *diagnosis)
{
    return diagnosis->causes & ~diagnosis->actual_causes;
}

/* The status that a run has if it goes as it was logged. `run` is among the scenario's. */
enum run_status logged_status(const struct diagnosis *diagnosis, uint32_t run);

/* The names, with `separator` between them, or "none". */
struct error errata_list(errata_set set, const char *separator);

#endif
