/* `--pcap`, `--counters` and `--plot` with their kin, for the commands that simulate. */
#ifndef SIM_CLI_OPTIONS_WATCH_H
#define SIM_CLI_OPTIONS_WATCH_H

#include "sim/cli/options/engine.h"
#include "sim/cli/options/network.h"
#include "sim/cli/picture.h"

/* As typed. Zero it first. */
struct watch_values {
    bool reads_environment; /* set it before making the options */
    const char *pcap;
    const char *pcap_links;
    uint64_t pcap_snap;
    uint64_t counters;
    const char *plot;
};

struct option_spec watch_option(struct watch_values *values, size_t index);

/* Their entries in a table of options. */
#define CAPTURE_OPTIONS(values)                                                                    \
    watch_option(values, 0), watch_option(values, 1), watch_option(values, 2)
#define COUNTER_OPTIONS(values) watch_option(values, 3), watch_option(values, 4)

/* Checks them against each other, and that they spare the topology, the wave and the plug-ins. */
bool watch_options_check(const struct watch_values *values, const struct network_values *network,
                         const struct engine_values *engine_values, const struct engines *engines,
                         struct error *error);

/* Fails if they would write over this file, which need not exist yet. NULL passes. */
bool watch_options_spare(const struct watch_values *values, const char *path, struct error *error);

/* The same for two that choose the same of a capture, and 0 without one. */
uint64_t watch_values_hash(const struct watch_values *values);

#endif
