/* Writes a chart as data and a script for gnuplot. */
#include <inttypes.h>
#include <math.h>

#include "core/text.h"
#include "sim/counters/chart.h"

/* Sizes are in pixels. */
enum {
    WIDTH = 1300,
    LEFT = 95,
    RIGHT = 250,
    HEAD = 70,
    PANEL_HEIGHT = 165,
    GAP = 22,
    FOOT = 85,
    HEIGHT = HEAD + PANEL_COUNT * (PANEL_HEIGHT + GAP) - GAP + FOOT,
    LABEL_WIDTH = 100,

    FIRST_VALUE_COLUMN = 3,
};

static const char *const panel_labels[PANEL_COUNT] = {
    [PANEL_USE] = "link use (%)",       [PANEL_QUEUE] = "queue (KiB)",
    [PANEL_PAUSE] = "paused (%)",       [PANEL_TROUBLE] = "packets so far",
    [PANEL_GOODPUT] = "goodput (Gb/s)", [PANEL_RATE] = "allowed rate (Gb/s)",
};

static void write_block(FILE *out, const struct chart *chart, enum panel panel)
{
    const size_t count = chart_series_count(chart, panel);

    fprintf(out, "# %s\n# position\ttime_ns", panel_labels[panel]);
    for (size_t series = 0; series < count; series++) {
        fprintf(out, "\t%s", chart_series_name(chart, panel, series).text);
    }
    for (uint32_t step = 0; step <= chart->step_count; step++) {
        fprintf(out, "\n%.4f\t%" PRIu64, chart->steps[step].position,
                chart->sampler->samples[step].time / PS_PER_NS);
        for (size_t series = 0; series < count; series++) {
            fprintf(out, "\t%.8g",
                    chart_value(chart, panel, series, min32(step, chart->step_count - 1)));
        }
    }
    fprintf(out, "\n\n\n");
}

static void write_data(FILE *out, const void *chart)
{
    fprintf(out,
            "# A block for each panel. A line has a place on the axis, the time there, and the "
            "values from then on.\n");
    for (enum panel panel = 0; panel < PANEL_COUNT; panel++) {
        write_block(out, chart, panel);
    }
}

/* How much of the axis a label takes. */
static double label_room(const struct chart *chart)
{
    return chart->steps[chart->step_count].position * LABEL_WIDTH / (WIDTH - LEFT - RIGHT);
}

/* The first of 1, 2, 5, 10, 20 and so on that is as large. */
static double round_number(double least)
{
    const double power = pow(10, floor(log10(least)));

    if (least <= power) {
        return power;
    }
    if (least <= 2 * power) {
        return 2 * power;
    }
    return least <= 5 * power ? 5 * power : 10 * power;
}

/* The axis is not linear where it is cut, so each tic is placed by itself. */
static void put_tics(FILE *out, const struct chart *chart, bool has_labels)
{
    const double room = label_room(chart);
    const double spacing = round_number(room);
    const int decimals = (int)fmax(0, -floor(log10(spacing)));
    const char *joint = "";
    double free_from = 0;

    fprintf(out, "set xtics (");
    for (uint32_t step = 0; step < chart->step_count; step++) {
        const double start = (double)chart->sampler->samples[step].time / PS_PER_US;
        const double end = (double)chart->sampler->samples[step + 1].time / PS_PER_US;
        uint64_t tic = (uint64_t)ceil(start / spacing);

        for (; !chart->steps[step].is_cut && (double)tic * spacing < end; tic++) {
            const double time = (double)tic * spacing;
            const double position = chart->steps[step].position + fmax(0, time - start);

            if (position >= free_from) {
                fprintf(out, has_labels ? "%s'%.*f'" : "%s''", joint, decimals, time);
                fprintf(out, " %.4f", position);
                joint = ", ";
                free_from = position + 0.7 * room;
            }
        }
    }
    fprintf(out, ")\n");
}

static void shade_cuts(FILE *out, const struct chart *chart)
{
    for (uint32_t step = 0; step < chart->step_count; step++) {
        if (chart->steps[step].is_cut) {
            fprintf(out,
                    "set object rectangle from %.4f, graph 0 to %.4f, graph 1 behind "
                    "fc '#f3ecd8' fs solid noborder\n",
                    chart->steps[step].position, chart->steps[step + 1].position);
        }
    }
}

static struct short_text rounded_time(picoseconds time)
{
    const bool is_long = time >= PS_PER_MS;
    const double number = (double)time / (double)(is_long ? PS_PER_MS : PS_PER_US);
    struct short_text text;

    snprintf(text.text, sizeof text.text, "%.1f %s", number, is_long ? "ms" : "us");
    return text;
}

/* A label that would run into another is left out. */
static void label_cuts(FILE *out, const struct chart *chart)
{
    const struct sample *const samples = chart->sampler->samples;
    double free_from = 0;

    for (uint32_t step = 0; step < chart->step_count; step++) {
        const double middle = (chart->steps[step].position + chart->steps[step + 1].position) / 2;

        if (chart->steps[step].is_cut && middle >= free_from) {
            fprintf(out, "set label '%s quiet' at %.4f, graph 1 offset 0,0.8 center\n",
                    rounded_time(samples[step + 1].time - samples[step].time).text, middle);
            free_from = middle + label_room(chart);
        }
    }
}

static double peak_of(const struct chart *chart, enum panel panel, size_t series)
{
    double peak = 0;

    for (uint32_t step = 0; step < chart->step_count; step++) {
        peak = fmax(peak, chart_value(chart, panel, series, step));
    }
    return peak;
}

static void put_series(FILE *out, enum panel panel, size_t series, const char *colour,
                       const char *title)
{
    fprintf(out, "    data index %d using 1:%zu with steps lw 1.4 lc '#%s' title ", (int)panel,
            FIRST_VALUE_COLUMN + series, colour);
    gnuplot_put_string(out, title);
    fprintf(out, ", \\\n");
}

/* Those without a colour of their own lie behind, in grey. What is always 0 is not drawn. */
static void put_plot(FILE *out, const struct chart *chart, enum panel panel)
{
    const size_t count = chart_series_count(chart, panel);
    const char *others = "others";

    fprintf(out, "plot \\\n");
    for (size_t series = count; series-- > 0;) {
        if (peak_of(chart, panel, series) == 0) {
            continue;
        }
        if (series < PLOT_COLOURS) {
            put_series(out, panel, series, plot_colours[series],
                       chart_series_name(chart, panel, series).text);
        } else {
            put_series(out, panel, series, "c4c4c4", others);
            others = "";
        }
    }
    fprintf(out, "    -1 notitle\n");
}

/* Of the values above 0. It is 0 if there are none. */
static double lowest_of(const struct chart *chart, enum panel panel)
{
    double lowest = 0;

    for (size_t series = 0; series < chart_series_count(chart, panel); series++) {
        for (uint32_t step = 0; step < chart->step_count; step++) {
            const double value = chart_value(chart, panel, series, step);

            lowest = value > 0 && (lowest == 0 || value < lowest) ? value : lowest;
        }
    }
    return lowest;
}

static void put_scale(FILE *out, const struct chart *chart, enum panel panel)
{
    double peak = 0;

    for (size_t series = 0; series < chart_series_count(chart, panel); series++) {
        peak = fmax(peak, peak_of(chart, panel, series));
    }
    if (peak == 0) {
        fprintf(out, "set label '%s' at graph 0.5, graph 0.5 center tc '#777777'\n",
                panel == PANEL_TROUBLE ? "no marks, drops or resends" : "none");
    }
    /* DCQCN halves a rate again and again. */
    if (panel == PANEL_RATE && lowest_of(chart, panel) < peak / 10) {
        fprintf(out, "set yrange [%g:%g]\nset logscale y\nset ytics autofreq\n",
                lowest_of(chart, panel) / 1.3, 1.3 * peak);
        return;
    }
    if (panel == PANEL_USE || panel == PANEL_PAUSE) {
        peak = 100;
    } else if (peak == 0 || panel == PANEL_TROUBLE) {
        peak = fmax(peak, 5);
    }
    fprintf(out, "set yrange [0:%g]\nset ytics %g\n", 1.05 * peak, round_number(peak / 5));
}

static void put_panel(FILE *out, const struct chart *chart, enum panel panel)
{
    const int top = HEIGHT - HEAD - (int)panel * (PANEL_HEIGHT + GAP);

    fprintf(out, "\nset tmargin at screen %d.0/%d\nset bmargin at screen %d.0/%d\n", top, HEIGHT,
            top - PANEL_HEIGHT, HEIGHT);
    fprintf(out, "set ylabel '%s'\n", panel_labels[panel]);
    put_scale(out, chart, panel);
    if (panel + 1 == PANEL_COUNT) {
        put_tics(out, chart, true);
        fprintf(out, "set xlabel 'simulated time (us)'\n");
    }
    put_plot(out, chart, panel);
    fprintf(out, "unset label\n");
}

static void write_commands(FILE *out, const void *subject, const struct plot_script *script)
{
    const struct chart *const chart = subject;

    gnuplot_set_terminal(out, script->terminal, WIDTH, HEIGHT);
    fprintf(out, "set lmargin at screen %d.0/%d\nset rmargin at screen 1-%d.0/%d\n", LEFT, WIDTH,
            RIGHT, WIDTH);
    fprintf(out, "set xrange [0:%.4f]\n", chart->steps[chart->step_count].position);
    fprintf(out, "set border 3\nset tics nomirror out\nset format y '%%.8g'\n");
    fprintf(out, "set key at graph 1.02, graph 1 left top Left reverse invert samplen 2 "
                 "spacing 0.9 maxcolumns 1\n");
    put_tics(out, chart, false);
    shade_cuts(out, chart);
    fprintf(out, "set multiplot\n");
    gnuplot_put_caption(out, script->title, HEIGHT - HEAD / 4, HEIGHT);
    gnuplot_put_caption(out, chart_note(chart).text, FOOT / 6, HEIGHT);
    label_cuts(out, chart);
    for (enum panel panel = 0; panel < PANEL_COUNT; panel++) {
        put_panel(out, chart, panel);
    }
    fprintf(out, "unset multiplot\n");
}

struct drawing chart_drawing(const struct chart *chart)
{
    return (struct drawing){chart, write_data, write_commands};
}
