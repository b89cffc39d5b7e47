#include "sim/algorithm/prove.h"

#include "sim/algorithm/limits.h"
#include "sim/algorithm/proof/stages.h"

static bool prove_placement(const struct step_graph *graph, bool is_in_place, struct proof *proof)
{
    struct layout layout;
    const bool ok = layout_init(&layout, graph->algorithm, is_in_place) &&
                    find_races(graph, &layout, proof) && follow_data(graph, &layout, proof);

    layout_destroy(&layout);
    return ok;
}

static bool prove_data(const struct step_graph *graph, struct proof *proof)
{
    const struct algorithm *const algorithm = graph->algorithm;

    proof->has_followed_data = true;
    if (!find_least_fifo_depth(graph, proof) ||
        !prove_placement(graph, algorithm->is_in_place, proof)) {
        return false;
    }
    if (!algorithm->is_also_out_of_place || proof_flaw_count(proof) > 0) {
        return true;
    }
    const bool ok = prove_placement(graph, false, proof);

    proof->is_wrong_only_out_of_place = proof_flaw_count(proof) > 0;
    proof_add_to_sentences(proof, " (only out of place, which the file offers too)");
    return ok;
}

bool algorithm_prove(const struct algorithm *algorithm, struct proof *proof, struct error *error)
{
    struct step_graph graph;
    uint32_t line = 0;

    *proof = (struct proof){0};
    find_bad_references(algorithm, proof);
    if (proof_flaw_count(proof) == 0 && !algorithm_is_within_limits(algorithm, &line, error)) {
        return false;
    }
    const bool ok = graph_init(&graph, algorithm) && link_dependencies(&graph, proof) &&
                    link_messages(&graph, proof) && order_steps(&graph, proof) &&
                    (proof_flaw_count(proof) > 0 || prove_data(&graph, proof));

    graph_destroy(&graph);
    if (!ok || proof->lacks_memory) {
        return FAIL(error, "out of memory");
    }
    if (proof_flaw_count(proof) == 0) {
        proof->verdict = algorithm->operation == OP_NOP ? ALGORITHM_UNSPECIFIED : ALGORITHM_RIGHT;
    }
    return true;
}

bool algorithm_is_runnable(const struct algorithm *algorithm, struct error *error)
{
    struct proof proof = {0};

    find_bad_references(algorithm, &proof);
    const bool is_runnable = proof_flaw_count(&proof) == 0;

    if (proof.flaws.count > 0) {
        const struct flaw *const flaw = &proof.flaws.items[0];

        error_set(error, "line %u: %s: %s", flaw->site.line,
                  site_phrase(algorithm, &flaw->site).text, flaw->sentence);
    } else if (!is_runnable) {
        error_set(error, "out of memory");
    }
    proof_destroy(&proof);
    return is_runnable;
}
