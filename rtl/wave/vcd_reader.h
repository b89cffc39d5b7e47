/*
 * Reads an instance's VCD file, one change at a time. Times are taken to be
 * picoseconds. A file that was cut off ends with its last whole line.
 */
#ifndef RTL_WAVE_VCD_READER_H
#define RTL_WAVE_VCD_READER_H

#include <stdio.h>

#include "core/error.h"
#include "core/time.h"
#include "rtl/wave/signal.h"

struct vcd_reader;

struct vcd_header {
    const struct declaration *declarations; /* each scope has its end */
    size_t declaration_count;
    uint32_t signal_count;
};

enum vcd_item {
    VCD_CHANGE,
    VCD_TIME,
    VCD_END,
    VCD_ERROR,
};

/* Reads the header. A file that ends within it reads as an empty one. Returns NULL on error. */
struct vcd_reader *vcd_reader_open(FILE *stream, struct error *error);

/* The stream stays open. Safe on NULL. */
void vcd_reader_close(struct vcd_reader *reader);

struct vcd_header vcd_reader_header(const struct vcd_reader *reader);

/* A change's value lasts until the next call. A time comes before the first change. */
enum vcd_item vcd_reader_next(struct vcd_reader *reader, struct change *change,
                              struct error *error);

/* The last time that was read. */
picoseconds vcd_reader_time(const struct vcd_reader *reader);

#endif
