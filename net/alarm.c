#include "net/alarm.h"

#include "core/util.h"

static void set_timer(struct alarms *alarms, picoseconds due)
{
    scheduler_set(alarms->scheduler, &alarms->timer, due);
}

static void unlink_alarm(struct alarms *alarms, struct alarm *alarm)
{
    alarm->earlier->later = alarm->later;
    alarm->later->earlier = alarm->earlier;
    alarm->later = NULL;
    alarms->set_count--;
}

/* With none set, this is the closing link of a lane, which is never due. */
static struct alarm *earliest(const struct alarms *alarms)
{
    struct alarm *first = alarms->lanes[0].later;

    for (enum alarm_lane lane = 1; lane < LANE_COUNT; lane++) {
        if (alarms->lanes[lane].later->due < first->due) {
            first = alarms->lanes[lane].later;
        }
    }
    return first;
}

static void ring_earliest(struct timer *timer)
{
    struct alarms *const alarms = CONTAINER_OF(timer, struct alarms, timer);
    struct alarm *const alarm = earliest(alarms);

    if (alarm->due == alarms->scheduler->now) {
        unlink_alarm(alarms, alarm);
        alarm->ring(alarm);
    }
    set_timer(alarms, earliest(alarms)->due);
}

bool alarms_start(struct alarms *alarms, struct scheduler *scheduler)
{
    *alarms = (struct alarms){.scheduler = scheduler};
    for (struct alarm *lane = alarms->lanes; lane < alarms->lanes + LANE_COUNT; lane++) {
        *lane = (struct alarm){.earlier = lane, .later = lane, .due = NEVER};
    }
    return scheduler_add(scheduler, &alarms->timer, ring_earliest);
}

void alarm_set(struct alarms *alarms, struct alarm *alarm, enum alarm_lane lane, picoseconds due,
               void (*ring)(struct alarm *alarm))
{
    struct alarm *const end = &alarms->lanes[lane];

    if (alarm_is_set(alarm)) {
        unlink_alarm(alarms, alarm);
    }
    struct alarm *earlier = end->earlier;

    while (earlier != end && earlier->due > due) {
        earlier = earlier->earlier;
    }
    *alarm = (struct alarm){earlier, earlier->later, due, ring};
    earlier->later->earlier = alarm;
    earlier->later = alarm;
    alarms->set_count++;
    if (due < alarms->timer.due) {
        set_timer(alarms, due);
    }
}

/* The timer may fire in vain while others are set. With none, it must not make time pass. */
void alarm_stop(struct alarms *alarms, struct alarm *alarm)
{
    if (!alarm_is_set(alarm)) {
        return;
    }
    unlink_alarm(alarms, alarm);
    if (alarms->set_count == 0) {
        set_timer(alarms, NEVER);
    }
}
