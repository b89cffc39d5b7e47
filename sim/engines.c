#include "sim/engines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/array.h"
#include "core/file.h"
#include "core/text.h"
#include "core/vectors.h"
#include "rtl/wave.h"

enum {
    MODULE_KIND_COUNT = MODULE_KERNEL + 1
};

struct plugin {
    char *path;
    struct module *module;
};

struct rank_engine {
    struct engine_setup setup;
    const struct module *plugins[MODULE_KIND_COUNT];
    uint64_t reduced_beats;
    bool is_chosen; /* its engine was asked for by name */
};

struct engines {
    ARRAY_OF(struct plugin) plugins;
    struct module *builtin_rtl; /* each is loaded when a rank needs it */
    struct module *builtin_systemc;
    struct firmwares *firmwares;
    struct wave *wave;
    uint32_t ranks;
    struct rank_engine each[];
};

static bool find_engine(const char *name, size_t length, enum engine_kind *kind)
{
    for (*kind = 0; engine_names[*kind]; (*kind)++) {
        if (strlen(engine_names[*kind]) == length &&
            strncmp(name, engine_names[*kind], length) == 0) {
            return true;
        }
    }
    return false;
}

static bool choose_engine(struct engines *engines, const char *text, struct error *error)
{
    const size_t length = strcspn(text, ":");
    enum engine_kind kind = ENGINE_MODEL;
    struct rank_choice chosen;
    struct error cause;

    if (!find_engine(text, length, &kind)) {
        return FAIL(error, "--engine must be model, rtl, systemc or lockstep, not '%.*s'",
                    (int)length, text);
    }
    if (!parse_ranks(text[length] ? text + length + 1 : NULL, engines->ranks, &chosen, &cause)) {
        return FAIL(error, "--engine %s: %s", text, cause.text);
    }
    for (uint32_t rank = 0; rank < engines->ranks; rank++) {
        if (chosen.has[rank]) {
            engines->each[rank].setup.kind = kind;
            engines->each[rank].is_chosen = true;
        }
    }
    return true;
}

/* Cuts the ranks off, if there are any. A colon may be part of the name, so the files decide. */
static const char *split_off_ranks(char *path)
{
    char *const colon = strrchr(path, ':');

    if (!colon || access(path, F_OK) == 0) {
        return NULL;
    }
    *colon = '\0';
    if (access(path, F_OK) == 0) {
        return colon + 1;
    }
    *colon = ':';
    return NULL;
}

static bool plug_in(struct rank_engine *own, uint32_t rank, const struct module *module,
                    struct error *error)
{
    static const char *const kind_names[] = {
        [MODULE_DATAPLANE] = "data plane",
        [MODULE_REDUCER] = "reduction unit",
        [MODULE_KERNEL] = "kernel",
    };
    const enum module_kind kind = module_kind_of(module);
    const struct module **const place = &own->plugins[kind];

    if (*place) {
        return FAIL(error, "rank %u can have only one %s, and --plugin gives it %s and %s", rank,
                    kind_names[kind], module_name(*place), module_name(module));
    }
    *place = module;
    if (kind == MODULE_KERNEL || own->setup.kind != ENGINE_MODEL) {
        return true;
    }
    own->setup.kind = ENGINE_RTL;
    return !own->is_chosen ||
           FAIL(error,
                "%s is a %s, which needs RTL, and --engine puts rank %u on the model; choose rtl, "
                "systemc or lockstep",
                module_name(module), kind_names[kind], rank);
}

static bool add_plugin(struct engines *engines, const char *text, struct error *error)
{
    if (!ARRAY_ADD(&engines->plugins, (struct plugin){0})) {
        return FAIL(error, "out of memory");
    }
    struct plugin *const plugin = &engines->plugins.items[engines->plugins.count - 1];
    struct rank_choice chosen;
    struct error cause;

    plugin->path = strdup(text);
    if (!plugin->path) {
        return FAIL(error, "out of memory");
    }
    if (!parse_ranks(split_off_ranks(plugin->path), engines->ranks, &chosen, &cause)) {
        return FAIL(error, "--plugin %s: %s", text, cause.text);
    }
    plugin->module = module_load(plugin->path, error);
    bool ok = plugin->module != NULL;

    for (uint32_t rank = 0; ok && rank < engines->ranks; rank++) {
        ok = !chosen.has[rank] || plug_in(&engines->each[rank], rank, plugin->module, error);
    }
    return ok;
}

static bool add_firmware(struct engines *engines, const char *text, struct error *error)
{
    const size_t length = strlen(BUILT_IN_FIRMWARE);
    char *const path = strdup(text);
    struct rank_choice chosen;
    struct error cause;

    if (!path) {
        return FAIL(error, "out of memory");
    }
    const bool is_built_in = strncmp(text, BUILT_IN_FIRMWARE ":", length + 1) == 0;
    const char *const ranks = is_built_in ? text + length + 1 : split_off_ranks(path);
    const bool ok = parse_ranks(ranks, engines->ranks, &chosen, &cause)
                        ? firmwares_choose(engines->firmwares,
                                           is_built_in ? BUILT_IN_FIRMWARE : path, &chosen, error)
                        : FAIL(error, "--firmware %s: %s", text, cause.text);

    free(path);
    return ok;
}

static cycle patience_of(const struct engine_choices *choices)
{
    return choices->patience > 0 ? choices->patience : ENGINE_DEFAULT_PATIENCE;
}

static const struct module *builtin_for(struct engines *engines, enum engine_kind kind,
                                        struct error *error)
{
    const bool as_systemc = kind == ENGINE_SYSTEMC;
    struct module **const builtin = as_systemc ? &engines->builtin_systemc : &engines->builtin_rtl;

    if (!*builtin) {
        *builtin = module_load_builtin(as_systemc, error);
    }
    return *builtin;
}

static bool complete_setup(struct engines *engines, const struct engine_choices *choices,
                           struct rank_engine *own, struct error *error)
{
    struct engine_setup *const setup = &own->setup;

    setup->dataplane = own->plugins[MODULE_DATAPLANE];
    setup->reducer = own->plugins[MODULE_REDUCER];
    setup->reduced_beats = &own->reduced_beats;
    setup->patience = patience_of(choices);
    if (setup->kind == ENGINE_MODEL) {
        return true;
    }
    if (engines->ranks > ENGINE_MAX_RANKS) {
        return FAIL(error, "a card in RTL can be one of %s ranks at most, and there are %s",
                    grouped(ENGINE_MAX_RANKS).text, grouped(engines->ranks).text);
    }
    setup->ignores_cycles = (setup->dataplane || setup->reducer) && !choices->exact_cycles;
    if (!setup->dataplane) {
        setup->dataplane = builtin_for(engines, setup->kind, error);
    }
    return setup->dataplane != NULL;
}

static bool choose_wave_ranks(const struct engines *engines, const char *text,
                              struct rank_choice *chosen, struct error *error)
{
    struct error cause;
    bool has_any = false;

    if (!parse_ranks(text, engines->ranks, chosen, &cause)) {
        return FAIL(error, "--wave-ranks: %s", cause.text);
    }
    for (uint32_t rank = 0; rank < engines->ranks; rank++) {
        const struct rank_engine *const own = &engines->each[rank];

        chosen->has[rank] &= own->setup.kind != ENGINE_MODEL || own->plugins[MODULE_KERNEL];
        has_any |= chosen->has[rank];
    }
    return has_any ||
           FAIL(error, "--wave shows the signals of RTL, and %s runs any; add --engine rtl",
                text ? "none of --wave-ranks" : "no rank");
}

static bool open_wave(struct engines *engines, const struct engine_choices *choices,
                      struct error *error)
{
    struct wave_window window = {0, NEVER};
    struct rank_choice chosen;

    if (!choices->wave) {
        return (!choices->wave_ranks && !choices->wave_cycles) ||
               FAIL(error, "--wave-%s needs --wave", choices->wave_ranks ? "ranks" : "cycles");
    }
    if (choices->wave_cycles && !parse_cycles(choices->wave_cycles, &window.first, &window.last)) {
        return FAIL(error,
                    "--wave-cycles takes a cycle or a rising range, such as 500, 500..900, 500.. "
                    "or ..900, not '%s'",
                    choices->wave_cycles);
    }
    if (!choose_wave_ranks(engines, choices->wave_ranks, &chosen, error)) {
        return false;
    }
    if (!engines_spare_plugins(engines, choices->wave, error)) {
        return false;
    }
    engines->wave = wave_open(choices->wave, window, error);
    for (uint32_t rank = 0; rank < engines->ranks; rank++) {
        engines->each[rank].setup.wave = chosen.has[rank] ? engines->wave : NULL;
    }
    return engines->wave != NULL;
}

static bool apply_choices(struct engines *engines, const struct engine_choices *choices,
                          struct error *error)
{
    engines->firmwares = firmwares_create(
        engines->ranks, (struct firmware_manner){patience_of(choices), choices->no_interlock});
    bool ok = engines->firmwares || FAIL(error, "out of memory");

    for (const char *const *text = choices->firmwares; ok && text && *text; text++) {
        ok = add_firmware(engines, *text, error);
    }
    for (const char *const *text = choices->engines; ok && text && *text; text++) {
        ok = choose_engine(engines, *text, error);
    }
    for (const char *const *text = choices->plugins; ok && text && *text; text++) {
        ok = add_plugin(engines, *text, error);
    }
    for (uint32_t rank = 0; ok && rank < engines->ranks; rank++) {
        ok = complete_setup(engines, choices, &engines->each[rank], error);
    }
    return ok && open_wave(engines, choices, error);
}

struct engines *engines_open(const struct engine_choices *choices, uint32_t ranks,
                             struct error *error)
{
    assert(ranks >= 1 && ranks <= MAX_RANKS);
    if (!vectors_check_choice(error)) {
        return NULL;
    }
    struct engines *const engines = calloc(1, sizeof *engines + ranks * sizeof *engines->each);

    if (!engines) {
        error_set(error, "out of memory");
        return NULL;
    }
    engines->ranks = ranks;
    if (!apply_choices(engines, choices, error)) {
        engines_close(engines, error);
        return NULL;
    }
    return engines;
}

void engines_give_up_wave(struct engines *engines)
{
    wave_give_up(engines ? engines->wave : NULL);
}

bool engines_close(struct engines *engines, struct error *error)
{
    if (!engines) {
        return true;
    }
    const bool ok = wave_close(engines->wave, error);

    for (size_t index = 0; index < engines->plugins.count; index++) {
        module_unload(engines->plugins.items[index].module);
        free(engines->plugins.items[index].path);
    }
    free(engines->plugins.items);
    firmwares_destroy(engines->firmwares);
    module_unload(engines->builtin_rtl);
    module_unload(engines->builtin_systemc);
    free(engines);
    return ok;
}

const struct engine_setup *engines_setup(const struct engines *engines, uint32_t rank)
{
    static const struct engine_setup model = {
        .kind = ENGINE_MODEL,
        .patience = ENGINE_DEFAULT_PATIENCE,
    };

    assert(!engines || rank < engines->ranks);
    return engines ? &engines->each[rank].setup : &model;
}

bool engines_are_models(const struct engines *engines)
{
    return !engines ||
           (engines->plugins.count == 0 && !engines->builtin_rtl && !engines->builtin_systemc);
}

const struct firmwares *engines_firmwares(const struct engines *engines)
{
    return engines ? engines->firmwares : NULL;
}

const struct module *engines_plugin(const struct engines *engines, uint32_t rank,
                                    enum module_kind kind)
{
    assert(!engines || rank < engines->ranks);
    return engines ? engines->each[rank].plugins[kind] : NULL;
}

const struct module *engines_kernel(const struct engines *engines, uint32_t rank)
{
    return engines_plugin(engines, rank, MODULE_KERNEL);
}

uint64_t engines_reduced_beats(const struct engines *engines, uint32_t rank)
{
    assert(!engines || rank < engines->ranks);
    return engines ? engines->each[rank].reduced_beats : 0;
}

bool engines_use_of(const struct engines *engines, size_t index, struct plugin_use *use)
{
    if (!engines || index >= engines->plugins.count) {
        return false;
    }
    const struct module *const module = engines->plugins.items[index].module;
    const enum module_kind kind = module_kind_of(module);

    *use = (struct plugin_use){.module = module, .kind = kind};
    for (uint32_t rank = 0; rank < engines->ranks; rank++) {
        use->ranks.has[rank] = engines->each[rank].plugins[kind] == module;
        if (use->ranks.has[rank] && kind == MODULE_REDUCER) {
            use->reduced_beats += engines->each[rank].reduced_beats;
        }
    }
    return true;
}

bool engines_spare_plugins(const struct engines *engines, const char *path, struct error *error)
{
    for (size_t index = 0; engines && path && index < engines->plugins.count; index++) {
        if (file_is_same(path, engines->plugins.items[index].path)) {
            return FAIL(error, "%s is a plug-in, and would be written over", path);
        }
    }
    return !path || !firmwares_have_file(engines_firmwares(engines), path) ||
           FAIL(error, "%s is firmware, and would be written over", path);
}
