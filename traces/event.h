/*
 * The events of a trace.
 *
 * A request is something that a host did, and a replay does again. All other events are what the
 * cards and the fabric made of the requests. Traces are stored, so kinds, fields and the numbers in
 * the enums here may only be added to, and only at the end.
 *
 * A `peer` is a card, which is its rank in the world. `host` is 1 for host and 0 for card memory.
 */
#ifndef TRACES_EVENT_H
#define TRACES_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include "core/time.h"

/* An event's position in its trace, from 1. 0 is no event. */
typedef uint64_t event_id;

#define NO_RANK UINT32_MAX

enum {
    TRACE_MAX_FIELDS = 16,
    TRACE_MAX_DATA_BYTES = 1 << 20,
};

enum trace_kind {
    /* Requests. Those without a struct below have no fields. */
    TRACE_PROGRAM,
    TRACE_READ_WORD,
    TRACE_WRITE_WORD,
    TRACE_ALLOCATE,
    TRACE_RELEASE,
    TRACE_READ_MEMORY,
    TRACE_WRITE_MEMORY,
    TRACE_FILL,
    TRACE_CALL,
    TRACE_TIMING,
    TRACE_STREAM_IN, /* data: what a kernel sent */
    TRACE_LOOPBACK,
    TRACE_FAIL_CALLS, /* the calls under way are ended from outside */
    TRACE_REPROGRAM,  /* exchange memory is zero again, but for the identity word */
    TRACE_HOLD_PACKETS,
    TRACE_RELEASE_PACKETS,
    TRACE_KILL,    /* the rank's program dies */
    TRACE_BARRIER, /* NO_RANK: all hosts have waited until nothing moved, and now go on together */
    TRACE_STALL, /* NO_RANK: nothing can move, though calls are under way. Data: the explanation */
    TRACE_WRONG,
    TRACE_VERDICT,

    /* What came of them. */
    TRACE_CALL_END,
    TRACE_RESET,
    TRACE_LIMITS,
    TRACE_MOVE,
    TRACE_MOVE_END,
    TRACE_MESSAGE,
    TRACE_PACKET,
    TRACE_NOTIFICATION,
    TRACE_SEQUENCE,
    TRACE_RX_FILL,
    TRACE_RX_STATUS,
    TRACE_STREAM_OUT,
    TRACE_FINDING,
    TRACE_ERRATUM, /* the real design would fail here. Data: the erratum's name */
    TRACE_FABRIC,

    TRACE_KIND_COUNT,
};

/* A program begins to use the rank. Its events belong to this run until the next begins. */
struct trace_program {
    uint64_t run; /* from 1 */
};

/* A word of exchange memory, read or written by the host. */
struct trace_word {
    uint64_t offset;
    uint64_t value;
};

/* A buffer that is allocated or released. */
struct trace_buffer {
    uint64_t host;
    uint64_t address;
    uint64_t bytes;
    uint64_t mapped_bytes; /* this many become valid in both memories, as a page does on Coyote */
};

/* Memory that the host reads or writes. A write has the bytes as its data. */
struct trace_memory {
    uint64_t host;
    uint64_t address;
    uint64_t bytes;
    uint64_t hash; /* of what was read */
};

/* The host writes made-up elements. The recipe stands for the bytes. */
struct trace_fill {
    uint64_t host;
    uint64_t address;
    uint64_t bytes;
    uint64_t type;
    uint64_t pattern;
    uint64_t seed;
    uint64_t start;
    uint64_t step;
};

/* The host writes call registers, and starts the call. Its cause is the rank's latest call end. */
struct trace_call {
    uint64_t number; /* counts the rank's calls, from 1 */
    uint64_t controller;
    uint64_t operation;
    uint64_t count; /* what the program asked for */
    uint64_t comm;
    uint64_t root;
    uint64_t function;
    uint64_t tag;
    uint64_t arith;
    uint64_t compression;
    uint64_t buffer_flags;
    uint64_t op0;
    uint64_t op1;
    uint64_t result;
    uint64_t skips_count;    /* the driver left the count register as it was */
    uint64_t count_register; /* what the card got */
};

/* The host adds the time at which a call ended to the digest. */
struct trace_timing {
    uint64_t number; /* 0 for a call that was not made or did not end */
    uint64_t ended;  /* NEVER for such a call */
};

struct trace_loopback {
    uint64_t is_on;
};

/* The card drops what was sent to it until `since`, and takes nothing until a release or reset. */
struct trace_hold {
    uint64_t since;
};

/* The first wrong element of one rank's result. Cause: the call. Data: what it is and should be. */
struct trace_wrong {
    uint64_t host;
    uint64_t address; /* of the element */
    uint64_t element_bytes;
    uint64_t element;
    uint64_t count; /* of wrong elements in that result */
};

enum trace_status {
    TRACE_STATUS_OK,
    TRACE_STATUS_WRONG,
    TRACE_STATUS_HANG,
    TRACE_STATUS_ERROR,
};

/* By enum trace_status, and then NULL. */
extern const char *const status_names[];

/*
 * NO_RANK: a run or a server ends, and the digest starts afresh. A server's status only says
 * whether it has failed any call; see traces/fates.h for its runs.
 */
struct trace_verdict {
    uint64_t status;
    uint64_t digest;
    uint64_t is_moving; /* the cards had halted, or a server was stopped while they were at work */
};

/* Cause: the call. */
struct trace_call_end {
    uint64_t number;
    uint64_t controller;
    uint64_t operation;
    uint64_t return_code;
    uint64_t cycles;
};

/* The firmware's state: what a soft reset has kept, or what a config call has left. Cause: that. */
struct trace_limits {
    uint64_t eager_bytes;
    uint64_t rendezvous_bytes;
    uint64_t rx_buffer_bytes;
    uint64_t lost_notifications; /* counted as pending, though their queue was emptied */
};

enum trace_place {
    TRACE_NOWHERE,
    TRACE_CARD_MEMORY,
    TRACE_HOST_MEMORY,
    TRACE_KERNEL,
    TRACE_PEER, /* eager messages from the source, or to the target */
    TRACE_PEER_CARD_MEMORY,
    TRACE_PEER_HOST_MEMORY,
    TRACE_PEER_KERNEL,
};

/* A move is decoded. Each of its three ends has a place, an address and an element size. */
struct trace_move {
    uint64_t count;
    uint64_t op0;
    uint64_t op0_address;
    uint64_t op0_size;
    uint64_t op1;
    uint64_t op1_address;
    uint64_t op1_size;
    uint64_t result;
    uint64_t result_address;
    uint64_t result_size;
    uint64_t alu;    /* if it has both operands */
    uint64_t source; /* peers */
    uint64_t target;
};

/* Cause: the move, whose own cause is the call. */
struct trace_move_end {
    uint64_t status;
};

/*
 * A message starts to leave, caused by a move, or by a call if it is an address message. Or an
 * address or done message has come in as a notification, caused by that start.
 */
struct trace_message {
    uint64_t type; /* 0 eager, 1 write, 2 address, 3 done */
    uint64_t peer;
    uint64_t count; /* elements in an address message, and bytes in all others */
    uint64_t tag;
    uint64_t sequence;
    uint64_t stream;
    uint64_t host;
    uint64_t address;
};

/* A packet leaves the NIC. Cause: its message, or for an answer the packet. */
struct trace_packet {
    uint64_t verb; /* 0 send, 1 write, 2 acknowledge, 3 NAK, 4 receiver not ready, 5 CNP */
    uint64_t peer;
    uint64_t psn;
    uint64_t bytes;
    uint64_t attempt; /* how often it has been sent before */
};

enum mishap {
    MISHAP_LOST,
    MISHAP_DUPLICATED,
    MISHAP_REORDERED, /* amount: how late it will come, in picoseconds */
    MISHAP_DELAYED,   /* likewise */
    MISHAP_CORRUPTED, /* amount: the bit, counted from the start of its message */
    MISHAP_LINK_DOWN,
    MISHAP_OVERFLOW, /* of a switch's buffer */
    MISHAP_BAD_ICRC,
    MISHAP_NO_ROOM,  /* in the NIC that it came to */
    MISHAP_DEAD_END, /* the queue pair that it came to has given up */
    MISHAP_MARKED,
    MISHAP_PAUSES,  /* the link that it came by */
    MISHAP_RESUMES, /* likewise, as it leaves the switch */
    MISHAP_TIMEOUT, /* amount: the retries so far */
    MISHAP_COUNT,
};

/* Something befalls a packet. Rank: its sender. Cause: the packet. Data: the link, as "s0:r1". */
struct trace_fabric {
    uint64_t mishap;
    uint64_t verb;
    uint64_t peer;
    uint64_t psn;
    uint64_t amount;
    uint64_t message; /* the id of its event, for a packet that has data */
};

/* The card changes a sequence number. Cause: the message that it sent, or the move that received.
 */
struct trace_sequence {
    uint64_t offset; /* in exchange memory */
    uint64_t peer;
    uint64_t is_outbound;
    uint64_t value;
    uint64_t buffer; /* inbound: the rx buffer whose message the move has taken */
};

/* A message has landed in an rx buffer, whose entry now holds this. Cause: the message. */
struct trace_rx_fill {
    uint64_t buffer;
    uint64_t status;
    uint64_t tag;
    uint64_t length;
    uint64_t source;
    uint64_t sequence;
};

/* An rx buffer goes idle, caused by the move that read it, or is enqueued, caused by that. */
struct trace_rx_status {
    uint64_t buffer;
    uint64_t status;
};

/* A burst goes to the kernel. Cause: a move or a message. */
struct trace_stream_out {
    uint64_t stream;
    uint64_t bytes;
    uint64_t hash;
};

enum monitor {
    MONITOR_BAD_REQUEST, /* the card refused a call or a move, or could not carry it out */
    MONITOR_SEQUENCE_GAP,
    MONITOR_SEQUENCE_DISAGREEMENT,
    MONITOR_LEFT_OVER,
    MONITOR_STALE_REGISTER,
    MONITOR_UNWRITTEN_READ,
    MONITOR_STRAY_WRITE,
    MONITOR_CALL_MISMATCH,
    MONITOR_GAVE_UP,   /* a queue pair has run out of retries */
    MONITOR_CORRUPTED, /* a NIC has let in a damaged packet. Cause: the packet */
    MONITOR_COUNT,
};

/* By enum monitor, and then NULL. */
extern const char *const monitor_names[];

/* Data: what the monitor says. */
struct trace_finding {
    uint64_t monitor;
};

struct trace_event {
    event_id id;
    event_id cause;
    picoseconds time;
    uint32_t rank;
    enum trace_kind kind;
    const void *data; /* bytes, or text without a final zero; it lasts until the next event */
    uint32_t data_bytes;

    /* Only as many fields as the kind has are set. */
    union {
        uint64_t fields[TRACE_MAX_FIELDS];
        struct trace_program program;
        struct trace_word word;     /* TRACE_READ_WORD, TRACE_WRITE_WORD */
        struct trace_buffer buffer; /* TRACE_ALLOCATE, TRACE_RELEASE */
        struct trace_memory memory; /* TRACE_READ_MEMORY, TRACE_WRITE_MEMORY */
        struct trace_fill fill;
        struct trace_call call;
        struct trace_timing timing;
        struct trace_loopback loopback;
        struct trace_hold hold;
        struct trace_wrong wrong;
        struct trace_verdict verdict;
        struct trace_call_end call_end;
        struct trace_limits limits; /* TRACE_RESET, TRACE_LIMITS */
        struct trace_move move;
        struct trace_move_end move_end;
        struct trace_message message; /* TRACE_MESSAGE, TRACE_NOTIFICATION */
        struct trace_packet packet;
        struct trace_sequence sequence;
        struct trace_rx_fill rx_fill;
        struct trace_rx_status rx_status;
        struct trace_stream_out stream_out;
        struct trace_finding finding;
        struct trace_fabric fabric;
    };
};

enum trace_data {
    TRACE_NO_DATA,
    TRACE_BYTES,
    TRACE_TEXT,
};

struct trace_schema {
    const char *name;
    const char *group; /* a wider name to filter by */
    const char *const *fields;
    uint32_t field_count;
    enum trace_data data;
    bool is_request;
};

/* By enum trace_kind. */
extern const struct trace_schema trace_schemas[TRACE_KIND_COUNT];

#endif
