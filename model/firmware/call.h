/*
 * A call as the collectives see it, and the few actions that they are written in.
 *
 * Each call runs in a coroutine, so an action simply returns when it is time to go on. Moves
 * overlap: fw_copy and fw_reduce return once their move is issued, and wait first only if it would
 * read what an earlier move has yet to write. Errors collect in the call, which goes on regardless,
 * so that its peers are not left waiting.
 */
#ifndef MODEL_FIRMWARE_CALL_H
#define MODEL_FIRMWARE_CALL_H

#include "core/coroutine.h"
#include "model/firmware/rank_set.h"
#include "model/ports.h"
#include "model/wait.h"

enum endpoint_kind {
    END_MEMORY,
    END_STREAM,
    END_PEER,        /* eager messages to or from a rank */
    END_PEER_STREAM, /* a kernel stream on another card */
    END_PEER_MEMORY, /* memory that a rank has offered */
};

/* Somewhere that a move reads or writes. */
struct endpoint {
    enum endpoint_kind kind;
    bool host;
    bool compressed;
    uint32_t element_bytes;
    uint32_t rank;
    uint32_t stream;
    uint32_t offered; /* the most elements that one write may have */
    uint32_t tag;     /* of such a write */
    uint64_t address;
};

/* What a parked call needs in order to go on. */
struct expectation {
    enum wait_kind kind;
    uint32_t rank;
    const struct rank_set *ranks; /* if set, any of these instead of `rank` */
    struct location start;        /* WAIT_DONE: the write lies in these `bytes` */
    uint64_t bytes;
    uint32_t messages; /* WAIT_ROOM: how many more must fit in our own rx buffers */
};

enum call_state {
    CALL_NONE,
    CALL_NEW,
    CALL_RUNNING,
    CALL_PARKED,
};

struct call {
    struct processor *processor;
    struct ports *ports;
    struct call_words words;
    event_id event;

    /* Decoded from the words. Ranks are those of the call's communicator. */
    uint32_t size;
    uint32_t self;
    uint32_t root; /* or the peer of a send or recv */
    uint32_t count;
    uint32_t tag;
    uint32_t element_bytes;
    uint32_t wire_bytes; /* of an element */
    struct endpoint op0;
    struct endpoint op1;
    struct endpoint result;
    uint32_t errors;

    enum call_state state;
    struct expectation expectation;
    cycle started;
    struct coroutine coroutine;
};

/* Decodes the call, checks it, and carries it out. */
void call_run(struct call *call);

/* Reports why the call cannot be carried out, and adds to its return code. */
void call_fail(struct call *call, uint32_t return_code, const char *format, ...) PRINTF_LIKE(3);

bool call_uses_rendezvous(const struct call *call);

static inline bool awaits_notification(const struct call *call)
{
    return call->expectation.kind == WAIT_ADDRESS || call->expectation.kind == WAIT_DONE;
}

static inline uint32_t call_word(const struct call *call, uint64_t offset)
{
    return exchange_read(&call->ports->exchange, offset);
}

static inline uint32_t rank_word(const struct call *call, uint32_t rank, uint32_t field)
{
    return call_word(call, rank_entry(call->words.comm, rank) + field);
}

static inline bool is_point_to_point(const struct call *call)
{
    return call->words.operation == OP_SEND || call->words.operation == OP_RECV;
}

/* Endpoints. */

static inline struct endpoint at(struct endpoint endpoint, uint64_t elements)
{
    endpoint.address += elements * endpoint.element_bytes;
    return endpoint;
}

/* The place of one rank's `count` elements in a buffer that has some for every rank. */
static inline struct endpoint block_of(const struct call *call, struct endpoint buffer,
                                       uint32_t rank)
{
    return at(buffer, (uint64_t)rank * call->count);
}

static inline struct endpoint peer(const struct call *call, uint32_t rank)
{
    return (struct endpoint){
        .kind = END_PEER,
        .compressed = (call->words.compression & COMPRESSED_WIRE) != 0,
        .element_bytes = call->wire_bytes,
        .rank = rank,
    };
}

/* One of the spare buffers, holding elements as they are on the wire. */
struct endpoint spare(const struct call *call, uint32_t index);

/* How many such elements a spare buffer holds. */
uint32_t spare_count(const struct call *call);

/* Moves. Those with a count of 0 do nothing. */

void fw_copy(struct call *call, struct endpoint from, struct endpoint to, uint32_t count);

/* Only `op0` may be a stream, and only `op1` a peer. */
void fw_reduce(struct call *call, struct endpoint op0, struct endpoint op1, struct endpoint to,
               uint32_t count);

static inline void fw_send(struct call *call, struct endpoint from, uint32_t rank, uint32_t count)
{
    fw_copy(call, from, peer(call, rank), count);
}

static inline void fw_recv(struct call *call, struct endpoint to, uint32_t rank, uint32_t count)
{
    fw_copy(call, peer(call, rank), to, count);
}

/* Rendezvous. While a call awaits something it is parked, and other calls may run. */

/* Invites a rank to write `count` elements, once our own moves have finished with that memory. */
void fw_offer(struct call *call, struct endpoint memory, uint32_t rank, uint32_t count);

struct endpoint fw_await_offer(struct call *call, uint32_t rank);
void fw_await_write(struct call *call, struct endpoint memory, uint32_t rank);

/* Offers the memory, and awaits the write. */
void fw_recv_by_rendezvous(struct call *call, struct endpoint to, uint32_t rank, uint32_t count);

/* These take whichever of `ranks` is first, and remove it from the set. */
struct endpoint fw_await_any_offer(struct call *call, struct rank_set *ranks);
struct endpoint fw_await_any_write(struct call *call, struct endpoint memory, uint64_t count,
                                   struct rank_set *ranks);

/* Eager. */

/* Parks until the next message from the rank is in an rx buffer. */
void fw_await_message(struct call *call, uint32_t rank);

/* Lets any recv that can go on run first, so that it frees the rx buffers that a peer needs. */
void fw_give_way(struct call *call);

/* Parks until our own rx buffers can hold that many more messages from ourselves. */
void fw_await_own_buffers(struct call *call, uint32_t messages);

#endif
