/*
 * The timers of all queue pairs, behind one of the scheduler's. Nearly every one is stopped before
 * it rings, so setting and stopping must cost next to nothing.
 */
#ifndef NET_ALARM_H
#define NET_ALARM_H

#include <stddef.h>

#include "core/scheduler.h"

/* Each lane is a list in order of time. Alarms of like length share one, and so join at its end. */
enum alarm_lane {
    LANE_SHORT,
    LANE_TIMEOUT,
    LANE_LATE_TIMEOUT,
    LANE_COUNT,
};

/* A zeroed one is stopped. */
struct alarm {
    struct alarm *earlier;
    struct alarm *later;
    picoseconds due;
    void (*ring)(struct alarm *alarm);
};

struct alarms {
    struct scheduler *scheduler;
    struct timer timer; /* no alarm is due before it */
    uint64_t set_count;
    struct alarm lanes[LANE_COUNT]; /* each closes a ring */
};

bool alarms_start(struct alarms *alarms, struct scheduler *scheduler);

static inline bool alarm_is_set(const struct alarm *alarm)
{
    return alarm->later != NULL;
}

/* Replaces its earlier setting. */
void alarm_set(struct alarms *alarms, struct alarm *alarm, enum alarm_lane lane, picoseconds due,
               void (*ring)(struct alarm *alarm));
void alarm_stop(struct alarms *alarms, struct alarm *alarm);

#endif
