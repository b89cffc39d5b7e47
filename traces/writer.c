#include "traces/writer.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "traces/codec.h"
#include "traces/snapshot.h"

enum {
    /* Small enough to stay in the cache beside the simulation. */
    FULL_BLOCK_BYTES = 64 * KIB,

    /* Negative levels skip entropy coding, which would spend most of its time on payloads. */
    COMPRESSION_LEVEL = -1,

    /* Snapshots grow with the cluster, so a larger one takes them less often. */
    SNAPSHOT_EVENTS = 128 * KIB,
    SNAPSHOT_EVENTS_PER_RANK = 512,

    MOST_PLAIN_BYTES = FULL_BLOCK_BYTES + EVENT_MAX_BYTES_BUT_DATA + TRACE_MAX_DATA_BYTES,
};

static_assert(ZSTD_COMPRESSBOUND(MOST_PLAIN_BYTES) <= BLOCK_MAX_BYTES &&
                  FULL_BLOCK_BYTES + SNAPSHOT_MAX_RANK_BYTES <= MOST_PLAIN_BYTES &&
                  3 * VARINT_MAX_BYTES + TRACE_MAX_SETTINGS_BYTES <= MOST_PLAIN_BYTES,
              "every block fits");

struct trace_writer {
    struct tracer tracer;
    uint8_t *end; /* of what waits in `plain` */
    struct trace_state *state;
    struct codec codec;
    uint64_t snapshot_events; /* how many came before the latest snapshot */

    char *path;
    int descriptor;
    int failure; /* the errno of the first */
    uint64_t chain;
    ZSTD_CCtx *compressor;
    uint8_t plain[MOST_PLAIN_BYTES];
    uint8_t block[BLOCK_HEAD_BYTES + BLOCK_MAX_BYTES];
};

static void drop_event(struct tracer *tracer, const struct trace_event *event)
{
    (void)tracer;
    (void)event;
}

static void fail(struct trace_writer *writer, int cause)
{
    if (!writer->failure) {
        writer->failure = cause;
    }
    writer->tracer.record = drop_event;
}

static void write_bytes(struct trace_writer *writer, const uint8_t *bytes, size_t count)
{
    for (size_t done = 0; done < count && !writer->failure;) {
        const ssize_t written = write(writer->descriptor, bytes + done, count - done);

        if (written > 0) {
            done += (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            fail(writer, written == 0 ? ENOSPC : errno);
        }
    }
}

static size_t waiting_bytes(const struct trace_writer *writer)
{
    return (size_t)(writer->end - writer->plain);
}

static void write_block(struct trace_writer *writer, enum block_type type)
{
    uint8_t *const body = writer->block + BLOCK_HEAD_BYTES;
    const size_t bytes = ZSTD_compressCCtx(writer->compressor, body, BLOCK_MAX_BYTES, writer->plain,
                                           waiting_bytes(writer), COMPRESSION_LEVEL);

    writer->end = writer->plain;
    if (ZSTD_isError(bytes)) {
        fail(writer, ENOMEM);
        return;
    }
    const struct block_head head = {
        .type = type,
        .body_bytes = (uint32_t)bytes,
        .extent = writer->codec.extent,
        .body_checksum = block_body_checksum(body, bytes),
    };

    block_head_put(writer->block, &head, &writer->chain);
    write_bytes(writer, writer->block, BLOCK_HEAD_BYTES + bytes);
}

static void write_snapshot(struct trace_writer *writer)
{
    if (writer->state->out_of_memory) {
        fail(writer, ENOMEM);
    }
    for (uint32_t rank = 0; rank < writer->state->rank_count; rank++) {
        if (waiting_bytes(writer) >= FULL_BLOCK_BYTES) {
            write_block(writer, BLOCK_SNAPSHOT_PART);
        }
        writer->end = snapshot_put_rank(writer->end, writer->state, rank);
    }
    write_block(writer, BLOCK_SNAPSHOT_END);
    writer->snapshot_events = writer->codec.extent.events;
}

void trace_writer_flush(struct trace_writer *writer)
{
    if (waiting_bytes(writer) == 0) {
        return;
    }
    write_block(writer, BLOCK_EVENTS);
    codec_begin_block(&writer->codec, writer->codec.extent);
    if (writer->codec.extent.events - writer->snapshot_events >=
        SNAPSHOT_EVENTS + SNAPSHOT_EVENTS_PER_RANK * writer->state->rank_count) {
        write_snapshot(writer);
    }
}

static void record_event(struct tracer *tracer, const struct trace_event *event)
{
    struct trace_writer *const writer = CONTAINER_OF(tracer, struct trace_writer, tracer);

    assert(event->data_bytes <= TRACE_MAX_DATA_BYTES);
    trace_state_apply(writer->state, event);
    writer->end = codec_put(&writer->codec, writer->end, event);
    if (waiting_bytes(writer) >= FULL_BLOCK_BYTES) {
        trace_writer_flush(writer);
    }
}

static void write_header(struct trace_writer *writer, const struct trace_header *header)
{
    uint8_t preamble[TRACE_PREAMBLE_BYTES];

    preamble_put(preamble, TRACE_VERSION, &writer->chain);
    write_bytes(writer, preamble, sizeof preamble);
    writer->end = trace_header_put(writer->plain, header);
    write_block(writer, BLOCK_HEADER);
}

static void destroy(struct trace_writer *writer)
{
    ZSTD_freeCCtx(writer->compressor);
    trace_state_destroy(writer->state);
    free(writer->path);
    free(writer);
}

static struct trace_writer *allocate(const char *path, const struct trace_header *header)
{
    struct trace_writer *const writer = calloc(1, sizeof *writer);

    if (!writer) {
        return NULL;
    }
    writer->tracer.record = record_event;
    writer->state = trace_state_create(header);
    writer->path = strdup(path);
    writer->compressor = ZSTD_createCCtx();
    if (!writer->state || !writer->path || !writer->compressor) {
        destroy(writer);
        return NULL;
    }
    return writer;
}

/* Two writers would ruin the file, so it is emptied only once it is locked. */
static void open_file(struct trace_writer *writer)
{
    struct stat status;

    writer->descriptor = open(writer->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (writer->descriptor < 0 || fstat(writer->descriptor, &status) != 0) {
        fail(writer, errno);
        return;
    }
    if (!S_ISREG(status.st_mode)) {
        return;
    }
    /* Some file systems have no locks, and can still hold a trace. */
    const bool is_taken = flock(writer->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;

    if (is_taken || ftruncate(writer->descriptor, 0) != 0) {
        fail(writer, errno);
    }
}

struct trace_writer *trace_writer_create(const char *path, const struct trace_header *header,
                                         struct error *error)
{
    if (!trace_header_is_valid(header)) {
        error_set(error, "cannot write the trace %s: the format cannot describe this cluster",
                  path);
        return NULL;
    }
    struct trace_writer *const writer = allocate(path, header);

    if (!writer) {
        error_set(error, "cannot write the trace %s: out of memory", path);
        return NULL;
    }
    open_file(writer);
    write_header(writer, header);
    if (writer->failure) {
        trace_writer_close(writer, error);
        return NULL;
    }
    return writer;
}

struct tracer *trace_writer_tracer(struct trace_writer *writer)
{
    return &writer->tracer;
}

bool trace_writer_is_sound(const struct trace_writer *writer, struct error *error)
{
    const char *const cause = writer->failure == EWOULDBLOCK ? "another process is writing it"
                                                             : strerror(writer->failure);

    return !writer->failure || FAIL(error, "cannot write the trace %s: %s", writer->path, cause);
}

bool trace_writer_close(struct trace_writer *writer, struct error *error)
{
    trace_writer_flush(writer);
    write_block(writer, BLOCK_END);
    if (writer->descriptor >= 0 && close(writer->descriptor) != 0) {
        fail(writer, errno);
    }
    const bool is_sound = trace_writer_is_sound(writer, error);

    destroy(writer);
    return is_sound;
}
