/* `cclosim export` */
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/output.h"
#include "sim/cli/picture.h"
#include "sim/cli/trace/event_filter.h"
#include "sim/cli/trace/event_json.h"
#include "sim/cli/trace/input.h"
#include "traces/export/plot_script.h"
#include "traces/export/timeline.h"

enum format {
    FORMAT_PERFETTO,
    FORMAT_JSONL,
    FORMAT_SVG,
    FORMAT_PNG,
    FORMAT_TEXT,
    FORMAT_GNUPLOT,
    FORMAT_COUNT,
};

static const char *const format_names[] = {"perfetto", "jsonl",   "svg", "png",
                                           "text",     "gnuplot", NULL};
static const char *const format_endings[FORMAT_COUNT] = {".json", ".jsonl", ".svg",
                                                         ".png",  ".txt",   ".gp"};

struct export_options {
    const char *path;
    const char *output;
    uint64_t format; /* FORMAT_COUNT if it is not given */
    struct filter_options filter;
    uint64_t json;
};

struct export_job {
    const struct export_options *options;
    struct trace_reader *reader;
    struct event_filter filter;
    bool is_wanted[MAX_RANKS];
    char *script_path; /* beside the output, or NULL */
    char *data_path;

    uint64_t shown_events;
    struct description note;
    struct error error;
};

static enum parse_result parse(int argc, char **argv, struct export_options *values)
{
    const struct option_spec operand =
        text_option("FILE", "FILE", "a trace, as --trace writes it", &values->path);
    const struct option_spec options[] = {
        with_letter('o', text_option("output", "OUT", "where to write (stdout)", &values->output)),
        choice_option("format", "by default from OUT's ending, or perfetto", &values->format,
                      format_names),
        words_option("rank", "R,...", "only these ranks", &values->filter.ranks),
        text_option("cycle", "C|A..B", "only this cycle or range; either end may be left out",
                    &values->filter.cycles),
        number_option("run", "only this run, counted from 1", &values->filter.run, 1, UINT32_MAX),
        flag_option("json", "tell in JSON what was written", &values->json),
        {0},
    };
    const struct command_line line = {
        .usage =
            "usage: cclosim export FILE [-o OUT] [OPTIONS]\n\n"
            "Writes a trace as a timeline for Perfetto (.json), as JSON lines (.jsonl), or as\n"
            "a picture of sequence numbers and rx buffers (.svg, .png, .txt; .gp for just its\n"
            "script and data).\n",
        .examples = "  cclosim export run.trace -o run.json\n"
                    "  cclosim export run.trace -o run.png --rank 0,1 --run 2\n"
                    "  cclosim export run.trace --format jsonl --cycle 1000..2000\n",
        .options = options,
        .operand = &operand,
    };

    return options_parse(&line, argc, argv);
}

static bool is_stdout(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool choose_format(struct export_options *options)
{
    const char *const ending = strrchr(options->output, '.');

    for (uint64_t format = 0; format < FORMAT_COUNT && options->format == FORMAT_COUNT; format++) {
        if (is_stdout(options->output) ||
            (ending && strcasecmp(ending, format_endings[format]) == 0)) {
            options->format = format;
        }
    }
    if (options->format == FORMAT_COUNT) {
        cli_say("%s does not end in .json, .jsonl, .svg, .png, .txt or .gp, so give --format",
                options->output);
        return false;
    }
    if (options->json && is_stdout(options->output) && options->format > FORMAT_JSONL) {
        cli_say("--json and the picture cannot both go to stdout, so give -o");
        return false;
    }
    return true;
}

static const struct trace_event *next_event(struct export_job *job, bool *is_shown)
{
    const struct trace_event *const event = trace_reader_next(job->reader);

    *is_shown = event && event_filter_passes(&job->filter, job->reader, event);
    job->shown_events += *is_shown;
    return event;
}

static void write_lines(struct export_job *job, FILE *out)
{
    const struct trace_event *event = NULL;

    event_filter_skip(&job->filter, job->reader);
    while (!ferror(out) && (event = event_filter_next(&job->filter, job->reader))) {
        yajl_gen json = json_begin_on(out);

        json_event_keys(json, trace_reader_header(job->reader), event);
        json_end_on(json, out);
        job->shown_events++;
    }
}

static bool write_timeline(struct export_job *job, FILE *out)
{
    struct timeline *const timeline =
        timeline_begin(out, trace_reader_header(job->reader), job->is_wanted);
    const struct trace_event *event = NULL;
    bool is_shown = false;

    while (timeline && !ferror(out) && (event = next_event(job, &is_shown))) {
        timeline_take(timeline, event, is_shown);
    }
    return timeline && timeline_end(timeline, &job->note);
}

static const char nothing_to_export[] =
    "there is no event to export; `cclosim show FILE --summary` tells what the trace holds";

static bool export_events(struct export_job *job)
{
    struct output_file file;

    if (!output_open(&file, job->options->output, &job->error)) {
        return false;
    }
    if (job->options->format == FORMAT_JSONL) {
        write_lines(job, file.stream);
    } else if (!write_timeline(job, file.stream)) {
        output_abandon(&file);
        return FAIL(&job->error, "out of memory");
    }
    if (job->shown_events == 0) {
        line_add(&job->note, "%s", nothing_to_export);
    }
    return output_finish(&file, &job->error);
}

static enum plot_terminal terminal_of(uint64_t format)
{
    if (format == FORMAT_PNG) {
        return PLOT_PNG;
    }
    return format == FORMAT_TEXT ? PLOT_TEXT : PLOT_SVG;
}

static bool export_plot(struct export_job *job)
{
    const struct export_options *const options = job->options;
    const bool is_drawn = options->format != FORMAT_GNUPLOT;
    const struct picture_paths paths = {
        .picture = is_drawn ? options->output : NULL,
        .script = is_drawn ? job->script_path : options->output,
        .data = job->data_path,
    };
    struct plot *const plot = plot_create(trace_reader_header(job->reader), job->is_wanted);
    const struct trace_event *event = NULL;
    bool is_shown = false;

    if (!plot) {
        return FAIL(&job->error, "out of memory");
    }
    while ((event = next_event(job, &is_shown)) && event->time <= job->filter.last) {
        if (!plot_take(plot, event, is_shown)) {
            plot_destroy(plot);
            return FAIL(&job->error, "out of memory");
        }
    }
    const struct drawing drawing = plot_drawing(plot);
    struct description title = {""};

    line_add(&title, "Sequence numbers and rx buffers: %s", basename(options->path));
    const bool ok = job->shown_events == 0 ? FAIL(&job->error, "%s", nothing_to_export)
                                           : picture_write(&drawing, terminal_of(options->format),
                                                           title.text, &paths, &job->error);

    job->note = plot_note(plot);
    plot_destroy(plot);
    return ok;
}

static bool name_beside(struct export_job *job, const char *ending, char **path)
{
    if (asprintf(path, "%s%s", job->options->output, ending) < 0) {
        *path = NULL;
        return FAIL(&job->error, "out of memory");
    }
    return true;
}

static bool name_sources(struct export_job *job)
{
    const struct export_options *const options = job->options;

    if (options->format <= FORMAT_JSONL || !picture_has_room_beside(options->output)) {
        return true;
    }
    return name_beside(job, ".dat", &job->data_path) &&
           (options->format == FORMAT_GNUPLOT || name_beside(job, ".gp", &job->script_path));
}

static bool spares_input(struct export_job *job, const char *path)
{
    return !path || !file_is_same(path, job->options->path) ||
           FAIL(&job->error, "%s is the trace itself; choose another name with -o", path);
}

static void json_path(yajl_gen json, const char *key, const char *path)
{
    if (path) {
        json_harmless_text(json, key, path, strlen(path));
    }
}

static void report(const struct export_job *job)
{
    const struct export_options *const options = job->options;

    if (job->note.text[0]) {
        cli_say("%s", job->note.text);
    }
    if (options->json && !is_stdout(options->output)) {
        yajl_gen json = json_begin();

        json_string(json, "format", format_names[options->format]);
        json_path(json, "output", options->output);
        json_path(json, "script", job->script_path);
        json_path(json, "data", job->data_path);
        json_number(json, "event_count", job->shown_events);
        json_string(json, "note", job->note.text);
        json_boolean(json, "complete", cli_trace_is_complete(job->reader));
        json_end(json);
    }
}

static enum exit_status export_trace(const struct export_options *options,
                                     struct trace_reader *reader)
{
    const struct trace_header *const header = trace_reader_header(reader);
    struct export_job job = {.options = options, .reader = reader};

    if (!event_filter_init(&job.filter, &options->filter, header)) {
        return EXIT_USAGE;
    }
    for (uint32_t rank = 0; rank < header->ranks; rank++) {
        job.is_wanted[rank] = job.filter.has_all_ranks || job.filter.has_rank[rank];
    }
    const bool ok = name_sources(&job) && spares_input(&job, options->output) &&
                    spares_input(&job, job.script_path) && spares_input(&job, job.data_path) &&
                    (options->format <= FORMAT_JSONL ? export_events : export_plot)(&job);

    if (ok) {
        report(&job);
    } else {
        cli_say("%s", job.error.text);
    }
    free(job.script_path);
    free(job.data_path);
    return ok ? EXIT_OK : EXIT_USAGE;
}

enum exit_status export_command(int argc, char **argv)
{
    struct export_options options = {.output = "-", .format = FORMAT_COUNT};
    const enum parse_result parsed = parse(argc, argv, &options);
    struct trace_reader *const reader =
        parsed == PARSED && choose_format(&options) ? cli_open_trace(options.path) : NULL;
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (reader) {
        status = cli_close_trace(reader, export_trace(&options, reader));
    }
    free(options.filter.ranks.words);
    return status;
}
