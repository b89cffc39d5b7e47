/* Why a run failed, in terms that stay the same whichever ranks and cycles it befalls. */
#ifndef SIM_EXPLORE_CAUSE_H
#define SIM_EXPLORE_CAUSE_H

#include "sim/scenario/scenario.h"
#include "sim/strictness.h"

enum cause_origin {
    ORIGIN_CARDS,
    ORIGIN_FABRIC,
    ORIGIN_STRICTNESS,  /* it went as expected, but for a warning that counts as a failure */
    ORIGIN_EXPECTATION, /* nothing is amiss but that the scenario expects something else */
};

struct cause {
    enum run_status status;
    enum cause_origin origin;
    char name[64]; /* fit for a file's name */
    char words[200];
};

/* A run that did not go as it should, with the cards as it left them. */
struct evidence {
    const struct scenario_run *run;
    const struct outcome *outcome;
    const struct cluster *cluster;
    const struct strictness *strictness;
    uint32_t usual_monitors; /* a bit for each that also reports when all goes well */
    bool has_corruption;     /* a damaged packet has got into a card, in this run or before */
};

struct cause cause_of(const struct evidence *evidence);

bool cause_is_same(const struct cause *a, const struct cause *b);

#endif
