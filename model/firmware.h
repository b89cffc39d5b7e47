/*
 * Firmware, as the rest of a card sees it. It adds a unit to the clock of its ports, takes calls,
 * issues moves, reads statuses and notifications, and gives each call an ending.
 */
#ifndef MODEL_FIRMWARE_H
#define MODEL_FIRMWARE_H

#include "model/ports.h"
#include "model/timing.h"
#include "model/wait.h"

struct firmware {
    /* Returns to the state at power-on. No call is under way. */
    void (*restart)(struct firmware *firmware);

    /* Ends every call under way with this return code. */
    void (*fail_calls)(struct firmware *firmware, uint32_t return_code);

    /* These explain hangs, and hold only when nothing can move. */
    void (*visit_waits)(const struct firmware *firmware, struct wait_visitor *visitor);
    bool (*find_held)(const struct firmware *firmware, uint32_t position, struct held *held);

    void (*destroy)(struct firmware *firmware);
};

/* Returns NULL when out of memory. */
typedef struct firmware *firmware_factory(struct ports *ports,
                                          const struct firmware_timing *timing);

firmware_factory builtin_firmware_create;

#endif
