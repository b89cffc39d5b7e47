/* What the files of the server share. */
#ifndef SIM_SERVER_STATE_H
#define SIM_SERVER_STATE_H

#include "sim/access.h"
#include "sim/kernel/kernels.h"
#include "sim/server/byte_array.h"
#include "sim/server/call_queue.h"
#include "sim/server/door.h"
#include "sim/server/server.h"
#include "traces/writer.h"

/* Readings of the machine's own clock. Simulated time never depends on them. */
typedef uint64_t wall_ns;

enum {
    EVENTS_PER_TURN = 20000, /* about a millisecond, so that a long call keeps nobody waiting */
    HELD_POLLS = 8,
    STREAM_IDS = 256,
    LOCAL_CONNECTION = -2, /* stands for a station's attachment among its connections */
};

struct held_poll {
    bool is_held;
    struct envelope envelope;
    uint32_t controller;
    wall_ns deadline;
};

enum explained {
    EXPLAINED_NOT_YET,
    EXPLAINED_AS_WAIT,
    EXPLAINED_AS_DEADLOCK,
};

struct connection {
    int descriptor; /* as the socket's monitor names it */
    int copy;       /* of it, which outlives ZeroMQ's; or -1 */
    bool is_copy_sure;
    bool has_called;
};

/* The latest time that a program used a rank. */
struct visit {
    uint64_t program;
    uint64_t arrived; /* as counts of the server's moments */
    uint64_t left;
    picoseconds arrival_time;
};

/* A call whose end has yet to go into the digest. Its number is 0 if there is none. */
struct ending {
    uint64_t number;
    picoseconds time;
};

/* What Coyote keeps beside a card, until that is reprogrammed. */
struct shell {
    uint32_t registers[CALL_REGISTER_BYTES / 4];
    uint32_t pending; /* a bit for each that has been written since the latest start */
    bool has_ip;
    uint32_t ip;
    uint64_t offloads;
    uint64_t syncs;
};

struct attachment;

/* One rank's sockets, and what is known of its clients. */
struct station {
    struct server *server;
    struct card *card;
    uint32_t rank;
    bool is_open;
    bool was_opened;

    void *commands;
    void *monitor;
    void *stream_out;
    void *stream_in; /* NULL with loopback, or a kernel plug-in */

    struct attachment *attachment; /* the local program that has the card, or NULL */
    struct shell shell;
    bool skips_count[CONTROLLER_COUNT]; /* its next call was started with that register unwritten */

    struct connection *connections; /* those that are open */
    uint32_t connection_count;
    struct visit visit;
    struct call_queue calls[CONTROLLER_COUNT];
    struct ending endings[CONTROLLER_COUNT];
    struct held_poll polls[HELD_POLLS];
    struct byte_array output[STREAM_IDS];

    cycle last_tick;
    wall_ns quiet_since;
    enum explained explained;
};

struct server {
    struct server_config config;
    struct card_observer observer;
    struct cluster *cluster;
    void *zmq;
    zmq_pollitem_t *items;
    struct door door; /* these two are for local programs, or -1 */
    int local_events; /* an epoll of the listener and the attachments */
    struct attachment *attachments;
    wall_ns now;
    wall_ns next_watch;
    wall_ns polls_since; /* since when only polls have been left, or NEVER */
    bool is_paused;
    uint64_t program; /* the number of the latest */
    uint64_t moments; /* orders arrivals and departures */
    uint64_t openings;
    struct server_summary summary;
    uint32_t recent_findings;
    bool has_told_overlap;

    struct trace_writer *trace;
    event_id flushed; /* the latest event that is on disk */
    wall_ns next_flush;
    bool has_lost_trace;

    struct station stations[];
};

static inline bool station_has_kernel(const struct station *station)
{
    return kernels_has(station->server->cluster->kernels, station->rank);
}

void server_note(const struct server *server, enum note_level level, uint32_t rank,
                 const char *format, ...) PRINTF_LIKE(4);

/* server.c: the part of a turn that follows the requests. It goes by `now`, and never sleeps. */
bool server_advance(struct server *server, struct error *error);

/* log.c */
struct card_observer log_observer(void);

/* Call it after each turn. It sets `next_flush`. */
void log_tend_trace(struct server *server);

/* Completes the digest. Nothing is traced from then on. */
void log_give_verdict(struct server *server, enum trace_status status);

/* halt.c. Tells of a halt, once. */
void halt_check(struct server *server);
void halt_fail_calls(struct station *station, struct call_queue *queue);

/* station.c */
bool station_open(struct station *station, bool loopback, struct error *error);
void station_close(struct station *station);
void station_fail_calls(struct station *station);
void station_reprogram(struct station *station);

/* attachments.c */
void attachments_admit(struct server *server, int connection); /* which it then owns */
void attachments_serve(struct server *server);
void attachments_advance(struct server *server);
wall_ns attachments_next_deadline(const struct server *server);
void attachments_detach(struct station *station);
void attachments_close(struct server *server);

/* Whether the station is free, once a program that has just gone has been seen off. */
bool attachments_vacate(struct station *station);

bool attachment_is_of_libcclo(const struct station *station);

/* Whether a local program has the card, and may yet start a call while its others are stuck. */
bool attachment_may_go_on(const struct station *station);

/* Whether one has opened the card, and waits for the other ranks to do so. */
bool attachment_awaits_next_program(const struct station *station);

/* connections.c */
void connections_track(struct station *station);
void connections_add(struct station *station, int descriptor);
struct connection *connections_find(const struct station *station, int descriptor);
void connections_forget(struct station *station, struct connection *connection);
void connections_forget_all(struct station *station);

/* programs.c */
void programs_note_disconnection(struct station *station, int descriptor);
bool programs_is_present(const struct station *station);
bool programs_has_gone(const struct station *station);

/* To be told of each call before it is queued. Returns whether its client is still connected. */
bool programs_note_call(struct station *station, uint32_t controller,
                        const struct call_words *words, struct client client);

/* commands.c */
void commands_serve(struct station *station);

/* calls.c */
bool calls_start(struct station *station, uint32_t controller, const struct call_words *words,
                 struct client client);
void calls_poll(struct station *station, uint32_t controller, struct envelope *envelope);
void calls_advance(struct station *station);
wall_ns calls_next_deadline(const struct station *station);

/* streams.c */
void streams_publish(struct station *station, uint8_t stream, const struct payload *data,
                     bool last);
void streams_serve(struct station *station);
void streams_discard(struct station *station);

/* pause.c. Both set `is_paused`. The first runs the cards for a turn, or until they are paused. */
void pause_run_turn(struct server *server);
void pause_decide(struct server *server);

/* watchdog.c: call it when nothing can move, or time is paused. It sets `next_watch`. */
void watchdog_check(struct server *server);

#endif
