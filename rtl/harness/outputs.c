#include "rtl/harness/outputs.h"

#define PINS(member) offsetof(struct dataplane_pins, member)

static const struct {
    const char *name;
    size_t offset;
    bool has_bursts;
    uint32_t burst_in_user;
} outputs[OUTPUT_COUNT] = {
    [OUTPUT_STATUS] = {"m_axis_status", PINS(status), false, 0},
    [OUTPUT_READ0] = {"m_axis_read0_cmd", PINS(reads[0].request), false, 0},
    [OUTPUT_READ1] = {"m_axis_read1_cmd", PINS(reads[1].request), false, 0},
    [OUTPUT_OPERAND0] = {"m_axis_arith_op0", PINS(operands[0]), false, 0},
    [OUTPUT_OPERAND1] = {"m_axis_arith_op1", PINS(operands[1]), false, 0},
    [OUTPUT_WRITE0] = {"m_axis_write0", PINS(writes[0].data), true, 0},
    [OUTPUT_TX] = {"m_axis_eth_tx", PINS(tx), true, TX_USER_BURST},
    [OUTPUT_KERNEL] = {"m_axis_krnl", PINS(to_kernel), true, 0},
    [OUTPUT_WRITE1] = {"m_axis_write1", PINS(writes[1].data), true, 0},
};

const char *output_name(enum output output)
{
    return outputs[output].name;
}

const struct axis *output_pins(enum output output, const struct dataplane_pins *pins)
{
    return (const void *)((const uint8_t *)pins + outputs[output].offset);
}

const char *burst_length_fault(const struct burst *burst)
{
    return burst->bytes == 0 || burst->bytes > BURST_BYTES ? "a burst must have 1 to 4096 bytes"
                                                           : NULL;
}

static const char *check_beat(struct output_watch *watch, const struct axis *axis,
                              struct burst burst)
{
    const uint32_t left_bytes = burst.bytes - watch->sent_bytes;

    if (watch->sent_bytes > 0 && memcmp(&burst, &watch->burst, sizeof burst) != 0) {
        return "tuser changed within a burst";
    }
    if (burst_length_fault(&burst)) {
        return burst_length_fault(&burst);
    }
    if (axis->last != (left_bytes <= BEAT_BYTES)) {
        return "tlast does not agree with the length in tuser";
    }
    if (axis->keep != keep_of(left_bytes)) {
        return "tkeep does not agree with the length in tuser";
    }
    watch->burst = burst;
    watch->sent_bytes = axis->last ? 0 : watch->sent_bytes + BEAT_BYTES;
    return NULL;
}

const char *output_check(struct output_watch *watch, enum output output,
                         const struct dataplane_pins *pins)
{
    const struct axis *const axis = output_pins(output, pins);
    const char *const fault = handshake_check(&watch->handshake, axis);

    if (fault || !outputs[output].has_bursts || !axis_fires(axis)) {
        return fault;
    }
    return check_beat(watch, axis, burst_at(axis->user + outputs[output].burst_in_user));
}
