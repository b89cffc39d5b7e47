/*
 * The local link, over pairs of sockets with no address. See server_rig.h for the script. P is one
 * of four programs, which connects if it has not. With P + 4, the server has no turn before the
 * next line.
 *
 *   qP NUMBERS  a request: its kind, index, in_host, address, bytes, value, and a call's words
 *   mP NUMBERS  the same with sealed memory; uP, with unsealed; hP, with too little
 *   bP BYTES    any packet      -P  the program goes      tN  N tenths of a second pass
 *   rR          rank R is closed, or opened again
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/link/protocol.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/server_rig.h"

enum {
    PROGRAMS = 4,
    NUMBERS = 18,
    MOST_MEMORY_BYTES = LINK_WINDOW_BYTES,
};

static struct link_request request_of(const struct script_line *line)
{
    char *const text = strndup((const char *)line->matter, line->length);
    char *next = text;
    uint64_t wide[NUMBERS];
    uint32_t word[NUMBERS];

    for (uint32_t index = 0; index < NUMBERS; index++) {
        wide[index] = strtoull(next, &next, 10);
        word[index] = (uint32_t)wide[index];
    }
    free(text);
    return (struct link_request){
        LINK_VERSION,
        word[0],
        word[1],
        word[2],
        wide[3],
        wide[4],
        wide[5],
        .words = {word[6], word[7], word[8], word[9], word[10], word[11], word[12], word[13],
                  word[14], wide[15], wide[16], wide[17]},
    };
}

/* Returns -1 if the verb asks for none. */
static int make_memory(uint8_t verb, uint64_t bytes)
{
    if (verb == 'q') {
        return -1;
    }
    const int memory = memfd_create("fuzz", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    const off_t size = clip(bytes, MOST_MEMORY_BYTES) / (verb == 'h' ? 2 : 1);
    const bool ok = ftruncate(memory, size) == 0 &&
                    (verb == 'u' || fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0);

    assert(ok);
    return memory;
}

static void connect_program(struct server *server, int *connection)
{
    int ends[2];

    if (*connection < 0) {
        const int status = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);

        assert(status == 0);
        *connection = ends[0];
        attachments_admit(server, ends[1]);
    }
}

static void disconnect(int *connection)
{
    if (*connection >= 0) {
        close(*connection);
        *connection = -1;
    }
}

static void send_request(int connection, const struct script_line *line)
{
    const struct link_request request = request_of(line);
    const int memory = make_memory(line->verb, request.bytes);

    link_send(connection, &request, sizeof request, memory, MSG_DONTWAIT);
    if (memory >= 0) {
        close(memory);
    }
}

/* A reply is whole, and a refusal gives its cause. */
static void check_replies(int *connection)
{
    struct link_reply reply;
    ssize_t received = -1;

    while (*connection >= 0 &&
           (received = recv(*connection, &reply, sizeof reply, MSG_DONTWAIT)) > 0) {
        assert(received == sizeof reply);
        assert((reply.status == CCLO_OK) == (reply.cause.text[0] == '\0'));
        assert(!reply.has_ended || reply.slot < CONTROLLER_COUNT);
    }
    if (received == 0) {
        disconnect(connection);
    }
}

static void toggle_rank(struct server *server, uint32_t rank)
{
    struct error error;

    if (server->stations[rank].is_open) {
        server_close_rank(server, rank);
    } else {
        server_open_rank(server, rank, true, &error);
    }
}

static void play(struct server_rig *rig, int *connection, const struct script_line *line)
{
    switch (line->verb) {
    case 'q':
    case 'm':
    case 'u':
    case 'h':
        connect_program(rig->server, connection);
        send_request(*connection, line);
        break;
    case 'b':
        connect_program(rig->server, connection);
        link_send(*connection, line->matter, line->length, -1, MSG_DONTWAIT);
        break;
    case '-':
        disconnect(connection);
        break;
    case 'r':
        toggle_rank(rig->server, line->subject % RIG_RANKS);
        break;
    default:
        break;
    }
    if (line->verb == 't' || !(line->subject & PROGRAMS)) {
        attachments_serve(rig->server);
        rig_turn(rig, line->verb == 't' ? line->subject % 16 * (100 * NS_PER_MS) : NS_PER_MS);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    int connections[PROGRAMS] = {-1, -1, -1, -1};
    struct server_rig rig;
    struct script_line line;

    rig_open(&rig, bytes, length);
    rig.server->local_events = epoll_create1(EPOLL_CLOEXEC);
    while (rig_next_line(&rig, &line)) {
        play(&rig, &connections[line.subject % PROGRAMS], &line);
        for (uint32_t program = 0; program < PROGRAMS; program++) {
            check_replies(&connections[program]);
        }
    }
    for (uint32_t program = 0; program < PROGRAMS; program++) {
        disconnect(&connections[program]);
    }
    rig_close(&rig);
    return 0;
}
