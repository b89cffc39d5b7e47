#include "sim/cli/capture/show.h"

#include <inttypes.h>

#include "sim/capture/words.h"
#include "sim/cli/capture/input.h"

#define COLUMNS "%7s %13s  %-15s %-15s %8s %8s  %s\n"

static void print_frame(const struct surveyed_frame *seen)
{
    const struct roce_packet *const packet = &seen->frame.roce;
    struct address_text source = {"-"};
    struct address_text destination = {"-"};
    struct short_text qp = {"-"};
    struct short_text psn = {"-"};
    struct short_text number;

    snprintf(number.text, sizeof number.text, "%" PRIu64, seen->frame.number);
    if (seen->frame.kind == CAPTURED_ROCE) {
        source = address_text(&packet->source);
        destination = address_text(&packet->destination);
        snprintf(qp.text, sizeof qp.text, "0x%x", packet->qp);
        snprintf(psn.text, sizeof psn.text, "%u", packet->psn);
    }
    printf(COLUMNS, number.text, in_microseconds(seen->frame.time_ns).text, source.text,
           destination.text, qp.text, psn.text, describe_frame(seen).text);
}

/* NULL at the end, or once nobody reads the output. */
static const struct surveyed_frame *next_passing(struct survey *survey,
                                                 const struct frame_filter *filter)
{
    const struct surveyed_frame *seen = NULL;

    while (!ferror(stdout) && (seen = survey_next(survey))) {
        if (frame_filter_passes(filter, seen)) {
            return seen;
        }
    }
    return NULL;
}

static void print_frames(struct survey *survey, const struct frame_filter *filter)
{
    const struct surveyed_frame *seen = next_passing(survey, filter);

    if (!seen) {
        cli_say("there is no frame to show");
        return;
    }
    printf(COLUMNS, "frame", "time in us", "from", "to", "to QP", "PSN", "what it is");
    for (; seen; seen = next_passing(survey, filter)) {
        print_frame(seen);
    }
    printf("\n");
}

static void print_text(struct survey *survey, const struct frame_filter *filter, bool is_summary)
{
    if (is_summary) {
        survey_read_rest(survey);
    } else {
        print_frames(survey, filter);
    }
    print_capture_summary(survey, filter);
}

static void print_json(struct survey *survey, const struct frame_filter *filter, bool is_summary)
{
    yajl_gen json = json_begin();
    const struct surveyed_frame *seen = NULL;

    if (is_summary) {
        survey_read_rest(survey);
    } else {
        json_array(json, "frames");
        while ((seen = next_passing(survey, filter))) {
            json_frame(json, seen);
        }
        yajl_gen_array_close(json);
    }
    json_capture_summary(json, survey, filter);
    json_end(json);
}

enum exit_status show_capture(const char *path, const struct frame_filter_options *options,
                              bool is_summary, bool as_json)
{
    struct frame_filter filter;
    struct survey survey;
    enum exit_status status = EXIT_USAGE;

    if (frame_filter_init(&filter, options) && cli_open_capture(&survey, path)) {
        (as_json ? print_json : print_text)(&survey, &filter, is_summary);
        if (survey.is_out_of_memory) {
            cli_say("out of memory at frame %s", grouped(survey.frames).text);
        }
        status = cli_close_capture(&survey, survey.is_out_of_memory ? EXIT_NO_ROOM : EXIT_OK);
    }
    frame_filter_free(&filter);
    return status;
}
