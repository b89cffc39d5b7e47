/*
 * A call that an MSCCL algorithm carries out.
 *
 * All messages are writes by rendezvous, to memory that the receiver has offered beforehand. So no
 * move ever waits for a peer, and only thread blocks do. The firmware takes a step of whichever
 * block can go on, and a step has ended when its moves have.
 *
 * The three spare buffers hold the inbox, the scratch and the input's copy. If they are too small
 * for whole chunks, the algorithm is repeated for one slice of every chunk after another.
 */
#ifndef MODEL_FIRMWARE_ALGORITHM_EXECUTION_H
#define MODEL_FIRMWARE_ALGORITHM_EXECUTION_H

#include "core/random.h"
#include "model/algorithm/mapping.h"
#include "model/firmware/call.h"

/* What a step does, in this order. It skips what its action lacks. */
enum phase {
    PHASE_WAITING,
    PHASE_DAWDLING,
    PHASE_STORING,
    PHASE_STORED,
    PHASE_SENDING,
    PHASE_SENT,
};

enum {
    BLOCKS_PER_WORD = 64
};

/* The blocks that await one thing. A zeroed list is empty. */
struct sleepers {
    uint32_t first; /* its id, plus 1 */
};

struct block_state {
    uint32_t position;
    int32_t published;
    enum phase phase;
    struct sleepers sleepers;       /* that await its publishing */
    struct sleepers later_sleepers; /* in the list that it is in */
    cycle dawdles_until;
    uint64_t issued;     /* elements that this phase has moves for */
    uint64_t last_move;  /* of the block, among all of the processor's */
    uint64_t own_slot;   /* where the step's message starts in the inbox */
    uint64_t peers_slot; /* likewise, of what it sends */
};

struct inflow {
    uint64_t arrived_elements;
    uint64_t taken_chunks;
    struct sleepers sleepers;
};

/* What a receiver has offered for this slice. */
struct grant {
    uint32_t regions;
    struct sleepers sleepers;
    struct endpoint starts[REGION_COUNT];
};

struct execution {
    struct call *call;
    const struct mapping *mapping;
    const struct gpu *gpu;
    const struct gpu_mapping *gpu_mapping;
    uint32_t chunk_count; /* of elements */
    bool has_copied_input;
    struct random jitter;

    /* This slice, and how far it has come. */
    uint32_t slice_start;
    uint32_t slice_count;
    uint32_t unfinished_blocks;
    uint32_t next_block;
    struct block_state *blocks;
    uint64_t *asleep;       /* a bit for each block */
    struct inflow *inflows; /* by inbound connection */
    uint64_t *sent_chunks;  /* by outbound connection */
    struct grant *grants;   /* by outbound pair */
    bool *is_input_written; /* by chunk */
};

static inline const struct algorithm *algorithm_of(const struct execution *execution)
{
    return execution->mapping->algorithm;
}

static inline const struct block_step *current_step(const struct execution *execution,
                                                    uint32_t block)
{
    return &execution->gpu->blocks[block].steps[execution->blocks[block].position];
}

/* A write cannot be converted as it arrives, so compressed messages all go to the inbox. */
static inline bool lands_only_in_inbox(const struct execution *execution)
{
    return (execution->call->words.compression & COMPRESSED_WIRE) != 0;
}

/* places.c */

/* Where the region's first chunk has this slice, and how many elements it spans from there. */
struct endpoint region_start(const struct execution *execution, enum region region);
uint32_t region_span(const struct execution *execution, enum region region);

uint64_t offset_in(const struct execution *execution, enum region region, uint64_t chunk);
struct endpoint chunk_in(const struct execution *execution, enum region region, uint64_t chunk);
struct endpoint callers_input(const struct execution *execution, uint32_t chunk);
struct endpoint where_to_read(const struct execution *execution, struct chunk_place place);
struct endpoint where_to_write(const struct execution *execution, struct chunk_place place);

/* Whether the caller's buffers overlap. That has nothing to do with what the algorithm says. */
bool is_call_in_place(const struct execution *execution);

/* transfers.c */

/* Keeps the input from being written over, where the call is in place. */
void transfers_secure_input(struct execution *execution);

/* Copies the input that is output too, and that no step writes. */
void transfers_pass_on_input(struct execution *execution);

/* Each issues the next move of the block's step, and returns whether that was the last. */
bool transfers_store(struct execution *execution, uint32_t block);
bool transfers_send(struct execution *execution, uint32_t block);

/* peers.c: address and done messages. */

void peers_offer(struct execution *execution);
bool peers_have_news(const struct execution *execution);
bool peers_take_news(struct execution *execution); /* false if there is none */

/* Of the block's current step. */
bool peers_have_delivered(const struct execution *execution, uint32_t block);
bool peers_have_offered(const struct execution *execution, uint32_t block);
void peers_claim_slots(struct execution *execution, uint32_t block);

/* sleep.c */

/* Without a list, it is never woken. */
void sleep_begin(const struct execution *execution, uint32_t block, struct sleepers *list);
void sleep_end(const struct execution *execution, struct sleepers *list);

/* The first from `block` on, or the number of blocks. */
uint32_t sleep_next_awake(const struct execution *execution, uint32_t block);

/* blocks.c: whose turn it is. */

void blocks_run(struct execution *execution);
bool blocks_can_go_on(const struct execution *execution);
void blocks_visit_waits(const struct execution *execution, struct wait_visitor *visitor);

/* execution.c */

void execution_release(struct execution *execution);

#endif
