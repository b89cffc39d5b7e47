#include "sim/cli/trace/diff_report.h"

#include <inttypes.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/json.h"

enum {
    MOST_LINES = 12, /* under one heading */
    MOST_RANGES = 3,
};

static struct description ranks_of(const struct difference *difference, uint32_t all)
{
    struct description line = {""};
    uint32_t ranges = 0;

    if (difference->rank_count == 0) {
        return line;
    }
    if (difference->rank_count == all && all > 1) {
        return (struct description){"all ranks"};
    }
    line_add(&line, "rank%s", plural(difference->rank_count));
    for (uint32_t rank = 0; rank < all; rank++) {
        const uint32_t first = rank;

        if (!difference_has_rank(difference, rank)) {
            continue;
        }
        if (++ranges > MOST_RANGES) {
            line_add(&line, ",... (%u)", difference->rank_count);
            break;
        }
        while (difference_has_rank(difference, rank + 1)) {
            rank++;
        }
        line_add(&line, "%s%u", ranges == 1 ? " " : ",", first);
        if (rank > first) {
            line_add(&line, "-%u", rank);
        }
    }
    return line;
}

static void print_difference(const struct trace_diff *diff, const struct difference *difference)
{
    if (strcmp(difference->topic, "setting") != 0) {
        printf("  %-9s", ranks_of(difference, diff->ranks).text);
    }
    printf("  %s: %s against %s\n", difference->subject.text, difference->sides[0].text,
           difference->sides[1].text);
}

static void print_list(const struct trace_diff *diff, const char *heading,
                       const struct difference_list *list, size_t first)
{
    const size_t end = min64(list->each.count, first + MOST_LINES);

    if (first >= end) {
        return;
    }
    printf("%s\n", heading);
    for (size_t index = first; index < end; index++) {
        print_difference(diff, &list->each.items[index]);
    }
    if (end < list->each.count) {
        printf("  and %zu more, which --json lists\n", list->each.count - end);
    } else if (list->is_partial) {
        printf("  and more\n");
    }
}

static void print_title(const struct diff_input inputs[DIFF_SIDES], const struct trace_diff *diff)
{
    const bool is_one_file = strcmp(inputs[0].path, inputs[1].path) == 0;

    for (size_t side = 0; side < DIFF_SIDES; side++) {
        if (diff->runs[side] != 0) {
            printf("run %" PRIu64, diff->runs[side]);
        }
        if (diff->runs[side] == 0 || side == 1 || !is_one_file) {
            printf("%s%s", diff->runs[side] != 0 ? " of " : "", inputs[side].path);
        }
        printf("%s", side == 0 ? " against " : "");
    }
    printf("%s\n", diff->runs[0] != inputs[0].run ? ", the first run whose calls differ" : "");
}

static void print_what_matters(const struct trace_diff *diff)
{
    print_list(diff, "at the start, left from before, since a soft reset keeps it:", &diff->start,
               0);
    if (diff->start.each.count == 0) {
        printf("both start with the same registers, limits, sequence numbers and rx buffers\n");
    }
    if (diff->calls.each.count == 0) {
        print_list(diff, "the calls are alike, but at the end:", &diff->outcomes, 0);
        return;
    }
    const struct difference *const first = &diff->calls.each.items[0];

    printf("the first difference");
    if (first->calls[0] != 0 && first->calls[1] != 0) {
        printf(", in events #%" PRIu64 " and #%" PRIu64, first->calls[0], first->calls[1]);
    }
    printf(":\n");
    print_difference(diff, first);
    print_list(diff, "then:", &diff->calls, 1);
    print_list(diff, "at the end:", &diff->outcomes, 0);
}

static void print_times_and_data(const struct trace_diff *diff)
{
    printf("the calls take %s cycles ", grouped(diff->call_cycles[0]).text);
    if (diff->call_cycles[0] == diff->call_cycles[1]) {
        printf("in both");
    } else {
        printf("against %s", grouped(diff->call_cycles[1]).text);
    }
    printf("; the inputs %s, and the results %s\n",
           diff->has_same_inputs ? "are the same" : "differ",
           diff->has_same_results ? "are the same" : "differ");
}

void print_diff(const struct diff_input inputs[DIFF_SIDES], const struct trace_diff *diff)
{
    print_title(inputs, diff);
    if (diff->is_identical) {
        printf("the traces are identical\n");
        return;
    }
    if (trace_diff_matters(diff)) {
        print_what_matters(diff);
    } else {
        printf("no difference that matters%s\n", diff->is_cut_short ? ", as far as both go" : "");
    }
    if (diff->is_cut_short) {
        printf("a trace stops early, so only the calls that it ended were compared\n");
    } else if (!trace_diff_matters(diff)) {
        print_times_and_data(diff);
    }
    print_list(diff, "settings:", &diff->settings, 0);
}

static void json_pair(yajl_gen json, const char *key, const uint64_t pair[DIFF_SIDES])
{
    json_array(json, key);
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        json_number(json, NULL, pair[side]);
    }
    yajl_gen_array_close(json);
}

static void json_difference(yajl_gen json, const char *key, const struct difference *difference)
{
    json_object(json, key);
    json_string(json, "topic", difference->topic);
    json_string(json, "subject", difference->subject.text);
    json_string(json, "a", difference->sides[0].text);
    json_string(json, "b", difference->sides[1].text);
    json_array(json, "ranks");
    for (uint32_t rank = 0; rank < MAX_RANKS; rank++) {
        if (difference_has_rank(difference, rank)) {
            json_number(json, NULL, rank);
        }
    }
    yajl_gen_array_close(json);
    if (difference->calls[0] != 0 || difference->calls[1] != 0) {
        json_pair(json, "events", difference->calls);
    }
    yajl_gen_map_close(json);
}

static void json_list(yajl_gen json, const char *key, const struct difference_list *list)
{
    json_array(json, key);
    for (size_t index = 0; index < list->each.count; index++) {
        json_difference(json, NULL, &list->each.items[index]);
    }
    yajl_gen_array_close(json);
}

void print_diff_json(const struct trace_diff *diff, bool is_complete)
{
    const struct difference_list *const leading =
        diff->calls.each.count > 0 ? &diff->calls : &diff->outcomes;
    yajl_gen json = json_begin();

    json_boolean(json, "matters", trace_diff_matters(diff));
    json_boolean(json, "identical", diff->is_identical);
    json_boolean(json, "complete", is_complete);
    json_pair(json, "runs", diff->runs);
    if (trace_diff_matters(diff)) {
        json_difference(json, "first", &leading->each.items[0]);
    } else {
        json_null(json, "first");
    }
    json_list(json, "start", &diff->start);
    json_list(json, "calls", &diff->calls);
    json_list(json, "end", &diff->outcomes);
    json_list(json, "settings", &diff->settings);
    json_boolean(json, "partial",
                 diff->start.is_partial || diff->calls.is_partial || diff->outcomes.is_partial);
    json_pair(json, "call_cycles", diff->call_cycles);
    if (!diff->is_cut_short) {
        json_boolean(json, "same_inputs", diff->has_same_inputs);
        json_boolean(json, "same_results", diff->has_same_results);
    }
    json_end(json);
}
