/* `cclosim show` */
#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "sim/cli/capture/input.h"
#include "sim/cli/capture/show.h"
#include "sim/cli/trace/event_filter.h"
#include "sim/cli/trace/event_json.h"
#include "sim/cli/trace/input.h"
#include "sim/cli/trace/summary.h"
#include "traces/describe.h"

struct show_options {
    const char *path;
    struct filter_options filter;
    struct frame_filter_options frames; /* its kinds are those of `filter` */
    uint64_t summary;
    uint64_t json;
};

static enum parse_result parse(int argc, char **argv, struct show_options *values)
{
    const struct option_spec operand = text_option(
        "FILE", "FILE", "a trace, or a pcap or pcapng capture; - is standard input", &values->path);
    const struct option_spec options[] = {
        words_option("rank", "R,...", "only the events of these ranks", &values->filter.ranks),
        words_option("kind", "K,...", "only these kinds or groups, as listed below",
                     &values->filter.kinds),
        text_option("cycle", "C|A..B", "only this cycle or range; either end may be left out",
                    &values->filter.cycles),
        number_option("run", "only this run, counted from 1", &values->filter.run, 1, UINT32_MAX),
        words_option("host", "IP,...", "of a capture: only what these hosts sent or got",
                     &values->frames.hosts),
        words_option("qp", "N,...", "of a capture: only these queue pairs",
                     &values->frames.queue_pairs),
        text_option("frame", "N|A..B", "of a capture: list only this frame or range",
                    &values->frames.frames),
        flag_option("summary", "give the runs or queue pairs with their counts, and list nothing",
                    &values->summary),
        flag_option("json", "write JSON", &values->json),
        {0},
    };
    const struct command_line line = {
        .usage = "usage: cclosim show FILE [OPTIONS]\n\n"
                 "Lists the events of a trace, each with the id of the event that caused it.\n"
                 "Or lists the RoCEv2 frames of a capture, and reports on each queue pair.\n",
        .examples = "  cclosim show run.trace --summary\n"
                    "  cclosim show run.trace --kind calls,resets --run 2\n"
                    "  cclosim show run.trace --rank 0,1 --kind rx,sequence --cycle 1000..2000\n"
                    "  cclosim show card0.pcap --summary\n"
                    "  cclosim show card0.pcapng --kind gap,nak,resend --host 10.1.0.5\n",
        .options = options,
        .operand = &operand,
    };
    const enum parse_result result = options_parse(&line, argc, argv);

    if (result == PARSE_HELPED) {
        print_kinds();
        print_frame_kinds();
    }
    return result;
}

#define COLUMNS "%9s %11s %5s  %-15s "

static void print_event(const struct trace_header *header, const struct trace_event *event)
{
    struct short_text id;
    struct short_text rank = {"-"};

    snprintf(id.text, sizeof id.text, "#%" PRIu64, event->id);
    if (event->rank != NO_RANK) {
        snprintf(rank.text, sizeof rank.text, "%u", event->rank);
    }
    printf(COLUMNS "%s", id.text, grouped(trace_cycle(header, event->time)).text, rank.text,
           trace_schemas[event->kind].name, trace_describe(event).text);
    if (event->cause != 0) {
        printf("  <- #%" PRIu64, event->cause);
    }
    printf("\n");
}

static void print_text(struct trace_reader *reader, struct event_filter *filter)
{
    const struct trace_event *event = event_filter_next(filter, reader);

    if (!event) {
        cli_say("there is no event to show; --summary tells what the trace holds");
        return;
    }
    printf(COLUMNS "what happened  <- its cause\n", "id", "cycle", "rank", "kind");
    for (; event && !ferror(stdout); event = event_filter_next(filter, reader)) {
        print_event(trace_reader_header(reader), event);
    }
}

static void print_json(struct trace_reader *reader, struct event_filter *filter)
{
    yajl_gen json = json_begin();
    const struct trace_event *event = NULL;

    json_array(json, "events");
    while (!ferror(stdout) && (event = event_filter_next(filter, reader))) {
        json_object(json, NULL);
        json_event_keys(json, trace_reader_header(reader), event);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_boolean(json, "complete", cli_trace_is_complete(reader));
    json_end(json);
}

static enum exit_status show(const struct show_options *options, struct trace_reader *reader)
{
    struct event_filter filter;

    if (!event_filter_init(&filter, &options->filter, trace_reader_header(reader))) {
        return EXIT_USAGE;
    }
    if (!options->summary) {
        event_filter_skip(&filter, reader);
        (options->json ? print_json : print_text)(reader, &filter);
    } else if (!print_trace_summary(reader, &filter, options->json)) {
        cli_say("out of memory");
        return EXIT_NO_ROOM;
    }
    return EXIT_OK;
}

static enum exit_status open_trace(struct show_options *options, int argc, char **argv)
{
    static const char *const for_captures[] = {"host", "qp", "frame", NULL};
    struct trace_reader *const reader = cli_open_trace_instead(options->path);

    if (!reader) {
        return EXIT_USAGE;
    }
    const bool fits =
        cli_lacks_options(argc, argv, for_captures, "is for captures, and this is a trace");

    return cli_close_trace(reader, fits ? show(options, reader) : EXIT_USAGE);
}

static enum exit_status open_capture(struct show_options *options, int argc, char **argv)
{
    static const char *const for_traces[] = {"rank", "cycle", "run", NULL};
    static const char *const for_lists[] = {"kind", "frame", NULL};

    if (!cli_lacks_options(argc, argv, for_traces,
                           "is for traces; of a capture, choose with --host, --qp or --frame") ||
        (options->summary &&
         !cli_lacks_options(argc, argv, for_lists,
                            "chooses frames to list, and --summary lists none"))) {
        return EXIT_USAGE;
    }
    options->frames.kinds = options->filter.kinds;
    return show_capture(options->path, &options->frames, options->summary, options->json);
}

enum exit_status show_command(int argc, char **argv)
{
    struct show_options options = {0};
    const enum parse_result parsed = parse(argc, argv, &options);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = (is_capture_file(options.path) ? open_capture : open_trace)(&options, argc, argv);
    }
    free(options.filter.ranks.words);
    free(options.filter.kinds.words);
    free(options.frames.hosts.words);
    free(options.frames.queue_pairs.words);
    return status;
}
