#include "rtl/harness/control.h"

#include "core/util.h"

enum {
    WHOLE_WORD = 0xF
};

void control_ask_clearing(struct control *control, uint32_t command, cycle from)
{
    control->clearing_from = control->clearing ? control->clearing_from : from;
    control->clearing |= command;
    if (command == COMMAND_RESET) {
        control->wants_start = false;
    }
}

void control_ask_start(struct control *control, uint32_t buffers, cycle from)
{
    control->buffers = control->wants_start ? max32(control->buffers, buffers) : buffers;
    control->start_from = control->wants_start ? control->start_from : from;
    control->wants_start = true;
}

static uint32_t start_command(const struct control *control)
{
    return COMMAND_START | control->buffers << COMMAND_BUFFERS_SHIFT;
}

void control_begin_early_start(struct control *control, struct axi_lite *pins)
{
    if (control->wants_start && !control->is_busy && control->clearing == 0) {
        control_begin_write(control, pins, CONTROL_COMMAND, start_command(control) | COMMAND_PAUSE);
        control->wants_start = false;
    }
}

cycle control_due(const struct control *control)
{
    if (control->is_busy) {
        return NEVER;
    }
    if (control->clearing) {
        return control->clearing_from;
    }
    return control->wants_start ? control->start_from : NEVER;
}

void control_begin_command(struct control *control, struct axi_lite *pins, cycle next)
{
    /* The pins are not heeded until a reset is answered, so a slow design must not start before. */
    const bool starts = control->wants_start && control->start_from <= next &&
                        !(control->is_slow && control->clearing);

    control_begin_write(control, pins, CONTROL_COMMAND,
                        control->clearing | (starts ? start_command(control) : 0));
    control->is_clearing = control->clearing != 0;
    control->clearing = 0;
    control->wants_start &= !starts;
}

void control_begin_write(struct control *control, struct axi_lite *pins, enum control_register at,
                         uint32_t value)
{
    control->is_busy = true;
    control->writing = at == CONTROL_COMMAND ? value : 0;
    pins->write_address = (uint8_t)at;
    pins->write_address_valid = true;
    pins->write_data = value;
    pins->write_strobe = WHOLE_WORD;
    pins->write_valid = true;
    pins->response_ready = true;
}

void control_begin_read(struct control *control, struct axi_lite *pins, enum control_register at)
{
    control->is_busy = true;
    pins->read_address = (uint8_t)at;
    pins->read_address_valid = true;
    pins->read_ready = true;
}

void control_follow_edge(struct control *control, struct axi_lite *pins,
                         const struct axi_lite *before)
{
    pins->write_address_valid &= !before->write_address_ready;
    pins->write_valid &= !before->write_ready;
    pins->read_address_valid &= !before->read_address_ready;

    const bool is_asking =
        pins->write_address_valid || pins->write_valid || pins->read_address_valid;

    const bool is_answered = !is_asking && (pins->response_valid || pins->read_valid);

    /* After an abandon the receive path goes on, and may act before the response comes. */
    control->is_clearing &= !is_answered && (is_asking || (control->writing & COMMAND_RESET));
    control->is_busy = !is_answered;
    control->is_slow |= !is_answered && pins->response_ready;
}
