/*
 * A server of two ranks with no ports, whose clock the caller moves. An input is a script: in each
 * line, the first character says what happens, the second to whom, and the rest is the matter.
 */
#ifndef TESTS_FUZZ_SERVER_RIG_H
#define TESTS_FUZZ_SERVER_RIG_H

#include "sim/server/state.h"

/*
 * The cards come configured, so that a short script can make calls. In exchange memory, the world
 * is at 256 and int32's arithmetic at 512. In both memories, buffers may lie below 32,768.
 */
enum {
    RIG_RANKS = 2
};

struct script_line {
    uint8_t verb;
    uint8_t subject;
    const uint8_t *matter;
    size_t length;
};

struct server_rig {
    struct server *server;
    const uint8_t *script; /* what is left of it */
    size_t length;
    uint32_t lines;
    uint32_t busy_turns;
    uint64_t warnings;
};

/* The rig must stay where it is until it is closed. */
void rig_open(struct server_rig *rig, const uint8_t *script, size_t length);
void rig_close(struct server_rig *rig);

/* Returns false at the end of the script, or once that has had its share of work. */
bool rig_next_line(struct server_rig *rig, struct script_line *line);

/* Lets so much of the machine's time pass, and finishes a turn. */
void rig_turn(struct server_rig *rig, wall_ns duration);

#endif
