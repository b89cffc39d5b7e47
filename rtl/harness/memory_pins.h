/* Puts a memory's answers on the pins of its ports, each in its cycle. */
#ifndef RTL_HARNESS_MEMORY_PINS_H
#define RTL_HARNESS_MEMORY_PINS_H

#include "rtl/harness/wire.h"

enum {
    READS_IN_FLIGHT = 128
};

struct read_answer {
    struct payload data; /* whole beats, in one slice */
    cycle first_beat;
    bool has_failed;
};

/* Zero it first, and set the pools. */
struct read_feed {
    struct payload_pools *pools;
    struct read_port port;
    struct read_answer answers[READS_IN_FLIGHT];
    uint32_t oldest;
    uint32_t count;
    uint32_t fed_bytes; /* of the oldest */
    bool is_awaited;    /* its first beat is yet to come */
};

static inline bool read_feed_has_room(const struct read_feed *feed)
{
    return feed->count < READS_IN_FLIGHT;
}

/* Takes over the data of the burst that was booked last on the feed's port. */
void read_feed_add(struct read_feed *feed, struct payload data, bool has_failed);

void read_feed_drive(const struct read_feed *feed, struct axis *data, cycle now);

/* Follows the settled pins, and wakes the unit for the next burst. */
void read_feed_follow(struct read_feed *feed, const struct axis *data, const struct unit *unit,
                      cycle now);

/* Drops the answers. The memory stays booked. */
void read_feed_clear(struct read_feed *feed);

/* Zero it first. */
struct write_answers {
    struct write_port port;
    uint32_t unanswered;
};

/* `has_burst` says that one ended in the cycle before, which memory takes in this one. */
void write_answers_drive(const struct write_answers *answers, struct write_port_pins *pins,
                         bool has_burst, cycle now);

/* That burst has been booked on the port. Returns whether a pin has changed. */
bool write_answers_add(struct write_answers *answers, struct write_port_pins *pins, bool has_failed,
                       cycle now);

/* Follows the settled pins, and wakes the unit for the next acknowledgement. */
void write_answers_follow(struct write_answers *answers, const struct write_port_pins *pins,
                          const struct unit *unit, cycle now);

/* Whether memory has an answer to come on one of a data plane's ports. */
static inline bool memory_owes(const struct read_feed reads[2],
                               const struct write_answers writes[2])
{
    return reads[0].is_awaited || reads[1].is_awaited || writes[0].unanswered > 0 ||
           writes[1].unanswered > 0;
}

#endif
