/* The RTL's inputs in lockstep. */
#ifndef RTL_LOCKSTEP_STIMULUS_H
#define RTL_LOCKSTEP_STIMULUS_H

#include "rtl/lockstep/lockstep.h"

/* Drives the input pins, lets the RTL settle, and answers what it asks of memory. */
void stimulus_apply(struct lockstep *lockstep, cycle now);

/* Follows the settled pins. Returns whether an output was stalled on purpose. */
bool stimulus_follow(struct lockstep *lockstep, cycle now);

#endif
