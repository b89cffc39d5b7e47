/* Writes a plot as data and a script for gnuplot. */
#ifndef TRACES_EXPORT_PLOT_SCRIPT_H
#define TRACES_EXPORT_PLOT_SCRIPT_H

#include "traces/export/gnuplot.h"
#include "traces/export/plot.h"

/* The plot must have shown an event. */
struct drawing plot_drawing(const struct plot *plot);

#endif
