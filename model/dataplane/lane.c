#include "model/dataplane/lane.h"

#include <string.h>

#include "model/dataplane/depths.h"
#include "model/path/hooks.h"

static uint32_t widest_element(const struct lane_job *job)
{
    return max32(max32(job->op0.element_bytes, job->op1.element_bytes),
                 max32(job->result.element_bytes, job->alu_element_bytes));
}

static uint32_t burst_count(const struct lane_job *job)
{
    return min32(job->count, BURST_BYTES / widest_element(job));
}

static uint32_t pipeline_cycles(const struct lane_job *job)
{
    const uint32_t bytes = job->alu_element_bytes;
    const bool converts_input = (job->op0.stream && job->op0.element_bytes != bytes) ||
                                (job->op1.stream && job->op1.element_bytes != bytes);
    uint32_t cycles = 1;

    cycles += converts_input ? CONVERT_CYCLES : 0;
    cycles += job->op0.stream && job->op1.stream ? REDUCE_CYCLES : 0;
    cycles += job->result.element_bytes != bytes ? CONVERT_CYCLES : 0;
    return cycles;
}

static bool is_blank(const struct payload *burst)
{
    for (const struct slice *slice = burst->first; slice; slice = slice->next) {
        if (slice->data) {
            return false;
        }
    }
    return true;
}

/* Turns `count` float32 into float16, or the other way, in a new burst of whole beats. */
static NOT_INLINED struct payload convert(const struct lane *lane, struct payload burst,
                                          uint32_t count, uint32_t to_element_bytes)
{
    struct payload_pools *const pools = &lane->ports->runtime->payloads;
    const bool narrows = to_element_bytes == 2;
    const uint32_t full_bytes = (uint32_t)(narrows ? burst.bytes / 2 : burst.bytes * 2);
    const uint32_t padded_bytes = beats_in(count * to_element_bytes) * BEAT_BYTES;
    struct payload converted = {0};

    if (is_blank(&burst)) {
        payload_extend_blank(pools, &converted, padded_bytes);
    } else {
        const struct alu *const alu = lane->ports->alu;
        alu_conversion *const conversion = narrows ? alu->to_float16 : alu->to_float32;
        uint8_t *output = payload_extend(pools, &converted, max32(full_bytes, padded_bytes));

        memset(output + full_bytes, 0, converted.bytes - full_bytes);
        for (const struct slice *slice = burst.first; slice; slice = slice->next) {
            const uint32_t bytes = narrows ? slice->bytes / 2 : slice->bytes * 2;

            if (slice->data) {
                conversion(output, slice->data, slice->bytes);
            } else {
                memset(output, 0, bytes);
            }
            output += bytes;
        }
        payload_truncate(pools, &converted, padded_bytes);
    }
    payload_clear(pools, &burst);
    return converted;
}

/* Reduces into op0's own bytes. A blank part, which a run without payload has, passes as it is. */
static void reduce(alu_reduction *reduction, const struct payload *op0, const struct payload *op1)
{
    const struct slice *a = op0->first;
    const struct slice *b = op1->first;
    uint32_t in_a = 0;
    uint32_t in_b = 0;

    while (a && b) {
        const uint32_t bytes = min32(a->bytes - in_a, b->bytes - in_b);

        if (a->data && b->data) {
            reduction(a->data + in_a, b->data + in_b, bytes);
        }
        in_a += bytes;
        in_b += bytes;
        if (in_a == a->bytes) {
            a = a->next;
            in_a = 0;
        }
        if (in_b == b->bytes) {
            b = b->next;
            in_b = 0;
        }
    }
}

static inline struct payload fetch(const struct lane *lane, const struct lane_job *job,
                                   const struct lane_operand *operand, uint32_t count)
{
    const struct payload burst =
        stream_take(operand->stream, count * operand->element_bytes, lane->busy_until);

    if (operand->stream == &lane->ports->kernel.input) {
        TAP(lane->ports, takes_kernel_data, &burst, beats_in(count * widest_element(job)));
    }
    if (operand->element_bytes == job->alu_element_bytes) {
        return burst;
    }
    return convert(lane, burst, count, job->alu_element_bytes);
}

/* A cycle handles half a beat of a narrower type. A half that no cycle handles stays zero. */
static void clear_unused_half(const struct lane_job *job, uint32_t count, struct payload *result)
{
    const uint32_t widest = widest_element(job);
    const struct slice *const last = result->last;

    if (job->result.element_bytes < widest && beats_in(count * widest) % 2 == 1 && last->data) {
        memset(last->data + last->bytes - BEAT_BYTES / 2, 0, BEAT_BYTES / 2);
    }
}

static struct payload compute(const struct lane *lane, const struct lane_job *job, uint32_t count)
{
    struct payload result = fetch(lane, job, job->op0.stream ? &job->op0 : &job->op1, count);

    if (job->op0.stream && job->op1.stream) {
        struct payload op1 = fetch(lane, job, &job->op1, count);

        payload_unshare(&lane->ports->runtime->payloads, &result);
        reduce(lane->ports->alu->reduce[job->alu_id], &result, &op1);
        payload_clear(&lane->ports->runtime->payloads, &op1);
    }
    if (job->result.element_bytes == job->alu_element_bytes) {
        clear_unused_half(job, count, &result);
        return result;
    }
    return convert(lane, result, count, job->result.element_bytes);
}

static bool has_data(const struct lane *lane, const struct lane_operand *operand, uint32_t count,
                     cycle now)
{
    return !operand->stream ||
           stream_has_data(operand->stream, count * operand->element_bytes, &lane->unit, now);
}

/* If not, the unit is woken to look again. */
static bool can_start(const struct lane *lane, const struct lane_job *job, cycle when)
{
    const uint32_t count = burst_count(job);

    return has_data(lane, &job->op1, count, when) && has_data(lane, &job->op0, count, when) &&
           stream_has_room(job->result.stream, count * job->result.element_bytes, &lane->unit,
                           when);
}

static void step(struct unit *unit, cycle now)
{
    struct lane *const lane = CONTAINER_OF(unit, struct lane, unit);

    if (!unit_reached(unit, lane->busy_until, now)) {
        return;
    }
    struct lane_job *const job = fifo_front(&lane->jobs, unit, now);

    if (!job) {
        return;
    }
    if (!can_start(lane, job, now)) {
        return;
    }
    const uint32_t count = burst_count(job);

    lane->busy_until = now + beats_in(count * widest_element(job));
    FOLLOW(lane->ports, path_compute_burst, lane, count, lane->busy_until - now,
           pipeline_cycles(job));
    stream_push(job->result.stream, compute(lane, job, count),
                lane->busy_until + pipeline_cycles(job));
    ports_stay_busy(lane->ports, lane->busy_until + pipeline_cycles(job));
    job->count -= count;
    if (job->count == 0) {
        /* The next job may take a shorter way through, so the pipeline empties first. */
        lane->busy_until += pipeline_cycles(job);
        fifo_pop(&lane->jobs, now);
        fifo_await(&lane->jobs, unit, lane->busy_until);
    } else if (can_start(lane, job, lane->busy_until)) {
        unit_wake(unit, lane->busy_until);
    }
}

bool lane_init(struct lane *lane, struct ports *ports)
{
    lane->ports = ports;
    clock_add(&ports->clock, &lane->unit, step);
    return fifo_init(&lane->jobs, sizeof(struct lane_job), COMMAND_DEPTH);
}

void lane_reset(struct lane *lane)
{
    lane->busy_until = 0;
    fifo_clear(&lane->jobs);
    fifo_await(&lane->jobs, &lane->unit, 0);
}

void lane_destroy(struct lane *lane)
{
    fifo_destroy(&lane->jobs);
}

bool lane_starves_for(const struct lane *lane, const struct stream *stream)
{
    const struct lane_job *const job = fifo_item(&lane->jobs, 0);

    return job && job->op0.stream == stream &&
           stream->data.bytes < (uint64_t)burst_count(job) * job->op0.element_bytes;
}
