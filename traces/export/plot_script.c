#include "traces/export/plot_script.h"

#include <inttypes.h>

#include "core/registers.h"
#include "traces/describe.h"

/* Sizes are in pixels, or in characters for text. */
struct layout {
    int width;
    int left;
    int right;
    int head; /* the title, and the names of runs */
    int sequences;
    int gap;
    int occupancy;
    int between; /* ranks */
    int foot;
    int label_width;
};

static const struct layout layouts[] = {
    [PLOT_SVG] = {1300, 90, 290, 70, 170, 12, 60, 30, 75, 85},
    [PLOT_PNG] = {1300, 90, 290, 70, 170, 12, 60, 30, 75, 85},
    [PLOT_TEXT] = {100, 12, 27, 5, 10, 2, 3, 3, 4, 14},
};

struct canvas {
    FILE *out;
    const struct plot *plot;
    const struct layout *layout;
    bool is_text;
    int height;
    int top;        /* of what is drawn next, from the bottom */
    uint32_t block; /* of the data */
};

static void write_data(FILE *out, const void *subject)
{
    const struct plot *const plot = subject;

    fprintf(out, "# A block for each series. A line has a cycle, and the value from then on.\n");
    for (uint32_t panel = 0; panel < plot->panel_count; panel++) {
        for (uint32_t index = 0; index < plot->panels[panel].series_count; index++) {
            const struct plot_series *const series = &plot->panels[panel].series[index];

            fprintf(out, "# rank %u: %s\n", series->level->rank, level_name(series->level).text);
            for (uint32_t point = 0; point < series->count; point++) {
                fprintf(out, "%" PRIu64 " %u\n", series->points[point].at,
                        series->points[point].value);
            }
            fprintf(out, "%" PRIu64 " %u\n\n\n", plot->last,
                    series->points[series->count - 1].value);
        }
    }
}

static void put_preamble(const struct canvas *canvas, const struct plot_script *script)
{
    const struct layout *const layout = canvas->layout;
    const struct plot *const plot = canvas->plot;
    FILE *const out = canvas->out;

    gnuplot_set_terminal(out, script->terminal, layout->width, canvas->height);
    fprintf(out, "set lmargin at screen %d.0/%d\nset rmargin at screen 1-%d.0/%d\n", layout->left,
            layout->width, layout->right, layout->width);
    fprintf(out, "set xrange [%" PRIu64 ".0:%" PRIu64 ".0]\n", plot->first,
            plot->last + (plot->last == plot->first));
    fprintf(out, "set border 3\nset tics nomirror %s\nset format y '%%.0f'\n",
            canvas->is_text ? "in" : "out");
    fprintf(out, "set key at graph 1.02, graph 1 left top Left reverse samplen 2\n");
    fprintf(out, "set multiplot\n");
    gnuplot_put_caption(out, script->title, canvas->height - layout->head / 4, canvas->height);
    if (plot_note(plot).text[0]) {
        gnuplot_put_caption(out, plot_note(plot).text, layout->foot / 6, canvas->height);
    }
}

/* A name that would run into another goes a row higher, or is left out. */
static void name_runs(const struct canvas *canvas)
{
    const struct layout *const layout = canvas->layout;
    const struct plot *const plot = canvas->plot;
    const cycle room =
        (plot->last - plot->first) /
        (cycle)((layout->width - layout->left - layout->right) / layout->label_width);
    cycle free_from[2] = {0};

    for (uint32_t index = 0; index < plot->runs.count; index++) {
        const struct plot_mark *const run = &plot->runs.each[index];
        const struct fate *const fate = fates_of(plot->fates, run->run);
        const int row = run->at < free_from[0];

        if (run->at >= free_from[row]) {
            fprintf(canvas->out,
                    "set label 'run %" PRIu64 "%s%s' at %" PRIu64 ".0, graph 1 offset 0,%d front\n",
                    run->run, fate ? ": " : "", fate ? trace_status_name(fate->status) : "",
                    run->at, row + 1);
            free_from[row] = run->at + room;
        }
    }
}

static void put_lines(const struct canvas *canvas, const struct plot_marks *marks)
{
    for (uint32_t index = 0; index < marks->count; index++) {
        const struct plot_mark *const mark = &marks->each[index];
        const char *style = mark->is_reprogramming ? "lc '#cc0000' dt 2" : "lc '#777777' dt 3";

        if (mark->run != 0) {
            style = "lc 'black'";
        } else if (canvas->is_text) {
            fprintf(canvas->out, "set label '%c' at %" PRIu64 ".0, graph 1 front\n",
                    mark->is_reprogramming ? 'P' : 'r', mark->at);
            continue;
        }
        fprintf(canvas->out,
                "set arrow from %" PRIu64 ".0, graph 0 to %" PRIu64 ".0, graph 1 nohead %s\n",
                mark->at, mark->at, style);
    }
}

static uint32_t peak_of(const struct plot_series *series, uint32_t count)
{
    uint32_t peak = 1;

    for (uint32_t index = 0; index < count; index++) {
        for (uint32_t point = 0; point < series[index].count; point++) {
            peak = max32(peak, series[index].points[point].value);
        }
    }
    return peak;
}

static void begin_graph(struct canvas *canvas, const struct plot_panel *panel, int height,
                        uint32_t peak, uint32_t tics)
{
    fprintf(canvas->out, "set tmargin at screen %d.0/%d\nset bmargin at screen %d.0/%d\n",
            canvas->top, canvas->height, canvas->top - height, canvas->height);
    canvas->top -= height;
    fprintf(canvas->out, "set yrange [0:%u.0*%s]\nset ytics %" PRIu64 ".0\n", peak,
            canvas->is_text ? "1" : "1.05", divide_up(peak, tics));
    put_lines(canvas, &canvas->plot->runs);
    put_lines(canvas, &panel->resets);
}

static void end_graph(struct canvas *canvas, int gap)
{
    fprintf(canvas->out, "\nunset label\nunset arrow\nunset xlabel\n");
    canvas->top -= gap;
}

/* Whether both are of one entry of a communicator. */
static bool is_same_member(const struct level *a, const struct level *b)
{
    return max32(a->offset, b->offset) - min32(a->offset, b->offset) <=
           RANK_OUTBOUND - RANK_INBOUND;
}

/* A peer has one colour, and inbound is wide and pale, so both show where they run together. */
static void put_sequence(const struct canvas *canvas, const struct plot_panel *panel,
                         uint32_t index)
{
    const struct level *const level = panel->series[index].level;
    const bool is_inbound = level->kind == LEVEL_INBOUND;
    uint32_t first = 1;

    while (!is_same_member(panel->series[first].level, level)) {
        first++;
    }
    fprintf(canvas->out, "    data index %u with steps lw %s lc '#%s%s' title '%s', \\\n",
            canvas->block + index, is_inbound ? "5" : "1.5", is_inbound ? "a0" : "",
            plot_colours[(first - 1) % PLOT_COLOURS], level_name(level).text);
}

static void put_sequences(struct canvas *canvas, const struct plot_panel *panel)
{
    FILE *const out = canvas->out;

    fprintf(out, "\n# Rank %u\nset format x ''\n", panel->rank);
    begin_graph(canvas, panel, canvas->layout->sequences,
                peak_of(panel->series + 1, panel->series_count - 1), canvas->is_text ? 2 : 4);
    if (canvas->is_text) {
        fprintf(out, "set label 'rank %u' at screen 0, graph 0.75\n", panel->rank);
    } else {
        fprintf(out, "set ylabel 'rank %u: sequence number'\n", panel->rank);
    }
    fprintf(out, "plot \\\n");
    for (uint32_t index = 1; index < panel->series_count; index++) {
        put_sequence(canvas, panel, index);
    }
    fprintf(out, "    -1 notitle");
    end_graph(canvas, canvas->layout->gap);
}

static void put_occupancy(struct canvas *canvas, const struct plot_panel *panel, bool is_last)
{
    FILE *const out = canvas->out;

    begin_graph(canvas, panel, canvas->layout->occupancy, peak_of(panel->series, 1),
                canvas->is_text ? 1 : 2);
    if (is_last) {
        fprintf(out, "set format x '%%.0f'\nset xlabel 'cycle%s'\n",
                canvas->is_text ? " (r: soft reset, P: reprogramming)" : "");
    }
    fprintf(out, "unset ylabel\nplot data index %u with ", canvas->block);
    if (canvas->is_text) {
        fprintf(out, "steps title 'rx buffers in use'");
    } else {
        fprintf(out, "steps lc '#555555' title 'rx buffers in use', \\\n"
                     "    -1 lc '#777777' dt 3 title 'soft reset', \\\n"
                     "    -1 lc '#cc0000' dt 2 title 'reprogramming'");
    }
    end_graph(canvas, canvas->layout->between);
}

static void write_commands(FILE *out, const void *subject, const struct plot_script *script)
{
    const struct plot *const plot = subject;
    const struct layout *const layout = &layouts[script->terminal];
    const int panel_height = layout->sequences + layout->gap + layout->occupancy + layout->between;
    struct canvas canvas = {
        .out = out,
        .plot = plot,
        .layout = layout,
        .is_text = script->terminal == PLOT_TEXT,
        .height =
            layout->head + (int)plot->panel_count * panel_height - layout->between + layout->foot,
    };

    canvas.top = canvas.height - layout->head;
    put_preamble(&canvas, script);
    name_runs(&canvas);
    for (uint32_t index = 0; index < plot->panel_count; index++) {
        put_sequences(&canvas, &plot->panels[index]);
        put_occupancy(&canvas, &plot->panels[index], index + 1 == plot->panel_count);
        canvas.block += plot->panels[index].series_count;
    }
    fprintf(out, "unset multiplot\n");
    if (canvas.is_text) {
        fprintf(out, "set print '-'\nprint '' # ends the last line\n");
    }
}

struct drawing plot_drawing(const struct plot *plot)
{
    return (struct drawing){plot, write_data, write_commands};
}
