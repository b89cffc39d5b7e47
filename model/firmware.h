/*
 * Firmware, as the rest of a card sees it. It adds a unit to the clock of its ports, takes calls,
 * issues moves, reads statuses and notifications, and gives each call an ending.
 */
#ifndef MODEL_FIRMWARE_H
#define MODEL_FIRMWARE_H

#include "model/ports.h"
#include "model/timing.h"
#include "model/wait.h"

/* How sure it is that a call only polls, and would go on so until something comes. */
enum polling {
    POLLING_NOT,
    POLLING_LIKELY,
    POLLING_SURELY,
};

struct firmware {
    /* Returns to the state at power-on. No call is under way. */
    void (*restart)(struct firmware *firmware);

    /* Ends every call under way with this return code. */
    void (*fail_calls)(struct firmware *firmware, uint32_t return_code);

    /* It is POLLING_NOT while anything else on the card moves. NULL if the firmware never polls. */
    enum polling (*polling)(const struct firmware *firmware);

    /* These explain hangs, and hold only when nothing moves but polls. */
    void (*visit_waits)(const struct firmware *firmware, struct wait_visitor *visitor);
    bool (*find_held)(const struct firmware *firmware, uint32_t position, struct held *held);

    void (*destroy)(struct firmware *firmware);
};

static inline struct held held_notification(const struct header *header, bool is_pending)
{
    return (struct held){
        .kind = header->type == MESSAGE_ADDRESS ? WAIT_ADDRESS : WAIT_DONE,
        .is_pending = is_pending,
        .card = header->session,
        .rank = header->source,
        .tag = header->tag,
        .count = header->count,
    };
}

/* Returns NULL when out of memory. */
typedef struct firmware *firmware_factory(struct ports *ports, const struct firmware_timing *timing,
                                          const void *options);

/* Its options are the mapping of an MSCCL algorithm for the calls that it serves, or NULL. */
firmware_factory builtin_firmware_create;

#endif
