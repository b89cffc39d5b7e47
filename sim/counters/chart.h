/* What a picture of samples shows: its series, on an axis from which long quiet times are cut. */
#ifndef SIM_COUNTERS_CHART_H
#define SIM_COUNTERS_CHART_H

#include "sim/counters/sampler.h"
#include "traces/export/gnuplot.h"
#include "traces/line.h"

enum {
    CHART_MOST_SERIES = 40 /* of links, and again of queue pairs */
};

enum panel {
    PANEL_USE,
    PANEL_QUEUE,
    PANEL_PAUSE,
    PANEL_TROUBLE,
    PANEL_GOODPUT,
    PANEL_RATE,
    PANEL_COUNT,
};

/* A step leads from one sample to the next. */
struct chart_step {
    double position; /* where it starts on the axis, in microseconds */
    bool is_cut;
};

/* The most notable come first. */
struct chart_choice {
    size_t count;
    size_t each[CHART_MOST_SERIES];
};

struct chart {
    const struct sampler *sampler;
    uint32_t step_count;
    struct chart_step steps[SAMPLER_MOST_SAMPLES]; /* and then the end of the axis */
    struct chart_choice ports;
    struct chart_choice pairs;
};

/* The sampler must have ended. It and its fabric must outlive the chart. */
void chart_init(struct chart *chart, const struct sampler *sampler);

size_t chart_series_count(const struct chart *chart, enum panel panel);
struct description chart_series_name(const struct chart *chart, enum panel panel, size_t series);

/* In per cent, KiB, packets so far, or Gb/s. It is NaN before a queue pair is made. */
double chart_value(const struct chart *chart, enum panel panel, size_t series, uint32_t step);

/* What the picture leaves out, if anything. */
struct description chart_note(const struct chart *chart);

/* chart_script.c */
struct drawing chart_drawing(const struct chart *chart);

#endif
