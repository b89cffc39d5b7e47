/*
 * The call registers, one set for each client of the card: two hosts and a kernel. They keep their
 * values, also through a soft reset. A controller runs one call at a time.
 */
#ifndef MODEL_CONTROLLERS_H
#define MODEL_CONTROLLERS_H

#include "model/ports.h"

/* How a controller's latest call went. Times are when it was started, and when it was done. */
struct call_result {
    uint32_t return_code;
    uint32_t cycles;
    picoseconds started;
    picoseconds ended;
};

struct controller {
    uint32_t registers[CALL_REGISTER_BYTES / 4];
    uint32_t written; /* a bit for each of them, since this controller last started a soft reset */

    struct call_request request; /* the latest */
    uint64_t number;             /* of that call, among all of the card's */
    bool busy;
    bool done;
    struct call_result result;
};

struct controllers {
    struct ports *ports;
    struct unit unit;
    struct controller each[CONTROLLER_COUNT];
    uint64_t calls_started;
    event_id latest_ending;
};

void controllers_init(struct controllers *controllers, struct ports *ports);

/* An offset that is no register reads as 0. */
uint32_t controller_read(struct controllers *controllers, uint32_t index, uint32_t offset);

/* Writes the registers from the words: all, or all but the count. */
void controller_load(struct controllers *controllers, uint32_t index,
                     const struct call_words *words, bool skips_count);

/* Sets the start bit. `event` is the call's in a trace. */
void controller_start(struct controllers *controllers, uint32_t index, event_id event);

/* Whether the current run has written the register. */
bool controller_has_written(const struct controller *controller, uint32_t offset);

bool controllers_are_busy(const struct controllers *controllers);

#endif
