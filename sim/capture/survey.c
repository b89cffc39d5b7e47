#include "sim/capture/survey.h"

#include <stdlib.h>

bool survey_open(struct survey *survey, const char *path, struct error *error)
{
    *survey = (struct survey){.file = capture_file_open(path, error)};
    return survey->file != NULL;
}

void survey_close(struct survey *survey)
{
    for (size_t index = 0; index < survey->messages.count; index++) {
        messages_free(&survey->messages.items[index]);
    }
    free(survey->messages.items);
    pausers_free(&survey->pausers);
    flows_free(&survey->flows);
    capture_file_close(survey->file);
}

static void count_frame(struct survey *survey, const struct captured_frame *frame)
{
    survey->frames++;
    if (survey->kinds[frame->kind]++ == 0) {
        survey->first_of_kind[frame->kind] = frame->number;
    }
    if (frame->time_ns < survey->earliest_ns) {
        survey->earliest_ns = frame->time_ns;
    }
    if (frame->time_ns > survey->latest_ns) {
        survey->latest_ns = frame->time_ns;
    }
}

/* Gives false when out of memory. */
static bool see_roce(struct survey *survey, struct surveyed_frame *seen)
{
    struct sighting sighting = {0};

    if (!flows_see(&survey->flows, &seen->frame, &sighting)) {
        return false;
    }
    seen->sighting = sighting;
    const size_t index = sighting.flow->index;

    if (index == survey->messages.count &&
        !ARRAY_ADD(&survey->messages, (struct flow_messages){0})) {
        return false;
    }
    struct flow_messages *const messages = &survey->messages.items[index];

    if (!messages_see(messages, &seen->frame, &seen->sighting, survey->sink)) {
        return false;
    }
    seen->has_header =
        messages_are_cclo(messages) && packet_has_header(&seen->frame.roce, &seen->header);
    return true;
}

static void finish(struct survey *survey)
{
    survey->has_ended = true;
    flows_finish(&survey->flows);
    for (size_t index = 0; index < survey->messages.count && !survey->is_out_of_memory; index++) {
        survey->is_out_of_memory = !messages_finish(&survey->messages.items[index],
                                                    survey->flows.each.items[index], survey->sink);
    }
}

const struct surveyed_frame *survey_next(struct survey *survey)
{
    struct surveyed_frame *const seen = &survey->latest;

    if (survey->has_ended) {
        return NULL;
    }
    if (capture_file_next(survey->file, &seen->frame)) {
        seen->sighting = (struct sighting){0};
        seen->has_header = false;
        count_frame(survey, &seen->frame);
        if (seen->frame.kind == CAPTURED_ROCE ? see_roce(survey, seen)
                                              : pausers_see(&survey->pausers, &seen->frame)) {
            return seen;
        }
        survey->is_out_of_memory = true;
    }
    finish(survey);
    return NULL;
}

void survey_read_rest(struct survey *survey)
{
    while (survey_next(survey)) {
    }
}

const struct flow_messages *survey_cclo(const struct survey *survey, const struct flow *flow)
{
    if (!flow || flow->index >= survey->messages.count) {
        return NULL;
    }
    const struct flow_messages *const messages = &survey->messages.items[flow->index];

    /* One that has only written is a CCLO's if its partner has sent it the address. */
    const bool is_vouched_for = messages->foreign_sends == 0 && flow->partner &&
                                flow->partner->index < survey->messages.count &&
                                messages_are_cclo(&survey->messages.items[flow->partner->index]);

    return messages_are_cclo(messages) || is_vouched_for ? messages : NULL;
}
