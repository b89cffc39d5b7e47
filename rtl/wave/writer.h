/* Writes a waveform in one format: all declarations first, and then changes in order of time. */
#ifndef RTL_WAVE_WRITER_H
#define RTL_WAVE_WRITER_H

#include <stdio.h>

#include "core/time.h"
#include "rtl/wave/signal.h"

struct wave_writer {
    void (*declare)(struct wave_writer *writer, const struct declaration *declaration);
    void (*advance)(struct wave_writer *writer, picoseconds time);
    void (*change)(struct wave_writer *writer, const struct change *change);

    /* Frees the writer, and gives `failure` as it is at the end. The stream stays open. */
    int (*close)(struct wave_writer *writer);

    int failure; /* the errno of the first write that failed, or 0 */
};

/* These return NULL, and set errno, on error. */
struct wave_writer *vcd_writer_open(FILE *stream);

/* Until it is closed, it has a folder whose name begins with `path`. */
struct wave_writer *fst_writer_open(FILE *stream, const char *path);

bool fst_writer_is_built(void);

#endif
