/* The files of a picture, and gnuplot. */
#ifndef SIM_CLI_EXPORT_PICTURE_H
#define SIM_CLI_EXPORT_PICTURE_H

#include "core/error.h"
#include "traces/export/plot_script.h"

/* Each may be NULL. A script without a file of data holds the data itself. */
struct picture_paths {
    const char *picture;
    const char *script;
    const char *data;
};

/* The script and the data stay, even if gnuplot fails. */
bool export_picture(const struct plot *plot, enum plot_terminal terminal, const char *trace_path,
                    const struct picture_paths *paths, struct error *error);

#endif
