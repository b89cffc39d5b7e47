/* The server's life, and its loop. */
#include <errno.h>
#include <stdlib.h>

#include "core/machine.h"
#include "host/device.h"
#include "sim/server/state.h"

enum {
    SOCKETS_PER_RANK = 5,
    ITEMS_PER_RANK = 3,
};

/* It aborts if it cannot have its two threads, or memory for a socket. */
static bool has_room_for_zeromq(uint32_t ranks)
{
    return machine_can_allocate(2 * machine_thread_bytes() + 2 * MIB + ranks * 256 * KIB);
}

struct server *server_create(const struct server_config *config, struct error *error)
{
    struct cluster_config cluster = cluster_default_config(config->ranks);
    struct server *const server =
        calloc(1, sizeof *server + config->ranks * sizeof(struct station));

    if (!server) {
        error_set(error, "out of memory");
        return NULL;
    }
    if (config->network) {
        cluster.fabric = config->network->fabric;
        cluster.card.timing = config->network->card.timing;
        cluster.algorithm = config->network->algorithm;
    }
    cluster_fit_world(&cluster);
    cluster.card.stack = config->stack;
    cluster.card.numbers_own_block = true;
    cluster.card.revision = config->revision;
    cluster.card.enacted = config->enacted;
    cluster.engines = config->engines;
    server->config = *config;
    server->observer = log_observer();
    server->door = (struct door){.listener = -1, .spare = -1};
    server->local_events = -1;
    server->program = 1;
    server->next_watch = NEVER;
    server->next_flush = NEVER;
    server->polls_since = NEVER;
    server->cluster = cluster_create(&cluster, &server->observer);
    server->items =
        calloc(ITEMS_PER_RANK * config->ranks + 1 + SERVER_MAX_WATCHED, sizeof *server->items);
    server->zmq = has_room_for_zeromq(config->ranks) ? zmq_ctx_new() : NULL;
    if (!server->cluster || !server->items || !server->zmq) {
        error_set(error, "out of memory or descriptors");
        server_destroy(server);
        return NULL;
    }
    /* Closing is done in the background, so leave room for sockets that are on their way out. */
    zmq_ctx_set(server->zmq, ZMQ_MAX_SOCKETS, (int)(4 * SOCKETS_PER_RANK * config->ranks) + 256);
    for (uint32_t rank = 0; rank < config->ranks; rank++) {
        server->stations[rank].server = server;
        server->stations[rank].card = server->cluster->cards[rank];
        server->stations[rank].rank = rank;
    }
    return server;
}

void server_destroy(struct server *server)
{
    if (!server) {
        return;
    }
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        server_close_rank(server, rank);
    }
    attachments_close(server);
    if (server->zmq) {
        zmq_ctx_term(server->zmq);
    }
    cluster_destroy(server->cluster);
    free(server->summary.findings.kept.items);
    free(server->items);
    free(server);
}

bool server_open_rank(struct server *server, uint32_t rank, bool loopback, struct error *error)
{
    struct station *const station = &server->stations[rank];

    if (station->is_open) {
        return FAIL(error, "rank %u is running already on port %u", rank,
                    server->config.port + rank);
    }
    if (!station_open(station, loopback, error)) {
        return false;
    }
    if (station->was_opened) {
        station_reprogram(station);
    }
    station->was_opened = true;
    return true;
}

void server_close_rank(struct server *server, uint32_t rank)
{
    if (server->stations[rank].is_open) {
        station_close(&server->stations[rank]);
    }
}

struct cluster *server_cluster(struct server *server)
{
    return server->cluster;
}

bool server_is_halted(const struct server *server)
{
    return server->cluster->runtime.is_halted;
}

static bool has_work(const struct server *server)
{
    if (server_is_halted(server)) {
        return !server->summary.halt_cause; /* it has yet to be told */
    }
    return !server->is_paused && !scheduler_is_idle(&server->cluster->runtime.scheduler);
}

/* -1 is until something happens. */
static long sleep_ms(const struct server *server)
{
    wall_ns deadline = min64(server->next_watch, server->next_flush);

    if (has_work(server)) {
        return 0;
    }
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        deadline = min64(deadline, calls_next_deadline(&server->stations[rank]));
    }
    deadline = min64(deadline, attachments_next_deadline(server));
    if (deadline == NEVER) {
        return -1;
    }
    return clip(divide_up(deadline - min64(deadline, server->now), NS_PER_MS), INT32_MAX);
}

/* A socket that is not there stands as descriptor -1, which poll ignores. */
static zmq_pollitem_t item_of(void *socket, int descriptor)
{
    return (zmq_pollitem_t){.socket = socket, .fd = descriptor, .events = ZMQ_POLLIN};
}

static bool await_input(struct server *server, struct pollfd *watched, uint32_t watched_count)
{
    zmq_pollitem_t *item = server->items;

    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        *item++ = item_of(server->stations[rank].monitor, -1);
        *item++ = item_of(server->stations[rank].commands, -1);
        *item++ = item_of(server->stations[rank].stream_in, -1);
    }
    *item++ = item_of(NULL, server->local_events);
    for (uint32_t index = 0; index < watched_count; index++) {
        item[index] = item_of(NULL, watched[index].fd);
    }
    const int count = (int)(item - server->items) + (int)watched_count;
    const bool ok = zmq_poll(server->items, count, sleep_ms(server)) >= 0 || errno == EINTR;

    for (uint32_t index = 0; index < watched_count; index++) {
        watched[index].revents = item[index].revents ? POLLIN : 0;
    }
    return ok;
}

static void serve_input(struct server *server)
{
    const zmq_pollitem_t *const items = server->items;

    /* Departures come first, because a reset on one rank looks at the clients of all. */
    for (size_t rank = 0; rank < server->config.ranks; rank++) {
        if (items[ITEMS_PER_RANK * rank].revents) {
            connections_track(&server->stations[rank]);
        }
    }
    for (size_t rank = 0; rank < server->config.ranks; rank++) {
        if (items[ITEMS_PER_RANK * rank + 1].revents) {
            commands_serve(&server->stations[rank]);
        }
        if (items[ITEMS_PER_RANK * rank + 2].revents) {
            streams_serve(&server->stations[rank]);
        }
    }
    if (items[ITEMS_PER_RANK * server->config.ranks].revents) {
        attachments_serve(server);
    }
}

bool server_advance(struct server *server, struct error *error)
{
    struct runtime *const runtime = &server->cluster->runtime;

    pause_run_turn(server);
    halt_check(server);
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        calls_advance(&server->stations[rank]);
    }
    attachments_advance(server);
    pause_decide(server);
    if (runtime->is_halted) {
        server->next_watch = NEVER;
    } else if (!has_work(server)) {
        watchdog_check(server);
        pause_decide(server); /* it may have failed calls */
    }
    log_tend_trace(server);
    return !runtime->out_of_memory || FAIL(error, "out of memory");
}

bool server_turn(struct server *server, struct pollfd *watched, uint32_t watched_count,
                 struct error *error)
{
    assert(watched_count <= SERVER_MAX_WATCHED);
    if (!await_input(server, watched, watched_count)) {
        return FAIL(error, "cannot wait for requests: %s", zmq_strerror(errno));
    }
    server->now = machine_clock_ns();
    serve_input(server);
    return server_advance(server, error);
}

void server_tighten(struct server *server, bool fails_deadlocks, uint64_t hang_timeout_ms,
                    const struct strictness *strictness)
{
    uint64_t *const timeout = &server->config.hang_timeout_ms;

    server->config.fails_deadlocks |= fails_deadlocks;
    server->config.strictness.fails_on_errata |= strictness->fails_on_errata;
    server->config.strictness.fails_on_findings |= strictness->fails_on_findings;
    server->config.strictness.ignored |= strictness->ignored;
    if (hang_timeout_ms > 0 && (*timeout == 0 || hang_timeout_ms < *timeout)) {
        *timeout = hang_timeout_ms;
    }
}
