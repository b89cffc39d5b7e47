#include "sim/recording.h"

#include <stdlib.h>

struct trace_writer *recording_start(struct cluster *cluster, const char *path,
                                     enum recorded_hosts hosts, struct error *error)
{
    const struct cluster_config *const config = &cluster->config;
    char *const settings = settings_write(config, hosts);

    if (!settings) {
        error_set(error, "out of memory");
        return NULL;
    }
    const struct trace_header header = {
        .ranks = config->ranks,
        .exchange_bytes = config->card.exchange_bytes,
        .clock_period = config->card.timing.clock_period,
        .settings = settings,
    };
    struct trace_writer *const writer = trace_writer_create(path, &header, error);

    free(settings);
    if (writer) {
        cluster->runtime.tracer = trace_writer_tracer(writer);
    }
    return writer;
}
