/*
 * A small cluster that is set up as a driver would, and the hosts' requests to it, taken from a
 * fuzzer's bytes. A zero byte always gives a sound choice.
 */
#ifndef TESTS_FUZZ_CARDS_H
#define TESTS_FUZZ_CARDS_H

#include "sim/access.h"
#include "traces/varint.h"
#include "traces/writer.h"

/* In exchange memory. */
enum {
    WORLD_AT = 0x400,
    ARITHS_AT = 0x600,
    ARITH_BYTES = 0x40,
    ARITH_COUNT = 4,
};

struct cards {
    struct cursor input;
    struct cluster *cluster;
    struct card_observer observer;
    const char *trace_path; /* where to record them, or NULL */
    struct trace_writer *trace;
    uint64_t findings;
    uint64_t events_left;
    uint32_t largest_count; /* that was chosen */
};

/* Once the input has ended, these give 0 and the usual. */
uint32_t choose_below(struct cards *cards, uint32_t bound);
uint32_t choose_word(struct cards *cards, uint32_t usual);

uint32_t choose_rank(struct cards *cards);
uint32_t choose_count(struct cards *cards);
uint32_t choose_arith(struct cards *cards);
uint32_t choose_offset(struct cards *cards); /* in exchange memory */
uint64_t choose_address(struct cards *cards);

/* Begins on the input. Its first bytes choose the cluster, which the caller may still change. */
struct cluster_config cards_begin(struct cards *cards, const uint8_t *bytes, size_t length);
void cards_open(struct cards *cards, const struct cluster_config *config);

/* Lets the cards come to rest, explains any hang, and frees them. */
void cards_close(struct cards *cards);

/* False once the input has ended, the cards have halted, or they have had their share of work. */
bool cards_go_on(const struct cards *cards);

void cards_run(struct cards *cards, uint64_t events);

/* Any request but a call. */
void cards_make_request(struct cards *cards);

#endif
