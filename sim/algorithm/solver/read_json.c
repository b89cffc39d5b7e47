/* The solver's JSON. Its topology and bandwidths do not bear on the result, and are not read. */
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/algorithm/limits.h"
#include "sim/algorithm/prove.h"
#include "sim/algorithm/solver/solution.h"

int compare_addresses(const void *first, const void *second)
{
    const uint32_t a = *(const uint32_t *)first;
    const uint32_t b = *(const uint32_t *)second;

    return compare32(a, b);
}

int compare_solver_sends(const void *first, const void *second)
{
    const struct solver_send *const a = first;
    const struct solver_send *const b = second;
    int order = compare32(a->step, b->step);

    order = order ? order : compare32(a->from, b->from);
    order = order ? order : compare32(a->to, b->to);
    return order ? order : compare32(a->address, b->address);
}

static bool is_triple(const struct json_value *list)
{
    return list->type == JSON_ARRAY && list->number == 3 && list[1].type == JSON_WHOLE &&
           list[2].type == JSON_WHOLE && list[3].type == JSON_WHOLE;
}

static bool read_send(const struct algorithm_source *source, const struct json_value *list,
                      uint32_t step, struct solution *solution)
{
    const uint32_t ranks = solution->algorithm->gpu_count;

    if (!is_triple(list)) {
        return REFUSE(
            source, list->line,
            "a send of step %u is not three whole numbers: [address, source, destination]", step);
    }
    const struct solver_send send = {
        .step = step,
        .address = list[1].number,
        .from = list[2].number,
        .to = list[3].number,
        .line = list->line,
    };

    if (send.from >= ranks || send.to >= ranks || send.from == send.to) {
        return REFUSE(source, list->line,
                      "the send [%u, %u, %u] of step %u must be between two of the ranks, 0 to %u",
                      send.address, send.from, send.to, step, ranks - 1);
    }
    if (solution->sends.count == MOST_SOLVER_SENDS) {
        return REFUSE(source, list->line, "there are more than the limit of %s sends",
                      grouped(MOST_SOLVER_SENDS).text);
    }
    return ARRAY_ADD(&solution->sends, send) || REFUSE(source, list->line, "out of memory");
}

static bool read_steps(const struct json_file *file, struct solution *solution)
{
    const struct json_value *const steps =
        json_require(file, json_root(&file->tree), "steps", JSON_ARRAY);
    uint32_t number = 0;

    if (!steps) {
        return false;
    }
    FOR_EACH_ELEMENT (step, steps) {
        const struct json_value *const sends = json_require(file, step, "sends", JSON_ARRAY);

        if (!sends) {
            return false;
        }
        number++;
        FOR_EACH_ELEMENT (send, sends) {
            if (!read_send(file->source, send, number, solution)) {
                return false;
            }
        }
    }
    if (solution->sends.count > 0) {
        qsort(solution->sends.items, solution->sends.count, sizeof(struct solver_send),
              compare_solver_sends);
    }
    return true;
}

static bool read_heading(const struct json_file *file, struct algorithm *algorithm)
{
    const struct json_value *const root = json_root(&file->tree);
    const struct json_value *const name = json_find(file, root, "name");
    const struct json_value *const type = json_find(file, root, "msccl_type");

    if (type && type->type == JSON_STRING &&
        strcmp(json_text(&file->tree, type), "algorithm") != 0) {
        return REFUSE(file->source, type->line, "this is the solver's \"%.40s\", not an algorithm",
                      json_text(&file->tree, type));
    }
    algorithm->is_lowered = true;
    algorithm->line = root->line;
    algorithm->settings.most_bytes = USUAL_MOST_BYTES;
    algorithm->name = strdup(name && name->type == JSON_STRING ? json_text(&file->tree, name) : "");
    return algorithm->name || REFUSE(file->source, root->line, "out of memory");
}

static bool is_found_wrong(const struct algorithm *algorithm, struct proof *right_proof)
{
    struct proof proof;
    struct error error;
    const bool has_verdict = algorithm_prove(algorithm, &proof, &error);
    const bool is_wrong = has_verdict && proof.verdict == ALGORITHM_WRONG;

    if (has_verdict && !is_wrong && right_proof) {
        *right_proof = proof;
    } else {
        proof_destroy(&proof);
    }
    return is_wrong;
}

/* A wrong one gets a step for each send, so that each finding has the line of its own. */
static bool lower(const struct algorithm_source *source, const struct solution *solution)
{
    return (lower_solution(solution, true) &&
            (!is_found_wrong(solution->algorithm, source->hints.right_proof) ||
             lower_solution(solution, false))) ||
           REFUSE(source, solution->algorithm->line, "out of memory");
}

bool source_read_json(const struct algorithm_source *source, struct algorithm *algorithm)
{
    struct solution solution = {.algorithm = algorithm};
    struct json_file file;
    bool ok = json_file_parse(&file, source) && read_heading(&file, algorithm) &&
              read_solver_collective(&file, algorithm) && read_steps(&file, &solution);

    json_tree_destroy(&file.tree);
    ok = ok && note_exchanges(source, &solution) && lower(source, &solution);
    free(solution.sends.items);
    return ok;
}
