#include "sim/cli/trace/event_filter.h"

#include <string.h>

#include "core/text.h"
#include "sim/cli/trace/input.h"

enum {
    LONGEST_ITEM = 64
};

static bool is_kind(const char *name)
{
    for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (strcmp(name, trace_schemas[kind].name) == 0) {
            return true;
        }
    }
    return false;
}

/* A group that shares its name with a kind goes by the plural. */
static struct short_text group_label(size_t kind)
{
    const char *const group = trace_schemas[kind].group;
    struct short_text label;

    snprintf(label.text, sizeof label.text, "%s%s", group, is_kind(group) ? "s" : "");
    return label;
}

void print_kinds(void)
{
    bool is_listed[TRACE_KIND_COUNT] = {false};

    printf("\ngroups, and their kinds:\n");
    for (size_t first = 0; first < TRACE_KIND_COUNT; first++) {
        if (is_listed[first]) {
            continue;
        }
        printf("  %-10s", group_label(first).text);
        for (size_t kind = first; kind < TRACE_KIND_COUNT; kind++) {
            if (strcmp(trace_schemas[kind].group, trace_schemas[first].group) == 0) {
                printf(" %s", trace_schemas[kind].name);
                is_listed[kind] = true;
            }
        }
        printf("\n");
    }
}

static void suggest_kind(const char *typed)
{
    struct short_text labels[TRACE_KIND_COUNT];
    const char *names[2 * TRACE_KIND_COUNT + 1] = {NULL};

    for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        labels[kind] = group_label(kind);
        names[kind] = trace_schemas[kind].name;
        names[TRACE_KIND_COUNT + kind] = labels[kind].text;
    }
    cli_say("there is no kind '%s'; did you mean %s? --help lists them", typed,
            nearest_name(typed, names));
}

static bool is_plural_of(const char *typed, const char *name)
{
    const size_t length = strlen(name);

    return strncmp(typed, name, length) == 0 && strcmp(typed + length, "s") == 0;
}

static bool add_kind(struct event_filter *filter, const struct trace_header *header,
                     const char *typed)
{
    bool is_known = false;

    (void)header;
    for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        const struct trace_schema *const schema = &trace_schemas[kind];

        if (strcmp(typed, schema->name) == 0 || strcmp(typed, group_label(kind).text) == 0 ||
            is_plural_of(typed, schema->name) || is_plural_of(typed, schema->group)) {
            filter->has_kind[kind] = true;
            is_known = true;
        }
    }
    if (!is_known) {
        suggest_kind(typed);
    }
    return is_known;
}

static bool add_rank(struct event_filter *filter, const struct trace_header *header,
                     const char *typed)
{
    uint64_t rank = 0;

    if (!parse_size(typed, &rank)) {
        cli_say("--rank takes numbers with commas between them, not '%s'", typed);
        return false;
    }
    if (!cli_check_rank(header, rank)) {
        return false;
    }
    filter->has_rank[rank] = true;
    return true;
}

static bool add_each(struct event_filter *filter, const struct trace_header *header,
                     const struct word_list *lists,
                     bool (*add)(struct event_filter *, const struct trace_header *, const char *))
{
    for (size_t index = 0; index < lists->count; index++) {
        const char *next = lists->words[index];

        do {
            const size_t length = strcspn(next, ",");
            char item[LONGEST_ITEM];

            snprintf(item, sizeof item, "%.*s", (int)length, next);
            if (!add(filter, header, item)) {
                return false;
            }
            next += length;
        } while (*next++ == ',');
    }
    return true;
}

static bool set_cycles(struct event_filter *filter, const struct trace_header *header,
                       const char *text)
{
    cycle first = 0;
    cycle last = NEVER;

    if (text && !parse_cycles(text, &first, &last)) {
        cli_say("--cycle takes a cycle or a rising range, such as 500, 500..900, 500.. or ..900, "
                "not '%s'",
                text);
        return false;
    }
    filter->first = first == 0 ? 0 : min64(end_of_cycle(header, first - 1), NEVER - 1) + 1;
    filter->last = end_of_cycle(header, last);
    return true;
}

bool event_filter_init(struct event_filter *filter, const struct filter_options *options,
                       const struct trace_header *header)
{
    *filter =
        (struct event_filter){.has_all_ranks = options->ranks.count == 0, .run = options->run};
    for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        filter->has_kind[kind] = options->kinds.count == 0;
    }
    return add_each(filter, header, &options->ranks, add_rank) &&
           add_each(filter, header, &options->kinds, add_kind) &&
           set_cycles(filter, header, options->cycles);
}

void event_filter_skip(const struct event_filter *filter, struct trace_reader *reader)
{
    /* Where a run is wanted, no event that begins it may be missed. */
    if (filter->run != 0) {
        trace_reader_skip(reader, NEVER, filter->run - 1, NULL);
    } else if (filter->first != 0) {
        trace_reader_skip(reader, filter->first - 1, UINT64_MAX, NULL);
    }
}

bool event_filter_passes(struct event_filter *filter, const struct trace_reader *reader,
                         const struct trace_event *event)
{
    const bool has_rank = event->rank != NO_RANK;

    if (event->kind == TRACE_PROGRAM) {
        filter->rank_runs[event->rank] = event->program.run;
    }
    filter->event_run = has_rank ? filter->rank_runs[event->rank] : trace_reader_extent(reader).run;
    return event->time >= filter->first && event->time <= filter->last &&
           filter->has_kind[event->kind] &&
           (filter->has_all_ranks || (has_rank && filter->has_rank[event->rank])) &&
           (filter->run == 0 || filter->run == filter->event_run);
}

const struct trace_event *event_filter_next(struct event_filter *filter,
                                            struct trace_reader *reader)
{
    const struct trace_event *event = NULL;

    while ((event = trace_reader_next(reader)) && event->time <= filter->last) {
        if (event_filter_passes(filter, reader, event)) {
            return event;
        }
    }
    return NULL;
}
