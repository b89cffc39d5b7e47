/*
 * Takes connections from a listening socket. One that finds no descriptor is closed: left waiting,
 * it would hang its program and wake the server without end.
 */
#ifndef SIM_SERVER_DOOR_H
#define SIM_SERVER_DOOR_H

struct door {
    int listener; /* or -1 */
    int spare;    /* a descriptor to give up for a moment, or -1 */
};

/* The listener stays the caller's. */
struct door door_open(int listener);
void door_close(struct door *door);

/* The connection, or -1. Then errno is EAGAIN if nobody was there, and otherwise the cause. */
int door_admit(struct door *door);

#endif
