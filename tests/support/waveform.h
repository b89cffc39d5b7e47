/* Reads a whole waveform back, with none of the code that wrote it. */
#ifndef TESTS_SUPPORT_WAVEFORM_H
#define TESTS_SUPPORT_WAVEFORM_H

#include "core/array.h"
#include "core/time.h"

struct waveform_value {
    picoseconds time;
    char *text; /* all of its bits, or a real number */
};

struct waveform_signal {
    char *identifier; /* in a VCD file */
    uint32_t width;
    bool is_real;
    ARRAY_OF(struct waveform_value) values;
};

struct waveform_name {
    char *path; /* such as "rank0.dataplane.clk", without a range of bits */
    size_t signal;
};

struct waveform {
    ARRAY_OF(struct waveform_name) names;
    ARRAY_OF(struct waveform_signal) signals;
    ARRAY_OF(picoseconds) times;
};

/* Tells FST from VCD by what the file holds. Fails the test unless times rise. */
struct waveform waveform_read(const char *path);
void waveform_free(struct waveform *waveform);

/* These fail the test if there is no such signal. Before its first value, that is "". */
const struct waveform_signal *waveform_signal(const struct waveform *waveform, const char *path);
const char *waveform_at(const struct waveform *waveform, const char *path, picoseconds time);

/* How many names begin so. */
size_t waveform_count(const struct waveform *waveform, const char *prefix);

#endif
