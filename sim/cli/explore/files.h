/* The scenarios that `cclosim explore` hands out, and the commands that run them. */
#ifndef SIM_CLI_EXPLORE_FILES_H
#define SIM_CLI_EXPLORE_FILES_H

#include "sim/explore/shrink.h"

/* Zero it first. */
struct handout {
    char *text;    /* the scenario */
    char *path;    /* NULL unless it has been written */
    char *command; /* for a shell; NULL unless the file has been seen to fail alike */
};

/* Whether files could be put there. It makes nothing. */
bool explore_check_folder(const char *folder, struct error *error);

/*
 * Writes the example under a name that no different file has, then reads it back and runs it.
 * Either way, end with handout_destroy.
 */
bool handout_make(struct handout *handout, const char *folder, const struct conditions *conditions,
                  const struct group *group, const struct example *example, struct error *error);
void handout_destroy(struct handout *handout);

#endif
