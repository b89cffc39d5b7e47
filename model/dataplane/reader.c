#include "model/dataplane/reader.h"

#include <inttypes.h>

#include "model/dataplane/depths.h"

static void read_burst(struct reader *reader, const struct read_command *command, uint32_t bytes,
                       cycle now)
{
    const struct location from = command->from;
    struct payload burst = {0};
    const enum burst_result result =
        read_port_read(&reader->port, &reader->ports->memories, from, bytes, now, &burst);

    if (result == BURST_BAD_ADDRESS && !(reader->errors & RETURN_BAD_ADDRESS)) {
        reader->errors |= RETURN_BAD_ADDRESS;
        ports_report(reader->ports, command->move, "a move reads outside %s memory, at 0x%" PRIx64,
                     memory_name(from.host), from.address);
    } else if (result == BURST_SUSPECT && !reader->has_alerted) {
        reader->has_alerted = true;
        ports_alert(reader->ports, MONITOR_UNWRITTEN_READ, command->move,
                    "a move reads %s memory that nothing wrote, in the %u bytes at 0x%" PRIx64,
                    memory_name(from.host), bytes, from.address);
    }
    stream_push(&reader->data, burst, reader->port.ready);
}

static void step(struct unit *unit, cycle now)
{
    struct reader *const reader = CONTAINER_OF(unit, struct reader, unit);
    struct read_command *const command = fifo_front(&reader->commands, unit, now);

    if (!command) {
        return;
    }
    const uint32_t bytes = min32(command->bytes, BURST_BYTES);

    if (!stream_has_room(&reader->data, bytes, unit, now)) {
        return;
    }
    read_burst(reader, command, bytes, now);
    command->from.address += bytes;
    command->bytes -= bytes;
    if (command->bytes > 0) {
        if (stream_has_room(&reader->data, min32(command->bytes, BURST_BYTES), unit, now + 1)) {
            unit_wake(unit, now + 1);
        }
        return;
    }
    memories_select(&reader->ports->memories, command->from.host)->transfers.reads++;
    reader->errors |= command->errors;
    if (command->ends_move) {
        FIFO_PUSH(&reader->statuses, uint32_t, reader->port.ready) = reader->errors;
        reader->errors = 0;
        reader->has_alerted = false;
    }
    fifo_pop(&reader->commands, now);
    fifo_await(&reader->commands, unit, now + 1);
}

bool reader_init(struct reader *reader, struct ports *ports)
{
    reader->ports = ports;
    clock_add(&ports->clock, &reader->unit, step);
    stream_init(&reader->data, &ports->runtime->payloads, OPERAND_BEATS);
    return fifo_init(&reader->commands, sizeof(struct read_command), COMMAND_DEPTH) &&
           fifo_init(&reader->statuses, sizeof(uint32_t), COMMAND_DEPTH);
}

void reader_reset(struct reader *reader)
{
    fifo_clear(&reader->commands);
    fifo_clear(&reader->statuses);
    stream_clear(&reader->data);
    reader->errors = 0;
    reader->has_alerted = false;
    fifo_await(&reader->commands, &reader->unit, 0);
}

void reader_destroy(struct reader *reader)
{
    fifo_destroy(&reader->commands);
    fifo_destroy(&reader->statuses);
}
