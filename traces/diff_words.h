/* Puts differences into words: as few as tell the sides apart, so that ranks fold together. */
#ifndef TRACES_DIFF_WORDS_H
#define TRACES_DIFF_WORDS_H

#include "traces/diff_scan.h"

/* Each of these fills in the topic, the subject and the sides. */

void describe_calls(struct difference *difference, enum aspect aspect,
                    const struct call_detail *const calls[DIFF_SIDES]);
void describe_sequence_numbers(struct difference *difference,
                               const struct tables tables[DIFF_SIDES], bool has_many_peers);
void describe_rx_buffers(struct difference *difference, const struct tables tables[DIFF_SIDES]);

#endif
