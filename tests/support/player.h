/* Firmware that issues a list of moves. Its dice fall alike on any engine that keeps its cycles. */
#ifndef TESTS_SUPPORT_PLAYER_H
#define TESTS_SUPPORT_PLAYER_H

#include "tests/support/engines.h"

enum {
    PLAYERS = 2,
    MOST_MOVES = 48,
    PLAYER_COMM = 0x1000, /* where their communicator is in exchange memory */
};

struct player {
    struct firmware interface;
    struct ports *ports;
    struct unit unit;
    struct random random;
    struct bench *bench;
    struct move moves[MOST_MOVES];
    uint32_t move_count;
    uint32_t issued;
    uint32_t in_flight;
    cycle next_issue;
    cycle reset_at;
    bool awaits_message;
    uint64_t good_moves;
};

/* For a card's config. Give the player its bench and its dice before it runs. */
struct firmware *player_create(struct ports *ports, const struct firmware_timing *timing,
                               const void *options);
struct player *player_of(const struct bench *bench, uint32_t card);

/* Adds to the bench's hash. */
void player_note(struct player *player, uint64_t what, cycle now);

/* Resets the data plane, and does not start it again. */
void player_reset(struct player *player);

#endif
