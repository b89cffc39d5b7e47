/* Writes an algorithm as the runtimes' XML. */
#ifndef SIM_ALGORITHM_WRITE_H
#define SIM_ALGORITHM_WRITE_H

#include <stdio.h>

#include "model/algorithm/algorithm.h"

/*
 * With every attribute that a loader needs. algorithm_parse reads it back to the same steps. The
 * format has no place for the root, so give that as a hint. The caller checks the stream for
 * errors.
 */
void algorithm_write_xml(const struct algorithm *algorithm, FILE *out);

#endif
