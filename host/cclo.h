/*
 * libcclo drives one CCLO card: buffers, communicators, and every operation.
 *
 * A `struct cclo` and all that is made from it belong to one thread at a time. Functions return a
 * status, and cclo_error then gives the cause in words. Counts are in elements.
 */
#ifndef HOST_CCLO_H
#define HOST_CCLO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cclo;
struct cclo_buffer;
struct cclo_comm;
struct cclo_device;
struct cclo_request;

enum cclo_status {
    CCLO_OK,
    CCLO_INVALID,     /* a bad argument; nothing was done */
    CCLO_NO_MEMORY,   /* on the host, on the card, or in exchange memory */
    CCLO_CALL_FAILED, /* the card gave a return code */
    CCLO_HANG,        /* the device knows that the call can never end */
    CCLO_HALTED,      /* the device is at fault, and has stopped for good */
};

enum cclo_type {
    CCLO_FLOAT16,
    CCLO_FLOAT32,
    CCLO_FLOAT64,
    CCLO_INT32,
    CCLO_INT64,
};

enum cclo_function {
    CCLO_SUM,
    CCLO_MAX,
};

enum cclo_place {
    CCLO_CARD_MEMORY,
    CCLO_HOST_MEMORY,
};

/* A message sent with this tag suits any recv. A recv with it takes only such messages. */
#define CCLO_TAG_ANY UINT32_MAX

enum {
    CCLO_MAX_RX_BUFFERS = 290, /* as many as exchange memory can list */
    CCLO_MIN_BUFFER_BYTES = 8, /* for rx buffers and segments: the widest element */
};

/* All ranks must use the same settings. A field of 0 takes its default. */
struct cclo_settings {
    uint32_t rx_buffers;        /* 16 */
    uint32_t rx_buffer_bytes;   /* 1 KiB, or the eager limit if that is less */
    uint32_t max_eager_bytes;   /* the rx buffer size; must be no less */
    uint32_t max_segment_bytes; /* the rx buffer size */
    uint32_t spare_bytes;       /* 4 MiB, or twice the eager limit; must be above that limit */
};

/* The last argument of every operation. NULL means blocking and uncompressed. */
struct cclo_options {
    /* Send float32 as float16, and reduce in float16. All ranks of the call must agree. */
    bool compress;

    /*
     * If set, the operation is only started, and this receives a request for cclo_wait. Until then
     * its buffers must be left alone. Operations start in order. One that waits for its peer lets
     * later ones pass, unless it is a collective.
     */
    struct cclo_request **request;
};

/* How long a call took. The times are on the device's clock. */
struct cclo_timing {
    uint32_t cycles;
    uint64_t started_ps;
    uint64_t ended_ps;
};

size_t cclo_type_bytes(enum cclo_type type);
const char *cclo_type_name(enum cclo_type type);

/* Fills in the defaults. */
struct cclo_settings cclo_complete_settings(struct cclo_settings settings);

/*
 * Resets the card and sets it up. `settings` may be NULL. Unless the host is out of memory, `*cclo`
 * is set even on failure, for cclo_error and cclo_close. A reset drops messages, so a rank should
 * not send to a card that is still being used by an earlier program.
 */
enum cclo_status cclo_open_device(struct cclo_device *device, const struct cclo_settings *settings,
                                  struct cclo **cclo);

/* Waits for requests, resets the card, and frees all that was made from `cclo`. */
enum cclo_status cclo_close(struct cclo *cclo);

const char *cclo_error(const struct cclo *cclo);

/* Of the latest operation that was waited for. */
struct cclo_timing cclo_last_timing(const struct cclo *cclo);

/* Buffers. Their contents start undefined. */

enum cclo_status cclo_buffer_create(struct cclo *cclo, enum cclo_type type, size_t count,
                                    enum cclo_place place, struct cclo_buffer **buffer);

/* A view of part of a buffer, which must outlive it. */
enum cclo_status cclo_buffer_slice(const struct cclo_buffer *whole, size_t first, size_t count,
                                   struct cclo_buffer **slice);

/* Stands for the card's kernel stream, in copy, combine, send, recv, stream_put and reduce. */
enum cclo_status cclo_buffer_stream(struct cclo *cclo, enum cclo_type type,
                                    struct cclo_buffer **stream);

/* Where its first element lies, in the memory that it was made in. */
uint64_t cclo_buffer_address(const struct cclo_buffer *buffer);

void cclo_buffer_destroy(struct cclo_buffer *buffer);

enum cclo_status cclo_buffer_write(struct cclo_buffer *buffer, size_t first, const void *elements,
                                   size_t count);
enum cclo_status cclo_buffer_read(const struct cclo_buffer *buffer, size_t first, void *elements,
                                  size_t count);

/* Communicators. They live until cclo_close. */

struct cclo_comm *cclo_world(struct cclo *cclo);

/* Each member calls this with the same list of the parent's ranks. It sends nothing. */
enum cclo_status cclo_comm_create(const struct cclo_comm *parent, const uint32_t *ranks,
                                  uint32_t size, struct cclo_comm **comm);

uint32_t cclo_comm_rank(const struct cclo_comm *comm);
uint32_t cclo_comm_size(const struct cclo_comm *comm);

/* How many eager messages have been received from a rank, and sent to it. */
enum cclo_status cclo_comm_sequence(const struct cclo_comm *comm, uint32_t rank, uint32_t *inbound,
                                    uint32_t *outbound);

/*
 * Operations. A call's buffers have one type, but copy, combine and compressed calls may mix
 * float32 with float16. A buffer that a rank does not use may be NULL.
 *
 * A stream makes a call eager. So above the eager limit, all ranks of a call must name a stream, or
 * none; a rank may name one that it does not use.
 */

enum cclo_status cclo_nop(struct cclo *cclo, const struct cclo_options *options);

enum cclo_status cclo_copy(struct cclo *cclo, const struct cclo_buffer *source,
                           struct cclo_buffer *result, uint32_t count,
                           const struct cclo_options *options);

enum cclo_status cclo_combine(struct cclo *cclo, const struct cclo_buffer *op0,
                              const struct cclo_buffer *op1, struct cclo_buffer *result,
                              uint32_t count, enum cclo_function function,
                              const struct cclo_options *options);

/* Eager messages from one rank must be received in the order sent, collectives' included. */
enum cclo_status cclo_send(struct cclo_comm *comm, const struct cclo_buffer *source, uint32_t count,
                           uint32_t rank, uint32_t tag, const struct cclo_options *options);

enum cclo_status cclo_recv(struct cclo_comm *comm, struct cclo_buffer *result, uint32_t count,
                           uint32_t rank, uint32_t tag, const struct cclo_options *options);

/* Sends to a kernel stream (0 to 246) of a rank, which makes no call. */
enum cclo_status cclo_stream_put(struct cclo_comm *comm, const struct cclo_buffer *source,
                                 uint32_t count, uint32_t rank, uint32_t stream,
                                 const struct cclo_options *options);

enum cclo_status cclo_barrier(struct cclo_comm *comm, const struct cclo_options *options);

enum cclo_status cclo_bcast(struct cclo_comm *comm, struct cclo_buffer *buffer, uint32_t count,
                            uint32_t root, const struct cclo_options *options);

enum cclo_status cclo_reduce(struct cclo_comm *comm, const struct cclo_buffer *source,
                             struct cclo_buffer *result, uint32_t count,
                             enum cclo_function function, uint32_t root,
                             const struct cclo_options *options);

enum cclo_status cclo_allreduce(struct cclo_comm *comm, const struct cclo_buffer *source,
                                struct cclo_buffer *result, uint32_t count,
                                enum cclo_function function, const struct cclo_options *options);

/* In these, `count` is per rank. */

enum cclo_status cclo_scatter(struct cclo_comm *comm, const struct cclo_buffer *source,
                              struct cclo_buffer *result, uint32_t count, uint32_t root,
                              const struct cclo_options *options);

enum cclo_status cclo_gather(struct cclo_comm *comm, const struct cclo_buffer *source,
                             struct cclo_buffer *result, uint32_t count, uint32_t root,
                             const struct cclo_options *options);

enum cclo_status cclo_allgather(struct cclo_comm *comm, const struct cclo_buffer *source,
                                struct cclo_buffer *result, uint32_t count,
                                const struct cclo_options *options);

enum cclo_status cclo_reduce_scatter(struct cclo_comm *comm, const struct cclo_buffer *source,
                                     struct cclo_buffer *result, uint32_t count,
                                     enum cclo_function function,
                                     const struct cclo_options *options);

/* The source and the result must not overlap. */
enum cclo_status cclo_alltoall(struct cclo_comm *comm, const struct cclo_buffer *source,
                               struct cclo_buffer *result, uint32_t count,
                               const struct cclo_options *options);

/* Requests. Queued operations start only within calls of this library. */

/* Returns the operation's status, and frees the request. */
enum cclo_status cclo_wait(struct cclo_request *request);

/* Whether cclo_wait would return at once. */
bool cclo_test(struct cclo_request *request);

#endif
