/*
 * A collective algorithm in MSCCL's terms. Each GPU, which is a card here, has thread blocks that
 * run side by side. A block takes its steps in order, sends to one peer and receives from one, and
 * a step may first wait for a step of another block. Offsets and counts are in chunks.
 *
 * sim/algorithm/ reads, writes and proves these. The built-in firmware runs them.
 */
#ifndef MODEL_ALGORITHM_ALGORITHM_H
#define MODEL_ALGORITHM_ALGORITHM_H

#include "core/array.h"
#include "core/registers.h"

enum {
    NO_PEER = -1,
    NO_BLOCK = -1,
};

enum chunk_buffer {
    BUFFER_INPUT,
    BUFFER_OUTPUT,
    BUFFER_SCRATCH,
    BUFFER_COUNT,
};

struct chunk_place {
    enum chunk_buffer buffer;
    int32_t offset;
};

enum action {
    ACTION_SEND,                     /* s:    send source */
    ACTION_RECEIVE,                  /* r:    target = message */
    ACTION_RECEIVE_COPY_SEND,        /* rcs:  target = message; send it */
    ACTION_RECEIVE_REDUCE_SEND,      /* rrs:  send message + source */
    ACTION_RECEIVE_REDUCE_COPY,      /* rrc:  target = message + source */
    ACTION_RECEIVE_REDUCE_COPY_SEND, /* rrcs: target = message + source; send it */
    ACTION_COPY,                     /* cpy:  target = source */
    ACTION_REDUCE,                   /* re:   target = target + source */
    ACTION_NOP,                      /* nop:  only wait */
    ACTION_COUNT,
};

/* An operand that an action does not use holds junk. */
struct action_traits {
    const char *name;
    bool receives;
    bool reads_source;
    bool reads_target;
    bool writes_target;
    bool sends;
};

extern const struct action_traits action_traits[ACTION_COUNT];

struct block_step {
    enum action action;
    struct chunk_place source;
    struct chunk_place target;
    uint32_t count;
    int32_t awaited_block; /* or NO_BLOCK; it must have published `awaited_step` or a later one */
    int32_t awaited_step;
    bool publishes;       /* its position, once it has ended; a nop never does */
    uint32_t line;        /* of the file, or 0 */
    uint32_t solver_step; /* in a lowered algorithm, the step that it comes from; the first is 1 */
};

struct thread_block {
    int32_t send_peer; /* or NO_PEER */
    int32_t receive_peer;
    uint32_t channel;
    uint32_t line;
    uint32_t step_count;
    struct block_step *steps;
};

struct gpu {
    uint32_t declared_chunks[BUFFER_COUNT]; /* as the file has them: input and output may be 0 */
    uint32_t line;
    uint32_t block_count;
    struct thread_block *blocks; /* by id */
    uint32_t
        *addresses[BUFFER_COUNT]; /* in a lowered algorithm, the solver's name for each chunk */
};

/* How a GPU runtime would carry the messages. It means nothing to a card. */
enum gpu_protocol {
    GPU_PROTOCOL_SIMPLE,
    GPU_PROTOCOL_LL,
    GPU_PROTOCOL_LL128,
    GPU_PROTOCOL_COUNT,
};

/* Something about a file for which a GPU runtime's loader refuses it. */
struct file_defect {
    const char *what; /* NULL if there is none */
    uint32_t line;
};

/* Which calls a GPU runtime gives to the algorithm, and how it runs them. */
struct runtime_settings {
    enum gpu_protocol protocol;
    uint32_t channel_count;
    uint32_t thread_count; /* or 0 for the runtime's own choice */
    uint64_t least_bytes;
    uint64_t most_bytes;
    bool has_later_spelling; /* "reducescatter" */
    struct file_defect unloadable_form;
    struct file_defect absent_attribute;       /* that all loaders need */
    struct file_defect absent_later_attribute; /* that only the later loaders need */
};

/* What the reader has to tell the user about the file. */
struct algorithm_note {
    uint32_t line;
    char *text;
};

struct algorithm {
    char *name;
    enum operation operation; /* a collective with data, or OP_NOP if the file does not say which */
    uint32_t root;            /* where the operation has one */
    uint32_t loop_chunks;     /* of the larger of input and output */
    bool is_in_place;
    bool is_also_out_of_place; /* the file offers itself for both kinds of call */
    bool is_root_inferred;
    bool is_lowered; /* from the solver's JSON */
    uint32_t line;
    struct runtime_settings settings;
    ARRAY_OF(struct algorithm_note) notes;
    uint32_t gpu_count;
    struct gpu *gpus; /* by id */
};

/* The true size of a buffer. It is 0 where there is none, as away from the root of a reduce. */
uint32_t algorithm_chunks(const struct algorithm *algorithm, uint32_t gpu,
                          enum chunk_buffer buffer);

/* How many chunks its steps may name. In place, `o` is a name for any GPU's buffer in a reduce. */
uint32_t algorithm_nameable_chunks(const struct algorithm *algorithm, uint32_t gpu,
                                   enum chunk_buffer buffer);

/* In place, the smaller of input and output lies within the larger, which then names its chunks. */
struct chunk_place algorithm_resolve(const struct algorithm *algorithm, uint32_t gpu,
                                     struct chunk_place place);

/* The chunks that the `count` of a call is divided into. */
uint32_t algorithm_count_chunks(const struct algorithm *algorithm);

/* Whether the algorithm carries out such a call. All ranks of a call come to the same answer. */
bool algorithm_serves(const struct algorithm *algorithm, uint32_t operation, uint32_t ranks,
                      uint32_t root, uint32_t count);

/* Frees all that it points to, and itself. Safe on NULL. */
void algorithm_destroy(struct algorithm *algorithm);

#endif
