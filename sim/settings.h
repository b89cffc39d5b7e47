/*
 * The numbers of a cluster by name, as traces store them and as users change them. Each has a range
 * within which the model is safe.
 */
#ifndef SIM_SETTINGS_H
#define SIM_SETTINGS_H

#include "core/error.h"
#include "sim/cluster.h"
#include "traces/header.h"

/* What made the requests of a trace. */
enum recorded_hosts {
    HOSTS_LOCAL,  /* programs in this process, whose every wait is in the trace */
    HOSTS_SOCKET, /* outside programs, which may wait for each other unseen */
};

enum profile {
    PROFILE_DEFAULT,
    PROFILE_IDEAL, /* firmware, memories, stacks and switch take as little time as they can */
};

/* By enum profile, and then NULL. */
extern const char *const profile_names[];

/* Replaces all of the timing. */
void settings_use_profile(struct cluster_config *config, enum profile profile);

/* Changes one number of the timing, given as "name=value". */
bool settings_assign(struct cluster_config *config, const char *assignment, struct error *error);

/* The lines of trace_header.settings, which the caller frees. NULL when out of memory. */
char *settings_write(const struct cluster_config *config, enum recorded_hosts hosts);

/* A setting that the header lacks takes its default. */
bool settings_read(const struct trace_header *header, struct cluster_config *config,
                   enum recorded_hosts *hosts, struct error *error);

#endif
