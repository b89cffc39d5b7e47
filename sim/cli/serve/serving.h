/* What `cclosim serve`, `cclosim exec` and `cclo_emu` share. */
#ifndef SIM_CLI_SERVE_SERVING_H
#define SIM_CLI_SERVE_SERVING_H

#include "sim/cli/options/algorithm.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/options/errata.h"
#include "sim/cli/options/network.h"
#include "sim/cli/watching.h"
#include "sim/server/server.h"

enum {
    DEFAULT_PORT = 5500
};

/* As typed. Start with serving_defaults, and end with serving_values_destroy. */
struct serving_values {
    uint64_t ranks; /* 0 until it is given, or serving_configure chooses it */
    uint32_t usual_ranks;
    uint64_t port;
    uint64_t stack;
    uint64_t log_level;
    uint64_t fail_on_hang;
    uint64_t hang_timeout_ms;
    const char *trace;
    const char *algorithm_path;
    struct loaded_algorithm *algorithm;
    struct errata_values errata;
    struct network_values network;
    struct engine_values engines;
    struct watch_values watch;
    struct cluster_config cluster; /* what serving_configure makes of `network` */
};

struct serving_values serving_defaults(uint32_t ranks, enum network_stack stack);
void serving_values_destroy(struct serving_values *values);

struct option_spec port_option(struct serving_values *values);
struct option_spec stack_option(struct serving_values *values);
struct option_spec log_level_option(struct serving_values *values);
struct option_spec fail_on_hang_option(struct serving_values *values);
struct option_spec hang_timeout_option(struct serving_values *values);

/* The entries of a table of options that they all have last. All can be set from outside. */
#define SERVING_OPTIONS(values)                                                                    \
    fail_on_hang_option(values), hang_timeout_option(values),                                      \
        with_variable("CCLOSIM_TRACE",                                                             \
                      text_option("trace", "FILE", "record every event", &(values)->trace)),       \
        CAPTURE_OPTIONS(&(values)->watch),                                                         \
        with_variable("CCLOSIM_REVISION", revision_option(&(values)->errata)),                     \
        with_variable("CCLOSIM_ENACT", enact_option(&(values)->errata)),                           \
        with_variable("CCLOSIM_IGNORE_ERRATA", ignore_errata_option(&(values)->errata)),           \
        with_variable("CCLOSIM_FAIL_ON_ERRATA", fail_on_errata_option(&(values)->errata)),         \
        with_variable("CCLOSIM_FAIL_ON_FINDINGS", fail_on_findings_option(&(values)->errata)),     \
        NETWORK_OPTIONS(&(values)->network), network_seed_option(&(values)->network),              \
        with_variable("CCLOSIM_ALGORITHM", algorithm_option(&(values)->algorithm_path)),           \
        ENGINE_OPTIONS(&(values)->engines)

/* Fills in all but the note function and the engines. Prints any error. */
bool serving_configure(struct serving_values *values, struct server_config *config);

/* Prints any error, and then returns NULL. */
struct engines *serving_open_engines(const struct serving_values *values, errata_set enacted);

/* Starts the capture and the trace, where they are asked for. Call it before the first turn. */
bool serving_start_records(struct server *server, const struct serving_values *values,
                           struct watching *watching, struct error *error);

/* Finishes the server and those files. Prints any error, and then returns false. */
bool serving_finish(struct server *server, struct watching *watching);

void serving_mention_stack(enum network_stack stack, uint64_t log_level);

/* Allows all the descriptors that it may have, and writes to a client that has gone. */
void serving_raise_limits(void);

/*
 * Readies the process to be a server, before it has threads. Returns a descriptor that can be read
 * when SIGINT or SIGTERM has come, or prints the error and returns -1.
 */
int serving_prepare_process(void);

#endif
