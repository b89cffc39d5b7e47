#include "sim/server/door.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/socket.h>
#include <unistd.h>

/* It is an open file of its own, so that it helps when the whole machine has run out too. */
static int take_spare(void)
{
    return open("/", O_PATH | O_CLOEXEC);
}

struct door door_open(int listener)
{
    return (struct door){.listener = listener, .spare = take_spare()};
}

void door_close(struct door *door)
{
    if (door->spare >= 0) {
        close(door->spare);
        door->spare = -1;
    }
}

static void turn_away(struct door *door)
{
    door_close(door);
    const int connection = accept4(door->listener, NULL, NULL, SOCK_CLOEXEC);

    if (connection >= 0) {
        close(connection);
    }
    door->spare = take_spare();
}

int door_admit(struct door *door)
{
    const int connection = accept4(door->listener, NULL, NULL, SOCK_CLOEXEC);
    const int cause = errno == EINTR || errno == ECONNABORTED ? EAGAIN : errno;

    if (connection < 0 && (cause == EMFILE || cause == ENFILE)) {
        turn_away(door);
    }
    errno = cause;
    return connection;
}
