/*
 * One waveform file for a cluster. Each instance writes a VCD file of its own, in picoseconds of
 * simulated time, and closing merges them.
 */
#ifndef RTL_WAVE_H
#define RTL_WAVE_H

#include <stdio.h>

#include "core/error.h"
#include "core/time.h"

/* Both ends are part of it. */
struct wave_window {
    cycle first;
    cycle last;
};

struct wave;

/* The path ends in .fst or .vcd, which picks the format. Returns NULL on error. */
struct wave *wave_open(const char *path, struct wave_window window, struct error *error);

struct wave_window wave_window_of(const struct wave *wave);

/*
 * A stream for one instance to write, which the wave owns. Its signals will lie under `rank<N>`,
 * and there under `role`. Returns NULL on error.
 */
FILE *wave_add_part(struct wave *wave, uint32_t rank, const char *role, struct error *error);

/* For a run that was cut short by no fault of its own: wave_close will write nothing. Safe on NULL.
 */
void wave_give_up(struct wave *wave);

/* A part is incomplete, for this errno. wave_close will write nothing, and say why.
 * Safe on NULL, and for 0. */
void wave_note_failure(struct wave *wave, int cause);

/* Writes the file, once the instances are gone, and frees the wave. Safe on NULL. */
bool wave_close(struct wave *wave, struct error *error);

#endif
