/* Reads a capture once, frame by frame, and keeps a bounded account of each flow. */
#ifndef SIM_CAPTURE_SURVEY_H
#define SIM_CAPTURE_SURVEY_H

#include "net/capture/file.h"
#include "net/capture/flows.h"
#include "net/capture/pausers.h"
#include "sim/capture/messages.h"

struct surveyed_frame {
    struct captured_frame frame;
    struct sighting sighting; /* zero unless the frame is RoCE */
    bool has_header;
    struct header header;
};

struct survey {
    struct capture_file *file;
    struct message_sink *sink; /* set it before the first frame, if at all */
    bool is_out_of_memory;

    uint64_t frames;
    uint64_t kinds[CAPTURED_KIND_COUNT];
    uint64_t first_of_kind[CAPTURED_KIND_COUNT];
    int64_t earliest_ns;
    int64_t latest_ns;
    struct pausers pausers;
    struct flows flows;
    ARRAY_OF(struct flow_messages) messages; /* by the index of the flow */

    bool has_ended;
    struct surveyed_frame latest;
};

/* If it fails, there is nothing to close. */
bool survey_open(struct survey *survey, const char *path, struct error *error);
void survey_close(struct survey *survey);

/* The frame lasts until the next call. After NULL, the account is complete. */
const struct surveyed_frame *survey_next(struct survey *survey);
void survey_read_rest(struct survey *survey);

/* NULL unless the flow is a CCLO's. `flow` may be NULL. */
const struct flow_messages *survey_cclo(const struct survey *survey, const struct flow *flow);

static inline uint64_t ns_between(int64_t first, int64_t last)
{
    return (uint64_t)last - (uint64_t)first;
}

#endif
