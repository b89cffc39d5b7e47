/*
 * Writes an instance's part of a wave. A design shows its values once a cycle, as they have
 * settled. The clock and the count of cycles are drawn here, so they go on while the design sits
 * idle.
 */
#ifndef RTL_MODULE_RECORDER_H
#define RTL_MODULE_RECORDER_H

#include "rtl/module/loaded.h"

/* Of a longer rest, the clock is drawn for half as many cycles at each end. */
enum {
    RECORDER_MOST_IDLE_CYCLES = 2000
};

struct recorder;

/* Returns NULL on error. */
struct recorder *recorder_open(const struct module *module, void *design,
                               const struct instance_setup *setup, struct error *error);

/*
 * The design's present values are those of the cycles from `first` up to, but not including, `end`.
 * It calls into the design. Returns false if that fails.
 */
bool recorder_hold(struct recorder *recorder, cycle first, cycle end);

/* These give 0 if all that has been held is on its way to the file, and otherwise an errno. */
int recorder_failure(const struct recorder *recorder);
int recorder_close(struct recorder *recorder);

#endif
