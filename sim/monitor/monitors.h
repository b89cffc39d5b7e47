/*
 * The monitors that need more than one card's view, and the prediction of errata. They only look
 * and report, and the cards go on as they would have.
 */
#ifndef SIM_MONITOR_MONITORS_H
#define SIM_MONITOR_MONITORS_H

#include "model/observer.h"

struct cluster;
struct monitors;

/* Returns NULL when out of memory. */
struct monitors *monitors_create(struct cluster *cluster);
void monitors_destroy(struct monitors *monitors);

struct card_watcher *monitors_watcher(struct monitors *monitors);

/* What the hosts do. */
void monitors_begin_program(struct monitors *monitors, uint32_t rank, uint64_t run);
void monitors_note_write(struct monitors *monitors, uint32_t rank);
void monitors_note_reprogram(struct monitors *monitors, uint32_t rank);
void monitors_note_stall(struct monitors *monitors, event_id stall);

/* Each erratum is predicted once, until this is called. */
void monitors_end_run(struct monitors *monitors);

#endif
