#include "traces/diff.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "traces/describe.h"
#include "traces/diff_words.h"

enum {
    MOST_LISTED = 200,   /* in one list */
    MOST_SETTINGS = 1000 /* many more than a cluster has */
};

struct comparison {
    struct trace_diff *diff;
    struct scan scans[DIFF_SIDES];
};

/* A pair of calls that differ. */
struct lead {
    picoseconds moment; /* by which the difference had shown */
    uint32_t rank;
    enum aspect aspect;
    const struct call_detail *calls[DIFF_SIDES];
};

static bool is_alike(const struct difference *a, const struct difference *b)
{
    return strcmp(a->subject.text, b->subject.text) == 0 &&
           strcmp(a->sides[0].text, b->sides[0].text) == 0 &&
           strcmp(a->sides[1].text, b->sides[1].text) == 0;
}

static void add(struct trace_diff *diff, struct difference_list *list,
                const struct difference *difference, uint32_t rank)
{
    size_t index = 0;

    while (index < list->each.count && !is_alike(&list->each.items[index], difference)) {
        index++;
    }
    if (index == MOST_LISTED) {
        list->is_partial = true;
    } else if (index == list->each.count && !ARRAY_ADD(&list->each, *difference)) {
        diff->is_out_of_memory = true;
    } else if (rank != NO_RANK) {
        list->each.items[index].ranks[rank / 64] |= UINT64_C(1) << rank % 64;
        list->each.items[index].rank_count++;
    }
}

static void compare_texts(struct trace_diff *diff, struct difference_list *list, uint32_t rank,
                          const char *topic, const char *subject, const char *a, const char *b)
{
    if (strcmp(a, b) != 0) {
        struct difference difference = {.topic = topic};

        line_add(&difference.subject, "%s", subject);
        line_add(&difference.sides[0], "%s", a);
        line_add(&difference.sides[1], "%s", b);
        add(diff, list, &difference, rank);
    }
}

static void compare_numbers(struct trace_diff *diff, struct difference_list *list, uint32_t rank,
                            const char *topic, const char *subject, uint64_t a, uint64_t b)
{
    compare_texts(diff, list, rank, topic, subject, grouped(a).text, grouped(b).text);
}

/* Calls that a cut has hidden or left unfinished are no difference. */
static uint64_t comparable_calls(const struct comparison *comparison, uint32_t rank)
{
    uint64_t most = 0;
    uint64_t limit = UINT64_MAX;

    for (size_t side = 0; side < DIFF_SIDES; side++) {
        const struct scan *const scan = &comparison->scans[side];
        const struct rank_scan *const own = &scan->ranks[rank];

        most = max64(most, own->prints.count);
        if (scan->is_cut_short) {
            const bool is_folded = own->call_count > own->prints.count;

            limit = min64(limit, min64(scan_settled_calls(own), own->prints.count - is_folded));
        }
    }
    return min64(most, limit);
}

/* Returns whether it has picked any. */
static bool pick_calls(struct comparison *comparison, uint32_t rank)
{
    struct rank_scan *const a = &comparison->scans[0].ranks[rank];
    struct rank_scan *const b = &comparison->scans[1].ranks[rank];
    const uint64_t count = comparable_calls(comparison, rank);

    for (uint64_t index = 0; index < count; index++) {
        const struct call_detail pick = {.index = index};

        if (index < min64(a->prints.count, b->prints.count) &&
            a->prints.items[index] == b->prints.items[index]) {
            continue;
        }
        if (a->picks.count == MOST_PICKS) {
            comparison->diff->calls.is_partial = true;
            break;
        }
        if (!ARRAY_ADD(&b->picks, pick) || !ARRAY_ADD(&a->picks, pick)) {
            comparison->diff->is_out_of_memory = true;
        }
    }
    return a->picks.count > 0;
}

static struct lead lead_of(uint32_t rank, const struct call_detail *a, const struct call_detail *b)
{
    struct lead lead = {.rank = rank, .calls = {a, b}};

    while (lead.aspect + 1 < ASPECT_COUNT && a->prints[lead.aspect] == b->prints[lead.aspect]) {
        lead.aspect++;
    }
    if (lead.aspect <= ASPECT_COUNT_REGISTER && a->id != 0) {
        lead.moment = a->began;
    } else {
        lead.moment = a->has_ended ? a->ended : NEVER;
    }
    return lead;
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_leads(const void *one, const void *other)
{
    const struct lead *const a = one;
    const struct lead *const b = other;

    if (a->moment != b->moment) {
        return order_of(a->moment, b->moment);
    }
    if (a->calls[0]->index != b->calls[0]->index) {
        return order_of(a->calls[0]->index, b->calls[0]->index);
    }
    return order_of(a->rank, b->rank);
}

/* After calls of different kinds, a rank's later ones are out of step, and are left out. */
static size_t find_leads(const struct comparison *comparison, struct lead *leads)
{
    size_t count = 0;

    for (uint32_t rank = 0; rank < comparison->diff->ranks; rank++) {
        const struct rank_scan *const own = &comparison->scans[0].ranks[rank];

        for (size_t pick = 0; pick < own->picks.count; pick++) {
            const struct call_detail *const a = &own->picks.items[pick];
            const struct call_detail *const b = &comparison->scans[1].ranks[rank].picks.items[pick];

            leads[count++] = lead_of(rank, a, b);
            if (a->id == 0 || b->id == 0 || a->request.operation != b->request.operation) {
                break;
            }
        }
    }
    qsort(leads, count, sizeof *leads, compare_leads);
    return count;
}

/* Returns the run in which the first difference lies, or 0. */
static uint64_t compare_calls(const struct comparison *comparison)
{
    struct trace_diff *const diff = comparison->diff;
    struct lead *const leads = calloc(diff->ranks, MOST_PICKS * sizeof *leads);
    const size_t count = leads ? find_leads(comparison, leads) : 0;
    uint64_t run = 0;

    diff->is_out_of_memory |= !leads;
    for (size_t index = 0; index < count; index++) {
        const struct lead *const lead = &leads[index];
        struct difference difference = {.calls = {lead->calls[0]->id, lead->calls[1]->id}};

        describe_calls(&difference, lead->aspect, lead->calls);
        add(diff, &diff->calls, &difference, lead->rank);
    }
    if (count > 0) {
        const uint64_t a = leads[0].calls[0]->run;
        const uint64_t b = leads[0].calls[1]->run;

        run = a == 0 || b == 0 ? a + b : min64(a, b);
    }
    free(leads);
    return run;
}

static void compare_tables(struct trace_diff *diff, struct difference_list *list, uint32_t rank,
                           const struct tables tables[DIFF_SIDES])
{
    if (tables[0].sequence_print != tables[1].sequence_print) {
        struct difference difference = {0};

        describe_sequence_numbers(&difference, tables, diff->ranks > 2);
        add(diff, list, &difference, rank);
    }
    if (tables[0].rx_print != tables[1].rx_print) {
        struct difference difference = {0};

        describe_rx_buffers(&difference, tables);
        add(diff, list, &difference, rank);
    }
}

static void compare_starts(const struct comparison *comparison, uint32_t rank)
{
    static const char *const registers[TRACE_CONTROLLERS] = {
        "count register", "count register of controller 1", "count register of controller 2"};
    struct trace_diff *const diff = comparison->diff;
    struct difference_list *const list = &diff->start;
    const struct rank_scan *const a = &comparison->scans[0].ranks[rank];
    const struct rank_scan *const b = &comparison->scans[1].ranks[rank];

    if (a->call_count == 0 || b->call_count == 0) {
        return;
    }
    for (size_t index = 0; index < TRACE_CONTROLLERS; index++) {
        compare_numbers(diff, list, rank, "count-register", registers[index],
                        a->count_registers[index], b->count_registers[index]);
    }
    compare_numbers(diff, list, rank, "limit", "eager limit", a->limits.eager_bytes,
                    b->limits.eager_bytes);
    compare_numbers(diff, list, rank, "limit", "rendezvous limit", a->limits.rendezvous_bytes,
                    b->limits.rendezvous_bytes);
    if (a->limits.rx_buffer_bytes != 0 && b->limits.rx_buffer_bytes != 0) {
        compare_numbers(diff, list, rank, "limit", "latched rx buffer size",
                        a->limits.rx_buffer_bytes, b->limits.rx_buffer_bytes);
    }
    compare_numbers(diff, list, rank, "lost-notifications", "lost notifications",
                    a->limits.lost_notifications, b->limits.lost_notifications);
    if (a->has_set_up && b->has_set_up) {
        struct tables tables[] = {a->first_tables, b->first_tables};

        if (a->has_early_message || b->has_early_message) {
            tables_forget_rx_buffers(&tables[0]);
            tables_forget_rx_buffers(&tables[1]);
        }
        compare_tables(diff, list, rank, tables);
    }
}

static void compare_results(const struct comparison *comparison, uint32_t rank)
{
    struct trace_diff *const diff = comparison->diff;
    const struct rank_scan *const a = &comparison->scans[0].ranks[rank];
    const struct rank_scan *const b = &comparison->scans[1].ranks[rank];

    diff->has_same_results &= a->results_print == b->results_print;
    compare_numbers(diff, &diff->outcomes, rank, "wrong", "wrong elements", a->wrong_elements,
                    b->wrong_elements);
    if (diff->has_same_inputs && a->result_bytes == b->result_bytes &&
        a->wrong_elements == b->wrong_elements && a->results_print != b->results_print) {
        compare_texts(diff, &diff->outcomes, rank, "results", "results of the same inputs",
                      "some bytes", "others");
    }
}

static void compare_findings(const struct comparison *comparison, size_t monitor)
{
    struct difference difference = {.topic = "finding"};
    const bool is_in_first = comparison->scans[0].findings[monitor].id != 0;
    const size_t side = is_in_first ? 0 : 1;
    const struct finding_scan *const finding = &comparison->scans[side].findings[monitor];

    if (is_in_first != (comparison->scans[1].findings[monitor].id != 0)) {
        line_add(&difference.subject, "%s", monitor_names[monitor]);
        line_add(&difference.sides[side], "\"%s\"", finding->text.text);
        line_add(&difference.sides[1 - side], "none");
        add(comparison->diff, &comparison->diff->outcomes, &difference, finding->rank);
    }
}

static void compare_outcomes(const struct comparison *comparison)
{
    struct trace_diff *const diff = comparison->diff;
    const struct scan *const a = &comparison->scans[0];
    const struct scan *const b = &comparison->scans[1];

    /* The verdict leads, so no long list hides it. */
    if (a->has_verdict && b->has_verdict) {
        compare_texts(diff, &diff->outcomes, NO_RANK, "verdict", "verdict", a->status, b->status);
    }
    diff->has_same_inputs = a->inputs_print == b->inputs_print;
    diff->has_same_results = true;
    for (uint32_t rank = 0; rank < diff->ranks; rank++) {
        compare_results(comparison, rank);
    }
    for (size_t monitor = 0; monitor < MONITOR_COUNT; monitor++) {
        compare_findings(comparison, monitor);
    }
    for (uint32_t rank = 0; rank < diff->ranks; rank++) {
        compare_tables(diff, &diff->outcomes, rank,
                       (struct tables[]){tables_of(a->state, rank), tables_of(b->state, rank)});
    }
}

static const char *next_line(const char *line)
{
    const char *const end = strchrnul(line, '\n');

    return *end ? end + 1 : end;
}

static struct description setting_of(const struct scan *scan, const char *name)
{
    const size_t length = strlen(name);
    struct description value = {""};

    for (const char *line = scan->settings; *line; line = next_line(line)) {
        if (strncmp(line, name, length) == 0 && line[length] == '=') {
            line_add(&value, "%.*s", (int)strcspn(line + length + 1, "\n"), line + length + 1);
            break;
        }
    }
    line_add(&value, "%s", value.text[0] ? "" : "none");
    return value;
}

/* Compares those that one side names. */
static void compare_settings(const struct comparison *comparison, const char *line)
{
    for (size_t count = 0; *line && count < MOST_SETTINGS; count++, line = next_line(line)) {
        struct description name = {""};

        if (is_packed_setting(line)) {
            continue;
        }
        line_add(&name, "%.*s", (int)strcspn(line, "=\n"), line);
        compare_texts(comparison->diff, &comparison->diff->settings, NO_RANK, "setting", name.text,
                      setting_of(&comparison->scans[0], name.text).text,
                      setting_of(&comparison->scans[1], name.text).text);
    }
}

static void compare_the_rest(const struct comparison *comparison)
{
    struct trace_diff *const diff = comparison->diff;
    const struct scan *const scans = comparison->scans;

    for (uint32_t rank = 0; rank < diff->ranks; rank++) {
        compare_starts(comparison, rank);
    }
    if (!diff->is_cut_short) {
        compare_outcomes(comparison);
    }
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        compare_settings(comparison, scans[side].settings);
        for (uint32_t rank = 0; rank < diff->ranks; rank++) {
            diff->call_cycles[side] =
                max64(diff->call_cycles[side], scans[side].ranks[rank].call_cycles);
        }
    }
    diff->is_identical = scans[0].input.run == 0 && !trace_diff_matters(diff) &&
                         scans[0].events_print == scans[1].events_print &&
                         scans[0].is_cut_short == scans[1].is_cut_short &&
                         diff->settings.each.count == 0;
}

static bool scan_both(struct comparison *comparison, struct error *error)
{
    return scan_pass(&comparison->scans[0], error) && scan_pass(&comparison->scans[1], error);
}

static bool compare(struct comparison *comparison, uint64_t *telling_run, struct error *error)
{
    struct trace_diff *const diff = comparison->diff;
    const struct scan *const a = &comparison->scans[0];
    const struct scan *const b = &comparison->scans[1];
    bool has_picks = false;

    if (!scan_both(comparison, error)) {
        return false;
    }
    diff->ranks = min32(a->state->rank_count, b->state->rank_count);
    diff->is_cut_short = a->is_cut_short || b->is_cut_short;
    for (uint32_t rank = 0; rank < diff->ranks; rank++) {
        has_picks |= pick_calls(comparison, rank);
    }
    if (has_picks && !scan_both(comparison, error)) {
        return false;
    }
    compare_numbers(diff, &diff->calls, NO_RANK, "ranks", "ranks", a->state->rank_count,
                    b->state->rank_count);
    const uint64_t run = compare_calls(comparison);

    if (max64(a->run_count, b->run_count) > 1 && run <= min64(a->run_count, b->run_count)) {
        *telling_run = run;
    }
    compare_the_rest(comparison);
    return !diff->is_out_of_memory || FAIL(error, "out of memory");
}

static bool diff_once(const struct diff_input inputs[DIFF_SIDES], struct trace_diff *diff,
                      uint64_t *telling_run, struct error *error)
{
    struct comparison comparison = {diff, {{.input = inputs[0]}, {.input = inputs[1]}}};

    *diff = (struct trace_diff){.runs = {inputs[0].run, inputs[1].run}};
    const bool ok = compare(&comparison, telling_run, error);

    scan_free(&comparison.scans[0]);
    scan_free(&comparison.scans[1]);
    return ok;
}

bool trace_diff(const struct diff_input inputs[DIFF_SIDES], struct trace_diff *diff,
                struct error *error)
{
    uint64_t run = 0;

    if (!diff_once(inputs, diff, &run, error)) {
        return false;
    }
    if (inputs[0].run != 0 || run == 0) {
        return true;
    }
    /* Of many runs, the first that differs has the start and the end that tell why. */
    trace_diff_free(diff);
    return diff_once((struct diff_input[]){{inputs[0].path, run}, {inputs[1].path, run}}, diff,
                     &run, error);
}

void trace_diff_free(struct trace_diff *diff)
{
    free(diff->calls.each.items);
    free(diff->outcomes.each.items);
    free(diff->start.each.items);
    free(diff->settings.each.items);
}
