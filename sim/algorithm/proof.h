/* The verdict on an algorithm, and the findings behind it. */
#ifndef SIM_ALGORITHM_PROOF_H
#define SIM_ALGORITHM_PROOF_H

#include "core/util.h"
#include "model/algorithm/algorithm.h"

enum {
    MOST_FLAWS_OF_A_KIND = 10, /* that are described; all are counted */
    NO_STEP = -1,
};

enum flaw_kind {
    FLAW_BAD_PEER,
    FLAW_OUT_OF_RANGE,
    FLAW_NEVER_PUBLISHED,
    FLAW_SHARED_CONNECTION,
    FLAW_UNMATCHED_SEND,
    FLAW_UNMATCHED_RECEIVE,
    FLAW_COUNT_MISMATCH,
    FLAW_CYCLE,
    FLAW_OVERLAP,
    FLAW_RACE,
    FLAW_UNWRITTEN_READ,
    FLAW_WRONG_OUTPUT,
    FLAW_KIND_COUNT,
};

extern const char *const flaw_kind_names[FLAW_KIND_COUNT];

struct flaw_site {
    uint32_t gpu;
    int32_t block; /* NO_BLOCK for an output that nothing writes */
    int32_t step;  /* NO_STEP for that too, and for what concerns a whole block */
    uint32_t line;
    bool has_chunk; /* a nop has none */
    struct chunk_place chunk;
};

/* One finding. */
struct flaw {
    enum flaw_kind kind;
    struct flaw_site site;
    char *sentence; /* in the solver's terms if the algorithm is lowered */
};

enum algorithm_verdict {
    ALGORITHM_WRONG,
    ALGORITHM_RIGHT,
    ALGORITHM_UNSPECIFIED, /* nothing was found, but no collective says what its outputs should be
                            */
};

struct proof {
    enum algorithm_verdict verdict;
    ARRAY_OF(struct flaw) flaws;
    uint64_t flaw_counts[FLAW_KIND_COUNT];
    bool has_followed_data;    /* only if every step can run; the next three are known only then */
    bool overwrites_input;     /* where that is not also the output */
    uint32_t least_fifo_depth; /* in chunks; 0 if a send may wait for its receive */
    uint32_t
        runtime_fifo_depth; /* on GPUs, where a step that receives and sends needs room first */
    bool is_wrong_only_out_of_place; /* of an algorithm that offers itself for both */
    bool lacks_memory;
};

/* Returned by value, so that it can be an argument of printf. */
struct phrase {
    char text[100];
};

struct phrase phrase_of(const char *format, ...) PRINTF_LIKE(1);

/* The solver's name for a chunk, or NULL if the algorithm is not lowered. */
const uint32_t *solver_address(const struct algorithm *algorithm, uint32_t gpu,
                               struct chunk_place chunk);

/* The solver's step that a site comes from, or 0. */
uint32_t site_solver_step(const struct algorithm *algorithm, const struct flaw_site *site);

/* "i[3]", or "address 3" if the algorithm is lowered. */
struct phrase chunk_phrase(const struct algorithm *algorithm, uint32_t gpu,
                           struct chunk_place chunk);

/* "GPU 0, thread block 1, step 2, chunk i[3]", or "rank 0, step 2, address 3". */
struct phrase site_phrase(const struct algorithm *algorithm, const struct flaw_site *site);

/* A step, and the first chunk that it reads, or else writes. */
struct flaw_site step_site(const struct algorithm *algorithm, uint32_t gpu, uint32_t block,
                           uint32_t position);

/* Counts a flaw. If that gives true, describe it next. */
bool proof_count(struct proof *proof, enum flaw_kind kind);
void proof_describe(struct proof *proof, enum flaw_kind kind, struct flaw_site site,
                    const char *format, ...) PRINTF_LIKE(4);

/* Both. The words cost nothing once there are enough of the kind. */
#define REPORT(proof, kind, ...)                                                                   \
    (proof_count(proof, kind) ? proof_describe(proof, kind, __VA_ARGS__) : (void)0)

void proof_add_to_sentences(struct proof *proof, const char *ending);

uint64_t proof_flaw_count(const struct proof *proof);

void proof_destroy(struct proof *proof);

#endif
