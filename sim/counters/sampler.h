/*
 * A fabric's counters over time, in bounded memory.
 *
 * Samples are taken as frames pass, with no timer, so watching does not change the run. A time
 * without frames takes one sample however long it is. When there are too many, neighbours merge.
 */
#ifndef SIM_COUNTERS_SAMPLER_H
#define SIM_COUNTERS_SAMPLER_H

#include "net/fabric.h"

enum {
    SAMPLER_MOST_SAMPLES = 512,
    SAMPLER_MOST_PAIRS = 4096, /* the first that are made */
};

/* Times and counts are of all time up to the sample. */
struct port_sample {
    picoseconds busy;
    picoseconds paused;
    uint64_t queue_peak_bytes; /* since the sample before */
};

struct pair_sample {
    uint64_t delivered_bytes;
    uint32_t megabits_per_second;
};

struct sample {
    picoseconds time;
    bool is_quiet; /* no frame has passed since the sample before */
    uint64_t marks;
    uint64_t drops;
    uint64_t resends;
    struct port_sample *ports;
    struct pair_sample *pairs;
    size_t pair_count; /* that had been made by then */
};

struct port_meter;

struct sampler {
    const struct fabric *fabric;
    uint32_t port_count;
    uint32_t count;
    struct sample samples[SAMPLER_MOST_SAMPLES];
    bool is_out_of_memory;

    struct fabric_watcher watcher;
    const struct scheduler *scheduler;
    uint32_t capacity;
    picoseconds interval;
    uint64_t resends;
    struct port_meter *meters;
};

/* Starts to watch a fabric that has not run yet. Returns NULL when out of memory. */
struct sampler *sampler_create(struct fabric *fabric, const struct scheduler *scheduler);
void sampler_destroy(struct sampler *sampler);

/* Takes the last sample, after which there are two at least. Returns false when out of memory. */
bool sampler_end(struct sampler *sampler);

#endif
