#include "sim/counters/sampler.h"

#include <stdlib.h>

#include "sim/counters/queue.h"

#define FIRST_INTERVAL (100 * PS_PER_NS)
#define LONGEST_LAG    (10 * PS_PER_US)
#define LONGEST_ENDING (100 * PS_PER_US) /* of a run, after its last frame */

enum {
    FEWEST_SAMPLES = 64,
    PORT_SAMPLE_BYTES = 32 * MIB, /* a large fabric has fewer samples, to stay near this */
};

/* A sample is taken only once a later frame comes, so these must tell how things stood before. */
struct port_meter {
    picoseconds busy; /* up to `free_at` */
    picoseconds free_at;
    picoseconds paused;       /* without the pause that is under way */
    picoseconds paused_since; /* or NEVER */
    uint64_t queue_peak_bytes;
    uint64_t resends;
};

static struct port_sample read_meter(struct port_meter *meter, picoseconds time,
                                     uint64_t queue_bytes)
{
    const struct port_sample sample = {
        .busy = meter->busy - (max64(meter->free_at, time) - time),
        .paused = meter->paused + (time - min64(meter->paused_since, time)),
        .queue_peak_bytes = max64(meter->queue_peak_bytes, queue_bytes),
    };

    meter->queue_peak_bytes = 0;
    return sample;
}

static void free_sample(struct sample *sample)
{
    free(sample->ports);
    free(sample->pairs);
}

static void merge_into_next(struct sampler *sampler, struct sample *sample)
{
    struct sample *const next = sample + 1;

    for (uint32_t port = 0; port < sampler->port_count; port++) {
        next->ports[port].queue_peak_bytes =
            max64(next->ports[port].queue_peak_bytes, sample->ports[port].queue_peak_bytes);
    }
    next->is_quiet &= sample->is_quiet;
    free_sample(sample);
}

/* Doubles the interval, and drops each sample that it can do without. */
static void thin_out(struct sampler *sampler)
{
    struct sample *const samples = sampler->samples;
    uint32_t kept = 1;

    sampler->interval *= 2;
    for (uint32_t index = 1; index < sampler->count; index++) {
        if (index + 1 < sampler->count &&
            samples[index + 1].time - samples[kept - 1].time <= sampler->interval) {
            merge_into_next(sampler, &samples[index]);
        } else {
            samples[kept++] = samples[index];
        }
    }
    sampler->count = kept;
}

/* Rates recover while all is quiet, so a sample that is taken late keeps those from before. */
static void keep_earlier_rates(const struct sample *before, struct sample *sample)
{
    for (size_t index = 0; index < before->pair_count; index++) {
        sample->pairs[index].megabits_per_second = before->pairs[index].megabits_per_second;
    }
}

static void fill_sample(struct sampler *sampler, struct sample *sample)
{
    for (uint32_t port = 0; port < sampler->port_count; port++) {
        const struct port_counters counters = fabric_port_counters(sampler->fabric, port);

        sample->ports[port] =
            read_meter(&sampler->meters[port], sample->time, counters.queue_bytes);
        sample->marks += counters.marks;
        sample->drops += counters.drops;
    }
    for (size_t index = 0; index < sample->pair_count; index++) {
        const struct queue_pair_counters pair = fabric_queue_pair_counters(sampler->fabric, index);

        sample->pairs[index] = (struct pair_sample){pair.delivered_bytes, pair.megabits_per_second};
    }
}

/* No frame may have been metered after that time. */
static void take_sample(struct sampler *sampler, picoseconds time, bool is_quiet)
{
    const size_t pairs = min64(fabric_queue_pair_count(sampler->fabric), SAMPLER_MOST_PAIRS);
    struct sample sample = {
        .time = time,
        .is_quiet = is_quiet,
        .resends = sampler->resends,
        .ports = calloc(sampler->port_count, sizeof *sample.ports),
        .pairs = calloc(pairs + 1, sizeof *sample.pairs),
        .pair_count = pairs,
    };

    if (!sample.ports || !sample.pairs) {
        free_sample(&sample);
        sampler->is_out_of_memory = true;
        return;
    }
    fill_sample(sampler, &sample);
    if (sampler->count > 0 && sampler->scheduler->now > time + LONGEST_LAG) {
        keep_earlier_rates(&sampler->samples[sampler->count - 1], &sample);
    }
    while (sampler->count == sampler->capacity) {
        thin_out(sampler);
    }
    sampler->samples[sampler->count++] = sample;
}

static picoseconds next_due(const struct sampler *sampler)
{
    return sampler->samples[sampler->count - 1].time + sampler->interval;
}

static void take_due_samples(struct sampler *sampler, picoseconds now)
{
    if (sampler->count == 0) {
        take_sample(sampler, now, true);
    } else if (now >= next_due(sampler)) {
        take_sample(sampler, next_due(sampler), false);
        if (now >= next_due(sampler)) {
            take_sample(sampler, now, true);
        }
    }
}

static void meter_departure(struct sampler *sampler, uint32_t port, const struct packet *packet)
{
    const struct topology *const topology = fabric_topology(sampler->fabric);
    const struct port_counters counters = fabric_port_counters(sampler->fabric, port);
    struct port_meter *const meter = &sampler->meters[port];

    meter->free_at = sampler->scheduler->now + (counters.busy - meter->busy);
    meter->busy = counters.busy;
    meter->queue_peak_bytes = max64(meter->queue_peak_bytes, queue_bytes_before(&counters, packet));
    if (port_sender(topology, port) < topology->ranks) {
        sampler->resends += counters.resends - meter->resends;
        meter->resends = counters.resends;
    }
}

static void meter_pause(struct port_meter *meter, picoseconds now, bool is_paused)
{
    meter->paused += now - min64(meter->paused_since, now);
    meter->paused_since = is_paused ? now : NEVER;
}

static void see_frame(struct fabric_watcher *watcher, uint32_t port, enum passage passage,
                      const struct packet *packet)
{
    struct sampler *const sampler = CONTAINER_OF(watcher, struct sampler, watcher);
    const picoseconds now = sampler->scheduler->now;

    if (sampler->is_out_of_memory) {
        return;
    }
    take_due_samples(sampler, now);
    if (passage == PASSAGE_LEAVES) {
        meter_departure(sampler, port, packet);
    } else if (packet_is_pfc(packet)) {
        meter_pause(&sampler->meters[port_opposite(port)], now,
                    packet->fragment.verb == VERB_PAUSE);
    }
}

struct sampler *sampler_create(struct fabric *fabric, const struct scheduler *scheduler)
{
    const uint32_t ports = 2 * fabric_topology(fabric)->link_count;
    const uint64_t affordable = PORT_SAMPLE_BYTES / (ports * sizeof(struct port_sample));
    struct sampler *const sampler = malloc(sizeof *sampler);
    struct port_meter *const meters = calloc(ports, sizeof *meters);

    if (!sampler || !meters) {
        free(sampler);
        free(meters);
        return NULL;
    }
    *sampler = (struct sampler){
        .fabric = fabric,
        .port_count = ports,
        .watcher = {.sees = see_frame},
        .scheduler = scheduler,
        .capacity = max32(FEWEST_SAMPLES, clip(affordable, SAMPLER_MOST_SAMPLES)),
        .interval = FIRST_INTERVAL,
        .meters = meters,
    };
    for (uint32_t port = 0; port < ports; port++) {
        meters[port].paused_since = NEVER;
    }
    fabric_watch(fabric, &sampler->watcher);
    return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
    if (!sampler) {
        return;
    }
    for (uint32_t index = 0; index < sampler->count; index++) {
        free_sample(&sampler->samples[index]);
    }
    free(sampler->meters);
    free(sampler);
}

bool sampler_end(struct sampler *sampler)
{
    if (sampler->count == 0) {
        take_sample(sampler, 0, true);
    }
    if (sampler->is_out_of_memory) {
        return false;
    }
    const picoseconds end = next_due(sampler);

    take_sample(sampler, end, false);

    /* A deadlock shows as a rest in which links stay paused. */
    if (sampler->scheduler->now > end + LONGEST_ENDING) {
        take_sample(sampler, sampler->scheduler->now, true);
    }
    return !sampler->is_out_of_memory;
}
