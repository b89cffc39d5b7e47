/* The settings in a trace's header: a line for each, the graph, each scripted fault and the
 * algorithm. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "core/text_stream.h"
#include "net/fault_text.h"
#include "net/graph.h"
#include "sim/algorithm/loaded.h"
#include "sim/engines.h"
#include "sim/firmware/record.h"
#include "sim/settings_table.h"

#define ALGORITHM_NAME_PREFIX "algorithm=" /* only for people */
#define GRAPH_PREFIX          "graph="
#define FAULT_PREFIX          "fault_" /* and a number, so that `diff` can tell the lines apart */

enum {
    MOST_EXCHANGE_BYTES = 64 << 20
};

static bool write_algorithm(const struct loaded_algorithm *loaded, FILE *out)
{
    const char *const name = loaded->algorithm->name;
    struct description harmless = {""};

    line_add_text(&harmless, (const uint8_t *)name, strlen(name));
    fprintf(out, ALGORITHM_NAME_PREFIX "%.100s (%s)\n" ALGORITHM_FILE_PREFIX, harmless.text,
            hex_digest(XXH64(loaded->text.bytes, loaded->text.length, 0)).text);
    return algorithm_pack(loaded, out) && fputc('\n', out) != EOF;
}

static bool write_lines(const struct setting_values *values, FILE *out)
{
    const struct fabric_config *const fabric = &values->cluster.fabric;

    for (const struct setting *setting = setting_table; setting->name; setting++) {
        fprintf(out, "%s=%s\n", setting->name, setting_text(setting, values).text);
    }
    for (uint32_t index = 0; index < fabric->faults.count; index++) {
        fprintf(out, FAULT_PREFIX "%u=%s\n", index + 1,
                fault_text(&fabric->faults.script[index]).text);
    }
    if (fabric->topology.graph) {
        fputs(GRAPH_PREFIX, out);
        graph_write(fabric->topology.graph, out);
        fputc('\n', out);
    }
    return !values->cluster.algorithm || write_algorithm(values->cluster.algorithm, out);
}

char *settings_write(const struct cluster_config *config, enum recorded_hosts hosts)
{
    struct setting_values values = {*config, hosts};
    char *text = NULL;
    size_t length = 0;
    FILE *const out = text_stream_open(&text, &length);

    if (!out) {
        return NULL;
    }
    settings_use_topology(&values.cluster.fabric.topology, config->fabric.topology.kind);
    const bool ok = write_lines(&values, out);

    firmware_record_write(engines_firmwares(config->engines), config->ranks, out);
    if (fclose(out) != 0 || !ok) {
        free(text);
        return NULL;
    }
    return text;
}

static bool read_line(const char *line, struct setting_values *values, struct error *error)
{
    struct fabric_config *const fabric = &values->cluster.fabric;
    const char *const equals = strchr(line, '=');

    if (text_starts_with(line, ALGORITHM_NAME_PREFIX)) {
        return true;
    }
    if (equals && is_packed_setting(line)) {
        algorithm_unload((struct loaded_algorithm *)values->cluster.algorithm);
        values->cluster.algorithm = algorithm_unpack(equals + 1, error);
        return values->cluster.algorithm != NULL;
    }
    if (equals && text_starts_with(line, GRAPH_PREFIX)) {
        free((void *)fabric->topology.graph);
        fabric->topology.graph = graph_parse(equals + 1, error);
        return fabric->topology.graph != NULL;
    }
    if (equals && text_starts_with(line, FAULT_PREFIX)) {
        return fault_script_add(&fabric->faults, equals + 1, error);
    }
    return text_starts_with(line, FIRMWARE_PREFIX) || setting_assign(line, true, values, error);
}

static bool read_lines(const char *text, struct setting_values *values, struct error *error)
{
    char *const copy = strdup(text);
    char *rest = NULL;
    bool ok = true;

    if (!copy) {
        return FAIL(error, "out of memory");
    }
    for (const char *line = strtok_r(copy, "\n", &rest); ok && line;
         line = strtok_r(NULL, "\n", &rest)) {
        ok = read_line(line, values, error);
    }
    free(copy);
    return ok;
}

static bool check_header(const struct trace_header *header, struct error *error)
{
    if (header->ranks < 1 || header->ranks > MAX_RANKS) {
        return FAIL(error, "a cluster cannot have %u ranks", header->ranks);
    }
    if (header->exchange_bytes < REAL_EXCHANGE_BYTES ||
        header->exchange_bytes > MOST_EXCHANGE_BYTES ||
        header->exchange_bytes % sizeof(uint32_t) != 0) {
        return FAIL(error, "exchange memory cannot have %u bytes", header->exchange_bytes);
    }
    return (header->clock_period >= LEAST_CLOCK_PS && header->clock_period <= MOST_CLOCK_PS) ||
           FAIL(error, "a cycle cannot last %" PRIu64 " ps", header->clock_period);
}

/* What the first traces do not name: they were made on a lossless fabric, with the first timing. */
static struct cluster_config earliest_cluster(const struct trace_header *header)
{
    struct cluster_config config = cluster_default_config(header->ranks);

    settings_use_profile(&config, PROFILE_U55C_1);
    config.card.exchange_bytes = header->exchange_bytes;
    config.card.timing.clock_period = header->clock_period;
    config.card.timing.firmware.charges_only_words = true;
    config.fabric.nic.has_timers = false;
    config.fabric.switches.port_buffer_bytes = 0;
    config.fabric.congestion = 0;
    return config;
}

bool settings_read(const struct trace_header *header, struct cluster_config *config,
                   enum recorded_hosts *hosts, struct error *error)
{
    struct setting_values values = {earliest_cluster(header), HOSTS_LOCAL};
    const bool ok = check_header(header, error) && read_lines(header->settings, &values, error) &&
                    (values.cluster.card.timing.clock_period == header->clock_period ||
                     FAIL(error, "it gives two clock periods")) &&
                    settings_check(&values.cluster, error);

    if (!ok) {
        settings_release(&values.cluster);
        return false;
    }
    *config = values.cluster;
    *hosts = values.hosts;
    return true;
}

void settings_release(struct cluster_config *config)
{
    free((void *)config->fabric.topology.graph);
    config->fabric.topology.graph = NULL;
    algorithm_unload((struct loaded_algorithm *)config->algorithm);
    config->algorithm = NULL;
}
