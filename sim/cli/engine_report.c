#include "sim/cli/engine_report.h"

#include "sim/ranges.h"

static void print_engine(const struct engines *engines, uint32_t ranks, enum engine_kind kind,
                         bool has_halted)
{
    struct rank_set users = {0};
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
}
