/* Decodes and checks a call, and hands it to its operation. */
#include "model/firmware/call.h"

#include "core/error.h"
#include "model/firmware/operations.h"
#include "model/firmware/processor.h"

static void run_copy(struct call *call)
{
    fw_copy(call, call->op0, call->result, call->count);
}

static void run_combine(struct call *call)
{
    fw_reduce(call, call->op0, call->op1, call->result, call->count);
}

static void (*const operations[])(struct call *call) = {
    [OP_COPY] = run_copy,
    [OP_COMBINE] = run_combine,
    [OP_SEND] = run_send,
    [OP_RECV] = run_recv,
    [OP_BCAST] = run_bcast,
    [OP_SCATTER] = run_scatter,
    [OP_GATHER] = run_gather,
    [OP_REDUCE] = run_reduce,
    [OP_ALLGATHER] = run_allgather,
    [OP_ALLREDUCE] = run_allreduce,
    [OP_REDUCE_SCATTER] = run_reduce_scatter,
    [OP_BARRIER] = run_barrier,
    [OP_ALLTOALL] = run_alltoall,
};

void call_fail(struct call *call, uint32_t return_code, const char *format, ...)
{
    struct error cause;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&cause, format, arguments);
    va_end(arguments);
    ports_report(call->ports, call->event, "%s fails: %s", operation_name(call->words.operation),
                 cause.text);
    call->errors |= return_code;
}

bool call_uses_rendezvous(const struct call *call)
{
    return (uint64_t)call->count * call->element_bytes > call->processor->limits.eager_bytes &&
           call->words.compression == 0 &&
           (call->words.buffer_flags & (STREAM_OP0 | STREAM_RESULT)) == 0;
}

struct endpoint spare(const struct call *call, uint32_t index)
{
    struct endpoint memory = peer(call, 0);

    memory.kind = END_MEMORY;
    memory.address = exchange_read_address(&call->ports->exchange, REG_SPARES + 8 * index);
    return memory;
}

/* The host gives the spares' size as the rendezvous limit. If that was refused, their gaps tell. */
uint32_t spare_count(const struct call *call)
{
    const struct limits *const limits = &call->processor->limits;
    uint64_t bytes = limits->was_refused ? UINT32_MAX : limits->rendezvous_bytes;

    for (uint32_t index = 0; index < SPARE_COUNT; index++) {
        const uint64_t a = spare(call, index).address;
        const uint64_t b = spare(call, (index + 1) % SPARE_COUNT).address;

        if (a != b) {
            bytes = min64(bytes, max64(a, b) - min64(a, b));
        }
    }
    bytes = bytes == UINT32_MAX ? limits->rendezvous_bytes : bytes;
    return max32((uint32_t)(bytes / call->wire_bytes), 1);
}

static bool check_sessions(struct call *call)
{
    for (uint32_t rank = 0; rank < call->size; rank++) {
        const uint32_t session = rank_word(call, rank, RANK_SESSION);
        const bool is_used = is_point_to_point(call) ? rank == call->root : rank != call->self;

        if (is_used && !network_port_has_session(&call->ports->network, session)) {
            call_fail(call, RETURN_BAD_CONFIGURATION,
                      "rank %u has session %u, and there is no such card", rank, session);
            return false;
        }
    }
    return true;
}

static bool decode_communicator(struct call *call)
{
    const uint32_t comm = call->words.comm;

    call->size = call_word(call, (uint64_t)comm + COMM_SIZE);
    call->self = call_word(call, (uint64_t)comm + COMM_LOCAL_RANK);
    call->root = has_root(call->words.operation) ? call->words.root : 0;
    if (call->self >= call->size || call->size > MAX_RANKS ||
        !exchange_contains(&call->ports->exchange, comm, rank_entry(0, call->size))) {
        call_fail(call, RETURN_BAD_CONFIGURATION,
                  "there is no communicator at 0x%x, where the size is %u and the local rank %u",
                  comm, call->size, call->self);
        return false;
    }
    if (call->root >= call->size) {
        call_fail(call, RETURN_BAD_CONFIGURATION, "rank %u is not in a communicator of %u",
                  call->root, call->size);
        return false;
    }
    return check_sessions(call);
}

static uint32_t arith_word(const struct call *call, uint32_t field)
{
    return call_word(call, (uint64_t)call->words.arith + field);
}

static uint32_t bytes_per_element(const struct call *call, enum compression_flag flag)
{
    const bool compressed = call->words.compression & flag;

    return arith_word(call, compressed ? ARITH_COMPRESSED_BYTES : ARITH_ELEMENT_BYTES);
}

static bool decode_arithmetic(struct call *call)
{
    const uint32_t arith = call->words.arith;
    const bool has_compressed_size = is_element_size(arith_word(call, ARITH_COMPRESSED_BYTES));

    call->element_bytes = arith_word(call, ARITH_ELEMENT_BYTES);
    call->wire_bytes = bytes_per_element(call, COMPRESSED_WIRE);
    if (!is_element_size(call->element_bytes) ||
        (call->words.compression && !has_compressed_size)) {
        call_fail(call, RETURN_BAD_ARITHMETIC, "there is no arithmetic configuration at 0x%x",
                  arith);
        return false;
    }
    if (has_reduction(call->words.operation) &&
        call->words.function >= arith_word(call, ARITH_FUNCTION_COUNT)) {
        call_fail(call, RETURN_BAD_ARITHMETIC,
                  "the arithmetic configuration at 0x%x has no function %u", arith,
                  call->words.function);
        return false;
    }
    if ((uint64_t)call->count * call->element_bytes > UINT32_MAX) {
        call_fail(call, RETURN_BAD_SIZE, "%u elements make 4 GiB or more", call->count);
        return false;
    }
    return true;
}

static struct endpoint buffer_of(const struct call *call, uint64_t address, enum buffer_flag host,
                                 enum compression_flag compressed)
{
    return (struct endpoint){
        .kind = END_MEMORY,
        .host = (call->words.buffer_flags & host) != 0,
        .compressed = (call->words.compression & compressed) != 0,
        .element_bytes = bytes_per_element(call, compressed),
        .address = address,
    };
}

static void decode_buffers(struct call *call)
{
    const struct call_words *const words = &call->words;

    call->op0 = buffer_of(call, words->op0, HOST_OP0, COMPRESSED_OP0);
    call->op1 = buffer_of(call, words->op1, HOST_OP1, COMPRESSED_OP1);
    call->result = buffer_of(call, words->result, HOST_RESULT, COMPRESSED_RESULT);
    if (takes_streams(words->operation) && (words->buffer_flags & STREAM_OP0)) {
        call->op0.kind = END_STREAM;
    }
    if (takes_streams(words->operation) && (words->buffer_flags & STREAM_RESULT)) {
        call->result.kind = END_STREAM;
        call->result.stream = is_point_to_point(call) ? words->tag : 0;
    }
}

static bool has_own_algorithm(const struct call *call)
{
    const struct mapping *const mapping = call->processor->execution.mapping;

    return mapping && algorithm_serves(mapping->algorithm, call->words.operation, call->size,
                                       call->root, call->count);
}

void call_run(struct call *call)
{
    const uint32_t operation = call->words.operation;

    if (operation == OP_NOP) {
        return;
    }
    if (operation == OP_CONFIG) {
        run_config(call);
        return;
    }
    if (operation >= ARRAY_LENGTH(operations)) {
        call_fail(call, RETURN_NOT_IMPLEMENTED, "no operation has the number %u", operation);
        return;
    }
    call->count = call->words.count;
    call->tag = is_point_to_point(call) ? call->words.tag : TAG_ANY;
    if (has_communicator(operation) && !decode_communicator(call)) {
        return;
    }
    if (operation == OP_BARRIER) {
        operations[operation](call);
    } else if (call->count > 0 && decode_arithmetic(call)) {
        decode_buffers(call);
        (has_own_algorithm(call) ? run_algorithm : operations[operation])(call);
    }
}
