/* Requests and replies on the command socket of an emulator that speaks ACCL's protocol. */
#ifndef HOST_BACKENDS_EMULATOR_SOCKET_H
#define HOST_BACKENDS_EMULATOR_SOCKET_H

#include "host/backends/emulator_reply.h"
#include "host/device.h"

struct emulator_socket {
    void *context;
    void *requests;
    void *monitor;
    struct error address;
};

/* Waits until it has connected. Whether or not it succeeds, end with emulator_socket_close. */
bool emulator_socket_open(struct emulator_socket *socket, const char *host, uint32_t port,
                          uint64_t deadline, struct error *error);
void emulator_socket_close(struct emulator_socket *socket);

/* Fails if the emulator goes, or its reply is not of the form asked for. */
bool emulator_socket_ask(struct emulator_socket *socket, const char *request, size_t length,
                         struct emulator_reply *reply, struct error *error);

#endif
