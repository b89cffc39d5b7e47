/* The report of `cclosim run` as JSON. docs/run.md lists its keys. */
#include "core/text.h"
#include "sim/cli/report/counters.h"
#include "sim/cli/report/engine.h"
#include "sim/cli/report/fault_json.h"
#include "sim/cli/report/path.h"
#include "sim/cli/report/report.h"
#include "sim/element.h"
#include "traces/describe.h"

static void write_sent(yajl_gen json, const struct outcome *outcome)
{
    json_array(json, "sent");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        const struct sent_log *const log = &outcome->traffic.sent[rank];

        json_array(json, NULL);
        for (size_t index = 0; index < log->count; index++) {
            json_array(json, NULL);
            json_number(json, NULL, log->messages[index].destination);
            json_string(json, NULL, message_type_name(log->messages[index].type));
            json_number(json, NULL, log->messages[index].bytes);
            yajl_gen_array_close(json);
        }
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_sequences(yajl_gen json, const char *key, const uint32_t *numbers, uint32_t ranks)
{
    json_array(json, key);
    for (size_t rank = 0; rank < ranks; rank++) {
        json_array(json, NULL);
        for (size_t peer = 0; peer < ranks; peer++) {
            json_number(json, NULL, numbers[rank * ranks + peer]);
        }
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_kernels(yajl_gen json, const struct outcome *outcome)
{
    json_array(json, "kernels");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        const struct kernel_tally *const tally = &outcome->each[rank].kernel;

        if (!tally->name) {
            continue;
        }
        json_object(json, NULL);
        json_number(json, "rank", rank);
        json_string(json, "plugin", tally->name);
        json_number(json, "calls", tally->calls);
        json_number(json, "failed_calls", tally->failed_calls);
        json_number(json, "beats_in", tally->beats_in);
        json_number(json, "beats_out", tally->beats_out);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_results(yajl_gen json, enum cclo_type type, const struct outcome *outcome)
{
    json_array(json, "results");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        const struct rank_outcome *const own = &outcome->each[rank];

        json_array(json, NULL);
        for (size_t index = 0; index < own->result_count; index++) {
            if (type_is_integer(type)) {
                json_signed(json, NULL, element_integer(type, own->result, index));
            } else {
                json_real(json, NULL, element_real(type, own->result, index));
            }
        }
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_unmet(yajl_gen json, const struct outcome *outcome)
{
    json_array(json, "unmet");
    for (size_t index = 0; index < outcome->observations.count; index++) {
        const struct observation *const seen = &outcome->observations.items[index];

        if (observation_agrees(seen)) {
            continue;
        }
        json_object(json, NULL);
        json_number(json, "line", seen->expected->line);
        json_string(json, "what", expected_value_name(seen->expected).text);
        json_real(json, "expected", seen->expected->value);
        if (seen->exists) {
            json_real(json, "found", seen->value);
        } else {
            json_null(json, "found");
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_outcome(yajl_gen json, const struct outcome *outcome)
{
    json_string(json, "status", status_names[outcome->status]);
    if (outcome->status != RUN_OK) {
        json_string(json, "cause",
                    outcome->status == RUN_HANG ? outcome->hang : outcome->cause.text);
    }
    json_array(json, "wrong");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        json_number(json, NULL, outcome->each[rank].wrong);
    }
    yajl_gen_array_close(json);
    json_number(json, "time_ns", outcome->time / PS_PER_NS);
    json_number(json, "all_calls_ns", outcome->all_calls_time / PS_PER_NS);
    json_array(json, "cycles");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        json_number(json, NULL, outcome->each[rank].cycles);
    }
    yajl_gen_array_close(json);
    json_string(json, "digest", hex_digest(outcome->digest).text);
    json_errata(json, "errata", outcome->errata);
    json_findings(json, &outcome->findings);
    json_packet_counts(json, &outcome->packets);
    json_number(json, "written_bytes", outcome->written_bytes);
    write_kernels(json, outcome);
    if (outcome->traffic.sent) {
        write_sent(json, outcome);
        write_sequences(json, "inbound_seq", outcome->traffic.inbound, outcome->ranks);
        write_sequences(json, "outbound_seq", outcome->traffic.outbound, outcome->ranks);
    }
}

static void write_run(yajl_gen json, const struct report *report, uint32_t run)
{
    const struct run_plan *const plan = report->plan;

    if (plan_run(plan, run)->name) {
        json_string(json, "name", plan_run(plan, run)->name);
    }
    write_outcome(json, &report->runs[run]);
    if (report->paths) {
        json_critical_path(json, &report->paths[run]);
    }
    if (report->tallies) {
        json_counters(json, &report->tallies[run]);
    }
    if (plan->scenario_path) {
        write_unmet(json, &report->runs[run]);
    } else if (plan->inputs.given) {
        write_results(json, plan_call(plan)->type, &report->runs[run]);
    }
}

void report_print_json(const struct report *report)
{
    yajl_gen json = json_begin();

    json_boolean(json, "ok", report_is_ok(report));
    write_run(json, report, report->run_count - 1);
    json_engines(json, report->plan->engines, report->plan->cluster.ranks);
    json_algorithm(json, report->cluster);
    if (plan_run_count(report->plan) > 1 || report->plan->scenario_path) {
        json_array(json, "runs");
        for (uint32_t run = 0; run < report->run_count; run++) {
            json_object(json, NULL);
            json_boolean(json, "ok", report_run_is_ok(report, run));
            write_run(json, report, run);
            yajl_gen_map_close(json);
        }
        yajl_gen_array_close(json);
    }
    json_end(json);
}
