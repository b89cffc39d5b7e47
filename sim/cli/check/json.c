/* The report of `cclosim check`, as JSON. docs/check.md lists the keys. */
#include "sim/cli/json.h"
#include "sim/algorithm/limits.h"
#include "sim/algorithm/names.h"
#include "sim/cli/check/report.h"

static void number_or_null(yajl_gen json, const char *key, bool is_known, int64_t value)
{
    if (is_known) {
        json_signed(json, key, value);
    } else {
        json_null(json, key);
    }
}

static void string_or_null(yajl_gen json, const char *key, const char *value)
{
    if (value) {
        json_string(json, key, value);
    } else {
        json_null(json, key);
    }
}

static void write_algorithm(yajl_gen json, const struct algorithm *algorithm)
{
    const struct algorithm_size size = algorithm_size(algorithm);

    json_string(json, "name", algorithm->name);
    json_string(json, "format", algorithm->is_lowered ? "json" : "xml");
    string_or_null(json, "collective",
                   algorithm->operation == OP_NOP ? NULL : operation_name(algorithm->operation));
    number_or_null(json, "root", has_root(algorithm->operation), algorithm->root);
    json_boolean(json, "in_place", algorithm->is_in_place);
    json_boolean(json, "out_of_place", !algorithm->is_in_place || algorithm->is_also_out_of_place);
    json_number(json, "gpus", algorithm->gpu_count);
    json_number(json, "chunks", algorithm->loop_chunks);
    json_number(json, "thread_blocks", size.blocks);
    json_number(json, "steps", size.steps);
}

static void write_flaw(yajl_gen json, const struct algorithm *algorithm, const struct flaw *flaw)
{
    const struct flaw_site *const site = &flaw->site;
    const uint32_t *const address =
        site->has_chunk ? solver_address(algorithm, site->gpu, site->chunk) : NULL;

    json_object(json, NULL);
    json_string(json, "kind", flaw_kind_names[flaw->kind]);
    json_number(json, "gpu", site->gpu);
    number_or_null(json, "thread_block", site->block != NO_BLOCK, site->block);
    number_or_null(json, "step", site->step != NO_STEP, site->step);
    string_or_null(json, "buffer",
                   site->has_chunk ? chunk_buffer_letters[site->chunk.buffer] : NULL);
    number_or_null(json, "chunk", site->has_chunk, site->chunk.offset);
    if (address) {
        const uint32_t step = site_solver_step(algorithm, site);

        number_or_null(json, "solver_step", step != 0, step);
        json_number(json, "address", *address);
    }
    json_number(json, "line", site->line);
    json_string(json, "message", flaw->sentence);
    yajl_gen_map_close(json);
}

static void write_findings(yajl_gen json, const struct check_report *report)
{
    const struct proof *const proof = &report->proof;

    json_array(json, "findings");
    for (size_t index = 0; index < proof->flaws.count; index++) {
        write_flaw(json, report->algorithm, &proof->flaws.items[index]);
    }
    yajl_gen_array_close(json);
    json_object(json, "finding_counts");
    for (int kind = 0; kind < FLAW_KIND_COUNT; kind++) {
        if (proof->flaw_counts[kind] > 0) {
            json_number(json, flaw_kind_names[kind], proof->flaw_counts[kind]);
        }
    }
    yajl_gen_map_close(json);
}

static void write_notes(yajl_gen json, const struct algorithm *algorithm)
{
    json_array(json, "notes");
    for (size_t index = 0; index < algorithm->notes.count; index++) {
        json_object(json, NULL);
        json_number(json, "line", algorithm->notes.items[index].line);
        json_string(json, "message", algorithm->notes.items[index].text);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_objection(yajl_gen json, const struct objection *objection)
{
    static const char *const kinds[] = {
        [OBJECTION_REFUSAL] = "refused",
        [OBJECTION_MISREADING] = "misread",
        [OBJECTION_SHALLOW_FIFO] = "shallow-fifo",
    };

    json_object(json, NULL);
    json_string(json, "kind", kinds[objection->kind]);
    json_array(json, "runtimes");
    for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (objection->runtimes & 1U << runtime) {
            json_string(json, NULL, gpu_runtime_names[runtime]);
        }
    }
    yajl_gen_array_close(json);
    json_number(json, "line", objection->line);
    json_string(json, "message", objection->text);
    yajl_gen_map_close(json);
}

void check_print_json(const struct check_report *report)
{
    static const char *const verdicts[] = {
        [ALGORITHM_WRONG] = "wrong",
        [ALGORITHM_RIGHT] = "right",
        [ALGORITHM_UNSPECIFIED] = "unproved",
    };
    const struct proof *const proof = &report->proof;
    yajl_gen json = json_begin();

    json_boolean(json, "ok", proof->verdict != ALGORITHM_WRONG);
    json_string(json, "verdict", verdicts[proof->verdict]);
    json_string(json, "file", report->path);
    write_algorithm(json, report->algorithm);
    number_or_null(json, "min_fifo_depth", proof->has_followed_data, proof->least_fifo_depth);
    if (proof->has_followed_data) {
        json_boolean(json, "overwrites_input", proof->overwrites_input);
    } else {
        json_null(json, "overwrites_input");
    }
    write_findings(json, report);
    write_notes(json, report->algorithm);
    json_array(json, "warnings");
    for (size_t index = 0; index < report->objections.list.count; index++) {
        write_objection(json, &report->objections.list.items[index]);
    }
    yajl_gen_array_close(json);
    string_or_null(json, "written", report->written_path);
    json_end(json);
}
