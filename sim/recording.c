#include "sim/recording.h"

#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/loaded.h"
#include "traces/format.h"

struct trace_writer *recording_start(struct cluster *cluster, const char *path,
                                     enum recorded_hosts hosts, struct error *error)
{
    const struct cluster_config *const config = &cluster->config;
    char *const settings = settings_write(config, hosts);

    if (!settings) {
        error_set(error, "out of memory");
        return NULL;
    }
    if (config->algorithm && strlen(settings) > TRACE_MAX_SETTINGS_BYTES) {
        error_set(error, "%s is too large for a trace, which holds 800 KiB of it, compressed",
                  config->algorithm->path);
        free(settings);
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
