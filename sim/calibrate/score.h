/* How far a calibration's predictions are from the measurements. */
#ifndef SIM_CALIBRATE_SCORE_H
#define SIM_CALIBRATE_SCORE_H

#include "sim/calibrate/calibrate.h"

/* Of the sizes of relative errors. All are 0 without points. */
struct score {
    size_t points;
    double median;
    double mean;
    double worst;
};

enum score_kind {
    SCORE_HELD_OUT, /* these three are of the fit that did not see them */
    SCORE_HELD_OUT_SIZES,
    SCORE_HELD_OUT_RANKS,
    SCORE_FITTED, /* these two are of all points */
    SCORE_BASE,
    SCORE_KIND_COUNT,
};

struct scores {
    struct score of[SCORE_KIND_COUNT];
    ARRAY_OF(size_t) outliers;       /* points, from the worst */
    ARRAY_OF(struct error) warnings; /* reasons not to trust the fit */
};

/* Returns false when out of memory. Either way, end with scores_destroy. */
bool scores_find(const struct problem *problem, const struct calibration *calibration,
                 struct scores *scores);
void scores_destroy(struct scores *scores);

#endif
