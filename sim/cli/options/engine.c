#include "sim/cli/options/engine.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "sim/cli/report/engine.h"

#define MOST_PATIENCE (1024 * GIB)

struct option_spec firmware_option(struct engine_values *values)
{
    return words_option("firmware", "FILE[:RANKS]",
                        "your own firmware, as a shared object, or built-in (built-in)",
                        &values->firmwares);
}

struct option_spec patience_option(struct engine_values *values)
{
    return number_option("patience",
                         "cycles for which RTL may move no beat, or firmware only poll (100000)",
                         &values->patience, 1, MOST_PATIENCE);
}

struct option_spec no_interlock_option(struct engine_values *values)
{
    return flag_option("no-interlock",
                       "let your firmware's moves read what earlier ones have yet to write",
                       &values->no_interlock);
}

struct option_spec engine_option(struct engine_values *values, size_t index)
{
    const struct option_spec options[] = {
        with_variable("CCLOSIM_ENGINE",
                      words_option("engine", "NAME[:RANKS]",
                                   "model, rtl, systemc or lockstep; RANKS is like 0,2,5-7 (model)",
                                   &values->engines)),
        with_variable("CCLOSIM_PLUGIN",
                      words_option("plugin", "FILE[:RANKS]",
                                   "your own data plane, reduction unit or kernel, as a module",
                                   &values->plugins)),
        with_variable("CCLOSIM_FIRMWARE", firmware_option(values)),
        with_variable(
            "CCLOSIM_EXACT_CYCLES",
            flag_option("exact-cycles",
                        "hold a plug-in to the model's cycles, and never stall it on purpose",
                        &values->exact_cycles)),
        with_variable("CCLOSIM_PATIENCE", patience_option(values)),
        with_variable("CCLOSIM_NO_INTERLOCK", no_interlock_option(values)),
        with_variable(
            "CCLOSIM_WAVE",
            text_option("wave", "FILE", "write the RTL's signals, as .fst or .vcd", &values->wave)),
        with_variable("CCLOSIM_WAVE_RANKS",
                      text_option("wave-ranks", "RANKS", "only of these ranks (all that run RTL)",
                                  &values->wave_ranks)),
        with_variable("CCLOSIM_WAVE_CYCLES",
                      text_option("wave-cycles", "A..B",
                                  "only in this range; either end may be left out",
                                  &values->wave_cycles)),
    };

    assert(index < ARRAY_LENGTH(options));
    return values->reads_environment ? options[index] : with_variable(NULL, options[index]);
}

void engine_values_destroy(struct engine_values *values)
{
    free(values->engines.words);
    free(values->plugins.words);
    free(values->firmwares.words);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return XXH64(text ? text : "", text ? strlen(text) : 0, hash);
}

static uint64_t hash_words(uint64_t hash, const struct word_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        hash = hash_text(hash, list->words[index]);
    }
    return hash_text(hash, NULL);
}

uint64_t engine_values_hash(const struct engine_values *values)
{
    uint64_t hash = 4 * values->patience + 2 * values->no_interlock + values->exact_cycles;

    hash = hash_words(hash, &values->engines);
    hash = hash_words(hash, &values->plugins);
    hash = hash_words(hash, &values->firmwares);
    hash = hash_text(hash, values->wave);
    hash = hash_text(hash, values->wave_ranks);
    return hash_text(hash, values->wave_cycles);
}

bool engine_options_suit_algorithm(const struct engine_values *values, struct error *error)
{
    return values->firmwares.count == 0 ||
           FAIL(error,
                "--algorithm is run by the built-in firmware, so it does not go with --firmware");
}

bool engine_options_spare(const struct engine_values *values, const char *path, struct error *error)
{
    return option_spares("wave", values->wave, path, error);
}

struct engine_choices engine_choices_of(const struct engine_values *values)
{
    return (struct engine_choices){
        .engines = values->engines.words,
        .plugins = values->plugins.words,
        .firmwares = values->firmwares.words,
        .exact_cycles = values->exact_cycles,
        .patience = values->patience,
        .no_interlock = values->no_interlock,
        .wave = values->wave,
        .wave_ranks = values->wave_ranks,
        .wave_cycles = values->wave_cycles,
    };
}

struct engines *engine_options_open(const struct engine_values *values, uint32_t ranks,
                                    const char *trace_path, struct error *error)
{
    const struct engine_choices choices = engine_choices_of(values);
    struct engines *const engines = engine_options_spare(values, trace_path, error)
                                        ? engines_open(&choices, ranks, error)
                                        : NULL;

    if (!engines_spare_plugins(engines, trace_path, error)) {
        engines_close(engines, &(struct error){0});
        return NULL;
    }
    say_misspelt_ports(engines);
    say_shared_helpers(engines);
    return engines;
}

enum exit_status cli_close_engines(struct engines *engines, enum exit_status status)
{
    struct error error;

    if (status != EXIT_USAGE) {
        cli_flush();
        say_unused_reducers(engines);
        say_held_moves(engines);
    }
    if (engines_close(engines, &error)) {
        return status;
    }
    cli_say("%s", error.text);
    return status == EXIT_OK ? EXIT_USAGE : status;
}
