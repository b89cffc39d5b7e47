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
    bool busy;
    bool done;
    struct call_result result;
};

struct controllers {
    struct ports *ports;
    struct unit unit;
    struct controller each[CONTROLLER_COUNT];
};

void controllers_init(struct controllers *controllers, struct ports *ports);

/* An offset that is no register reads as 0 and is not written. */
uint32_t controller_read(struct controllers *controllers, uint32_t index, uint32_t offset);
void controller_write(struct controllers *controllers, uint32_t index, uint32_t offset,
                      uint32_t value);

/* Writes every register, and then the start bit. */
void controller_start(struct controllers *controllers, uint32_t index,
                      const struct call_words *words);

bool controllers_are_busy(const struct controllers *controllers);

#endif
