#include "sim/server/call_queue.h"

#include <stdlib.h>

struct queued_call {
    struct queued_call *next;
    struct call_words words;
};

bool call_queue_add(struct call_queue *queue, const struct call_words *words, struct client client)
{
    struct queued_call *const call = queue->length < CALL_QUEUE_LIMIT ? malloc(sizeof *call) : NULL;

    if (!call) {
        return false;
    }
    *call = (struct queued_call){.words = *words};
    *(queue->first ? &queue->last->next : &queue->first) = call;
    queue->last = call;
    queue->length++;
    queue->owner = client;
    return true;
}

static struct call_words take_first(struct call_queue *queue)
{
    struct queued_call *const call = queue->first;
    const struct call_words words = call->words;

    queue->first = call->next;
    queue->length--;
    free(call);
    return words;
}

bool call_queue_advance(struct call_queue *queue)
{
    if (queue->is_running || !queue->first) {
        return false;
    }
    queue->running = take_first(queue);
    queue->is_running = true;
    return true;
}

void call_queue_note_ending(struct call_queue *queue)
{
    queue->unpolled += !queue->is_disowned;
    queue->is_running = false;
    queue->is_disowned = false;
}

void call_queue_disown(struct call_queue *queue)
{
    while (queue->first) {
        take_first(queue);
    }
    queue->unpolled = 0;
    queue->is_disowned = queue->is_running;
}
