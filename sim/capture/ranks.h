/* Works out which of a capture's hosts is which rank. Take the steps in this order. */
#ifndef SIM_CAPTURE_RANKS_H
#define SIM_CAPTURE_RANKS_H

#include "sim/capture/traffic.h"

/* Adds a list such as "10.1.0.5=0,10.1.0.6=1" to those that the user has given. */
bool ranks_parse(const char *text, struct hosts *given, struct error *error);

/* From what the user has said, and from the source fields of their headers. */
bool ranks_from_capture(struct traffic *capture, const struct hosts *given,
                        const struct traffic *other, struct error *error);

/* For the rest: the rank that has the address in the other file, or else one that is left. */
bool ranks_from_other(struct traffic *capture, const struct traffic *other, struct error *error);

#endif
