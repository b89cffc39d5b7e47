#include "traces/format.h"

#include <endian.h>
#include <string.h>
#include <xxhash.h>

#include "core/registers.h"

/* As in PNG, these bytes show up a transfer that took the file for text. */
const uint8_t trace_magic[TRACE_MAGIC_BYTES] = {0x89, 'C', 'C', 'L', 'O', '\r', '\n', 0x1A};

static uint8_t *put_fixed(uint8_t *to, uint64_t number, size_t bytes)
{
    const uint64_t little = htole64(number);

    return mempcpy(to, &little, bytes);
}

static uint64_t take_fixed(const uint8_t **from, size_t bytes)
{
    uint64_t little = 0;

    memcpy(&little, *from, bytes);
    *from += bytes;
    return le64toh(little);
}

/* Puts the checksum of the bytes from `start` after them. */
static void seal(const uint8_t *start, uint8_t *end, uint64_t *chain)
{
    *chain = XXH3_64bits_withSeed(start, (size_t)(end - start), *chain);
    put_fixed(end, *chain, 8);
}

static bool is_sealed(const uint8_t *start, const uint8_t *end, uint64_t *chain)
{
    *chain = XXH3_64bits_withSeed(start, (size_t)(end - start), *chain);
    return take_fixed(&end, 8) == *chain;
}

uint64_t block_body_checksum(const uint8_t *body, size_t bytes)
{
    return XXH3_64bits(body, bytes);
}

void preamble_put(uint8_t *to, uint32_t version, uint64_t *chain)
{
    *chain = 0;
    seal(to, put_fixed(mempcpy(to, trace_magic, TRACE_MAGIC_BYTES), version, 4), chain);
}

bool preamble_get(const uint8_t *from, uint32_t *version, uint64_t *chain)
{
    const uint8_t *next = from + TRACE_MAGIC_BYTES;

    *version = (uint32_t)take_fixed(&next, 4);
    *chain = 0;
    return is_sealed(from, next, chain);
}

void block_head_put(uint8_t *to, const struct block_head *head, uint64_t *chain)
{
    uint8_t *next = put_fixed(to, head->type, 4);

    next = put_fixed(next, head->body_bytes, 4);
    next = put_fixed(next, head->extent.events, 8);
    next = put_fixed(next, head->extent.time, 8);
    next = put_fixed(next, head->extent.run, 8);
    next = put_fixed(next, head->body_checksum, 8);
    seal(to, next, chain);
}

bool block_head_get(const uint8_t *from, struct block_head *head, uint64_t *chain)
{
    const uint8_t *next = from;

    head->type = (uint32_t)take_fixed(&next, 4);
    head->body_bytes = (uint32_t)take_fixed(&next, 4);
    head->extent.events = take_fixed(&next, 8);
    head->extent.time = take_fixed(&next, 8);
    head->extent.run = take_fixed(&next, 8);
    head->body_checksum = take_fixed(&next, 8);
    return is_sealed(from, next, chain);
}

bool trace_header_is_valid(const struct trace_header *header)
{
    return header->ranks >= 1 && header->ranks <= MAX_RANKS &&
           header->exchange_bytes >= REAL_EXCHANGE_BYTES &&
           header->exchange_bytes <= TRACE_MAX_EXCHANGE_BYTES && header->exchange_bytes % 4 == 0 &&
           header->clock_period > 0 && strlen(header->settings) <= TRACE_MAX_SETTINGS_BYTES;
}

uint8_t *trace_header_put(uint8_t *to, const struct trace_header *header)
{
    to = put_varint(to, header->ranks);
    to = put_varint(to, header->exchange_bytes);
    to = put_varint(to, header->clock_period);
    return mempcpy(to, header->settings, strlen(header->settings));
}

bool trace_header_get(struct cursor body, struct trace_header *header)
{
    header->ranks = clip(take_varint(&body), UINT32_MAX);
    header->exchange_bytes = clip(take_varint(&body), UINT32_MAX);
    header->clock_period = take_varint(&body);
    header->settings = (const char *)body.next;
    return !body.failed && strlen(header->settings) == cursor_left(&body) &&
           trace_header_is_valid(header);
}
