/* `--engine`, `--plugin`, `--firmware` and `--wave` with their kin, for the commands that simulate.
 */
#ifndef SIM_CLI_OPTIONS_ENGINE_H
#define SIM_CLI_OPTIONS_ENGINE_H

#include "sim/cli/cli.h"
#include "sim/cli/options/options.h"
#include "sim/engines.h"

/* As typed. Zero it first, and end with engine_values_destroy. */
struct engine_values {
    bool reads_environment; /* set it before making the options */
    struct word_list engines;
    struct word_list plugins;
    struct word_list firmwares;
    uint64_t exact_cycles;
    uint64_t patience;
    uint64_t no_interlock;
    const char *wave;
    const char *wave_ranks;
    const char *wave_cycles;
};

struct option_spec engine_option(struct engine_values *values, size_t index);

struct option_spec firmware_option(struct engine_values *values);
struct option_spec patience_option(struct engine_values *values);
struct option_spec no_interlock_option(struct engine_values *values);

/* Their entries in a table of options. */
#define ENGINE_OPTIONS(values)                                                                     \
    engine_option(values, 0), engine_option(values, 1), engine_option(values, 2),                  \
        engine_option(values, 3), engine_option(values, 4), engine_option(values, 5),              \
        engine_option(values, 6), engine_option(values, 7), engine_option(values, 8)

void engine_values_destroy(struct engine_values *values);

/* They point into the values. */
struct engine_choices engine_choices_of(const struct engine_values *values);

/* The same for two that were typed alike. */
uint64_t engine_values_hash(const struct engine_values *values);

/* Fails if there is --firmware, since an algorithm is run by the built-in firmware. */
bool engine_options_suit_algorithm(const struct engine_values *values, struct error *error);

/* Fails if the wave would take the place of this file, which need not exist yet. NULL passes. */
bool engine_options_spare(const struct engine_values *values, const char *path,
                          struct error *error);

/* Neither the wave nor a plug-in may be the trace that is to be written, if there is one. */
struct engines *engine_options_open(const struct engine_values *values, uint32_t ranks,
                                    const char *trace_path, struct error *error);

/* Warns of unused reducers and held moves. Returns `status`, unless the wave could not be written,
 * which it says.
 */
enum exit_status cli_close_engines(struct engines *engines, enum exit_status status);

#endif
