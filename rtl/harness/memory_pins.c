#include "rtl/harness/memory_pins.h"

void read_feed_add(struct read_feed *feed, struct payload data, bool has_failed)
{
    feed->answers[(feed->oldest + feed->count++) % READS_IN_FLIGHT] = (struct read_answer){
        .data = data,
        .first_beat = feed->port.ready - data.bytes / BEAT_BYTES,
        .has_failed = has_failed,
    };
}

void read_feed_drive(const struct read_feed *feed, struct axis *data, cycle now)
{
    const struct read_answer *const answer = &feed->answers[feed->oldest];

    data->valid = feed->count > 0 && answer->first_beat <= now;
    if (!data->valid) {
        return;
    }
    const uint8_t *const bytes = answer->data.first->data;

    if (bytes) {
        memcpy(data->data, bytes + feed->fed_bytes, BEAT_BYTES);
    } else {
        memset(data->data, 0, BEAT_BYTES);
    }
    data->last = feed->fed_bytes + BEAT_BYTES == answer->data.bytes;
    data->user[0] = answer->has_failed;
}

static void drop_oldest(struct read_feed *feed)
{
    payload_clear(feed->pools, &feed->answers[feed->oldest].data);
    feed->oldest = (feed->oldest + 1) % READS_IN_FLIGHT;
    feed->count--;
    feed->fed_bytes = 0;
}

void read_feed_follow(struct read_feed *feed, const struct axis *data, const struct unit *unit,
                      cycle now)
{
    if (axis_fires(data)) {
        feed->fed_bytes += BEAT_BYTES;
        if (data->last) {
            drop_oldest(feed);
        }
    }
    feed->is_awaited =
        feed->count > 0 && !unit_reached(unit, feed->answers[feed->oldest].first_beat, now);
}

void read_feed_clear(struct read_feed *feed)
{
    while (feed->count > 0) {
        drop_oldest(feed);
    }
}

/* An acknowledgement is on its pin in the cycle before the design's registers show it. */
static cycle next_answer(const struct write_answers *answers)
{
    const struct write_port *const port = &answers->port;
    const uint32_t place = port->oldest + WRITES_IN_FLIGHT - answers->unanswered;

    return answers->unanswered > 0 ? port->acknowledged[place % WRITES_IN_FLIGHT] - 1 : NEVER;
}

void write_answers_drive(const struct write_answers *answers, struct write_port_pins *pins,
                         bool has_burst, cycle now)
{
    pins->data.ready = answers->unanswered + has_burst < WRITES_IN_FLIGHT;
    pins->taken = has_burst;
    pins->acknowledged = next_answer(answers) <= now;
}

bool write_answers_add(struct write_answers *answers, struct write_port_pins *pins, bool has_failed,
                       cycle now)
{
    const bool was_acknowledging = pins->acknowledged;

    answers->unanswered++;
    pins->refused = has_failed;
    pins->acknowledged = next_answer(answers) <= now;
    return has_failed || pins->acknowledged != was_acknowledging;
}

void write_answers_follow(struct write_answers *answers, const struct write_port_pins *pins,
                          const struct unit *unit, cycle now)
{
    answers->unanswered -= pins->acknowledged;
    if (answers->unanswered > 0 || pins->acknowledged) {
        unit_wake(unit, pins->acknowledged ? now + 1 : max64(next_answer(answers), now + 1));
    }
}
