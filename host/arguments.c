#include "host/arguments.h"

#include <inttypes.h>

enum {
    OPERAND_COUNT = 3
};

static const struct operand_role {
    const char *name;
    uint32_t host_flag;
    uint32_t stream_flag;
    uint32_t compressed_flag;
} roles[OPERAND_COUNT] = {
    {"source", HOST_OP0, STREAM_OP0, COMPRESSED_OP0},
    {"second operand", HOST_OP1, 0, COMPRESSED_OP1},
    {"result", HOST_RESULT, STREAM_RESULT, COMPRESSED_RESULT},
};

static const struct operand *operand_at(const struct arguments *arguments, uint32_t index)
{
    const struct operand *const operands[] = {&arguments->op0, &arguments->op1, &arguments->result};

    return operands[index];
}

static enum cclo_status check_operand(struct cclo *cclo, const struct arguments *arguments,
                                      uint32_t index)
{
    const struct operand *const operand = operand_at(arguments, index);
    const struct cclo_buffer *const buffer = operand->buffer;
    const char *const name = operation_name(arguments->operation);
    const uint64_t needed = (uint64_t)operand->blocks * arguments->count;

    if (!buffer) {
        return needed == 0 ? CCLO_OK
                           : REFUSE(cclo, CCLO_INVALID, "%s needs a %s", name, roles[index].name);
    }
    if (buffer->cclo != cclo) {
        return REFUSE(cclo, CCLO_INVALID, "the %s of %s belongs to another card", roles[index].name,
                      name);
    }
    const bool may_be_stream =
        roles[index].stream_flag && takes_streams(arguments->operation) && !arguments->is_buffered;

    if (buffer->is_stream && !may_be_stream) {
        return REFUSE(cclo, CCLO_INVALID, "the %s of %s cannot be a stream", roles[index].name,
                      name);
    }
    if (buffer->count < needed) {
        return REFUSE(cclo, CCLO_INVALID, "the %s of %s has %zu elements, and needs %" PRIu64,
                      roles[index].name, name, buffer->count, needed);
    }
    return CCLO_OK;
}

static enum cclo_status check_arguments(struct cclo *cclo, const struct arguments *arguments)
{
    const char *const name = operation_name(arguments->operation);
    enum cclo_status status = CCLO_OK;

    if (arguments->comm && arguments->root >= arguments->comm->size) {
        return REFUSE(cclo, CCLO_INVALID, "%s names rank %u in a communicator of %u", name,
                      arguments->root, arguments->comm->size);
    }
    if (arguments->function != CCLO_SUM && arguments->function != CCLO_MAX) {
        return REFUSE(cclo, CCLO_INVALID, "%s has no function %d", name, arguments->function);
    }
    if (arguments->operation == OP_ALLTOALL && cclo->lacks_rdma) {
        return REFUSE(cclo, CCLO_INVALID, "alltoall needs RDMA, and this card has UDP or TCP");
    }
    for (uint32_t index = 0; status == CCLO_OK && index < OPERAND_COUNT; index++) {
        status = check_operand(cclo, arguments, index);
    }
    return status;
}

/* Picks the arithmetic configuration that suits the buffers' types. */
static enum cclo_status choose_arithmetic(struct cclo *cclo, const struct arguments *arguments,
                                          bool compress, uint32_t *arith)
{
    const uint32_t convertible = 1U << CCLO_FLOAT16 | 1U << CCLO_FLOAT32;
    const char *const name = operation_name(arguments->operation);
    uint32_t types = 0;

    *arith = CCLO_FLOAT32;
    for (uint32_t index = 0; index < OPERAND_COUNT; index++) {
        const struct cclo_buffer *const buffer = operand_at(arguments, index)->buffer;

        if (buffer) {
            types |= 1U << buffer->type;
            *arith = buffer->type;
        }
    }
    const bool is_mixed = (types & (types - 1)) != 0;

    if (compress && (types & ~convertible)) {
        return REFUSE(cclo, CCLO_INVALID, "%s can compress only float32 and float16", name);
    }
    if (is_mixed && ((types & ~convertible) || (arguments->comm && !compress))) {
        return REFUSE(cclo, CCLO_INVALID, "the buffers of %s differ in type", name);
    }
    if (compress || is_mixed) {
        *arith = ARITH_COMPRESSING;
    }
    return CCLO_OK;
}

static void add_operands(struct call_words *words, const struct arguments *arguments,
                         uint32_t arith)
{
    uint64_t *const addresses[] = {&words->op0, &words->op1, &words->result};

    for (uint32_t index = 0; index < OPERAND_COUNT; index++) {
        const struct cclo_buffer *const buffer = operand_at(arguments, index)->buffer;

        if (!buffer) {
            continue;
        }
        *addresses[index] = buffer->address;
        words->buffer_flags |= buffer->host ? roles[index].host_flag : 0;
        words->buffer_flags |= buffer->is_stream ? roles[index].stream_flag : 0;
        if (arith == ARITH_COMPRESSING && buffer->type == CCLO_FLOAT16) {
            words->compression |= roles[index].compressed_flag;
        }
    }
}

/* ACCL's firmware hangs in most collectives of no elements, and its own driver never starts one. */
static bool is_empty_collective(const struct arguments *arguments)
{
    return is_data_collective(arguments->operation) && arguments->count == 0;
}

enum cclo_status arguments_prepare(struct cclo *cclo, struct arguments arguments,
                                   const struct cclo_options *options, struct checked_call *call)
{
    const bool compress = options && options->compress && arguments.comm;
    uint32_t arith = 0;
    enum cclo_status status = check_arguments(cclo, &arguments);

    if (status == CCLO_OK) {
        status = choose_arithmetic(cclo, &arguments, compress, &arith);
    }
    if (status != CCLO_OK) {
        return status;
    }
    struct call_words words = {
        .operation = is_empty_collective(&arguments) ? OP_NOP : arguments.operation,
        .count = arguments.count,
        .comm = (arguments.comm ? arguments.comm : cclo->world)->offset,
        .root = arguments.root,
        .function = arguments.function,
        .tag = arguments.operation == OP_SEND || arguments.operation == OP_RECV ? arguments.tag
                                                                                : TAG_ANY,
        .arith = cclo->arith_offsets[arith],
        .compression = compress ? COMPRESSED_WIRE : 0,
        .buffer_flags = arguments.extra_flags,
    };

    const struct cclo_buffer *const buffer =
        arguments.op0.buffer ? arguments.op0.buffer : arguments.result.buffer;

    add_operands(&words, &arguments, arith);
    *call = (struct checked_call){
        .words = words,
        .comm = arguments.comm,
        .type = arith == ARITH_COMPRESSING ? CCLO_FLOAT32 : (enum cclo_type)arith,
        .is_buffered = arguments.is_buffered,
        .buffer = buffer,
        .bytes = buffer ? arguments.count * cclo_type_bytes(buffer->type) : 0,
    };
    return CCLO_OK;
}
