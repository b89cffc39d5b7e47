/* What each rank sent to each other one, as a capture or a trace has it, in terms that both share.
 */
#ifndef SIM_CAPTURE_TRAFFIC_H
#define SIM_CAPTURE_TRAFFIC_H

#include "core/array.h"
#include "model/message.h"
#include "net/capture/address.h"
#include "traces/reader.h"

/* What need not agree between two runs is 0. */
struct sent_message {
    enum message_type type;
    uint32_t count;
    uint32_t tag;
    uint32_t sequence;
    uint32_t stream;
    uint64_t place; /* its frame or event */
};

struct sent_messages {
    ARRAY_OF(struct sent_message) each;
};

/* The firmware's address messages overtake the data plane's, so timing decides how the two mix. */
enum strand {
    STRAND_DATA,
    STRAND_ADDRESSES,
    STRAND_COUNT,
};

struct traffic_counts {
    uint64_t messages;
    uint64_t packets; /* of data, with resends */
    uint64_t resends;
    uint64_t naks;    /* RNR too */
    uint64_t missing; /* packet numbers that a capture never shows */
    int64_t first_ns; /* of those packets */
    int64_t last_ns;
};

struct rank_pair {
    uint32_t source;
    uint32_t destination;
};

struct route {
    struct rank_pair ranks; /* first, for the search tree */
    struct sent_messages strands[STRAND_COUNT];
    struct traffic_counts counts;
    bool is_heard; /* a capture has some frame that went this way, if only an ACK */
    bool starts_in_mid_message;
    event_id latest_sent; /* of a trace: the latest message to have reached the wire */
};

enum rank_basis {
    BASIS_NONE,
    BASIS_OPTION,
    BASIS_HEADERS,
    BASIS_OTHER_FILE,
    BASIS_ASSUMED,
};

struct host {
    struct ip_address address; /* first, for comparing */
    uint32_t rank;
    enum rank_basis basis;

    /* Its headers give its rank in a communicator, which need not be the world. */
    bool has_source;
    bool has_doubtful_source;
    uint32_t source;
};

struct hosts {
    ARRAY_OF(struct host) each;
};

/* A zeroed one is empty. */
struct traffic {
    const char *name;
    bool is_capture;
    bool is_complete;
    uint64_t runs; /* of a trace */
    struct hosts hosts;
    ARRAY_OF(struct route *) routes;
    void *by_ranks; /* a search tree */
};

/* Makes it if need be. Returns NULL when out of memory. */
struct route *traffic_route(struct traffic *traffic, struct rank_pair ranks);

/* Gives false when out of memory. */
bool route_add(struct route *route, const struct sent_message *message);

struct sent_message sent_message_of(const struct header *header, uint64_t place);
void traffic_counts_add(struct traffic_counts *sum, const struct traffic_counts *more);

/* NULL if there is none. */
struct host *hosts_find(const struct hosts *hosts, const struct ip_address *address);

void traffic_sort(struct traffic *traffic);
void traffic_free(struct traffic *traffic);

/* A `run` of 0 is all. Gives false when out of memory. */
bool traffic_read_trace(struct traffic *traffic, struct trace_reader *reader, uint64_t run);

#endif
