/* Writes expected values, as few entries as keep their order. */
#ifndef SIM_SCENARIO_WRITE_VALUES_H
#define SIM_SCENARIO_WRITE_VALUES_H

#include "sim/scenario/emitter.h"
#include "sim/scenario/format.h"

/* With its key. */
void write_tag(struct emitter *emitter, uint32_t tag);

/* The keys `wrong` and `state` for a STEP_EXPECT, within a mapping that has been begun. */
void write_values(struct emitter *emitter, const struct step *step, uint32_t ranks);

#endif
