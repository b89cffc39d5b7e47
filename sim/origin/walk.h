/* What the files that follow a trail share. */
#ifndef SIM_ORIGIN_WALK_H
#define SIM_ORIGIN_WALK_H

#include "core/text.h"
#include "sim/origin/trail.h"

/* An element that is read, and has yet to be followed. */
struct reading {
    uint32_t lead; /* of the move that reads, or NO_PARENT for the element at the start */
    const struct past_move *move;
    enum move_side side;
    uint64_t element; /* within the move */
};

/* A reading of memory. */
struct sought {
    uint32_t reader; /* a lead, or NO_PARENT */
    const struct call_part *part;
    struct location location;
    uint32_t size;
    event_id before;
};

/* An element of a rank's input. */
struct input_element {
    const struct call_part *part; /* NULL if there is none */
    bool is_second;
    uint64_t element;
};

/* A stronger reason wins, and among equals the earlier move. */
enum strength {
    STRENGTH_NONE,
    STRENGTH_SYMPTOM, /* something is amiss, but not where it began */
    STRENGTH_RACE,
    STRENGTH_FAULT,
    STRENGTH_MISMATCH, /* the program's fault, from which all else follows */
    STRENGTH_DAMAGE,   /* a corrupted packet, which can look like any of the above */
};

struct walk {
    const struct movements *history;
    const struct trail_start *start;
    struct trail *trail;
    const struct call_part **part_of_rank;
    uint32_t *uses; /* how often each member's wanted element has gone in */
    ARRAY_OF(struct reading) pending;
    uint64_t probes; /* of writes, so that no trace takes for ever */
    enum strength strength;
    bool out_of_memory;
};

/* lead.c. Those that add a lead return its index. */
uint32_t add_lead(struct walk *walk, struct lead lead, const char *format, ...) PRINTF_LIKE(3);
uint32_t add_move_lead(struct walk *walk, enum lead_kind kind, uint32_t parent,
                       const struct past_move *move, uint64_t element);

/* `lead` is a move, or NO_PARENT. */
void blame(struct walk *walk, uint32_t lead, enum strength strength, const char *format, ...)
    PRINTF_LIKE(4);

/* "card 0x3004" */
struct short_text location_text(struct location location);

/* NULL unless the move belongs to the call that is being followed. */
const struct call_part *part_of_move(const struct walk *walk, const struct past_move *move);

/* The element of the write's move that lies at the address. */
uint64_t element_written(const struct walk *walk, const struct past_write *write, uint64_t address);

/* definition.c */
struct input_element input_at(const struct call_part *part, struct location location);
void check_contribution(struct walk *walk, uint32_t reader, struct input_element input);
void check_reduction(struct walk *walk, uint32_t lead, const struct call_part *part);
void check_all_contributed(struct walk *walk);
void check_parts_match(struct walk *walk);

/* astray.c. `victim` is the lead of memory that should have held this call's data. */
void find_missed_write(struct walk *walk, const struct sought *sought, uint32_t victim);
void blame_clobber(struct walk *walk, uint32_t parent, const struct past_write *write,
                   uint64_t address, enum strength strength);

/* Looks for writes over a byte of a message, while that lay in an rx buffer. */
void check_landing(struct walk *walk, const struct reading *reading, const struct past_take *take,
                   const struct past_write *landing, uint64_t offset, uint32_t sender);

/* damage.c. Headers are to blame only for a wrong element whose own bits came through whole. */
void check_damaged_data(struct walk *walk, uint32_t lead, const struct past_move *move,
                        uint64_t element);
void check_damaged_headers(struct walk *walk);

#endif
