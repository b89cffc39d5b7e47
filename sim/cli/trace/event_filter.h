/* Which events `cclosim show` lists, and `cclosim export` writes. */
#ifndef SIM_CLI_TRACE_EVENT_FILTER_H
#define SIM_CLI_TRACE_EVENT_FILTER_H

#include "sim/cli/options/options.h"
#include "traces/reader.h"

/* As they were typed. What is left zero lets all events pass. */
struct filter_options {
    struct word_list ranks; /* each word is a list with commas */
    struct word_list kinds;
    const char *cycles;
    uint64_t run;
};

struct event_filter {
    bool has_rank[MAX_RANKS];
    bool has_all_ranks; /* and so the events that have none */
    bool has_kind[TRACE_KIND_COUNT];
    picoseconds first;
    picoseconds last;
    uint64_t run;

    uint64_t rank_runs[MAX_RANKS];
    uint64_t event_run; /* of the event that was given last */
};

/* It says what is wrong with the options, if anything. */
bool event_filter_init(struct event_filter *filter, const struct filter_options *options,
                       const struct trace_header *header);

/* Saves decoding the start of the trace, if none of it passes. `event_run` is then not known. */
void event_filter_skip(const struct event_filter *filter, struct trace_reader *reader);

/* For those who need the other events too. Give it every event that the reader gives. */
bool event_filter_passes(struct event_filter *filter, const struct trace_reader *reader,
                         const struct trace_event *event);

/* The next event that passes, or NULL. */
const struct trace_event *event_filter_next(struct event_filter *filter,
                                            struct trace_reader *reader);

/* For the help: the kinds, by group. */
void print_kinds(void);

#endif
