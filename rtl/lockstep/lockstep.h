/*
 * The model and the RTL, side by side on one card.
 *
 * The model runs the card, and a tap notes each beat that it moves. The RTL steps after it in each
 * cycle. It is offered every input from the cycle in which the card has it, whether or not the
 * model has taken it, and it has its own copy of exchange memory and its own timing of the
 * memories. So neither takes its timing from the other.
 *
 * Where cycles are ignored, the RTL is offered only what the model has taken, its outputs are
 * stalled at random, and a move ends when both have ended it.
 */
#ifndef RTL_LOCKSTEP_LOCKSTEP_H
#define RTL_LOCKSTEP_LOCKSTEP_H

#include "rtl/harness/harness.h"
#include "rtl/harness/memory_pins.h"
#include "rtl/lockstep/beats.h"

struct ended_write {
    bool has_ended;
    struct burst burst;
};

struct lockstep {
    struct dataplane interface;
    struct dataplane *model;
    struct ports *ports;
    struct unit unit;
    struct tap tap;
    struct harness harness;
    bool ignores_cycles;
    bool is_suspended; /* the two have lost each other, until the next reset */

    struct beats of_model[CHANNEL_COUNT];
    struct beats of_rtl[CHANNEL_COUNT];
    uint8_t next_move_id;
    uint32_t open_moves;       /* taken by the model, and not yet ended by both */
    const struct unit *prober; /* the model has its message, and the RTL not yet */
    struct error lag;          /* explains a hang in which the model waits for the RTL */

    /* The RTL's surroundings. */
    struct exchange exchange;
    struct memories timing; /* these hold no bytes */
    struct read_feed reads[2];
    struct write_answers write_answers[2];
    struct ended_write ended_writes[2];
};

/* Takes a struct engine_setup. */
dataplane_factory lockstep_create;

/* Notes a beat in one of the two logs. */
void lockstep_note(struct lockstep *lockstep, struct beats *log, const struct beat *beat);

/* The functions of the tap, which fill in `of_model`. */
struct tap lockstep_tap(void);

/* Runs the RTL's cycle, and fills in `of_rtl`. Returns whether it needs the next cycle too. */
bool lockstep_step_rtl(struct lockstep *lockstep, cycle now);

#endif
