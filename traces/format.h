/* The frame of a trace file: its preamble and the heads of its blocks. See docs/trace-format.md. */
#ifndef TRACES_FORMAT_H
#define TRACES_FORMAT_H

#include "core/error.h"
#include "traces/event.h"
#include "traces/header.h"
#include "traces/varint.h"

enum {
    TRACE_VERSION = 2, /* raise it whenever a kind, a field or a type of block is added */
    TRACE_MAGIC_BYTES = 8,
    TRACE_PREAMBLE_BYTES = 20,
    TRACE_MAX_EXCHANGE_BYTES = 256 * KIB,
    TRACE_MAX_SETTINGS_BYTES = MIB,

    BLOCK_HEAD_BYTES = 48,
    BLOCK_MAX_BYTES = 2 * MIB, /* of its body, compressed or not */
};

extern const uint8_t trace_magic[TRACE_MAGIC_BYTES];

enum block_type {
    BLOCK_HEADER,
    BLOCK_EVENTS,
    BLOCK_SNAPSHOT_PART,
    BLOCK_SNAPSHOT_END,
    BLOCK_END,
};

/* How far a trace has come. */
struct trace_extent {
    uint64_t events;
    picoseconds time; /* of the latest */
    uint64_t run;     /* the highest that any rank has begun */
};

static inline void trace_extent_add(struct trace_extent *extent, const struct trace_event *event)
{
    extent->events++;
    extent->time = event->time;
    if (event->kind == TRACE_PROGRAM) {
        extent->run = max64(extent->run, event->program.run);
    }
}

struct block_head {
    uint32_t type;
    uint32_t body_bytes;        /* compressed */
    struct trace_extent extent; /* with this block */
    uint64_t body_checksum;
};

uint64_t block_body_checksum(const uint8_t *body, size_t bytes);

/*
 * The checksum of the preamble seeds that of the first head, and so on, which ties each block to
 * its place. `chain` holds the latest. The functions that get return false if theirs is wrong.
 */
void preamble_put(uint8_t *to, uint32_t version, uint64_t *chain);
bool preamble_get(const uint8_t *from, uint32_t *version, uint64_t *chain);
void block_head_put(uint8_t *to, const struct block_head *head, uint64_t *chain);
bool block_head_get(const uint8_t *from, struct block_head *head, uint64_t *chain);

/* Whether a trace can describe such a cluster. */
bool trace_header_is_valid(const struct trace_header *header);

/* Returns the end of what it wrote. */
uint8_t *trace_header_put(uint8_t *to, const struct trace_header *header);

/* The body must be followed by a zero byte. `settings` will point into it. */
bool trace_header_get(struct cursor body, struct trace_header *header);

#endif
