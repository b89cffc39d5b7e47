#include <math.h>

#include "sim/cli/calibrate/report.h"
#include "sim/cli/json.h"

static void add_list(yajl_gen json, const char *key, const number_list *list)
{
    json_array(json, key);
    for (size_t index = 0; index < list->count; index++) {
        json_number(json, NULL, list->items[index]);
    }
    yajl_gen_array_close(json);
}

static void add_texts(yajl_gen json, const char *key, const struct error *texts, size_t count)
{
    json_array(json, key);
    for (size_t index = 0; index < count; index++) {
        json_string(json, NULL, texts[index].text);
    }
    yajl_gen_array_close(json);
}

static void add_scores(yajl_gen json, const struct scores *scores)
{
    static const char *const keys[SCORE_KIND_COUNT] = {"held_out", "held_out_sizes",
                                                       "held_out_ranks", "fitted", "base"};

    json_object(json, "errors");
    for (enum score_kind kind = 0; kind < SCORE_KIND_COUNT; kind++) {
        const struct score *const score = &scores->of[kind];

        if (score->points == 0) {
            json_null(json, keys[kind]);
            continue;
        }
        json_object(json, keys[kind]);
        json_number(json, "points", score->points);
        json_real(json, "median", score->median);
        json_real(json, "mean", score->mean);
        json_real(json, "worst", score->worst);
        yajl_gen_map_close(json);
    }
    yajl_gen_map_close(json);
}

static void add_numbers(yajl_gen json, const struct calibrate_report *report)
{
    json_object(json, "numbers");
    for (size_t index = 0; index < report->problem->count; index++) {
        const struct unknown *const unknown = &report->problem->unknowns[index];
        const struct assessment *const assessment = &report->calibration->assessments[index];
        const uint64_t value = report->calibration->fit.values.of[index];

        json_object(json, unknown->kind->name);
        json_number(json, "base", unknown->base);
        json_number(json, "value", value);
        json_string(json, "status", certainty_names[assessment->certainty]);
        if (assessment->certainty == CERTAINTY_DETERMINED) {
            const struct interval interval = interval_of((double)value, assessment);

            json_number(json, "least", (uint64_t)interval.least);
            json_number(json, "most", (uint64_t)interval.most);
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_map_close(json);
}

static void add_doubts(yajl_gen json, const struct calibrate_report *report)
{
    json_array(json, "undetermined");
    for (size_t place = 0; place < report->doubts.count; place++) {
        const struct doubt *const doubt = &report->doubts.each[place];

        json_object(json, NULL);
        json_string(json, "kind", certainty_names[doubt->kind]);
        json_array(json, "numbers");
        for (size_t index = 0; index < report->problem->count; index++) {
            if (doubt->members & 1U << index) {
                json_string(json, NULL, report->problem->unknowns[index].kind->name);
            }
        }
        yajl_gen_array_close(json);
        json_string(json, "finding", doubt->finding.text);
        json_array(json, "remedies");
        for (size_t index = 0; index < doubt->remedy_count; index++) {
            json_string(json, NULL, doubt->remedies[index]);
        }
        yajl_gen_array_close(json);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void add_point(yajl_gen json, const struct calibrate_report *report, size_t index)
{
    const struct calibration *const calibration = report->calibration;
    const struct point *const point = &report->problem->data->points.items[index];
    const struct trial *const trial = &report->problem->data->trials.items[point->trial];

    json_object(json, NULL);
    json_string(json, "file", point->path);
    json_number(json, "line", point->line);
    json_string(json, "op", job_call_name(&trial->call));
    json_number(json, "ranks", trial->ranks);
    if (point->rank != WHOLE_CALL) {
        json_number(json, "rank", point->rank);
    }
    json_number(json, "count", trial->call.count);
    json_number(json, "repeats", point->repeats);
    json_real(json, "measured_ns", round(point->ns * PS_PER_NS) / PS_PER_NS);
    json_real(json, "predicted_ns", calibration->fit.ns[index]);
    if (!calibration->holdout.fitted[point->trial]) {
        json_real(json, "held_out_ns", calibration->held_out_ns[index]);
    }
    yajl_gen_map_close(json);
}

void calibrate_print_json(const struct calibrate_report *report)
{
    const struct dataset *const data = report->problem->data;
    const struct scores *const scores = &report->scores;
    yajl_gen json = json_begin();

    json_number(json, "measurements", data->readings.count);
    json_number(json, "failed_rows", data->omitted[OMITTED_FAILED]);
    json_number(json, "untimed_rows", data->omitted[OMITTED_NO_TIME]);
    add_list(json, "held_out_sizes", &report->calibration->holdout.sizes);
    add_list(json, "held_out_ranks", &report->calibration->holdout.ranks);
    add_scores(json, scores);
    json_real(json, "noise", report->calibration->noise);
    add_numbers(json, report);
    add_doubts(json, report);
    add_texts(json, "notes", data->notes.items, data->notes.count);
    add_texts(json, "warnings", scores->warnings.items, scores->warnings.count);
    json_array(json, "points");
    for (size_t index = 0; index < data->points.count; index++) {
        add_point(json, report, index);
    }
    yajl_gen_array_close(json);
    json_array(json, "outliers");
    for (size_t place = 0; place < scores->outliers.count; place++) {
        json_number(json, NULL, scores->outliers.items[place]);
    }
    yajl_gen_array_close(json);
    json_end(json);
}
