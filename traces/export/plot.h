/* Gathers what a picture of sequence numbers and rx buffers shows, in bounded memory. */
#ifndef TRACES_EXPORT_PLOT_H
#define TRACES_EXPORT_PLOT_H

#include "traces/export/levels.h"
#include "traces/fates.h"
#include "traces/line.h"

enum {
    PLOT_PANELS = 4,
    PLOT_SEQUENCES = 8,  /* in a panel */
    PLOT_POINTS = 16384, /* of a series */
    PLOT_MARKS = 64,     /* of one kind */
};

struct plot_point {
    cycle at;
    uint32_t value;
};

struct plot_series {
    const struct level *level;
    uint32_t count;
    struct plot_point points[PLOT_POINTS];
};

struct plot_mark {
    cycle at;
    uint64_t run; /* that begins */
    bool is_reprogramming;
};

struct plot_marks {
    uint32_t count;
    struct plot_mark each[PLOT_MARKS];
};

/* One rank. */
struct plot_panel {
    uint32_t rank;
    uint32_t series_count;
    struct plot_series series[1 + PLOT_SEQUENCES]; /* the first is the occupancy */
    struct plot_marks resets;
};

struct plot {
    picoseconds clock_period;
    struct level_watcher watcher;
    struct levels *levels;
    struct fates *fates;
    uint64_t run; /* the highest that has begun */
    bool has_shown;
    cycle first;
    cycle last;

    uint32_t wanted_ranks;
    bool is_thinned;
    bool lacks_series;
    bool lacks_marks;

    struct plot_marks runs;
    uint32_t panel_count;
    struct plot_panel panels[PLOT_PANELS];
};

/* `is_wanted` has an entry for each rank. Returns NULL when out of memory. */
struct plot *plot_create(const struct trace_header *header, const bool *is_wanted);
void plot_destroy(struct plot *plot);

/* Takes every event. Returns false when out of memory. */
bool plot_take(struct plot *plot, const struct trace_event *event, bool is_shown);

/* What the picture leaves out, if anything. */
struct description plot_note(const struct plot *plot);

#endif
