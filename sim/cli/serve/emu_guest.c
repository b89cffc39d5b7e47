/* A `cclo_emu` process whose card lives in another one. */
#include <errno.h>
#include <sys/socket.h>

#include "host/link/protocol.h"
#include "sim/cli/serve/emu.h"

enum {
    FAREWELL_MS = 2000
};

struct emu_guest {
    int connection;
    bool has_joined;
    bool has_failed;
    struct error *refusal;
};

/* Returns false when the host has closed the connection. */
static bool hear_host(struct emu_guest *guest)
{
    char message[1 + EMU_LONGEST_TEXT + 1];
    const ssize_t length = recv(guest->connection, message, sizeof message - 1, 0);

    if (length <= 0) {
        return false;
    }
    message[length] = '\0';
    guest->has_joined |= message[0] == EMU_WELCOME;
    guest->has_failed |= message[0] == EMU_FAILED;
    if (message[0] == EMU_REFUSED) {
        error_set(guest->refusal, "%s", message + 1);
    } else if (message[0] == EMU_NOTE) {
        cli_say_lines("%s", message + 1);
    }
    return true;
}

/* Waits for the host to have closed this rank's sockets, and hears its last words. */
static void take_leave(struct emu_guest *guest)
{
    struct pollfd host = {.fd = guest->connection, .events = POLLIN};

    shutdown(guest->connection, SHUT_WR);
    while (poll(&host, 1, FAREWELL_MS) > 0 && hear_host(guest)) {
    }
}

bool emu_guest(const struct emu_member *self, int connection, int signals, enum exit_status *status,
               struct error *error)
{
    struct emu_guest guest = {.connection = connection, .refusal = error};
    struct pollfd watched[] = {{.fd = signals, .events = POLLIN},
                               {.fd = connection, .events = POLLIN}};

    error_set(error, "the process that hosts the cluster does not admit this one");
    if (!link_is_own_user(connection) || send(connection, self, sizeof *self, MSG_NOSIGNAL) < 0) {
        return false;
    }
    while (poll(watched, ARRAY_LENGTH(watched), -1) >= 0 || errno == EINTR) {
        if (watched[0].revents) {
            take_leave(&guest);
            *status = guest.has_failed ? EXIT_FAILED : EXIT_OK;
            return true;
        }
        if (watched[1].revents && !hear_host(&guest)) {
            break;
        }
    }
    if (guest.has_joined) {
        cli_say("rank %u stops: the process that hosted the cluster has died", self->rank);
        *status = EXIT_FAILED;
    }
    return guest.has_joined;
}
