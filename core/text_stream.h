/* A stream that collects text in memory. */
#ifndef CORE_TEXT_STREAM_H
#define CORE_TEXT_STREAM_H

#include <stdio.h>

/*
 * Like open_memstream, which in glibc drops text in silence when memory runs out. Here that is an
 * error of the stream, and fclose fails. Unless this gives NULL, the caller frees `*text` after
 * closing. `rewind` empties it.
 */
FILE *text_stream_open(char **text, size_t *length);

#endif
