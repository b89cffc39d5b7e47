/*
 * Firmware whose collectives pass the data from each rank to the next. It has nop, copy, combine,
 * send, recv, bcast, allreduce and barrier, without compression or streams.
 *
 *     cc -shared -fPIC $(pkg-config --cflags --libs cclosim-firmware) chain.c -o chain.so
 *     cclosim run allreduce --ranks 4 --firmware chain.so
 */
#include "card.h"

enum {
    ADDRESS_MESSAGE = 2,
    DONE_MESSAGE = 3,
};

/* The words of a notification. */
enum {
    TYPE,
    SOURCE,
    TAG,
    ADDRESS_LOW,
    ADDRESS_HIGH,
    IS_HOST,
    COUNT,
    NOTIFICATION_WORDS,
};

struct notification {
    uint32_t words[NOTIFICATION_WORDS];
};

static const struct place nothing = {.mode = NONE};

/* Each rank has a copy of the firmware, and so its own variables. */
static uint32_t self, next, previous, last;
static uint32_t pending_count;

static struct place from(uint32_t rank)
{
    return (struct place){.mode = RECEIVE, .rank = rank};
}

static struct place to(uint32_t rank)
{
    return (struct place){.mode = ADDRESS, .is_remote = true, .rank = rank};
}

static struct notification get_notification(enum cclosim_channel channel)
{
    struct notification notification;

    for (int index = 0; index < NOTIFICATION_WORDS; index++) {
        notification.words[index] = cclosim_get(channel);
    }
    return notification;
}

/* Others come in between, and wait in the pending queue. */
static struct notification await(uint32_t type, uint32_t rank)
{
    for (uint32_t unseen = pending_count;; unseen -= unseen > 0) {
        const struct notification notification =
            get_notification(unseen > 0 ? CCLOSIM_PENDING : CCLOSIM_RENDEZVOUS);

        pending_count -= unseen > 0;
        if (notification.words[TYPE] == type && notification.words[SOURCE] == rank) {
            return notification;
        }
        for (int index = 0; index < NOTIFICATION_WORDS; index++) {
            cclosim_put(CCLOSIM_PENDING, notification.words[index]);
        }
        pending_count++;
    }
}

/* Sends an address message. */
static void offer(const struct call *call, uint32_t rank, struct place memory, uint32_t count)
{
    cclosim_put(CCLOSIM_RENDEZVOUS,
                cclosim_read_word(call->comm + COMM_RANKS + rank * RANK_BYTES + RANK_SESSION));
    put_address(CCLOSIM_RENDEZVOUS, memory.address);
    cclosim_put(CCLOSIM_RENDEZVOUS, memory.is_host);
    cclosim_put(CCLOSIM_RENDEZVOUS, count);
    cclosim_put(CCLOSIM_RENDEZVOUS, ANY_TAG);
    cclosim_put(CCLOSIM_RENDEZVOUS, self);
}

/* By rendezvous: each rank has the one before it write to its buffer. */
static uint32_t bcast(const struct call *call, struct place buffer, uint32_t root)
{
    if (self != root) {
        offer(call, previous, buffer, call->count);
        await(DONE_MESSAGE, previous);
    }
    if (next == root) {
        return 0;
    }
    const struct notification offered = await(ADDRESS_MESSAGE, next);
    struct place theirs = to(next);

    theirs.is_rendezvous = true;
    theirs.is_host = offered.words[IS_HOST] != 0;
    theirs.address = offered.words[ADDRESS_LOW] | (uint64_t)offered.words[ADDRESS_HIGH] << 32;
    return move(call, buffer, nothing, theirs, call->count);
}

/* For eager messages, none of which may be larger than an rx buffer. */
static uint32_t move_in_pieces(const struct call *call, struct place op0, struct place op1,
                               struct place result)
{
    const uint32_t element_bytes = cclosim_read_word(call->arith);
    const uint32_t most = cclosim_read_word(RX_BUFFER_BYTES) / element_bytes;
    uint32_t errors = 0;

    for (uint32_t left = call->count; left > 0;) {
        const uint32_t count = left < most ? left : most;

        errors |= move(call, op0, op1, result, count);
        op0.address += (uint64_t)count * element_bytes;
        result.address += (uint64_t)count * element_bytes;
        left -= count;
    }
    return errors;
}

/* The sum grows on its way to the last rank, which then hands it round. */
static uint32_t allreduce(const struct call *call)
{
    const uint32_t errors = move_in_pieces(call, call->op0, self == 0 ? nothing : from(previous),
                                           self == last ? call->result : to(next));

    return errors | bcast(call, call->result, last);
}

/* A token goes round twice, against the chain: once to see that all are there, once to say so. */
static uint32_t barrier(const struct call *call)
{
    for (int round = 0; last > 0 && round < 2; round++) {
        if (self != 0) {
            await(ADDRESS_MESSAGE, next);
        }
        offer(call, previous, nothing, 0);
        if (self == 0) {
            await(ADDRESS_MESSAGE, next);
        }
    }
    return 0;
}

static uint32_t run_collective(struct call *call)
{
    const uint32_t size = cclosim_read_word(call->comm + COMM_SIZE);

    self = cclosim_read_word(call->comm + COMM_SELF);
    last = size - 1;
    next = self == last ? 0 : self + 1;
    previous = self == 0 ? last : self - 1;
    call->tag = ANY_TAG;
    if (call->operation == BARRIER) {
        return barrier(call);
    }
    if (call->count == 0) {
        return 0;
    }
    return call->operation == BCAST ? bcast(call, call->op0, call->root) : allreduce(call);
}

static uint32_t run_with_data(struct call *call)
{
    if (call->compression != 0 || (call->buffer_flags & STREAM_FLAGS) != 0) {
        return NOT_IMPLEMENTED;
    }
    switch (call->operation) {
    case COPY:
        return move(call, call->op0, nothing, call->result, call->count);
    case COMBINE:
        return move(call, call->op0, call->op1, call->result, call->count);
    case SEND:
        return move_in_pieces(call, call->op0, nothing, to(call->root));
    case RECV:
        return move_in_pieces(call, nothing, from(call->root), call->result);
    case BCAST:
    case ALLREDUCE:
        return run_collective(call);
    default:
        return NOT_IMPLEMENTED;
    }
}

static uint32_t run_call(struct call *call)
{
    /* The card empties its queues as this call ends. The other settings mean nothing here. */
    if (call->operation == CONFIG && call->function == SOFT_RESET) {
        cclosim_write_word(CONFIGURED, 0);
        pending_count = 0;
    }
    if (call->operation == CONFIG || call->operation == NOP) {
        return 0;
    }
    return call->operation == BARRIER ? run_collective(call) : run_with_data(call);
}

void run_accl(void)
{
    for (;;) {
        struct call call = take_call();

        cclosim_put(CCLOSIM_CALLS, run_call(&call));
    }
}
