/* Cycles and ranks, one or many, as people type them. */
#ifndef SIM_RANGES_H
#define SIM_RANGES_H

#include <stdio.h>

#include "core/error.h"
#include "core/registers.h"
#include "core/time.h"

/* Reads a cycle, also as it is printed: 18,204. */
bool parse_cycle(const char *text, cycle *number);

/* Reads 500, 500..900, 500.. or ..900. It leaves an open end as it is. */
bool parse_cycles(const char *text, cycle *first, cycle *last);

struct rank_choice {
    bool has[MAX_RANKS];
};

/* Reads a list such as 0,2,5-7, of a cluster that has `ranks`. NULL stands for all. */
bool parse_ranks(const char *text, uint32_t ranks, struct rank_choice *set, struct error *error);

/* As parse_ranks reads them, however many there are. */
void write_ranks(const struct rank_choice *set, uint32_t ranks, FILE *out);

/* "rank 5", "ranks 0,2,5-7" or "all ranks". */
struct error describe_ranks(const struct rank_choice *set, uint32_t ranks);

#endif
