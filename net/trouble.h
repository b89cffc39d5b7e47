/* Queue pairs that give up, and cycles of pauses. fabric.h has the functions that report them. */
#ifndef NET_TROUBLE_H
#define NET_TROUBLE_H

#include "net/queue_pair.h"

/* Tells the card too. The requester must still have its oldest packet. */
void trouble_note_giving_up(struct queue_pair *pair, bool was_refused);

/* A dead queue pair has been given work, which makes it a trouble again. */
void trouble_note_use(const struct queue_pair *pair);

#endif
