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
    REQUEST_IDLE, /* persistent, and not started */
    REQUEST_QUEUED,
    REQUEST_STARTED,
    REQUEST_ENDED,
};

/* An operation whose arguments have been checked. */
struct checked_call {
    struct call_words words;
    const struct cclo_comm *comm;
    enum cclo_type type;
    bool is_buffered;
    const struct cclo_buffer *buffer; /* of a send or recv; NULL once it is destroyed */
    uint64_t bytes;                   /* that a send takes from it */
};

struct cclo_request {
    struct cclo *cclo;
    struct cclo_request *next;
    struct checked_call call;
    uint64_t number; /* orders the requests of all lists */
    enum request_state state;
    bool is_persistent;
    bool has_lost_buffer;
    bool is_forsaken; /* nobody will wait for it */
    uint32_t return_code;
    struct cclo_timing timing;
};

/* Oldest first. Those that are queued come last. */
struct request_list {
    struct cclo_request *first;
    struct cclo_request *last;
    struct cclo_request *first_queued;
};

/* The first failure among operations that nobody waits for. */
struct unseen_failure {
    enum cclo_status status;
    struct error error;
};

struct record;

struct cclo {
    struct cclo_device *device;
    const char *device_name;
    bool owns_device;
    struct cclo_settings settings;
    struct error error;
    enum cclo_status device_failure;
    bool has_touched_card;
    uint64_t timeout_ns; /* or DEADLINE_NEVER */
    struct record *record;

    /* On a card with no RDMA, every call must be eager. */
    bool lacks_rdma;
    struct cclo_buffer *barrier_buffer;

    uint32_t free_below_fixed; /* the next free offsets in exchange memory */
    uint32_t free_above_fixed;
    uint32_t arith_offsets[ARITH_COUNT];

    struct cclo_comm *world;
    struct cclo_comm *comms;
    struct cclo_buffer *buffers;

    uint64_t request_count;
    uint64_t requests_of_set_up;
    struct request_list calls; /* all that have not been waited for */
    struct request_list idle;
    struct cclo_request *in_slot[DEVICE_MAX_SLOTS];
    bool needs_recvs_started; /* the program waits for a call that is queued */
    size_t forsaken_count;
    struct unseen_failure forsaken_failure;
    struct cclo_timing last_timing;

    struct cclo_buffer *attached; /* a ring that holds the copies of `messages` */
    uint64_t attached_bytes;
    struct request_list messages;
    struct unseen_failure message_failure;
    bool needs_messages_sent; /* the program waits for something that may depend on them */
};

static inline uint32_t or_default(uint32_t value, uint64_t fallback)
{
    return value ? value : clip(fallback, UINT32_MAX);
}

/* Keeps the cause for cclo_error, and gives the status. */
#define REFUSE(cclo, status, ...) (error_set(&(cclo)->error, __VA_ARGS__), (status))

/* The same for a failure of the device, with its own words if it has any. */
enum cclo_status refuse_for_device(struct cclo *cclo, enum cclo_status status, const char *what);

/* setup.c */

/* Returns NULL when out of memory. */
struct cclo *card_new(const struct cclo_settings *settings);
enum cclo_status card_set_up(struct cclo *cclo);

/* The two halves of cclo_close. */
enum cclo_status card_leave(struct cclo *cclo);
void card_free(struct cclo *cclo);

/* Finds room for a table in exchange memory. */
enum cclo_status place_table(struct cclo *cclo, uint32_t bytes, uint32_t *offset);

/* thresholds.c: completes them first. */
void thresholds_write(struct cclo *cclo, const struct cclo_thresholds *given);

/* open.c: sets a card up for its network stack, and starts any record. */
enum cclo_status card_join(struct cclo *cclo);

/* comm.c */
enum cclo_status comm_create_world(struct cclo *cclo);

/* order.c */

/* The list whose first queued request is to start in a free slot now, or NULL. */
struct request_list *order_next_to_start(struct cclo *cclo);

/* Whether it is a recv whose message, or the first part of it, lies in an rx buffer. */
bool order_has_arrived(const struct cclo *cclo, const struct checked_call *call);

/* queue.c */
void list_append(struct request_list *list, struct cclo_request *request);
void list_remove(struct request_list *list, const struct cclo_request *request);

/* Adds a request to `calls` or `messages`, and starts what can start. */
void queue_add(struct request_list *list, struct cclo_request *request);

/* Takes the endings that have come, and starts what can start. */
void queue_poll(struct cclo *cclo);

/* Returns whether the request has ended, or the device has failed, by the deadline. */
bool queue_await(struct cclo_request *request, uint64_t deadline);

/* request.c */

/* Starts a call, and waits for it unless the options ask for a request. */
enum cclo_status submit(struct cclo *cclo, const struct checked_call *call,
                        const struct cclo_options *options);

enum cclo_status request_create_persistent(struct cclo *cclo, const struct checked_call *call,
                                           struct cclo_request **request);

/* Of a request that was awaited. If it is not over, that is a timeout. */
enum cclo_status request_outcome(const struct cclo_request *request);

/* Keeps a request's failure, unless one is kept already. `take` gives it, and forgets it. */
void unseen_note(struct unseen_failure *failure, const struct cclo_request *request);
enum cclo_status unseen_take(struct cclo *cclo, struct unseen_failure *failure);

void requests_forget_buffer(const struct cclo_buffer *buffer);

/* Waits for all, and frees them. */
enum cclo_status requests_finish(struct cclo *cclo);

/* buffered.c: copies the message of a send, and queues the copy. */
enum cclo_status buffered_send(struct cclo *cclo, const struct checked_call *call);

/* status.c */
enum cclo_status seconds_to_ns(struct cclo *cclo, double seconds, uint64_t *ns);

/* Much on the way to a card can only describe its failure. This tells a lack of memory from the
 * rest. */
enum cclo_status status_by_cause(enum cclo_status status, const struct error *cause);

#endif
