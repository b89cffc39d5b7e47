/*
 * Takes the place of one rank's emulator, and replies at once: every call has ended when it is
 * first polled, and each read gets the next reply in the file replies-RANK. So ACCL's tests pass,
 * and spend no time on reporting failures.
 *
 * If $MOCK_RECORDS_PORT is the first port of a server, it passes requests on and writes that file.
 */
#include <stdbool.h>
#include <string.h>
#include <zmq.h>

#include "tests/bench/measure.h"

enum {
    READ_WORD = 0,
    READ_MEMORY = 2,
};

static long flag(char **argv, const char *name)
{
    while (argv[0] && strcmp(argv[0], name) != 0) {
        argv++;
    }
    if (!argv[0] || !argv[1]) {
        give_up("the mock needs -r RANK and -p PORT");
    }
    return strtol(argv[1], NULL, 10);
}

static void *open_socket(void *context, int type, long port)
{
    void *const socket = zmq_socket(context, type);
    char address[40];

    snprintf(address, sizeof address, "tcp://127.0.0.1:%ld", port);
    if (!socket || (type == ZMQ_REP ? zmq_bind : zmq_connect)(socket, address) != 0) {
        give_up(zmq_strerror(zmq_errno()));
    }
    return socket;
}

/* It parses no more than it must. */
static bool is_read(zmq_msg_t *request)
{
    static const char key[] = "\"type\"";
    const char *const text = zmq_msg_data(request);
    const char *const end = text + zmq_msg_size(request);
    const char *at = memmem(text, zmq_msg_size(request), key, strlen(key));

    while (at && at < end && (*at < '0' || *at > '9')) {
        at++;
    }
    return at && at < end && (*at - '0' == READ_WORD || *at - '0' == READ_MEMORY);
}

/* Each reply ends in a zero byte. */
static void record(void *driver, void *server, FILE *replies)
{
    zmq_msg_t message;

    zmq_msg_init(&message);
    while (zmq_msg_recv(&message, driver, 0) >= 0) {
        const bool is_kept = is_read(&message);

        if (zmq_msg_send(&message, server, 0) < 0 || zmq_msg_recv(&message, server, 0) < 0) {
            give_up(zmq_strerror(zmq_errno()));
        }
        if (is_kept) {
            fwrite(zmq_msg_data(&message), 1, zmq_msg_size(&message), replies);
            fputc('\0', replies);
            fflush(replies);
        }
        zmq_msg_send(&message, driver, 0);
    }
}

static void play(void *driver, FILE *replies)
{
    char *recorded = NULL;
    size_t capacity = 0;
    zmq_msg_t request;

    zmq_msg_init(&request);
    while (zmq_msg_recv(&request, driver, 0) >= 0) {
        const char *reply = "{\"status\":0}";

        if (is_read(&request)) {
            reply = getdelim(&recorded, &capacity, '\0', replies) > 0 ? recorded : "{\"status\":1}";
        }
        zmq_send(driver, reply, strlen(reply), 0);
    }
    free(recorded);
}

int main(int argc, char **argv)
{
    const char *const server_port = getenv("MOCK_RECORDS_PORT");
    const long rank = flag(argv, "-r");
    void *const context = zmq_ctx_new();
    void *const driver = open_socket(context, ZMQ_REP, flag(argv, "-p") + rank);
    char path[40];

    (void)argc;
    snprintf(path, sizeof path, "replies-%ld", rank);
    FILE *const replies = fopen(path, server_port ? "w" : "r");

    if (!replies) {
        give_up("the mock cannot open its replies");
    }
    if (server_port) {
        record(driver, open_socket(context, ZMQ_REQ, strtol(server_port, NULL, 10) + rank),
               replies);
    } else {
        play(driver, replies);
    }
    return fclose(replies) != 0;
}
