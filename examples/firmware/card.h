/* What firmware must know of the card: calls, exchange memory, and the words of a move. */
#ifndef EXAMPLES_FIRMWARE_CARD_H
#define EXAMPLES_FIRMWARE_CARD_H

#include <cclosim_firmware.h>

enum operation {
    CONFIG = 0,
    COPY = 1,
    COMBINE = 2,
    SEND = 3,
    RECV = 4,
    BCAST = 5,
    ALLREDUCE = 10,
    BARRIER = 12,
    NOP = 255,
};

enum {
    SOFT_RESET = 0, /* a function of CONFIG */
    NOT_IMPLEMENTED = 1 << 14,
    STREAM_FLAGS = 3,
    FIRST_HOST_FLAG = 0x100, /* of op0; those of op1 and the result follow */
};

#define ANY_TAG UINT32_MAX

/* Byte offsets in exchange memory, in a communicator, and in its entry for a rank. */
enum {
    RX_BUFFER_BYTES = 0x0004,
    CONFIGURED = 0x1FF4,
    COMM_SIZE = 0,
    COMM_SELF = 4,
    COMM_RANKS = 8,
    RANK_SESSION = 16,
    RANK_BYTES = 24,
};

enum mode {
    NONE = 0,
    ADDRESS = 2,
    RECEIVE = 3,
};

/* An operand or a result. */
struct place {
    enum mode mode;
    bool is_host;
    bool is_remote;
    bool is_rendezvous;
    uint32_t rank;
    uint64_t address;
};

struct call {
    uint32_t operation, count, comm, root, function, tag, arith, compression, buffer_flags;
    struct place op0, op1, result;
};

static inline uint64_t get_address(enum cclosim_channel channel)
{
    const uint64_t low = cclosim_get(channel);

    return low | (uint64_t)cclosim_get(channel) << 32;
}

static inline void put_address(enum cclosim_channel channel, uint64_t address)
{
    cclosim_put(channel, (uint32_t)address);
    cclosim_put(channel, (uint32_t)(address >> 32));
}

static inline struct call take_call(void)
{
    struct call call;
    uint32_t *const scalars[] = {&call.operation, &call.count,       &call.comm,
                                 &call.root,      &call.function,    &call.tag,
                                 &call.arith,     &call.compression, &call.buffer_flags};
    struct place *const buffers[] = {&call.op0, &call.op1, &call.result};

    for (int index = 0; index < 9; index++) {
        *scalars[index] = cclosim_get(CCLOSIM_CALLS);
    }
    for (int index = 0; index < 3; index++) {
        *buffers[index] = (struct place){
            .mode = ADDRESS,
            .is_host = (call.buffer_flags & (uint32_t)FIRST_HOST_FLAG << index) != 0,
            .address = get_address(CCLOSIM_CALLS),
        };
    }
    return call;
}

static inline void put_place(const struct call *call, struct place place)
{
    if (place.mode == ADDRESS) {
        put_address(CCLOSIM_MOVES, place.address);
    } else if (place.mode == RECEIVE) {
        cclosim_put(CCLOSIM_MOVES, place.rank);
        cclosim_put(CCLOSIM_MOVES, call->tag);
    }
}

/* Copies one operand, or reduces two. It waits for the move's end, and returns its status. */
static inline uint32_t move(const struct call *call, struct place op0, struct place op1,
                            struct place result, uint32_t count)
{
    cclosim_put(CCLOSIM_MOVES, op0.mode | op1.mode << 3 | result.mode << 6 |
                                   (uint32_t)result.is_remote << 9 | call->function << 13 |
                                   (uint32_t)op0.is_host << 17 | (uint32_t)op1.is_host << 18 |
                                   (uint32_t)result.is_host << 19 |
                                   (uint32_t)result.is_rendezvous << 20);
    cclosim_put(CCLOSIM_MOVES, count);
    cclosim_put(CCLOSIM_MOVES, call->arith / 4);
    put_place(call, op0);
    put_place(call, op1);
    put_place(call, result);
    if (result.is_remote) {
        cclosim_put(CCLOSIM_MOVES, call->tag);
    }
    if (result.is_remote || op1.mode == RECEIVE) {
        cclosim_put(CCLOSIM_MOVES, call->comm / 4);
    }
    if (result.is_remote) {
        cclosim_put(CCLOSIM_MOVES, result.rank);
    }
    return cclosim_get(CCLOSIM_MOVES);
}

#endif
