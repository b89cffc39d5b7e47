/*
 * The lane converts and reduces operands, and routes the result.
 *
 * In: jobs, and the streams of op0, op1 and the kernel. Out: the stream of the writer or of the
 * packetizer. A burst holds as many elements as make 4 KiB of the widest type in the job, and takes
 * a cycle for each beat of that type. Data passes in whole beats, padding included.
 */
#ifndef MODEL_DATAPLANE_LANE_H
#define MODEL_DATAPLANE_LANE_H

#include "model/ports.h"

struct lane_operand {
    struct stream *stream; /* NULL if the job has no such operand */
    uint32_t element_bytes;
};

struct lane_job {
    struct lane_operand op0;
    struct lane_operand op1;
    struct lane_operand result;
    uint32_t count;
    uint32_t alu_element_bytes; /* what both operands are converted to */
    enum alu_id alu_id;
};

struct lane {
    struct ports *ports;
    struct unit unit;
    struct fifo jobs;
    cycle busy_until;
};

bool lane_init(struct lane *lane, struct ports *ports);
void lane_reset(struct lane *lane);
void lane_destroy(struct lane *lane);

/* Whether the current job lacks data on this stream. */
bool lane_starves_for(const struct lane *lane, const struct stream *stream);

#endif
