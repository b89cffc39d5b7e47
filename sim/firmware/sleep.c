#include "sim/firmware/sleep.h"

#include <errno.h>

#include "core/time.h"
#include "core/util.h"

enum {
    NS_PER_US = 1000
};

/* These functions have no argument that could carry it. It is set only while firmware runs. */
static _Thread_local const struct cclosim_link *running;

void sleep_use_link(const struct cclosim_link *link)
{
    running = link;
}

static uint64_t act(enum cclosim_action action, uint32_t where, uint32_t word)
{
    return running ? running->act(running, action, where, word) : 0;
}

static void sleep_for(uint64_t nanoseconds)
{
    act(CCLOSIM_SLEEP, clip(nanoseconds / NS_PER_SECOND, UINT32_MAX),
        (uint32_t)(nanoseconds % NS_PER_SECOND));
}

int64_t simulated_nanoseconds(void)
{
    return (int64_t)act(CCLOSIM_READ_NANOSECONDS, 0, 0);
}

int64_t simulated_microseconds(void)
{
    return simulated_nanoseconds() / NS_PER_US;
}

time_t simulated_time(time_t *seconds)
{
    const time_t now = simulated_nanoseconds() / (int64_t)NS_PER_SECOND;

    if (seconds) {
        *seconds = now;
    }
    return now;
}

int simulated_gettimeofday(struct timeval *time, void *zone)
{
    struct timespec now;

    (void)zone;
    simulated_clock_gettime(CLOCK_REALTIME, &now);
    *time = (struct timeval){now.tv_sec, now.tv_nsec / NS_PER_US};
    return 0;
}

int simulated_clock_gettime(clockid_t clock, struct timespec *time)
{
    const uint64_t now = act(CCLOSIM_READ_NANOSECONDS, 0, 0);

    (void)clock;
    *time = (struct timespec){(time_t)(now / NS_PER_SECOND), (long)(now % NS_PER_SECOND)};
    return 0;
}

/* No signal cuts a sleep short, so nothing is ever left. */
int simulated_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                              struct timespec *left)
{
    (void)clock;
    (void)left;
    if (time->tv_sec < 0 || (uint64_t)time->tv_nsec >= NS_PER_SECOND) {
        return EINVAL;
    }
    const uint64_t end =
        min64((uint64_t)time->tv_sec, UINT32_MAX) * NS_PER_SECOND + (uint64_t)time->tv_nsec;
    const uint64_t start = flags & TIMER_ABSTIME ? act(CCLOSIM_READ_NANOSECONDS, 0, 0) : 0;

    sleep_for(end - min64(start, end));
    return 0;
}

int simulated_nanosleep(const struct timespec *time, struct timespec *left)
{
    const int fault = simulated_clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);

    if (fault != 0) {
        errno = fault;
        return -1;
    }
    return 0;
}

int simulated_usleep(useconds_t microseconds)
{
    sleep_for((uint64_t)microseconds * NS_PER_US);
    return 0;
}

unsigned simulated_sleep(unsigned seconds)
{
    sleep_for(seconds * NS_PER_SECOND);
    return 0;
}

int simulated_sched_yield(void)
{
    sleep_for(0);
    return 0;
}
