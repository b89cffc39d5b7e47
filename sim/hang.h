/* Why a cluster in which nothing can move has calls that have not ended. */
#ifndef SIM_HANG_H
#define SIM_HANG_H

#include <stdio.h>

#include "sim/cluster.h"

/*
 * Writes, in indented lines, who waits for whom, for what, and what the cards hold instead.
 * `gone` says which ranks have lost their program, and may be NULL.
 */
void hang_explain(const struct cluster *cluster, const bool *gone, FILE *out);

/* Whether what the rank awaits is stuck behind other ranks' messages for a later call. */
bool hang_is_behind_early_messages(const struct cluster *cluster, uint32_t rank);

#endif
