/* Frames and messages in words. The fields may hold anything. */
#ifndef SIM_CAPTURE_WORDS_H
#define SIM_CAPTURE_WORDS_H

#include "core/text.h"
#include "sim/capture/survey.h"
#include "sim/capture/traffic.h"
#include "traces/line.h"

/* One line, without the frame's number, time or addresses. */
struct description describe_frame(const struct surveyed_frame *seen);

/* As in "eager message, 64 bytes, tag 7, sequence number 3". */
struct description describe_message(const struct sent_message *message);

/* What a NAK of that kind complains of. */
const char *nak_words(enum tally kind);

/* To the nanosecond, as in "-1,200.005". */
struct short_text in_microseconds(int64_t ns);
struct short_text span_in_microseconds(uint64_t ns);

#endif
