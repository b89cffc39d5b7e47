/* Small helpers for arithmetic and for embedded structs. */
#ifndef CORE_UTIL_H
#define CORE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define NOT_INLINED __attribute__((noinline))

/* Keeps a function that seldom runs out of its callers, which are then faster. */
#define SELDOM __attribute__((cold, noinline))

enum {
    CACHE_LINE_BYTES = 64
};

/* Only a hint, so the bytes need not exist. */
static inline void prefetch(const void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)start + offset);
    }
}

static inline uint32_t min32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint64_t min64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* As qsort wants it. */
static inline int compare32(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

/* Whether two runs of bytes share one. Either may wrap round the end of the address space. */
static inline bool bytes_overlap(uint64_t a, uint64_t a_bytes, uint64_t b, uint64_t b_bytes)
{
    return a_bytes > 0 && b_bytes > 0 && (a - b < b_bytes || b - a < a_bytes);
}

/* The part of `total` that fits within `limit`. */
static inline uint32_t clip(uint64_t total, uint32_t limit)
{
    return total < limit ? (uint32_t)total : limit;
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return divide_up(value, multiple) * multiple;
}

#endif
