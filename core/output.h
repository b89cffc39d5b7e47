/*
 * Files that must not be left half written. One has no name until it is whole, so it goes with the
 * process, however that ends. A device or pipe is written directly.
 */
#ifndef CORE_OUTPUT_H
#define CORE_OUTPUT_H

#include <signal.h>
#include <stdio.h>

#include "core/error.h"

struct output_file {
    FILE *stream;
    const char *name;    /* as it was given */
    char *path;          /* what it will be called; NULL if it is written directly */
    bool spares_earlier; /* if set, output_finish fails rather than replace a file */
};

/* "-" is standard output. */
bool output_open(struct output_file *file, const char *path, struct error *error);

/* Tries the path and leaves nothing, so that a mistyped folder shows before long work. */
bool output_is_possible(const char *path, struct error *error);

/* Each of these closes the file. */
bool output_finish(struct output_file *file, struct error *error);
void output_abandon(struct output_file *file);

/* Gives 0 if all that was ever written to the stream has left it, and else an errno. */
int output_flush(FILE *stream);

/* A file with no name in the folder of `path`, to write and read. On failure it sets errno. */
FILE *output_open_scratch(const char *path);

/* Copies from where `from` stands to its end. Gives an errno, or 0. */
int output_copy(FILE *from, FILE *to);

/* For the moment in which a temporary name exists, so that no interrupt strands it. */
sigset_t output_hold_signals(void);
void output_release_signals(const sigset_t *former);

#endif
