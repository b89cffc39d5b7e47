/* What a call that cannot go on is waiting for. These are the facts behind a hang's explanation. */
#ifndef MODEL_WAIT_H
#define MODEL_WAIT_H

#include <stdbool.h>
#include <stdint.h>

enum wait_kind {
    WAIT_MESSAGE,  /* an eager message from the peer */
    WAIT_ADDRESS,  /* the peer's address message */
    WAIT_DONE,     /* the end of the peer's write */
    WAIT_ROOM,     /* the peer takes no more */
    WAIT_TURN,     /* another call of this card goes first */
    WAIT_KERNEL,   /* data on the kernel stream */
    WAIT_STEP,     /* a step of another thread block */
    WAIT_FOREVER,  /* a move that can never end */
    WAIT_BLOCKED,  /* the firmware will do nothing more */
    WAIT_FIRMWARE, /* a user's firmware is stuck, and no peer is known to be the cause */
};

struct wait {
    enum wait_kind kind;
    uint32_t operation;
    uint32_t card;     /* the peer's */
    uint32_t rank;     /* the peer's in the call's communicator; for messages and notifications */
    uint32_t tag;      /* likewise */
    uint32_t sequence; /* for messages */
    const char *why;   /* for WAIT_FOREVER, WAIT_BLOCKED and WAIT_STEP */
    const char *place; /* in an MSCCL algorithm, or NULL; both texts last only for the visit */

    /* For a user's firmware. */
    const char *activity; /* follows the words "its firmware", or is NULL */
    bool is_a_guess;      /* a message of any other rank might do too */
};

static inline bool wait_is_for_arrival(const struct wait *wait)
{
    return wait->kind == WAIT_MESSAGE || wait->kind == WAIT_ADDRESS || wait->kind == WAIT_DONE;
}

static inline bool wait_is_for_peer(const struct wait *wait)
{
    return wait_is_for_arrival(wait) || wait->kind == WAIT_ROOM;
}

struct wait_visitor {
    void (*visit)(struct wait_visitor *visitor, const struct wait *wait);
};

/* A message in an rx buffer, or a notification, that no call has taken. */
struct held {
    enum wait_kind kind; /* the kind of wait that it would end */
    uint32_t buffer;
    bool is_partial; /* the rest of the message has not come in */
    bool is_pending; /* a notification that ACCL's firmware would have set aside, and counted */
    uint32_t card;
    uint32_t rank;
    uint32_t tag;
    uint32_t sequence;
    uint32_t count; /* as in its header */
};

#endif
