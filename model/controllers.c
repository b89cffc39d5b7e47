#include "model/controllers.h"

#include <string.h>

#define CALL_FIELD(offset, name)                                                                   \
    {                                                                                              \
        offset, offsetof(struct call_words, name), sizeof((struct call_words){0}.name)             \
    }

static const struct {
    size_t register_offset;
    size_t field_offset;
    size_t bytes;
} fields[] = {
    CALL_FIELD(CALL_REG_OPERATION, operation),
    CALL_FIELD(CALL_REG_COUNT, count),
    CALL_FIELD(CALL_REG_COMM, comm),
    CALL_FIELD(CALL_REG_ROOT, root),
    CALL_FIELD(CALL_REG_FUNCTION, function),
    CALL_FIELD(CALL_REG_TAG, tag),
    CALL_FIELD(CALL_REG_ARITH, arith),
    CALL_FIELD(CALL_REG_COMPRESSION, compression),
    CALL_FIELD(CALL_REG_BUFFER_FLAGS, buffer_flags),
    CALL_FIELD(CALL_REG_OP0, op0),
    CALL_FIELD(CALL_REG_OP1, op1),
    CALL_FIELD(CALL_REG_RESULT, result),
};

static void take_ending(struct unit *unit, cycle now)
{
    struct controllers *const controllers = CONTAINER_OF(unit, struct controllers, unit);
    struct ports *const ports = controllers->ports;
    const struct call_ending *const ending = fifo_front(&ports->endings, unit, now);

    if (!ending) {
        return;
    }
    struct controller *const controller = &controllers->each[ending->controller];

    controller->busy = false;
    controller->done = true;
    controller->result.return_code = ending->return_code;
    controller->result.cycles = ending->cycles;
    controller->result.ended = ports->runtime->scheduler.now;
    ports->observer->call_ended(ports->observer, ports->card, ending->controller);
    fifo_pop(&ports->endings, now);
    fifo_await(&ports->endings, unit, now + 1);
}

void controllers_init(struct controllers *controllers, struct ports *ports)
{
    *controllers = (struct controllers){.ports = ports};
    clock_add(&ports->clock, &controllers->unit, take_ending);
    fifo_await(&ports->endings, &controllers->unit, 0);
}

static void start(struct controllers *controllers, uint32_t index)
{
    struct controller *const controller = &controllers->each[index];
    struct ports *const ports = controllers->ports;
    struct call_request request = {.controller = index};

    if (controller->busy) {
        ports_report(ports, "controller %u was started during a call, which has no effect", index);
        return;
    }
    for (size_t field = 0; field < ARRAY_LENGTH(fields); field++) {
        memcpy((uint8_t *)&request.words + fields[field].field_offset,
               (const uint8_t *)controller->registers + fields[field].register_offset,
               fields[field].bytes);
    }
    controller->busy = true;
    controller->done = false;
    controller->result.started = ports->runtime->scheduler.now;
    FIFO_PUSH(&ports->calls, struct call_request, clock_now(&ports->clock) + 1) = request;
}

uint32_t controller_read(struct controllers *controllers, uint32_t index, uint32_t offset)
{
    struct controller *const controller = &controllers->each[index];

    if (offset == CALL_REG_CONTROL) {
        const uint32_t done = controller->done ? CONTROL_DONE : 0;

        controller->done = false;
        return done | (controller->busy ? CONTROL_START : CONTROL_IDLE);
    }
    return offset < CALL_REGISTER_BYTES ? controller->registers[offset / 4] : 0;
}

void controller_write(struct controllers *controllers, uint32_t index, uint32_t offset,
                      uint32_t value)
{
    if (offset == CALL_REG_CONTROL) {
        if (value & CONTROL_START) {
            start(controllers, index);
        }
    } else if (offset < CALL_REGISTER_BYTES) {
        controllers->each[index].registers[offset / 4] = value;
    }
}

void controller_start(struct controllers *controllers, uint32_t index,
                      const struct call_words *words)
{
    for (size_t field = 0; field < ARRAY_LENGTH(fields); field++) {
        memcpy((uint8_t *)controllers->each[index].registers + fields[field].register_offset,
               (const uint8_t *)words + fields[field].field_offset, fields[field].bytes);
    }
    controller_write(controllers, index, CALL_REG_CONTROL, CONTROL_START);
}

bool controllers_are_busy(const struct controllers *controllers)
{
    for (uint32_t index = 0; index < CONTROLLER_COUNT; index++) {
        if (controllers->each[index].busy) {
            return true;
        }
    }
    return false;
}
