/*
 * Takes connections from a listening socket. One that finds no descriptor is closed: left waiting,
 * it would hang its program and wake the server without end.
 */
#ifndef SIM_SERVER_DOOR_H
#define SIM_SERVER_DOOR_H

#include <stdbool.h>

struct door {
    int listener; /* or -1 */
    int spare;    /* a descriptor to give up for a moment, or -1 */
    bool was_short;
};

/* The listener stays the caller's. */
struct door door_open(int listener);
void door_close(struct door *door);

/* The connection, or -1. Then errno is a shortage that users should hear of, or else EAGAIN. */
int door_admit(struct door *door);

#endif
