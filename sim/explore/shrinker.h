/* What the parts of the shrinker share. It tries one edit at a time, on a copy of the best draft.
 */
#ifndef SIM_EXPLORE_SHRINKER_H
#define SIM_EXPLORE_SHRINKER_H

#include "sim/explore/shrink.h"

/*
 * Half of a send and its recv hangs too, and shows nothing. So if the example goes well once
 * certain things are taken away, each smaller one must as well.
 */
enum control {
    CONTROL_FAULTLESS, /* the variant and the enacted errata */
    CONTROL_UNVARIED,  /* the variant */
    CONTROL_NONE,
};

struct shrinker {
    const struct conditions *conditions;
    const struct cause *cause;
    const atomic_bool *stop;
    enum control control;
    bool aims_again; /* the edits in hand change what the program sends */

    struct draft *best;
    struct error details; /* of how that fails */
    uint32_t edits;       /* that have been kept */

    uint32_t attempts;
    uint64_t events;
    bool is_out_of_memory;
};

/* What an edit works on. Each says which of these it uses. */
struct target {
    uint32_t run;
    uint32_t index;
    uint64_t value;
};

/* Returns false if it does not apply, or would change nothing. */
typedef bool edit(struct draft *draft, struct target target);

/* shrinker.c */

bool shrinker_is_spent(const struct shrinker *shrinker);

/* Attempts a variant of a program. Returns false if it cannot. `census` may be NULL. */
bool shrinker_attempt(struct shrinker *shrinker, const struct scenario *program,
                      const struct variant *variant, struct attempt *attempt,
                      struct census *census);

void shrinker_choose_control(struct shrinker *shrinker);

/* Returns whether the draft was kept as the best. It is used up either way. */
bool try_draft(struct shrinker *shrinker, struct draft *draft);

/* Returns whether the edit was kept. */
bool try_edit(struct shrinker *shrinker, edit *change, struct target target);

/* For an edit that sets a number, which is now `target.value`: the least that works. */
void try_lower(struct shrinker *shrinker, edit *change, struct target target, uint64_t least);

/* Likewise for a time, of those that are 1, 2 or 5 with zeros. */
void try_shorter(struct shrinker *shrinker, edit *change, struct target target);

/* shrink_variant.c. The faults before `first_fault` are left alone. */
void shrink_to_script(struct shrinker *shrinker);
void shrink_variant_parts(struct shrinker *shrinker, uint32_t first_fault);
void shrink_variant_numbers(struct shrinker *shrinker, uint32_t first_fault);

/* shrink_program.c */
void shrink_expectations(struct shrinker *shrinker);
void shrink_program_parts(struct shrinker *shrinker);
void shrink_program_times(struct shrinker *shrinker);

/* shrink_cluster.c */
void shrink_ranks(struct shrinker *shrinker);
void shrink_cluster(struct shrinker *shrinker);

#endif
