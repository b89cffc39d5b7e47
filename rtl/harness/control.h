/* The master of the data plane's AXI-Lite port. cclo_control.sv lists the registers. */
#ifndef RTL_HARNESS_CONTROL_H
#define RTL_HARNESS_CONTROL_H

#include <stdbool.h>

#include "core/time.h"
#include "rtl/plugin/pins.h"

#define CONTROL_VERSION UINT32_C(0xCC100001)

enum control_register {
    CONTROL_IDENTITY = 0x00,
    CONTROL_COMMAND = 0x04,
    CONTROL_SESSIONS = 0x08,
    CONTROL_EXCHANGE_BYTES = 0x0C,
    CONTROL_OPTIONS = 0x10,
};

enum {
    COMMAND_RESET = 1 << 0,
    COMMAND_ABANDON = 1 << 1,
    COMMAND_START = 1 << 2,
    COMMAND_PAUSE = 1 << 3,
    COMMAND_BUFFERS_SHIFT = 16,
    OPTION_REDUCES_OUTSIDE = 1 << 0,
    OPTION_NUMBERS_WRITES = 1 << 1,
};

/* Commands take no simulated time, so those that are asked for between two edges share a write. */
struct control {
    uint32_t clearing; /* COMMAND_RESET and COMMAND_ABANDON, if they wait to be written */
    cycle clearing_from;
    bool wants_start;
    cycle start_from;
    uint32_t buffers;

    bool is_slow;     /* the design has taken more than one edge over a write */
    bool is_busy;     /* a read or write awaits its response */
    uint32_t writing; /* the command in it, or 0 */
    bool is_clearing; /* the design has yet to carry out a reset or an abandon */
};

/* `from` is the first cycle in which it must hold. */
void control_ask_clearing(struct control *control, uint32_t command, cycle from);
void control_ask_start(struct control *control, uint32_t buffers, cycle from);

/* That cycle for the next command that can be written, or NEVER. */
cycle control_due(const struct control *control);

/* Begins the write of the commands that must hold in cycle `next`. */
void control_begin_command(struct control *control, struct axi_lite *pins, cycle next);

/* The firmware's start comes early in its cycle, in time to pause the rx buffers' engine for it. */
void control_begin_early_start(struct control *control, struct axi_lite *pins);

void control_begin_write(struct control *control, struct axi_lite *pins, enum control_register at,
                         uint32_t value);
void control_begin_read(struct control *control, struct axi_lite *pins, enum control_register at);

/* Follows a transaction through an edge. `before` is the pins as they had settled for it. */
void control_follow_edge(struct control *control, struct axi_lite *pins,
                         const struct axi_lite *before);

#endif
