#include "traces/export/plot.h"

#include <stdlib.h>

#include "core/registers.h"

enum {
    COLUMNS = PLOT_POINTS / 4 /* several to a pixel */
};

/* Keeps the lowest, highest and last point of each column, so that no peak is lost. */
static void thin_out(struct plot_series *series)
{
    struct plot_point *const points = series->points;
    const cycle start = points[0].at;
    const cycle width = (points[series->count - 1].at - start) / COLUMNS + 1;
    uint32_t kept = 1;

    for (uint32_t first = 1, end = 1; first < series->count; first = end) {
        const cycle column = (points[first].at - start) / width;
        uint32_t lowest = first;
        uint32_t highest = first;

        for (; end < series->count && (points[end].at - start) / width == column; end++) {
            lowest = points[end].value < points[lowest].value ? end : lowest;
            highest = points[end].value > points[highest].value ? end : highest;
        }
        for (uint32_t index = first; index < end; index++) {
            if (index == lowest || index == highest || index + 1 == end) {
                points[kept++] = points[index];
            }
        }
    }
    series->count = kept;
}

static struct plot_panel *panel_of(struct plot *plot, uint32_t rank)
{
    for (uint32_t index = 0; index < plot->panel_count; index++) {
        if (plot->panels[index].rank == rank) {
            return &plot->panels[index];
        }
    }
    return NULL;
}

static void add_point(struct level_watcher *watcher, const struct level *level, picoseconds time,
                      uint32_t before)
{
    struct plot *const plot = CONTAINER_OF(watcher, struct plot, watcher);
    struct plot_panel *const panel = panel_of(plot, level->rank);
    uint32_t index = 0;

    while (index < panel->series_count && panel->series[index].level != level) {
        index++;
    }
    if (index == ARRAY_LENGTH(panel->series)) {
        plot->lacks_series = true;
        return;
    }
    struct plot_series *const series = &panel->series[index];

    if (index == panel->series_count) {
        panel->series_count++;
        series->level = level;
        series->points[series->count++] = (struct plot_point){plot->first, before};
    }
    if (series->count == PLOT_POINTS) {
        plot->is_thinned = true;
        thin_out(series);
    }
    if (level->value != before) {
        series->points[series->count++] =
            (struct plot_point){time / plot->clock_period, level->value};
    }
}

struct plot *plot_create(const struct trace_header *header, const bool *is_wanted)
{
    struct plot *const plot = calloc(1, sizeof *plot);
    bool has_panel[MAX_RANKS] = {false};

    if (!plot) {
        return NULL;
    }
    for (uint32_t rank = 0; rank < header->ranks; rank++) {
        plot->wanted_ranks += is_wanted[rank];
        if (is_wanted[rank] && plot->panel_count < PLOT_PANELS) {
            has_panel[rank] = true;
            plot->panels[plot->panel_count++].rank = rank;
        }
    }
    plot->clock_period = header->clock_period;
    plot->watcher.changed = add_point;
    plot->levels = levels_create(header->ranks, has_panel, &plot->watcher);
    plot->fates = fates_create(header);
    if (!plot->levels || !plot->fates) {
        plot_destroy(plot);
        return NULL;
    }
    return plot;
}

void plot_destroy(struct plot *plot)
{
    levels_destroy(plot->levels);
    fates_destroy(plot->fates);
    free(plot);
}

static void add_mark(struct plot *plot, struct plot_marks *marks, struct plot_mark mark)
{
    if (marks->count < PLOT_MARKS) {
        marks->each[marks->count++] = mark;
    } else {
        plot->lacks_marks = true;
    }
}

static void mark_event(struct plot *plot, const struct trace_event *event, bool is_shown)
{
    const struct plot_mark *const run =
        plot->runs.count ? &plot->runs.each[plot->runs.count - 1] : NULL;
    const bool is_marked = run && run->run == plot->run;
    const bool is_reprogramming = event->kind == TRACE_REPROGRAM;

    if (is_shown && !is_marked && plot->run != 0) {
        add_mark(plot, &plot->runs, (struct plot_mark){.at = plot->last, .run = plot->run});
    }
    if (is_shown && (event->kind == TRACE_RESET || is_reprogramming) &&
        panel_of(plot, event->rank)) {
        add_mark(plot, &panel_of(plot, event->rank)->resets,
                 (struct plot_mark){.at = plot->last, .is_reprogramming = is_reprogramming});
    }
}

bool plot_take(struct plot *plot, const struct trace_event *event, bool is_shown)
{
    if (event->kind == TRACE_PROGRAM) {
        plot->run = max64(plot->run, event->program.run);
    }
    if (is_shown) {
        plot->last = event->time / plot->clock_period;
        plot->first = plot->has_shown ? plot->first : plot->last;
        plot->has_shown = true;
    }
    if (!fates_see(plot->fates, event)) {
        return false;
    }
    mark_event(plot, event, is_shown);
    levels_take(plot->levels, event, is_shown);
    return true;
}

static const char *joint(const struct description *note)
{
    return note->text[0] ? "; " : "";
}

struct description plot_note(const struct plot *plot)
{
    struct description note = {""};

    if (plot->wanted_ranks > plot->panel_count) {
        line_add(&note, "only %u of %u ranks are drawn (choose with --rank)", plot->panel_count,
                 plot->wanted_ranks);
    }
    if (plot->lacks_series) {
        line_add(&note, "%sonly a rank's first %d sequence numbers are drawn", joint(&note),
                 PLOT_SEQUENCES);
    }
    if (plot->is_thinned) {
        line_add(&note, "%spoints are thinned out (zoom with --cycle)", joint(&note));
    }
    if (plot->lacks_marks) {
        line_add(&note, "%sonly the first %d runs and resets are marked", joint(&note), PLOT_MARKS);
    }
    return note;
}
