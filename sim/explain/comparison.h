/* Sets logged values beside ours, in words: a row for each result, peer, rx buffer or the like. */
#ifndef SIM_EXPLAIN_COMPARISON_H
#define SIM_EXPLAIN_COMPARISON_H

#include "sim/explain/diagnosis.h"

struct row {
    const struct claim *claim; /* its first */
    size_t claim_count;
    struct error what;
    struct error logged;
    struct error simulated;
    bool agrees;
    bool is_plain;         /* it shows nothing but what a card that has done nothing shows */
    struct error mismatch; /* names the first value that differs, with its file and line */
};

/*
 * The rows of one process, or of all if `log` is NULL. Zero the row for the first, and hand it back
 * for each next one. Returns false at the end.
 */
bool next_row(const struct diagnosis *diagnosis, const struct rank_log *log, struct row *row);

/* As in "outbound". */
const char *logged_kind_name(enum logged_kind kind);

#endif
