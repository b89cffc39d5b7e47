/* The sleeps and clocks of the C and C++ libraries, in simulated time. */
#ifndef SIM_FIRMWARE_SLEEP_H
#define SIM_FIRMWARE_SLEEP_H

#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "sim/firmware/include/cclosim_link.h"

/* Names the firmware that this thread is about to run. With NULL, time is 0 and sleeps take none.
 */
void sleep_use_link(const struct cclosim_link *link);

/* A time point of std::chrono is returned as its count would be. */
int64_t simulated_nanoseconds(void);
int64_t simulated_microseconds(void);

time_t simulated_time(time_t *seconds);
int simulated_gettimeofday(struct timeval *time, void *zone);
int simulated_clock_gettime(clockid_t clock, struct timespec *time);
int simulated_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                              struct timespec *left);
int simulated_nanosleep(const struct timespec *time, struct timespec *left);
int simulated_usleep(useconds_t microseconds);
unsigned simulated_sleep(unsigned seconds);
int simulated_sched_yield(void);

#endif
