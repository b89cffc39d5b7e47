/*
 * Catches a crash or an endless loop in a design's native code, so that it halts the runtime like
 * any other fault. This takes signal handlers, a thread and global state, so it is off until a
 * program switches it on.
 */
#ifndef RTL_MODULE_GUARD_H
#define RTL_MODULE_GUARD_H

#include "core/error.h"

enum {
    GUARD_DEFAULT_SECONDS = 10
};

/*
 * For a program that runs all its designs in one thread. Nothing is set up until the first of them
 * runs. A call into a design that takes `seconds` of CPU time is an endless loop; with 0, none is.
 */
void guard_enable(double seconds);

struct guarded_call {
    void (*function)(void *argument);
    /* The last words of a process that is too damaged to go on. It must not allocate. */
    struct error (*locate)(void *argument, const char *fault);
    void *argument;
};

/*
 * Returns NULL, or the fault that has cut the call short. After a fault no design can be trusted,
 * and no more calls are made.
 */
const char *guard_call(const struct guarded_call *call);

#endif
