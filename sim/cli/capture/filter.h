/* Which frames and queue pairs of a capture `cclosim show` gives. */
#ifndef SIM_CLI_CAPTURE_FILTER_H
#define SIM_CLI_CAPTURE_FILTER_H

#include "sim/capture/survey.h"
#include "sim/cli/options/options.h"

/* As they were typed; each word is a list with commas. What is left zero lets all pass. */
struct frame_filter_options {
    struct word_list kinds;
    struct word_list hosts;
    struct word_list queue_pairs;
    const char *frames;
};

struct frame_filter {
    uint32_t kinds; /* a bit for each */
    ARRAY_OF(struct ip_address) hosts;
    ARRAY_OF(uint32_t) queue_pairs;
    uint64_t first;
    uint64_t last;
};

/* It says what is wrong with the options, if anything. Free the filter even then. */
bool frame_filter_init(struct frame_filter *filter, const struct frame_filter_options *options);
void frame_filter_free(struct frame_filter *filter);

bool frame_filter_passes(const struct frame_filter *filter, const struct surveyed_frame *seen);
bool frame_filter_passes_pair(const struct frame_filter *filter, const struct captured_pair *pair);

/* The one kind that says what the frame is. Other kinds say what is notable about it. */
const char *frame_kind_name(const struct captured_frame *frame);

/* For the help. */
void print_frame_kinds(void);

#endif
