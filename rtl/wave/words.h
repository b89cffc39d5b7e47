/* A file as words between white space, which is all the syntax that VCD has. */
#ifndef RTL_WAVE_WORDS_H
#define RTL_WAVE_WORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set `stream`, and zero the rest. */
struct words {
    FILE *stream;
    char *line;
    size_t capacity;
    char *rest; /* of the line */
    uint64_t line_number;
    bool has_ended; /* a word was asked for after the last */
    int failure;    /* the errno of a read that failed, or 0 */
};

/* It ends in a zero byte, and lasts until another line is read. With no word, `text` is NULL. */
struct word {
    char *text;
    size_t length;
};

/* A last line that lacks its end is not read. */
struct word words_next(struct words *words);
struct word words_next_in_line(struct words *words);

/* The stream stays open. */
void words_free(struct words *words);

#endif
