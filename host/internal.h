/* What the files of libcclo share. */
#ifndef HOST_INTERNAL_H
#define HOST_INTERNAL_H

#include "core/error.h"
#include "host/device.h"

/* There is an arithmetic configuration for each type, and one for float32 with float16. */
enum {
    ARITH_COMPRESSING = CCLO_INT64 + 1,
    ARITH_COUNT,
};

struct cclo_buffer {
    struct cclo *cclo;
    struct cclo_buffer *next;
    struct cclo_buffer **link; /* what points at this one in the list of all */
    enum cclo_type type;
    size_t count;
    uint64_t address;
    bool host;
    bool is_stream;
    bool owns_memory;
};

struct cclo_comm {
    struct cclo *cclo;
    struct cclo_comm *next;
    uint32_t offset;
    uint32_t rank;
    uint32_t size;
    uint32_t world_ranks[];
};

enum request_state {
    REQUEST_QUEUED,
    REQUEST_STARTED,
    REQUEST_ENDED,
};

struct cclo_request {
    struct cclo *cclo;
    struct cclo_request *next;
    struct call_words words;
    enum request_state state;
    uint32_t return_code;
    struct cclo_timing timing;
};

struct cclo {
    struct cclo_device *device;
    struct cclo_settings settings;
    struct error error;
    enum cclo_status device_failure;
    bool has_touched_card;

    uint32_t free_below_fixed; /* the next free offsets in exchange memory */
    uint32_t free_above_fixed;
    uint32_t arith_offsets[ARITH_COUNT];

    struct cclo_comm *world;
    struct cclo_comm *comms;
    struct cclo_buffer *buffers;

    struct cclo_request *requests; /* all that have not been waited for, oldest first */
    struct cclo_request *last_request;
    struct cclo_request *first_queued;
    struct cclo_request *in_slot[DEVICE_MAX_SLOTS];
    struct cclo_timing last_timing;
};

/* Keeps the cause for cclo_error, and gives the status. */
#define REFUSE(cclo, status, ...) (error_set(&(cclo)->error, __VA_ARGS__), (status))

/* Finds room for a table in exchange memory. */
enum cclo_status place_table(struct cclo *cclo, uint32_t bytes, uint32_t *offset);

enum cclo_status comm_create_world(struct cclo *cclo);

/* Starts a call, and waits for it unless the options ask for a request. */
enum cclo_status submit(struct cclo *cclo, const struct call_words *words,
                        const struct cclo_options *options);

#endif
