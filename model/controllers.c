#include "model/controllers.h"

#include <string.h>

#include "model/path/hooks.h"

static void take_ending(struct unit *unit, cycle now)
{
    struct controllers *const controllers = CONTAINER_OF(unit, struct controllers, unit);
    struct ports *const ports = controllers->ports;
    const struct call_ending *const ending = fifo_front(&ports->endings, unit, now);

    if (!ending) {
        return;
    }
    struct controller *const controller = &controllers->each[ending->controller];

    FOLLOW(ports, path_end_call, ending->controller);
    controller->busy = false;
    controller->done = true;
    controller->result.return_code = ending->return_code;
    controller->result.cycles = ending->cycles;
    controller->result.ended = ports->runtime->scheduler.now;
    controllers->latest_ending =
        CARD_TRACE(ports, TRACE_CALL_END, controller->request.event, call_end, controller->number,
                   ending->controller, controller->request.words.operation, ending->return_code,
                   ending->cycles);
    ports->watcher->call_ended(ports->watcher, ports->card, ending->controller);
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

static uint32_t register_bit(uint32_t offset)
{
    return UINT32_C(1) << (offset / 4);
}

/* Whether every such call reads the register. Those that only some ranks read do not count. */
static bool uses_register(const struct call_words *words, uint32_t offset)
{
    const uint32_t operation = words->operation;
    const bool is_config = operation == OP_CONFIG;
    const bool has_data =
        operation >= OP_COPY && operation <= OP_ALLTOALL && operation != OP_BARRIER;

    switch (offset) {
    case CALL_REG_OPERATION:
        return true;
    case CALL_REG_COUNT:
        return has_data || (is_config && words->function >= CONFIG_TIMEOUT);
    case CALL_REG_COMM:
        return has_communicator(operation);
    case CALL_REG_ROOT:
        return has_root(operation);
    case CALL_REG_FUNCTION:
        return is_config || has_reduction(operation);
    case CALL_REG_TAG:
        return operation == OP_SEND || operation == OP_RECV;
    case CALL_REG_OP0:
        return has_data && operation != OP_RECV && operation != OP_SCATTER;
    case CALL_REG_OP1:
        return operation == OP_COMBINE;
    case CALL_REG_RESULT:
        return has_data && operation != OP_SEND && operation != OP_BCAST &&
               operation != OP_GATHER && operation != OP_REDUCE;
    default:
        return has_data;
    }
}

/* A program begins with a soft reset, so what was written before that is an earlier run's. */
static void check_registers(const struct ports *ports, struct controller *controller)
{
    const struct call_words *const words = &controller->request.words;

    for (size_t field = 0; field < CALL_FIELD_COUNT; field++) {
        const uint32_t offset = call_fields[field].register_offset;

        if (!controller_has_written(controller, offset) && uses_register(words, offset)) {
            ports_alert(ports, MONITOR_STALE_REGISTER, controller->request.event,
                        "%s uses the %s register, which this run never wrote: it holds %u",
                        operation_name(words->operation), call_fields[field].name,
                        controller->registers[offset / 4]);
        }
    }
    if (is_soft_reset(words)) {
        controller->written = 0;
    }
}

void controller_start(struct controllers *controllers, uint32_t index, event_id event)
{
    struct controller *const controller = &controllers->each[index];
    struct ports *const ports = controllers->ports;

    controllers->calls_started++;
    if (controller->busy) {
        ports_report(ports, event, "controller %u was started during a call, which has no effect",
                     index);
        return;
    }
    controller->request = (struct call_request){
        .words = call_words_of(controller->registers), .controller = index, .event = event};
    controller->number = controllers->calls_started;
    controller->busy = true;
    controller->done = false;
    controller->result.started = ports->runtime->scheduler.now;
    FOLLOW(ports, path_start_call, index);
    FIFO_PUSH(&ports->calls, struct call_request, clock_now(&ports->clock) + 1) =
        controller->request;
    ports->watcher->call_started(ports->watcher, ports->card, index);
    check_registers(ports, controller);
}

bool controller_has_written(const struct controller *controller, uint32_t offset)
{
    return controller->written & register_bit(offset);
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

void controller_load(struct controllers *controllers, uint32_t index,
                     const struct call_words *words, bool skips_count)
{
    struct controller *const controller = &controllers->each[index];

    for (size_t field = 0; field < CALL_FIELD_COUNT; field++) {
        const uint32_t offset = call_fields[field].register_offset;

        if (offset != CALL_REG_COUNT || !skips_count) {
            memcpy((uint8_t *)controller->registers + offset,
                   (const uint8_t *)words + call_fields[field].field_offset,
                   call_fields[field].bytes);
            controller->written |= register_bit(offset);
        }
    }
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
