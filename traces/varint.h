/* Numbers in seven bits a byte, lowest first. The top bit of a byte says that another follows. */
#ifndef TRACES_VARINT_H
#define TRACES_VARINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    VARINT_MAX_BYTES = 10
};

/* Returns the end of what it wrote. */
static inline uint8_t *put_varint(uint8_t *to, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        *to++ = (uint8_t)(number | 0x80);
    }
    *to++ = (uint8_t)number;
    return to;
}

/* Bytes from a file. Reading past their end gives nothing and sets `failed`, which stays set. */
struct cursor {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline uint64_t take_varint(struct cursor *cursor)
{
    uint64_t number = 0;

    for (uint32_t shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
        const uint8_t byte = *cursor->next++;

        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    cursor->failed = true;
    return 0;
}

static inline const uint8_t *take_bytes(struct cursor *cursor, uint64_t count)
{
    if (count > cursor_left(cursor)) {
        cursor->failed = true;
        return NULL;
    }
    cursor->next += count;
    return cursor->next - count;
}

#endif
