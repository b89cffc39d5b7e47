/*
 * One waveform file for a cluster. Each instance writes a VCD file of its own, in picoseconds of
 * simulated time, and closing merges them.
 */
#ifndef RTL_WAVE_H
#define RTL_WAVE_H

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
 * The path of a new file for one instance to write. Its signals will lie under `rank<N>`, and there
 * under `role`. The text lasts as long as the wave. Returns NULL when out of memory.
 */
const char *wave_add_part(struct wave *wave, uint32_t rank, const char *role);

/* Writes the file, once the instances are gone, and frees the wave. Safe on NULL. */
bool wave_close(struct wave *wave, struct error *error);

#endif
