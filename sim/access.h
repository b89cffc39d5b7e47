/*
 * All that hosts can do to a cluster. Each function is one request of a trace, so whatever goes
 * through here can be replayed. A request takes no simulated time, and must come after all that the
 * fabric and the cards do at the same time.
 */
#ifndef SIM_ACCESS_H
#define SIM_ACCESS_H

#include "sim/cluster.h"
#include "sim/pattern.h"

/* Both return false for an offset that is no word of exchange memory. */
bool access_read_word(struct cluster *cluster, uint32_t rank, uint64_t offset, uint32_t *value);
bool access_write_word(struct cluster *cluster, uint32_t rank, uint64_t offset, uint32_t value);

/* Returns false if the buffer passes MEMORY_ADDRESS_LIMIT. See struct trace_buffer. */
bool access_allocate(struct cluster *cluster, uint32_t rank, struct location start, uint64_t bytes,
                     uint64_t mapped_bytes);
void access_release(struct cluster *cluster, uint32_t rank, struct location start, uint64_t bytes);

/* What is read goes into the digest. */
void access_read_memory(struct cluster *cluster, uint32_t rank, struct location from, void *data,
                        uint64_t bytes);

/* These three return false when out of memory. */
bool access_write_memory(struct cluster *cluster, uint32_t rank, struct location to,
                         const void *data, uint64_t bytes);
bool access_fill(struct cluster *cluster, uint32_t rank, struct location to, uint64_t count,
                 const struct pattern *pattern);
bool access_stream_in(struct cluster *cluster, uint32_t rank, const void *data, uint64_t bytes);

/* Writes the call registers, but for the count if `skips_count`, and starts the controller. */
void access_start_call(struct cluster *cluster, uint32_t rank, uint32_t controller,
                       const struct call_words *words, bool skips_count);

/* Adds the time at which the rank's call with this number ended to the digest. */
void access_add_timing(struct cluster *cluster, uint32_t rank, uint64_t number, picoseconds ended);

void access_set_loopback(struct cluster *cluster, uint32_t rank, bool is_on);
void access_fail_calls(struct cluster *cluster, uint32_t rank);

/* No call may be under way. */
void access_reprogram(struct cluster *cluster, uint32_t rank);

/* See network_port_hold. */
void access_hold_packets(struct cluster *cluster, uint32_t rank, picoseconds since);
void access_release_packets(struct cluster *cluster, uint32_t rank);

/* The rest tell the monitors and the trace what the hosts know. */

void access_begin_program(struct cluster *cluster, uint32_t rank, uint64_t run);
void access_note_kill(struct cluster *cluster, uint32_t rank);
void access_note_barrier(struct cluster *cluster);
void access_note_stall(struct cluster *cluster, const char *explanation);
void access_note_wrong(struct cluster *cluster, uint32_t rank, event_id call,
                       const struct trace_wrong *wrong, const char *description);

/* Returns the digest, and starts a new one. */
uint64_t access_give_verdict(struct cluster *cluster, enum trace_status status);

/* For a replay, which lacks the plug-ins that may have been what still moved, or had halted. */
uint64_t access_repeat_verdict(struct cluster *cluster, enum trace_status status, bool was_moving);

#endif
