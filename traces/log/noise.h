/* What terminals, web pages and mpirun put into a log. */
#ifndef TRACES_LOG_NOISE_H
#define TRACES_LOG_NOISE_H

#include <stddef.h>
#include <stdint.h>

/* The length of one piece of noise at `at`, or 0. A launcher's tag sets `tag` to its rank. */
size_t noise_length(const char *at, uint32_t *tag);

const char *noise_skip(const char *at);

/* The length of whichever of the words the text starts with, or 0. They end in NULL. */
size_t listed_word_length(const char *at, const char *const *words, size_t *which);

#endif
