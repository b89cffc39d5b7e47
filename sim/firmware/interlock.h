/*
 * Moves overlap, so one may read memory before an earlier one has written it. ACCL's flat reduce
 * runs that race, and whether a card loses it depends on delays that we can only assume. So such a
 * move is held back here, and the user is told.
 */
#ifndef SIM_FIRMWARE_INTERLOCK_H
#define SIM_FIRMWARE_INTERLOCK_H

#include "model/move.h"
#include "model/ports.h"

enum {
    MOST_OPEN_MOVES = 128 /* more than the queues of any data plane hold */
};

struct span {
    struct address_register at;
    bool host;
};

/* The memory of a move's op0, op1 and result. */
struct footprint {
    struct span spans[3];
    uint64_t call; /* the number of the call that issued it, or 0 */
};

/* A zeroed one is as after a reset. */
struct interlock {
    struct address_register registers[3];    /* as the decoder will have them */
    struct footprint moves[MOST_OPEN_MOVES]; /* the latest; the open ones' statuses are unread */
    uint32_t oldest;
    uint32_t open_moves;
};

/* Whether the move may be issued. If not, the unit is woken when that may have changed. */
bool interlock_admits(const struct interlock *interlock, const struct move *move,
                      struct ports *ports, const struct unit *unit, cycle now);

void interlock_note_move(struct interlock *interlock, const struct move *move, uint64_t call,
                         const struct exchange *exchange);
void interlock_note_status(struct interlock *interlock);

/* Whether the latest move has the very memory of one of the few before it. */
bool interlock_sees_repeat(const struct interlock *interlock);

/* Whether a move of that call has yet to end, and reads or writes some of the span. */
bool interlock_has_in_use(const struct interlock *interlock, uint64_t call, const struct span *span,
                          const struct fifo *statuses, cycle now);

#endif
