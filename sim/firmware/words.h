/* Calls, moves and rendezvous messages as the words that ACCL's control processor handles. */
#ifndef SIM_FIRMWARE_WORDS_H
#define SIM_FIRMWARE_WORDS_H

#include "core/registers.h"
#include "model/message.h"
#include "model/move.h"

enum {
    QUEUE_WORDS = 64,
    CALL_WORDS = 15,
    RENDEZVOUS_WORDS = 7, /* of an address message, and of a notification */
};

/* A zeroed one is empty. */
struct word_queue {
    uint32_t words[QUEUE_WORDS];
    uint32_t head;
    uint32_t count;
};

static inline uint32_t queue_at(const struct word_queue *queue, uint32_t position)
{
    return queue->words[(queue->head + position) % QUEUE_WORDS];
}

void queue_put(struct word_queue *queue, uint32_t word);
uint32_t queue_take(struct word_queue *queue);

void words_put_call(struct word_queue *queue, const struct call_words *call);
bool words_hold_call(const struct word_queue *queue, const struct call_words *call);

/* How many words a move has that begins with this one. */
uint32_t words_of_move(uint32_t first);
struct move words_take_move(struct word_queue *queue);

struct header words_take_offer(struct word_queue *queue);

void words_put_notification(struct word_queue *queue, const struct header *header);

/* Whether the words from `position` on look like one. They do not tell its session. */
bool words_find_notification(const struct word_queue *queue, uint32_t position,
                             struct header *header);

#endif
