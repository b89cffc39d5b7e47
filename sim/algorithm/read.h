/*
 * Reads an MSCCL algorithm: the runtimes' XML, or the solver's JSON, which comes back lowered.
 *
 * What comes back has dense ids, and sizes within sim/algorithm/limits.h. Its peers, dependencies
 * and offsets may still be out of range: see sim/algorithm/prove.h. Its notes are for the user.
 */
#ifndef SIM_ALGORITHM_READ_H
#define SIM_ALGORITHM_READ_H

#include "core/error.h"
#include "model/algorithm/algorithm.h"
#include "sim/algorithm/proof.h"

/* What a file may leave unsaid. A zeroed one says nothing. */
struct algorithm_hints {
    enum operation operation; /* a file that names another collective is refused */
    bool is_only_default;     /* unless this is set */
    bool has_root;            /* without one, the root is inferred from the steps */
    uint32_t root;
    /* Lowering proves what it makes. If that is right, the proof is left here. May be NULL. */
    struct proof *right_proof;
};

/* Errors begin with `name` and a line. `hints` may be NULL. Free it with algorithm_destroy. */
struct algorithm *algorithm_parse(const char *name, const char *text, size_t length,
                                  const struct algorithm_hints *hints, struct error *error);

/* "-" is standard input. */
struct algorithm *algorithm_read(const char *path, const struct algorithm_hints *hints,
                                 struct error *error);

#endif
