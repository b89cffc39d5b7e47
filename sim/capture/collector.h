/* Turns a capture into traffic, in two steps: between them, its hosts are given their ranks. */
#ifndef SIM_CAPTURE_COLLECTOR_H
#define SIM_CAPTURE_COLLECTOR_H

#include "sim/capture/survey.h"
#include "sim/capture/traffic.h"

/* A zeroed one is empty. */
struct collector {
    struct message_sink sink;
    ARRAY_OF(struct sent_messages) by_flow;
};

/* Reads the whole capture, and lists the hosts of the CCLO's flows by rising address. */
bool collector_read(struct collector *collector, struct survey *survey, struct traffic *traffic,
                    struct error *error);

/* Gives false when out of memory. */
bool collector_make_routes(const struct collector *collector, const struct survey *survey,
                           struct traffic *traffic);

void collector_free(struct collector *collector);

#endif
