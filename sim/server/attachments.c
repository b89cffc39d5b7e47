/* Lets local programs in, reads their requests, and sees them off. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/server/attachment.h"

enum {
    PROGRAMS_PER_TURN = 64,
    REQUESTS_PER_TURN = 256,
};

static bool watch(const struct server *server, int descriptor, struct attachment *attachment)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = attachment};

    return epoll_ctl(server->local_events, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

bool server_listen(struct server *server, const char *name, struct error *error)
{
    struct link_address address;

    if (!link_address_of("cclosim", name, &address, error)) {
        return false;
    }
    server->local_events = epoll_create1(EPOLL_CLOEXEC);
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    server->door = door_open(listener);
    return (server->local_events >= 0 && listener >= 0 &&
            bind(listener, (const struct sockaddr *)&address.socket, address.length) == 0 &&
            listen(listener, SOMAXCONN) == 0 && watch(server, listener, NULL)) ||
           FAIL(error, "cannot listen for local programs as %s: %s", name, strerror(errno));
}

/* A program has one request open at a time, so there is always room for the reply. */
void attachment_reply(struct attachment *attachment, const struct link_reply *reply)
{
    attachment->held = HELD_NOTHING;
    if (!link_send(attachment->connection, reply, sizeof *reply, -1, MSG_DONTWAIT)) {
        attachment->is_broken = true;
    }
}

static void tell_of_refusal(const struct server *server)
{
    server_note(server, NOTE_WARNING, EVERY_RANK, "a program is turned away: %s", strerror(errno));
}

void attachments_admit(struct server *server, int connection)
{
    if (!link_is_own_user(connection)) {
        server_note(server, NOTE_WARNING, EVERY_RANK, "another user's program is turned away");
        close(connection);
        return;
    }
    struct attachment *const attachment = calloc(1, sizeof *attachment);

    if (!attachment || !watch(server, connection, attachment)) {
        tell_of_refusal(server);
        close(connection);
        free(attachment);
        return;
    }
    *attachment = (struct attachment){
        .server = server, .next = server->attachments, .connection = connection};
    server->attachments = attachment;
}

static void admit(struct server *server)
{
    const int connection = door_admit(&server->door);

    if (connection >= 0) {
        attachments_admit(server, connection);
    } else if (errno != EAGAIN) {
        tell_of_refusal(server);
    }
}

static void tell_of_death(const struct attachment *attachment)
{
    const struct station *const station = attachment->station;

    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        const struct call_queue *const queue = &station->calls[controller];

        if (attachment->has_started[controller] && queue->is_running) {
            server_note(attachment->server, NOTE_WARNING, station->rank,
                        "rank %u: process %d has gone in the middle of its %s", station->rank,
                        attachment->process, operation_name(queue->running.operation));
        }
    }
}

static void leave_station(struct attachment *attachment)
{
    struct station *const station = attachment->station;

    attachment->is_broken = true;
    attachment->held = HELD_NOTHING;
    if (!station) {
        return;
    }
    tell_of_death(attachment);
    sharing_end_all(attachment);
    munmap(attachment->window, LINK_WINDOW_BYTES);
    programs_note_disconnection(station, attachment->client.connection);
    station->attachment = NULL;
    attachment->station = NULL;
}

/* Returns false once no request is waiting. */
static bool serve_request(struct attachment *attachment)
{
    struct local_command command = {.attachment = attachment,
                                    .station = attachment->station,
                                    .cluster = attachment->server->cluster};
    const ssize_t received =
        link_receive(attachment->connection, &command.request, sizeof command.request,
                     &command.memory, MSG_DONTWAIT | MSG_TRUNC);

    if (received < 0 && errno == EAGAIN) {
        return false;
    }
    if (received > 0 && attachment->held == HELD_NOTHING) {
        command.length = (size_t)received;
        local_carry_out(&command);
    } else {
        attachment->is_broken = true;
    }
    if (command.memory >= 0) {
        close(command.memory);
    }
    return !attachment->is_broken;
}

static void serve(struct attachment *attachment)
{
    for (uint32_t served = 0;
         served < REQUESTS_PER_TURN && !attachment->is_broken && serve_request(attachment);
         served++) {
    }
    if (attachment->is_broken) {
        leave_station(attachment);
    }
}

bool attachments_vacate(struct station *station)
{
    if (station->attachment) {
        struct pollfd item = {.fd = station->attachment->connection, .events = POLLRDHUP};

        while (station->attachment && poll(&item, 1, 0) > 0) {
            serve(station->attachment);
        }
    }
    return !station->attachment;
}

void attachments_detach(struct station *station)
{
    if (!attachments_vacate(station)) {
        leave_station(station->attachment);
    }
}

static void drop_broken(struct server *server)
{
    for (struct attachment **link = &server->attachments; *link;) {
        struct attachment *const attachment = *link;

        if (attachment->is_broken) {
            leave_station(attachment);
            *link = attachment->next;
            epoll_ctl(server->local_events, EPOLL_CTL_DEL, attachment->connection, NULL);
            close(attachment->connection);
            free(attachment);
        } else {
            link = &attachment->next;
        }
    }
}

void attachments_serve(struct server *server)
{
    struct epoll_event events[PROGRAMS_PER_TURN];
    const int count = epoll_wait(server->local_events, events, PROGRAMS_PER_TURN, 0);

    for (int index = 0; index < count; index++) {
        if (events[index].data.ptr) {
            serve(events[index].data.ptr);
        } else {
            admit(server);
        }
    }
}

void attachments_advance(struct server *server)
{
    waits_answer(server);
    drop_broken(server);
}

wall_ns attachments_next_deadline(const struct server *server)
{
    wall_ns deadline = NEVER;

    for (const struct attachment *each = server->attachments; each; each = each->next) {
        deadline = min64(deadline, each->is_broken ? 0 : waits_next_deadline(each));
    }
    return deadline;
}

bool attachment_is_of_libcclo(const struct station *station)
{
    return station->attachment && station->attachment->has_met;
}

bool attachment_may_go_on(const struct station *station)
{
    return station->attachment && !station->attachment->is_blocked;
}

bool attachment_awaits_next_program(const struct station *station)
{
    return station->attachment && station->attachment->held == HELD_MEETING;
}

void attachments_close(struct server *server)
{
    for (struct attachment *each = server->attachments; each; each = each->next) {
        each->is_broken = true;
    }
    drop_broken(server);
    door_close(&server->door);
    if (server->door.listener >= 0) {
        close(server->door.listener);
    }
    if (server->local_events >= 0) {
        close(server->local_events);
    }
}
