/* The `cclo_emu` process that hosts the cluster. */
#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/link/protocol.h"
#include "sim/cli/serve/emu.h"
#include "sim/server/door.h"

/* The watched descriptors: these two, and then the guests'. */
enum {
    WATCH_SIGNALS,
    WATCH_LISTENER,
    FIRST_GUEST,
};

struct guest {
    bool has_joined;
    struct emu_member member;
};

struct emu_host {
    struct emu_member self;
    bool has_left;
    bool has_failed; /* as far as the guests have been told */
    uint32_t port;
    struct server *server;
    struct door door;
    uint32_t watched_count;
    struct pollfd watched[SERVER_MAX_WATCHED];
    struct guest guests[SERVER_MAX_WATCHED]; /* beside their descriptors */
};

/* A guest that does not read loses messages, and holds nobody up. */
static void tell(int connection, enum emu_message kind, const char *text)
{
    char message[1 + EMU_LONGEST_TEXT];
    const size_t length = strnlen(text, EMU_LONGEST_TEXT);

    message[0] = (char)kind;
    memcpy(message + 1, text, length);
    send(connection, message, 1 + length, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* A note goes to the log of the rank that it is about, or to the host's if that rank has left. */
static void pass_on_note(void *context, enum note_level level, uint32_t rank, const char *text)
{
    const struct emu_host *const host = context;
    bool is_for_host = true;

    for (uint32_t index = FIRST_GUEST; index < host->watched_count; index++) {
        const struct guest *const guest = &host->guests[index];

        if (guest->has_joined && (rank == EVERY_RANK || rank == guest->member.rank)) {
            is_for_host = rank == EVERY_RANK;
            if (level <= guest->member.log_level) {
                tell(host->watched[index].fd, EMU_NOTE, text);
            }
        }
    }
    if (is_for_host && level <= host->self.log_level) {
        cli_say_lines("%s", text);
    }
}

static bool check_member(const struct emu_host *host, const struct emu_member *member,
                         struct error *error)
{
    const struct emu_member *const self = &host->self;

    if (member->ranks != self->ranks || member->stack != self->stack ||
        member->rank >= self->ranks) {
        return FAIL(error, "port %u is in use by a cluster with --worldsize %u and --comms %s",
                    host->port, self->ranks, stack_names[self->stack]);
    }
    if (member->revision != self->revision || member->enacted != self->enacted) {
        return FAIL(error, "port %u is in use by a cluster with another --revision or --enact",
                    host->port);
    }
    if (member->engines != self->engines) {
        return FAIL(error,
                    "port %u is in use by a cluster with another --engine, --plugin, --firmware or "
                    "--wave; all "
                    "ranks need the same",
                    host->port);
    }
    if (member->network != self->network) {
        return FAIL(error,
                    "port %u is in use by a cluster with another network or timing; all ranks need "
                    "the same",
                    host->port);
    }
    if (member->capture && member->capture != self->capture) {
        return FAIL(
            error,
            "port %u is in use by a cluster with no capture, or another; all ranks need the "
            "same --pcap options",
            host->port);
    }
    if (member->wants_trace && !self->wants_trace) {
        return FAIL(error,
                    "port %u is in use by a cluster that is not traced; all ranks need --trace",
                    host->port);
    }
    return true;
}

static const char *earlier_failure(const struct server_summary *summary)
{
    if (summary->halt_cause) {
        return summary->halt_cause;
    }
    return summary->failed_calls > 0
               ? "a stuck call was failed before this rank joined the cluster"
               : "an erratum or a finding failed the cluster before this rank joined it";
}

static bool admit(struct emu_host *host, uint32_t index, ssize_t received)
{
    struct guest *const guest = &host->guests[index];
    const struct emu_member *const member = &guest->member;
    const int connection = host->watched[index].fd;
    struct error error;

    if (received != sizeof *member || member->protocol != EMU_PROTOCOL) {
        error_set(&error, "port %u is in use by another version of cclo_emu", host->port);
    } else {
        guest->has_joined = check_member(host, member, &error) &&
                            server_open_rank(host->server, member->rank, member->loopback, &error);
    }
    if (!guest->has_joined) {
        tell(connection, EMU_REFUSED, error.text);
        return false;
    }
    server_tighten(
        host->server, member->fails_deadlocks, member->hang_timeout_ms,
        &(struct strictness){member->ignored, member->fails_on_errata, member->fails_on_findings});
    tell(connection, EMU_WELCOME, "");
    if (host->has_failed) {
        tell(connection, EMU_NOTE, earlier_failure(server_summary(host->server)));
        tell(connection, EMU_FAILED, "");
    }
    return true;
}

static void see_off(struct emu_host *host, uint32_t index)
{
    if (host->guests[index].has_joined) {
        server_close_rank(host->server, host->guests[index].member.rank);
    }
    close(host->watched[index].fd);
    host->watched_count--;
    host->watched[index] = host->watched[host->watched_count];
    host->guests[index] = host->guests[host->watched_count];
}

/* A guest speaks once, to join. Whatever comes after is its leaving. */
static void hear_guest(struct emu_host *host, uint32_t index)
{
    struct guest *const guest = &host->guests[index];

    if (!guest->has_joined) {
        const ssize_t received = recv(host->watched[index].fd, &guest->member, sizeof guest->member,
                                      MSG_DONTWAIT | MSG_TRUNC);

        if (received > 0 && admit(host, index, received)) {
            return;
        }
    }
    see_off(host, index);
}

static void accept_guest(struct emu_host *host)
{
    const int connection = door_admit(&host->door);

    if (connection < 0 && errno != EAGAIN) {
        cli_say("a rank is turned away: %s", strerror(errno));
    }
    if (connection < 0) {
        return;
    }
    if (host->watched_count == SERVER_MAX_WATCHED || !link_is_own_user(connection)) {
        close(connection);
        return;
    }
    host->guests[host->watched_count] = (struct guest){0};
    host->watched[host->watched_count++] = (struct pollfd){.fd = connection};
}

static void leave(struct emu_host *host)
{
    struct signalfd_siginfo information;

    if (read(host->watched[WATCH_SIGNALS].fd, &information, sizeof information) < 0 ||
        host->has_left) {
        return;
    }
    host->has_left = true;
    server_close_rank(host->server, host->self.rank);
    if (host->watched_count > FIRST_GUEST && host->self.log_level >= NOTE_VERBOSE) {
        cli_say("rank %u has left; its process hosts the cluster until the others have too",
                host->self.rank);
    }
}

static void spread_failure(struct emu_host *host)
{
    if (host->has_failed || !server_has_failed(host->server)) {
        return;
    }
    host->has_failed = true;
    for (uint32_t index = FIRST_GUEST; index < host->watched_count; index++) {
        tell(host->watched[index].fd, EMU_FAILED, "");
    }
}

static enum exit_status run(struct emu_host *host)
{
    struct error error;

    while (!host->has_left || host->watched_count > FIRST_GUEST) {
        if (!server_turn(host->server, host->watched, host->watched_count, &error)) {
            pass_on_note(host, NOTE_ERROR, EVERY_RANK, error.text);
            return EXIT_NO_ROOM;
        }
        spread_failure(host);
        for (uint32_t index = host->watched_count; index-- > FIRST_GUEST;) {
            if (host->watched[index].revents) {
                hear_guest(host, index);
            }
        }
        if (host->watched[WATCH_SIGNALS].revents) {
            leave(host);
        }
        if (host->watched[WATCH_LISTENER].revents) {
            accept_guest(host);
        }
    }
    return host->has_failed ? EXIT_FAILED : EXIT_OK;
}

/* Only this is tried again, as a process can make but one cluster with SystemC. */
static bool open_own_rank(struct emu_host *host, struct error *error)
{
    struct pollfd signals = {.fd = host->watched[WATCH_SIGNALS].fd, .events = POLLIN};

    for (uint32_t attempts = 1;
         !server_open_rank(host->server, host->self.rank, host->self.loopback, error); attempts++) {
        if (attempts == EMU_ATTEMPTS || poll(&signals, 1, EMU_RETRY_MS) > 0) {
            return false;
        }
    }
    return true;
}

static enum exit_status host_cluster(struct emu_host *host, const struct server_config *config,
                                     const struct serving_values *values)
{
    struct watching watching;
    struct error error;

    host->server = server_create(config, &error);
    if (!host->server || !open_own_rank(host, &error) ||
        !serving_start_records(host->server, values, &watching, &error)) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    serving_mention_stack(config->stack, host->self.log_level);
    const enum exit_status status = run(host);
    const bool is_finished = serving_finish(host->server, &watching);

    if (server_has_failed(host->server)) {
        return EXIT_FAILED;
    }
    return is_finished || status != EXIT_OK ? status : EXIT_NO_ROOM;
}

enum exit_status emu_host(const struct emu_member *self, struct server_config config,
                          const struct serving_values *values, int listener, int signals)
{
    struct engines *const engines = serving_open_engines(values, config.enacted);
    struct emu_host host = {
        .self = *self,
        .port = config.port,
        .watched_count = FIRST_GUEST,
        .watched = {[WATCH_SIGNALS] = {.fd = signals}, [WATCH_LISTENER] = {.fd = listener}},
    };

    if (!engines) {
        return EXIT_USAGE;
    }
    config.engines = engines;
    config.note = pass_on_note;
    config.context = &host;
    host.door = door_open(listener);
    const enum exit_status status = host_cluster(&host, &config, values);

    door_close(&host.door);
    server_destroy(host.server);
    return cli_close_engines(engines, status);
}
