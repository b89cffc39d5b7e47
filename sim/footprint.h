/* Whether a cluster fits this machine's memory, and a real card's exchange memory. */
#ifndef SIM_FOOTPRINT_H
#define SIM_FOOTPRINT_H

#include "sim/cluster.h"
#include "sim/run/job.h"

/*
 * Linux would rather kill a process than refuse it memory, so what is hopeless is refused before it
 * starts: the cards' tables, and the buffers of calls. An error for buffers begins with `what`.
 */
bool footprint_check_cards(const struct cluster_config *config, struct error *error);
bool footprint_check_buffers(const struct cluster_config *config, struct buffer_bytes bytes,
                             const char *what, struct error *error);

/* If exchange memory has been extended, it gives the words for the user. 0 buffers are the usual
 * number. */
bool footprint_outgrows_real_cards(const struct cluster_config *config, uint32_t rx_buffers,
                                   struct error *notice);

#endif
