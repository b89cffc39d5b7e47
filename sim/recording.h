/* Records what a cluster does in a trace file, with all that it takes to build it again. */
#ifndef SIM_RECORDING_H
#define SIM_RECORDING_H

#include "sim/settings.h"
#include "traces/writer.h"

/*
 * Becomes the cluster's tracer. Call it before anything has happened, and trace_writer_close once
 * nothing more will. Returns NULL on failure.
 */
struct trace_writer *recording_start(struct cluster *cluster, const char *path,
                                     enum recorded_hosts hosts, struct error *error);

#endif
