/* Runs a job on a testbed, from opening the cards to closing them, and checks all that it did. */
#ifndef SIM_RUN_RUNNER_H
#define SIM_RUN_RUNNER_H

#include "sim/run/job.h"
#include "sim/run/outcome.h"

/*
 * Each `run` has inputs of its own, so that no result can pass by being left from the run before.
 * A run that hangs is killed, and the cards are left as they are for the next. After a halt
 * there can be no next.
 * Returns false when out of memory. Either way, end with outcome_destroy.
 */
bool run_job(struct testbed *testbed, const struct job *job, uint32_t run, struct outcome *outcome);

#endif
