#include "sim/cli/exec/relay.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "core/util.h"

enum {
    MOST_FINAL_READS = 1024, /* more than a pipe holds, and a limit if a writer has escaped us */
    HURRIED_MS = 500,
};

static bool await_room(const struct sink *sink)
{
    struct pollfd items[] = {{sink->descriptor, POLLOUT, 0}, {sink->stops, POLLIN, 0}};

    while (!sink->is_hurried && poll(items, ARRAY_LENGTH(items), -1) < 0 && errno == EINTR) {
    }
    return items[0].revents || poll(items, 1, HURRIED_MS) > 0;
}

/* A pipe that has room takes PIPE_BUF bytes without blocking. */
static void write_all(struct sink *sink, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length && sink->failure == 0;) {
        if (!await_room(sink)) {
            sink->failure = EINTR;
            return;
        }
        const ssize_t part = write(sink->descriptor, bytes + done, clip(length - done, PIPE_BUF));

        if (part < 0 && errno != EAGAIN && errno != EINTR) {
            sink->failure = errno;
        }
        done += part > 0 ? (size_t)part : 0;
    }
}

/* Passes on the first `length` bytes. Without a label they stay as they are. */
static void write_lines(struct relay *relay, size_t length)
{
    const size_t label_length = strlen(relay->label.text);
    char labelled[2 * RELAY_LINE_BYTES];
    char *next = labelled;

    for (const char *line = relay->line; line < relay->line + length;) {
        const size_t left = (size_t)(relay->line + length - line);
        const char *const end = memchr(line, '\n', left);
        const size_t bytes = end ? (size_t)(end - line) + 1 : left;

        next = mempcpy(mempcpy(next, relay->label.text, label_length), line, bytes);
        if (!end && label_length > 0) {
            *next++ = '\n';
        }
        line += bytes;
        if (bytes == left || next - labelled > RELAY_LINE_BYTES / 2) {
            write_all(relay->sink, labelled, (size_t)(next - labelled));
            next = labelled;
        }
    }
    relay->length -= length;
    memmove(relay->line, relay->line + length, relay->length);
}

static void close_source(struct relay *relay)
{
    write_lines(relay, relay->length);
    close(relay->source);
    relay->source = -1;
}

bool relay_pass(struct relay *relay)
{
    if (relay->source < 0) {
        return false;
    }
    const ssize_t count =
        read(relay->source, relay->line + relay->length, sizeof relay->line - relay->length);

    if (count <= 0) {
        if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
            close_source(relay);
        }
        return false;
    }
    relay->length += (size_t)count;
    const char *const last_end = memrchr(relay->line, '\n', relay->length);

    if (last_end) {
        write_lines(relay, (size_t)(last_end - relay->line) + 1);
    } else if (relay->length == sizeof relay->line) {
        write_lines(relay, relay->length);
    }
    return true;
}

void relay_end(struct relay *relay)
{
    for (unsigned reads = 0; reads < MOST_FINAL_READS && relay_pass(relay); reads++) {
    }
    if (relay->source >= 0) {
        close_source(relay);
    }
}
