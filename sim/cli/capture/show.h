/* `cclosim show` for a capture. */
#ifndef SIM_CLI_CAPTURE_SHOW_H
#define SIM_CLI_CAPTURE_SHOW_H

#include "sim/cli/capture/filter.h"
#include "sim/cli/cli.h"
#include "sim/cli/json.h"

enum exit_status show_capture(const char *path, const struct frame_filter_options *options,
                              bool is_summary, bool as_json);

/* These two take a survey that has ended. */
void print_capture_summary(const struct survey *survey, const struct frame_filter *filter);
void json_capture_summary(yajl_gen json, const struct survey *survey,
                          const struct frame_filter *filter);

void json_frame(yajl_gen json, const struct surveyed_frame *seen);

#endif
