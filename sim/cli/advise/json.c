/* The report of `cclosim advise`, as JSON. */
#include <stdlib.h>

#include "core/text_stream.h"
#include "sim/advice/notation.h"
#include "sim/cli/advise/report.h"
#include "sim/cli/cli.h"
#include "sim/cli/json.h"
#include "sim/cli/report/fault_json.h"
#include "traces/describe.h"

static const char *const showing_keys[SHOWING_COUNT] = {"accl_defaults", "defaults", "advised"};

static void write_measurement(yajl_gen json, const struct measurement *measurement)
{
    json_string(json, "status", trace_status_name((enum trace_status)measurement->status));
    if (measurement->status == RUN_OK) {
        json_number(json, "time_ns", measurement->time / PS_PER_NS);
    } else {
        json_null(json, "time_ns");
        json_string(json, "cause", measurement->cause.text);
    }
    json_errata(json, "errata", measurement->errata);
}

static void write_speedup(yajl_gen json, const struct measurement *before,
                          const struct measurement *after)
{
    if (speedup_of(before, after) > 0) {
        json_real(json, "speedup", speedup_of(before, after));
    } else {
        json_null(json, "speedup");
    }
}

/* Without a call, only the tuning's options. */
static void write_words(yajl_gen json, const char *key, const struct advise_plan *plan,
                        const struct mix_call *call, const struct tuning *tuning)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = text_stream_open(&text, &length);

    if (out && call) {
        write_run_command(out, plan, call, tuning);
    } else if (out) {
        write_tuning_options(out, tuning);
    }
    if (!out || fclose(out) != 0) {
        cli_out_of_memory();
    }
    json_string(json, key, text + (text[0] == ' '));
    free(text);
}

static void write_showing(yajl_gen json, const char *key, const struct advise_plan *plan,
                          const struct showing *showing)
{
    json_object(json, key);
    json_object(json, "settings");
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        json_number(json, knob_keys[knob], knob_of(&showing->tuning, knob));
    }
    yajl_gen_map_close(json);
    write_words(json, "run_options", plan, NULL, &showing->tuning);
    write_measurement(json, &showing->whole);
    yajl_gen_map_close(json);
}

static void write_call(yajl_gen json, const struct advise_plan *plan, const struct advice *advice,
                       size_t index)
{
    const struct mix_call *const call = &plan->mix.calls.items[index];
    const struct showing *const showings = advice->showings;

    json_object(json, NULL);
    json_string(json, "call", notation_of(call).text);
    json_number(json, "ranks", mix_call_ranks(&plan->mix, call));
    json_number(json, "bytes", mix_call_bytes(call));
    json_number(json, "times", call->times);
    for (enum showing_kind kind = 0; kind < SHOWING_COUNT; kind++) {
        json_object(json, showing_keys[kind]);
        json_string(json, "algorithm",
                    course_name(course_of(&plan->mix, call, &showings[kind].tuning)).text);
        write_measurement(json, &showings[kind].calls[index]);
        yajl_gen_map_close(json);
    }
    write_speedup(json, &showings[SHOWING_DEFAULT].calls[index],
                  &showings[SHOWING_ADVISED].calls[index]);
    if (!plan->scenario_path) {
        write_words(json, "command", plan, call, &showings[SHOWING_ADVISED].tuning);
    }
    yajl_gen_map_close(json);
}

void advise_print_json(const struct advise_plan *plan, const struct advice *advice, bool ok)
{
    const struct showing *const showings = advice->showings;
    yajl_gen json = json_begin();

    json_boolean(json, "ok", ok);
    json_number(json, "ranks", plan->mix.cluster.ranks);
    json_string(json, "revision", revision_names[plan->mix.cluster.card.revision]);
    for (enum showing_kind kind = 0; kind < SHOWING_COUNT; kind++) {
        write_showing(json, showing_keys[kind], plan, &showings[kind]);
    }
    write_speedup(json, &showings[SHOWING_DEFAULT].whole, &showings[SHOWING_ADVISED].whole);
    json_errata(json, "unavoidable_errata", advice->unavoidable);
    json_errata(json, "stock_driver_errata", advice->stock_driver_errata);
    if (advice->roomier.rx_memory > 0) {
        json_object(json, "safer_with");
        json_number(json, "rx_memory", advice->roomier.rx_memory);
        json_number(json, "spare_memory", advice->roomier.spare_memory);
        yajl_gen_map_close(json);
    }
    json_boolean(json, "has_flat_sums", advice_has_flat_sums(advice));
    json_boolean(json, "confirmed",
                 advice->is_confirmed && showings[SHOWING_ADVISED].whole.status == RUN_OK);
    json_number(json, "simulations", advice->simulations);
    json_array(json, "calls");
    for (size_t index = 0; index < plan->mix.calls.count; index++) {
        write_call(json, plan, advice, index);
    }
    yajl_gen_array_close(json);
    json_end(json);
}
