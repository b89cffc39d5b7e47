#include "traces/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "core/text.h"
#include "traces/codec.h"
#include "traces/snapshot.h"

enum {
    FILE_BUFFER_BYTES = 64 * KIB
};

/* A place between two blocks. */
struct position {
    uint64_t offset;
    uint64_t chain;
    struct trace_extent extent;
};

struct trace_reader {
    char *path;
    FILE *file;
    ZSTD_DCtx *decompressor;
    struct trace_header header;
    char *settings;

    enum trace_ending ending;
    const char *damage;
    uint64_t block_offset;
    struct block_head head;
    struct position after; /* the latest sound block */

    struct cursor events; /* what is left of that block */
    struct codec codec;
    struct trace_event event;

    char file_buffer[FILE_BUFFER_BYTES];
    uint8_t body[BLOCK_MAX_BYTES];
    uint8_t plain[BLOCK_MAX_BYTES + 1];
};

bool is_trace_file(const char *path)
{
    struct stat status;
    uint8_t start[TRACE_MAGIC_BYTES];
    const int file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (file < 0) {
        return false;
    }
    const bool is_read = read(file, start, sizeof start) == sizeof start;

    close(file);
    return is_read && memcmp(start, trace_magic, sizeof start) == 0;
}

/* Gives false, for `return damaged(...)`. */
static bool damaged(struct trace_reader *reader, const char *how)
{
    reader->ending = TRACE_DAMAGED;
    reader->damage = how;
    return false;
}

static bool read_bytes(struct trace_reader *reader, uint8_t *bytes, size_t count)
{
    if (fread(bytes, 1, count, reader->file) == count) {
        return true;
    }
    if (ferror(reader->file)) {
        return damaged(reader, "the disk cannot read it");
    }
    reader->ending = TRACE_CUT_OFF;
    return false;
}

static bool is_same_extent(const struct trace_extent *a, const struct trace_extent *b)
{
    return a->events == b->events && a->time == b->time && a->run == b->run;
}

static bool may_follow(const struct block_head *head, const struct position *before)
{
    if (head->body_bytes > BLOCK_MAX_BYTES || head->type > BLOCK_END ||
        (head->type == BLOCK_HEADER) != (before->offset == TRACE_PREAMBLE_BYTES)) {
        return false;
    }
    if (head->type != BLOCK_EVENTS) {
        return is_same_extent(&head->extent, &before->extent);
    }
    return head->extent.events > before->extent.events &&
           head->extent.events - before->extent.events <= BLOCK_MAX_BYTES &&
           head->extent.time >= before->extent.time && head->extent.run >= before->extent.run;
}

/* Reads and checks the next block. Returns false once the trace has ended, in any way. */
static bool read_block(struct trace_reader *reader)
{
    struct block_head *const head = &reader->head;
    uint8_t bytes[BLOCK_HEAD_BYTES];
    uint64_t chain = reader->after.chain;

    if (reader->ending != TRACE_GOES_ON) {
        return false;
    }
    reader->block_offset = reader->after.offset;
    if (!read_bytes(reader, bytes, sizeof bytes)) {
        return false;
    }
    if (!block_head_get(bytes, head, &chain)) {
        return damaged(reader, "the head of a block fails its checksum, or is out of order");
    }
    if (!may_follow(head, &reader->after)) {
        return damaged(reader, "the head of a block is not valid");
    }
    if (!read_bytes(reader, reader->body, head->body_bytes)) {
        return false;
    }
    if (block_body_checksum(reader->body, head->body_bytes) != head->body_checksum) {
        return damaged(reader, "a block fails its checksum");
    }
    reader->after = (struct position){
        .offset = reader->block_offset + sizeof bytes + head->body_bytes,
        .chain = chain,
        .extent = head->extent,
    };
    if (head->type != BLOCK_END) {
        return true;
    }
    reader->ending = TRACE_WHOLE;
    reader->block_offset = reader->after.offset;
    return fgetc(reader->file) != EOF && damaged(reader, "something follows the end mark");
}

/* Puts a zero byte after the body. */
static bool decompress(struct trace_reader *reader, struct cursor *body)
{
    const size_t bytes = ZSTD_decompressDCtx(reader->decompressor, reader->plain, BLOCK_MAX_BYTES,
                                             reader->body, reader->head.body_bytes);

    if (ZSTD_isError(bytes)) {
        return damaged(reader, "a block cannot be decompressed");
    }
    reader->plain[bytes] = 0;
    *body = (struct cursor){.next = reader->plain, .end = reader->plain + bytes};
    return true;
}

static bool read_preamble(struct trace_reader *reader, struct error *error)
{
    uint8_t bytes[TRACE_PREAMBLE_BYTES];
    const size_t count = fread(bytes, 1, sizeof bytes, reader->file);
    uint32_t version = 0;

    if (ferror(reader->file)) {
        return FAIL(error, "cannot read %s: %s", reader->path, strerror(errno));
    }
    if (count == 0) {
        return FAIL(error, "%s is empty, so it is not a trace", reader->path);
    }
    if (memcmp(bytes, trace_magic, min64(count, TRACE_MAGIC_BYTES)) != 0) {
        return FAIL(error, "%s is not a trace, or its first bytes are damaged", reader->path);
    }
    if (count < sizeof bytes) {
        reader->ending = TRACE_CUT_OFF;
    } else if (!preamble_get(bytes, &version, &reader->after.chain) || version == 0) {
        damaged(reader, "the version number fails its checksum");
    } else if (version > TRACE_VERSION) {
        return FAIL(error,
                    "%s is a trace of version %u, and this cclosim reads up to version %d: "
                    "use a newer one",
                    reader->path, version, TRACE_VERSION);
    }
    reader->after.offset = sizeof bytes;
    return true;
}

static bool read_header(struct trace_reader *reader, struct error *error)
{
    struct cursor body;

    if (read_block(reader) && decompress(reader, &body) &&
        !trace_header_get(body, &reader->header)) {
        damaged(reader, "the header describes no possible cluster");
    }
    if (reader->ending == TRACE_CUT_OFF) {
        return FAIL(error, "%s is cut off within its header, so it has no events", reader->path);
    }
    if (trace_reader_ending(reader, error) == TRACE_DAMAGED) {
        return false;
    }
    reader->settings = strdup(reader->header.settings);
    reader->header.settings = reader->settings;
    return reader->settings || FAIL(error, "out of memory for reading %s", reader->path);
}

static bool open_file(struct trace_reader *reader, const char *path, struct error *error)
{
    reader->path = strdup(path);
    reader->decompressor = ZSTD_createDCtx();
    if (!reader->path || !reader->decompressor) {
        return FAIL(error, "out of memory for reading %s", path);
    }
    reader->file = fopen(path, "re");
    if (!reader->file) {
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    }
    setvbuf(reader->file, reader->file_buffer, _IOFBF, sizeof reader->file_buffer);
    return true;
}

struct trace_reader *trace_reader_open(const char *path, struct error *error)
{
    struct trace_reader *const reader = calloc(1, sizeof *reader);

    if (!reader) {
        error_set(error, "out of memory for reading %s", path);
        return NULL;
    }
    if (!open_file(reader, path, error) || !read_preamble(reader, error) ||
        !read_header(reader, error)) {
        trace_reader_close(reader);
        return NULL;
    }
    return reader;
}

void trace_reader_close(struct trace_reader *reader)
{
    if (!reader) {
        return;
    }
    if (reader->file) {
        fclose(reader->file);
    }
    ZSTD_freeDCtx(reader->decompressor);
    free(reader->settings);
    free(reader->path);
    free(reader);
}

const struct trace_header *trace_reader_header(const struct trace_reader *reader)
{
    return &reader->header;
}

static bool has_events(struct trace_reader *reader)
{
    while (cursor_left(&reader->events) == 0 && reader->ending == TRACE_GOES_ON) {
        if (!is_same_extent(&reader->codec.extent, &reader->after.extent)) {
            return damaged(reader, "a block does not hold what its head says");
        }
        if (read_block(reader) && reader->head.type == BLOCK_EVENTS &&
            decompress(reader, &reader->events)) {
            codec_begin_block(&reader->codec, reader->codec.extent);
        }
    }
    return reader->ending == TRACE_GOES_ON;
}

const struct trace_event *trace_reader_next(struct trace_reader *reader)
{
    if (!has_events(reader)) {
        return NULL;
    }
    if (!codec_take(&reader->codec, &reader->events, reader->header.ranks, &reader->event)) {
        damaged(reader, "a block holds an event that is not valid");
        return NULL;
    }
    return &reader->event;
}

static bool apply_snapshot(struct trace_reader *reader, struct trace_state *state)
{
    struct cursor body;

    return decompress(reader, &body) &&
           (snapshot_apply(body, state) || damaged(reader, "a snapshot is not valid"));
}

/*
 * A snapshot that breaks off has been applied in part. That does no harm: the events that it stands
 * for come next, and leave each thing that it has set as it has set it.
 */
void trace_reader_skip(struct trace_reader *reader, picoseconds time, uint64_t run,
                       struct trace_state *state)
{
    struct position resume = reader->after;

    if (ftello(reader->file) < 0) {
        return;
    }
    while (read_block(reader) && reader->head.extent.time <= time &&
           reader->head.extent.run <= run) {
        if (reader->head.type != BLOCK_EVENTS && state && !apply_snapshot(reader, state)) {
            reader->codec.extent = resume.extent;
            return;
        }
        if (reader->head.type == BLOCK_SNAPSHOT_END) {
            resume = reader->after;
        }
    }
    /* However the trace ends, reading will come to that again. */
    reader->ending = TRACE_GOES_ON;
    reader->after = resume;
    reader->codec.extent = resume.extent;
    clearerr(reader->file);
    if (fseeko(reader->file, (off_t)resume.offset, SEEK_SET) != 0) {
        damaged(reader, "the disk cannot read it");
    }
}

void trace_reader_skip_rest(struct trace_reader *reader)
{
    while (reader->ending == TRACE_GOES_ON) {
        reader->codec.extent = reader->after.extent;
        read_block(reader);
    }
}

struct trace_extent trace_reader_extent(const struct trace_reader *reader)
{
    return reader->codec.extent;
}

/* What is left of a trace that does not end well. */
static struct error what_is_left(const struct trace_reader *reader)
{
    const struct trace_extent *const extent = &reader->codec.extent;
    struct error words = {"no event can be read"};

    if (extent->events > 0) {
        error_set(&words, "all after event %s, at cycle %s, is lost", grouped(extent->events).text,
                  grouped(trace_cycle(&reader->header, extent->time)).text);
    }
    return words;
}

enum trace_ending trace_reader_ending(const struct trace_reader *reader, struct error *note)
{
    if (reader->ending == TRACE_CUT_OFF) {
        error_set(note,
                  "%s is cut off (by a kill or a full disk, or it is still being written): %s",
                  reader->path, what_is_left(reader).text);
    } else if (reader->ending == TRACE_DAMAGED) {
        error_set(note, "%s is damaged from byte %s on (%s): %s", reader->path,
                  grouped(reader->block_offset).text, reader->damage, what_is_left(reader).text);
    }
    return reader->ending;
}
