/* Merges the VCD files of instances into one waveform, by time. Memory does not grow with time. */
#ifndef RTL_WAVE_MERGE_H
#define RTL_WAVE_MERGE_H

#include "core/error.h"
#include "rtl/wave/writer.h"

struct wave_part {
    FILE *stream;
    uint32_t rank;
    char *role;
};

enum merge_result {
    MERGE_DONE,  /* or given up because the writer has failed */
    MERGE_EMPTY, /* no part has a value */
    MERGE_ERROR, /* a part cannot be read */
};

/* The parts are in order of rank. */
enum merge_result wave_merge(const struct wave_part *parts, size_t count,
                             struct wave_writer *writer, struct error *error);

#endif
