#include "sim/cli/report/engine.h"

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/explain/blame.h"
#include "sim/ranges.h"

static void print_engine(const struct engines *engines, uint32_t ranks, enum engine_kind kind,
                         bool has_halted)
{
    struct rank_choice users = {0};
    bool is_used = false;
    bool ignores_cycles = false;

    for (uint32_t rank = 0; rank < ranks; rank++) {
        const struct engine_setup *const setup = engines_setup(engines, rank);

        users.has[rank] = setup->kind == kind;
        is_used |= users.has[rank];
        ignores_cycles |= users.has[rank] && setup->ignores_cycles;
    }
    if (!is_used) {
        return;
    }
    printf("  engine   %s on %s", engine_names[kind], describe_ranks(&users, ranks).text);
    if (kind == ENGINE_LOCKSTEP && !has_halted) {
        printf(": model and RTL agreed on %s",
               ignores_cycles ? "bytes and their order" : "every beat and its cycle");
    }
    printf("\n");
}

void print_engines(const struct engines *engines, uint32_t ranks, bool has_halted)
{
    for (enum engine_kind kind = ENGINE_RTL; engine_names[kind]; kind++) {
        print_engine(engines, ranks, kind, has_halted);
    }
}

static void print_firmwares(const struct engines *engines, uint32_t ranks)
{
    struct firmware_use use;

    for (size_t index = 0; firmwares_use_of(engines_firmwares(engines), ranks, index, &use);
         index++) {
        printf("  firmware ");
        cli_print_plainly(image_name(&use.firmware->image));
        printf(" on %s\n", describe_ranks(&use.ranks, ranks).text);
    }
}

void print_plugins(const struct engines *engines, uint32_t ranks, bool has_several_runs)
{
    struct plugin_use use;

    print_firmwares(engines, ranks);
    for (size_t index = 0; engines_use_of(engines, index, &use); index++) {
        if (use.kind == MODULE_KERNEL) {
            continue;
        }
        printf("  plug-in  %s ", use.kind == MODULE_REDUCER ? "reducer" : "data plane");
        cli_print_plainly(module_name(use.module));
        printf(" on %s", describe_ranks(&use.ranks, ranks).text);
        if (use.kind == MODULE_REDUCER) {
            printf(": %s result beat%s%s", grouped(use.reduced_beats).text,
                   plural(use.reduced_beats), has_several_runs ? " in all runs" : "");
        }
        printf("\n");
    }
}

void say_misspelt_ports(const struct engines *engines)
{
    struct plugin_use use;

    for (size_t index = 0; engines_use_of(engines, index, &use); index++) {
        if (module_warning(use.module)) {
            cli_say("warning: in %s, %s", module_name(use.module), module_warning(use.module));
        }
    }
}

void say_shared_helpers(const struct engines *engines)
{
    struct firmware_use use;

    for (size_t index = 0; firmwares_use_of(engines_firmwares(engines), MAX_RANKS, index, &use);
         index++) {
        const struct firmware_image *const image = &use.firmware->image;

        if (image->helper) {
            cli_say("warning: %s needs the library %s, whose variables all ranks share; link it "
                    "statically to give each its own",
                    image_name(image), image->helper);
        }
    }
}

void say_unused_reducers(const struct engines *engines)
{
    struct plugin_use use;

    for (size_t index = 0; engines_use_of(engines, index, &use); index++) {
        if (use.kind == MODULE_REDUCER && use.reduced_beats == 0) {
            cli_say("warning: the reducer %s gave no result on any of its ranks, so its arithmetic "
                    "is untested",
                    module_name(use.module));
        }
    }
}

void say_held_moves(const struct engines *engines)
{
    struct firmware_use use;

    for (size_t index = 0; firmwares_use_of(engines_firmwares(engines), MAX_RANKS, index, &use);
         index++) {
        const uint64_t moves = use.firmware->holds->count;

        if (moves > 0) {
            cli_say_lines(
                "warning: %s issued %s move%s before the end of another that writes what it "
                "reads\n  here such a move is held back; on a card it may read too early, as with "
                "--no-interlock",
                cli_one_line(image_name(&use.firmware->image)).text, grouped(moves).text,
                plural(moves));
        }
    }
}

void say_errata_without_effect(const struct engines *engines, uint32_t ranks, errata_set enacted)
{
    const errata_set ours = enacted & errata_of_firmware();
    struct firmware_use use;

    for (size_t index = 0; ours && firmwares_use_of(engines_firmwares(engines), ranks, index, &use);
         index++) {
        cli_say("warning: on %s, %s has its own faults, and it changes nothing to enact these in "
                "the built-in firmware: %s",
                describe_ranks(&use.ranks, ranks).text, image_name(&use.firmware->image),
                errata_list(ours, ", ").text);
    }
}

static void json_firmware(yajl_gen json, const struct firmware_use *use, uint32_t ranks)
{
    json_object(json, NULL);
    json_string(json, "file", image_name(&use->firmware->image));
    json_string(json, "hash", hex_digest(use->firmware->image.hash).text);
    json_number(json, "held_moves", use->firmware->holds->count);
    json_array(json, "ranks");
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (use->ranks.has[rank]) {
            json_number(json, NULL, rank);
        }
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void json_firmwares(yajl_gen json, const struct engines *engines, uint32_t ranks)
{
    struct firmware_use use;

    json_array(json, "firmware");
    for (size_t index = 0; firmwares_use_of(engines_firmwares(engines), ranks, index, &use);
         index++) {
        json_firmware(json, &use, ranks);
    }
    yajl_gen_array_close(json);
}

static void json_plugin(yajl_gen json, const struct engines *engines, uint32_t rank,
                        enum module_kind kind)
{
    const struct module *const module = engines_plugin(engines, rank, kind);

    if (!module) {
        return;
    }
    json_object(json, NULL);
    json_number(json, "rank", rank);
    json_string(json, "kind", kind == MODULE_REDUCER ? "reducer" : "dataplane");
    json_string(json, "plugin", module_name(module));
    if (kind == MODULE_REDUCER) {
        json_number(json, "result_beats", engines_reduced_beats(engines, rank));
    }
    yajl_gen_map_close(json);
}

static void json_plugins(yajl_gen json, const struct engines *engines, uint32_t ranks)
{
    json_array(json, "plugins");
    for (uint32_t rank = 0; rank < ranks; rank++) {
        json_plugin(json, engines, rank, MODULE_DATAPLANE);
        json_plugin(json, engines, rank, MODULE_REDUCER);
    }
    yajl_gen_array_close(json);
}

void json_engines(yajl_gen json, const struct engines *engines, uint32_t ranks)
{
    const enum engine_kind first = engines_setup(engines, 0)->kind;
    bool is_mixed = false;

    json_array(json, "engines");
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const enum engine_kind kind = engines_setup(engines, rank)->kind;

        json_string(json, NULL, engine_names[kind]);
        is_mixed |= kind != first;
    }
    yajl_gen_array_close(json);
    json_string(json, "engine", is_mixed ? "mixed" : engine_names[first]);
    json_plugins(json, engines, ranks);
    json_firmwares(json, engines, ranks);
}
