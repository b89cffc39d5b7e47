/* Carries out the options of sim/cli/options/watch.h on a cluster. */
#ifndef SIM_CLI_WATCHING_H
#define SIM_CLI_WATCHING_H

#include "net/capture/writer.h"
#include "sim/cli/options/watch.h"
#include "sim/cluster.h"
#include "sim/counters/sampler.h"
#include "sim/counters/tally.h"

/* Each watcher is NULL unless it is asked for. */
struct watching {
    const struct watch_values *values;
    const struct fabric *fabric;
    struct capture_writer *capture;
    struct tally_keeper *tallies;
    struct sampler *sampler;
};

/* The cluster must not have run yet, and must not run after the end or a failure. */
bool watching_start(struct watching *watching, const struct watch_values *values,
                    struct cluster *cluster, struct error *error);

/*
 * Completes the files, however the simulation went, while the cluster is still there. The plot's
 * title names the subject. Warns of scripted faults that have hit nothing. Says what could not be
 * written, and then returns false.
 */
bool watching_finish(struct watching *watching, const char *subject);

/* Ends it, and writes nothing. */
void watching_abandon(struct watching *watching);

#endif
