/* Makes up moves for players, with the tables and the data that those work on. */
#ifndef TESTS_SUPPORT_RANDOM_MOVES_H
#define TESTS_SUPPORT_RANDOM_MOVES_H

#include "tests/support/player.h"

enum {
    DATA_BYTES = 0x20000 /* the rx buffers come after these */
};

bool happens(struct random *random, uint32_t one_in);

/* The communicator, the arithmetic and the rx buffers; some of them wrong. */
void write_random_tables(struct card *card, struct random *random);

/* Bytes that make zeros, subnormals, infinities and NaNs are far more likely than others. */
void fill_with_edge_bytes(uint8_t *bytes, size_t count, struct random *random);
void fill_memories(struct card *card, struct random *random);

/* A local move, or a send and the receive that goes with it. */
void add_random_moves(const struct bench *bench, struct random *random);

#endif
