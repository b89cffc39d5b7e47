#include "sim/cli/trace/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/trace/event_json.h"
#include "sim/cli/trace/input.h"
#include "traces/describe.h"
#include "traces/fates.h"

enum {
    MOST_LISTED_RUNS = 100000
};

struct run_summary {
    uint64_t events;
    cycle first;
    cycle last;
    bool has_digest;
    uint64_t digest;
};

struct summary {
    const struct trace_header *header;
    char *settings; /* made harmless */
    enum trace_ending ending;
    struct trace_extent extent;
    struct fates *fates;
    uint64_t counts[TRACE_KIND_COUNT];
    struct run_summary runs[1 + MOST_LISTED_RUNS]; /* by number */
};

static void count_in_run(struct run_summary *run, cycle now, const struct trace_event *event)
{
    if (run->events++ == 0) {
        run->first = now;
    }
    run->last = now;
    if (event->kind == TRACE_VERDICT) {
        run->has_digest = true;
        run->digest = event->verdict.digest;
    }
}

/* Returns false when out of memory. */
static bool summarise(struct summary *summary, struct trace_reader *reader,
                      struct event_filter *filter)
{
    const struct trace_event *event = NULL;
    struct error note;

    while ((event = trace_reader_next(reader)) && event->time <= filter->last) {
        if (!fates_see(summary->fates, event)) {
            return false;
        }
        if (!event_filter_passes(filter, reader, event)) {
            continue;
        }
        summary->counts[event->kind]++;
        if (filter->event_run <= MOST_LISTED_RUNS) {
            count_in_run(&summary->runs[filter->event_run],
                         trace_cycle(summary->header, event->time), event);
        }
    }
    trace_reader_skip_rest(reader);
    summary->ending = trace_reader_ending(reader, &note);
    summary->extent = trace_reader_extent(reader);
    return true;
}

static const char *ending_name(enum trace_ending ending)
{
    if (ending == TRACE_WHOLE) {
        return "whole";
    }
    return ending == TRACE_CUT_OFF ? "cut off" : "damaged";
}

static void print_run(const struct summary *summary, uint64_t number)
{
    const struct run_summary *const run = &summary->runs[number];
    const struct fate *const fate = fates_of(summary->fates, number);
    const bool is_served = trace_is_served(summary->header);

    printf("  run %" PRIu64 ": cycles %s to %s, %s event%s", number, grouped(run->first).text,
           grouped(run->last).text, grouped(run->events).text, plural(run->events));
    if (fate || is_served) {
        printf(", %s", fate ? trace_status_name(fate->status) : "not judged");
    }
    if (run->has_digest) {
        printf("%s digest %s", is_served ? "; the server stops, with" : ",",
               hex_digest(run->digest).text);
    }
    printf("\n");
}

static void print_text(const struct summary *summary)
{
    const struct trace_header *const header = summary->header;
    const struct trace_extent *const extent = &summary->extent;
    char *rest = NULL;

    printf("the trace is %s: %s event%s up to cycle %s, in %s run%s\n",
           ending_name(summary->ending), grouped(extent->events).text, plural(extent->events),
           grouped(trace_cycle(header, extent->time)).text, grouped(extent->run).text,
           plural(extent->run));
    for (uint64_t number = 1; number <= MOST_LISTED_RUNS; number++) {
        if (summary->runs[number].events != 0) {
            print_run(summary, number);
        }
    }
    printf("%u rank%s, with %s bytes of exchange memory and a cycle of %s ps\n", header->ranks,
           plural(header->ranks), grouped(header->exchange_bytes).text,
           grouped(header->clock_period).text);
    for (const char *line = strtok_r(summary->settings, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        if (!is_packed_setting(line)) {
            printf("  %s\n", line);
        }
    }
    printf("events by kind\n");
    for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (summary->counts[kind] != 0) {
            printf("  %-16s%14s\n", trace_schemas[kind].name, grouped(summary->counts[kind]).text);
        }
    }
}

static void json_run(yajl_gen json, const struct summary *summary, uint64_t number)
{
    const struct run_summary *const run = &summary->runs[number];
    const struct fate *const fate = fates_of(summary->fates, number);

    json_object(json, NULL);
    json_number(json, "run", number);
    json_number(json, "first_cycle", run->first);
    json_number(json, "last_cycle", run->last);
    json_number(json, "event_count", run->events);
    if (fate) {
        json_string(json, "status", trace_status_name(fate->status));
    }
    if (run->has_digest) {
        json_string(json, "digest", hex_digest(run->digest).text);
    }
    yajl_gen_map_close(json);
}

static void print_json(const struct summary *summary)
{
    yajl_gen json = json_begin();

    json_boolean(json, "complete", summary->ending == TRACE_WHOLE);
    json_number(json, "event_count", summary->extent.events);
    json_number(json, "last_cycle", trace_cycle(summary->header, summary->extent.time));
    json_number(json, "ranks", summary->header->ranks);
    json_number(json, "exchange_bytes", summary->header->exchange_bytes);
    json_number(json, "clock_period_ps", summary->header->clock_period);
    json_string(json, "settings", summary->settings);
    json_array(json, "runs");
    for (uint64_t number = 1; number <= MOST_LISTED_RUNS; number++) {
        if (summary->runs[number].events != 0) {
            json_run(json, summary, number);
        }
    }
    yajl_gen_array_close(json);
    json_object(json, "counts");
    for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        json_number(json, trace_schemas[kind].name, summary->counts[kind]);
    }
    yajl_gen_map_close(json);
    json_end(json);
}

bool print_trace_summary(struct trace_reader *reader, struct event_filter *filter, bool as_json)
{
    const struct trace_header *const header = trace_reader_header(reader);
    struct summary *const summary = calloc(1, sizeof *summary);
    char *const settings = trace_harmless_text(header->settings, strlen(header->settings));
    struct fates *const fates = fates_create(header);
    bool has_memory = summary && settings && fates;

    if (has_memory) {
        summary->header = header;
        summary->settings = settings;
        summary->fates = fates;
        has_memory = summarise(summary, reader, filter);
    }
    if (has_memory) {
        (as_json ? print_json : print_text)(summary);
    }
    fates_destroy(fates);
    free(settings);
    free(summary);
    return has_memory;
}
