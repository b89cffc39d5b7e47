#include "sim/server/door.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stddef.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BREATHER_MS = 2
};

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

/* Another thread may take the spare's place first. The connection then waits, and so do we. */
static bool turn_away(struct door *door)
{
    door_close(door);
    const int connection = accept4(door->listener, NULL, NULL, SOCK_CLOEXEC);

    if (connection >= 0) {
        close(connection);
    } else {
        poll(NULL, 0, BREATHER_MS);
    }
    door->spare = take_spare();
    return connection >= 0;
}

int door_admit(struct door *door)
{
    if (door->spare < 0) {
        door->spare = take_spare();
    }
    const int connection = accept4(door->listener, NULL, NULL, SOCK_CLOEXEC);
    const int cause = errno;
    const bool is_short = connection < 0 && (cause == EMFILE || cause == ENFILE);
    const bool is_news = is_short && (turn_away(door) || !door->was_short);

    door->was_short = is_short;
    errno = is_news ? cause : EAGAIN;
    return connection;
}
