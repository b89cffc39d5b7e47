/* The calls that clients have started on one controller, and the endings that they have to poll. */
#ifndef SIM_SERVER_CALL_QUEUE_H
#define SIM_SERVER_CALL_QUEUE_H

#include "core/registers.h"
#include "sim/server/client.h"

enum {
    CALL_QUEUE_LIMIT = 65536
};

struct queued_call;

/* A zeroed queue is empty. */
struct call_queue {
    struct queued_call *first;
    struct queued_call *last;
    uint32_t length;

    bool is_running;
    struct call_words running;
    bool is_disowned; /* the running call's ending is not to be polled */
    uint64_t unpolled;

    struct client owner; /* who started the latest call */
    bool owner_has_left;
};

/* Returns false if the queue is full, or memory is. */
bool call_queue_add(struct call_queue *queue, const struct call_words *words, struct client client);

/* If the controller is free and a call waits, makes that the running call. */
bool call_queue_advance(struct call_queue *queue);

void call_queue_note_ending(struct call_queue *queue);

/* Drops all that the owner left behind, so that the next client's polls see only its own calls. */
void call_queue_disown(struct call_queue *queue);

#endif
