/* Writes a plot as data and a script for gnuplot. */
#ifndef TRACES_EXPORT_PLOT_SCRIPT_H
#define TRACES_EXPORT_PLOT_SCRIPT_H

#include <stdio.h>

#include "traces/export/plot.h"

enum plot_terminal {
    PLOT_SVG,
    PLOT_PNG,
    PLOT_TEXT,
};

/* The names may hold any bytes. */
struct plot_script {
    enum plot_terminal terminal;
    const char *title;
    const char
        *data_name; /* in the directory where gnuplot runs; NULL puts the data in the script */
};

/* The plot must have shown an event. The script draws to standard output. */
void plot_write_script(FILE *out, const struct plot *plot, const struct plot_script *script);
void plot_write_data(FILE *out, const struct plot *plot);

#endif
