/* The memory that a call lends to the firmware, and must get back when it ends. */
#include "sim/firmware/cpu.h"

enum buffer {
    BUFFER_OP0,
    BUFFER_OP1,
    BUFFER_RESULT,
    BUFFER_COUNT,
};

static const char *const buffer_names[BUFFER_COUNT] = {"op0", "op1", "result"};

/* Those that take part in the call. Exchange memory may hold any size, or none. */
uint32_t buffers_ranks(const struct cpu *cpu, const struct call_words *call)
{
    const uint32_t size = exchange_read(&cpu->ports->exchange, (uint64_t)call->comm + COMM_SIZE);

    return is_collective(call->operation) ? max32(min32(size, MAX_RANKS), 1) : 1;
}

static bool has_block_per_rank(uint32_t operation, enum buffer buffer)
{
    if (buffer == BUFFER_OP0) {
        return operation == OP_SCATTER || operation == OP_REDUCE_SCATTER ||
               operation == OP_ALLTOALL;
    }
    return operation == OP_GATHER || operation == OP_ALLGATHER || operation == OP_ALLTOALL;
}

static uint64_t elements_of(const struct cpu *cpu, const struct call_words *call,
                            enum buffer buffer)
{
    if (buffer == BUFFER_OP1) {
        return call->operation == OP_COMBINE ? call->count : 0;
    }
    return (uint64_t)call->count *
           (has_block_per_rank(call->operation, buffer) ? buffers_ranks(cpu, call) : 1);
}

uint64_t buffers_most_elements(const struct cpu *cpu, const struct call_words *call)
{
    return max64(elements_of(cpu, call, BUFFER_OP0), elements_of(cpu, call, BUFFER_RESULT));
}

/* Drivers give the address 0 for a buffer that the rank does not have. */
static struct span span_of(const struct cpu *cpu, const struct call_words *call, enum buffer buffer)
{
    const uint64_t addresses[BUFFER_COUNT] = {call->op0, call->op1, call->result};
    const bool is_compressed = call->compression & (uint32_t)COMPRESSED_OP0 << buffer;
    const uint64_t size_at =
        (uint64_t)call->arith + (is_compressed ? ARITH_COMPRESSED_BYTES : ARITH_ELEMENT_BYTES);
    const uint64_t bytes =
        elements_of(cpu, call, buffer) * exchange_read(&cpu->ports->exchange, size_at);

    return (struct span){
        .at = {addresses[buffer], addresses[buffer] == 0 ? 0 : clip(bytes, UINT32_MAX)},
        .host = call->buffer_flags & (uint32_t)HOST_OP0 << buffer,
    };
}

void buffers_check_released(const struct cpu *cpu, const struct taken_call *call)
{
    const struct call_words *const words = &call->request.words;

    /* The result comes first, as the worst to be without. */
    for (enum buffer buffer = BUFFER_COUNT; buffer-- > 0;) {
        const struct span span = span_of(cpu, words, buffer);

        if (interlock_has_in_use(&cpu->interlock, call->number, &span, &cpu->ports->statuses,
                                 cpu->now)) {
            ports_report(cpu->ports, call->request.event,
                         "the firmware ends the %s while a move still uses its %s buffer; it must "
                         "read the move's status first",
                         operation_name(words->operation), buffer_names[buffer]);
            return;
        }
    }
}
