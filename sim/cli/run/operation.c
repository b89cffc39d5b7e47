#include "sim/cli/run/operation.h"

#include <inttypes.h>

#include "core/text.h"
#include "sim/cli/cli.h"

static bool load_inputs(const struct run_values *values, struct job_call *call,
                        struct inputs *inputs, struct error *error)
{
    const struct input_files files = {
        .paths = values->inputs.words,
        .count = values->inputs.count,
        .ranks = (uint32_t)values->ranks,
        .has_count = run_values_give(values, "count"),
        .has_type = run_values_give(values, "dtype"),
    };

    if (!inputs_load(&files, call, inputs, error)) {
        return false;
    }
    if (inputs->warning.text[0]) {
        cli_say("warning: %s", inputs->warning.text);
    }
    return true;
}

static bool make_call(const struct run_values *values, enum operation operation,
                      struct job_call *call, struct inputs *inputs, struct error *error)
{
    *call = (struct job_call){
        .operation = operation,
        .root = is_collective(operation) && has_root(operation) ? (uint32_t)values->root : 0,
        .count = (uint32_t)values->count,
        .function = (enum cclo_function)values->function,
        .type = (enum cclo_type)values->type,
        .placement = (enum placement)values->placement,
    };
    if (call->root >= values->ranks) {
        return FAIL(error, "--root %u is not among the ranks, 0 to %" PRIu64, call->root,
                    values->ranks - 1);
    }
    if (values->inputs.count > 0 && !load_inputs(values, call, inputs, error)) {
        return false;
    }
    if (values->wire_type != NOT_GIVEN &&
        !job_call_use_wire_type(call, (enum cclo_type)values->wire_type)) {
        return FAIL(error,
                    "--wire-dtype %s cannot carry --dtype %s: only float32 compresses, to float16",
                    cclo_type_name((enum cclo_type)values->wire_type), cclo_type_name(call->type));
    }
    if (job_call_has_data(call) && call->count * cclo_type_bytes(call->type) > UINT32_MAX) {
        return FAIL(error, "--count %s of %s makes 4 GiB or more, which a card cannot count",
                    grouped(call->count).text, cclo_type_name(call->type));
    }
    return true;
}

static bool make_settings(const struct run_values *values, struct cclo_settings *settings,
                          struct error *error)
{
    *settings = cclo_complete_settings((struct cclo_settings){
        .rx_buffers = (uint32_t)values->rx_buffers,
        .rx_buffer_bytes = (uint32_t)values->rx_buffer_bytes,
        .max_eager_bytes = (uint32_t)values->max_eager_bytes,
        .max_segment_bytes = (uint32_t)values->max_segment_bytes,
        .spare_bytes = (uint32_t)values->spare_bytes,
    });
    if (settings->max_eager_bytes < settings->rx_buffer_bytes) {
        return FAIL(error,
                    "--max-eager-bytes %u is below --rx-buffer-bytes %u, which a card refuses",
                    settings->max_eager_bytes, settings->rx_buffer_bytes);
    }
    if (settings->spare_bytes <= settings->max_eager_bytes) {
        return FAIL(error,
                    "--spare-bytes %u is not above --max-eager-bytes %u, which a card refuses",
                    settings->spare_bytes, settings->max_eager_bytes);
    }
    return true;
}

static bool choose_output(const struct run_values *values, struct run_plan *plan,
                          struct error *error)
{
    const struct job_call *const call = plan_call(plan);
    const uint32_t ranks = plan->scenario.ranks;
    uint32_t rank = (uint32_t)values->output_rank;

    if (!values->output) {
        return !run_values_give(values, "output-rank") ||
               FAIL(error, "--output-rank needs --output");
    }
    while (!run_values_give(values, "output-rank") && rank + 1 < ranks &&
           shape_of(call, rank, ranks).result == 0) {
        rank++;
    }
    if (rank >= ranks || shape_of(call, rank, ranks).result == 0 || values->no_payload) {
        return FAIL(error, "--output has nothing to write: rank %u gets no result", rank);
    }
    plan->output_path = values->output;
    plan->output_rank = rank;
    return true;
}

bool run_plan_operation(const struct run_values *values, enum operation operation,
                        struct run_plan *plan, struct error *error)
{
    struct scenario_run *const run = scenario_allocate(&plan->scenario, 1, sizeof *run);
    struct step *const step = scenario_allocate(&plan->scenario, 1, sizeof *step);

    if (!run || !step) {
        return FAIL(error, "out of memory");
    }
    run->job = (struct job){
        .thresholds = threshold_options_read(&values->thresholds),
        .steps = step,
        .step_count = 1,
        .seed = values->seed,
        .keeps_results = values->inputs.count > 0 || values->output,
    };
    plan->scenario.ranks = (uint32_t)values->ranks;
    plan->scenario.runs = run;
    plan->scenario.run_count = 1;
    return make_call(values, operation, &step->call, &plan->inputs, error) &&
           make_settings(values, &run->job.settings, error) && choose_output(values, plan, error);
}
