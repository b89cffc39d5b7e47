/* Numbers and names as people read and type them. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/time.h"

enum {
    MOST_TYPED_SECONDS = 10 /* so that a million such times fit in 64 bits of picoseconds */
};

/* Returned by value, so that `grouped(n).text` can be an argument of printf. */
struct short_text {
    char text[32];
};

/* 18204 becomes "18,204". */
struct short_text grouped(uint64_t number);

/* Sixteen hex digits, as digests are shown. */
struct short_text hex_digest(uint64_t digest);

/* The fewest digits that read back as the same double. */
struct short_text shortest_real(double value);

/* The ending of a noun that is counted. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The ending has its dot, and may be in any letter case. */
bool path_has_ending(const char *path, const char *ending);

/* Reads a whole number that may end in K, M or G, as powers of 1024. */
bool parse_size(const char *text, uint64_t *number);

/* The same, or in hex after "0x". */
bool parse_whole(const char *text, uint64_t *number);

/* What parse_size reads back, with K, M or G where that is exact. */
struct short_text size_text(uint64_t size);

/* Reads a time with its unit, as in "1.5us". Cycles are a unit unless their period is 0. */
bool parse_time(const char *text, picoseconds cycle_period, picoseconds *time);

/* What parse_time reads back to the picosecond. */
struct short_text time_text(picoseconds time);

/* How many characters must be added, dropped or replaced to turn what was typed into the name. */
size_t edit_distance(const char *typed, size_t typed_length, const char *name);

/* The nearest of the names, which end in NULL. There must be at least one. */
const char *nearest_name(const char *typed, const char *const *names);

/* Gives the length of the UTF-8 sequence at `bytes`, or 0 if it is cut short or overlong. */
size_t utf8_decode(const unsigned char *bytes, size_t available, uint32_t *character);

/* Whether it is a character of Unicode, and no control. */
bool is_printable(uint32_t character);

#endif
