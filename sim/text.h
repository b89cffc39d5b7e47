/* Numbers as people read them. */
#ifndef SIM_TEXT_H
#define SIM_TEXT_H

#include <stdint.h>

/* Returned by value, so that `grouped(n).text` can be an argument of printf. */
struct short_text {
    char text[32];
};

/* 18204 becomes "18,204". */
struct short_text grouped(uint64_t number);

/* The ending of a noun that is counted. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
