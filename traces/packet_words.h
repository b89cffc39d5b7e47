/* Packets, and what befalls them, in words. The fields may hold anything. */
#ifndef TRACES_PACKET_WORDS_H
#define TRACES_PACKET_WORDS_H

#include "traces/event.h"
#include "traces/line.h"

/* As RoCE calls it: "SEND", "ACK". */
const char *packet_verb_name(uint64_t verb);

/* What follows a packet's name and comes before a link's, as in "ACK 7 was lost on s0:r1". */
const char *mishap_words(uint64_t mishap);

void line_add_packet(struct description *line, const struct trace_packet *packet);

/* For an event of the kind TRACE_FABRIC. */
void line_add_mishap(struct description *line, const struct trace_event *event);

#endif
