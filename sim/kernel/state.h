/* What the files of the kernels' adapter share. */
#ifndef SIM_KERNEL_STATE_H
#define SIM_KERNEL_STATE_H

#include "rtl/handshake.h"
#include "sim/cluster.h"
#include "sim/kernel/kernels.h"

enum {
    CALL_WORD_COUNT = 15,
    MOST_UNUSED_BYTES = 1024 * 1024, /* that a card holds of what its kernel has sent */
};

struct queued_burst;

/* From the card to the kernel. The card never waits for it, or a replay would need the kernel. */
struct inlet {
    struct queued_burst *first;
    struct queued_burst *last;
    uint32_t taken_bytes; /* of the first */
    uint64_t beats;
};

/* Makes a beat wait now and then, so that a kernel that ignores tready shows it. */
struct stalling {
    uint64_t beats; /* that have passed */
    bool has_held;  /* the next */
};

/* From the kernel to the card. It gathers beats into a burst. */
struct outlet {
    struct handshake handshake;
    struct stalling stall;
    uint8_t burst[BURST_BYTES];
    uint32_t bytes;
    cycle latest_beat;
};

enum call_stage {
    STAGE_NO_CALL,
    STAGE_UNDER_WAY,
    STAGE_ACKNOWLEDGING,
};

/* Why a whole request is not started until a host makes a call. */
enum call_hold {
    HOLD_NONE,
    HOLD_AFTER_FAILING, /* whoever fails a card's calls needs it to be free of them */
    HOLD_ENDLESS,
};

/* The kernel's calls: one at the card, and the request of the next. */
struct caller {
    struct handshake handshake;
    struct stalling stall;
    uint32_t request[CALL_WORD_COUNT];
    uint32_t word_count;
    enum call_stage stage;
    enum call_hold hold;
    uint32_t return_code;
};

/* What a host would pass to a kernel. All are zero while the card is not set up. */
struct kernel_arguments {
    bool is_configured;
    uint32_t rank;
    uint32_t ranks;
    uint32_t comm;
    uint32_t arith;
};

struct kernel {
    struct kernels *all;
    struct cluster *cluster;
    struct card *card;
    uint32_t rank;
    cycle patience;

    struct card_observer tap;    /* the card's observer, in place of... */
    struct card_observer *owner; /* ...this one, which it passes things on to */

    struct instance *instance;
    struct kernel_pins pins;
    struct clock clock;
    struct unit unit;
    bool needs_reset;
    cycle latest_change; /* when a beat moved, or it was given something new */

    struct kernel_arguments arguments;
    struct inlet inlet;
    struct outlet outlet;
    struct caller caller;

    struct kernel_tally tally;
    struct finding first_failure;
};

struct kernels {
    struct cluster *cluster;
    cycle latest_host_call; /* when one began, or ended on a card that has a kernel */
    struct kernel *by_rank[];
};

static inline cycle kernel_now(const struct kernel *kernel)
{
    return clock_now(&kernel->clock);
}

static inline const struct controller *kernel_controller(const struct kernel *kernel)
{
    return &kernel->card->controllers.each[PLUGIN_CONTROLLER];
}

/* clocking.c */
void kernel_step(struct unit *unit, cycle now);

/* There is something new for it to see, from this cycle. */
void kernel_wake(struct kernel *kernel, cycle when);

/* Halts the runtime over what happens at a port. */
void kernel_halt(const struct kernel *kernel, const char *port, const char *format, ...)
    PRINTF_LIKE(3);

/*
 * Each part below drives its input pins before the kernel's logic settles, and then samples the
 * output pins.
 */

/* streams.c */
void inlet_add(struct kernel *kernel, uint8_t stream, const struct payload *data, bool last);
void inlet_clear(struct inlet *inlet);
void streams_drive(struct kernel *kernel);
void streams_sample(struct kernel *kernel, cycle now);
void outlet_flush(struct kernel *kernel);

/* calls.c */
void caller_drive(struct kernel *kernel);
void caller_sample(struct kernel *kernel, cycle now);
void caller_note_ending(struct kernel *kernel);

/* arguments.c: reads them from the tables that a driver has laid out. */
struct kernel_arguments kernel_arguments_of(const struct exchange *exchange);

/* kernels.c: tells the card's owner. It is not traced, since a replay has no kernel. */
struct finding kernel_report(const struct kernel *kernel, enum monitor monitor, const char *format,
                             ...) PRINTF_LIKE(3);

#endif
