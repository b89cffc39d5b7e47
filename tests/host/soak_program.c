/*
 * One of two ranks that keep a server busy: soak_program ROUNDS ENDING [MIB]
 *
 * A round has ten calls on buffers of its own, and one of them is a mistake. ENDING is `well`, or
 * `stuck` to wait in a call until it is killed. It first allocates MIB, so that its buffers lie
 * higher.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cclo.h>

enum {
    RANKS = 2,
    SHORT_COUNT = 16,
    MOST_COUNT = 1024,
    MIB = 1024 * 1024,
};

static void check(const struct cclo *cclo, enum cclo_status status)
{
    if (status != CCLO_OK) {
        fprintf(stderr, "%s: %s\n", cclo_status_text(status), cclo_error(cclo));
        exit(EXIT_FAILURE);
    }
}

static struct cclo_buffer *make_buffer(struct cclo *cclo, size_t count, enum cclo_place place)
{
    struct cclo_buffer *buffer = NULL;

    check(cclo, cclo_buffer_create(cclo, CCLO_INT32, count, place, &buffer));
    return buffer;
}

/* `stray` is the rank's own, and nothing writes it: to copy from it is a finding. */
static void make_calls(struct cclo *cclo, struct cclo_buffer *source, struct cclo_buffer *result,
                       const struct cclo_buffer *stray, uint32_t count)
{
    struct cclo_comm *const world = cclo_world(cclo);
    const uint32_t peer = 1 - cclo_comm_rank(world);

    check(cclo, cclo_nop(cclo, NULL));
    check(cclo, cclo_copy(cclo, stray, result, SHORT_COUNT, NULL));
    check(cclo, cclo_send(world, source, SHORT_COUNT, peer, 0, NULL));
    check(cclo, cclo_recv(world, result, SHORT_COUNT, peer, 0, NULL));
    check(cclo, cclo_barrier(world, NULL));
    check(cclo, cclo_bcast(world, result, SHORT_COUNT, 1, NULL));
    check(cclo, cclo_allgather(world, source, result, count / RANKS, NULL));
    check(cclo, cclo_alltoall(world, source, result, count / RANKS, NULL));
    check(cclo, cclo_reduce(world, source, result, count, CCLO_MAX, 0, NULL));
    check(cclo, cclo_allreduce(world, source, result, count, CCLO_SUM, NULL));
}

/* The counts lie on both sides of the eager limit. */
static void play_round(struct cclo *cclo, const struct cclo_buffer *stray, uint32_t round)
{
    const uint32_t count = MOST_COUNT >> (round % 5);
    const enum cclo_place place = round % 2 ? CCLO_HOST_MEMORY : CCLO_CARD_MEMORY;
    struct cclo_buffer *const source = make_buffer(cclo, count, place);
    struct cclo_buffer *const result = make_buffer(cclo, count, place);
    const int32_t values[MOST_COUNT] = {(int32_t)round + 1};
    int32_t sum = 0;

    check(cclo, cclo_buffer_write(source, 0, values, count));
    make_calls(cclo, source, result, stray, count);
    check(cclo, cclo_buffer_read(result, 0, &sum, 1));
    if (sum != RANKS * values[0]) {
        fprintf(stderr, "round %u: the sum is %d\n", round, sum);
        exit(EXIT_FAILURE);
    }
    cclo_buffer_destroy(source);
    cclo_buffer_destroy(result);
}

/* Real cards cannot, so the server warns of an erratum. */
static void send_to_self(struct cclo *cclo, const struct cclo_buffer *source)
{
    struct cclo_comm *const world = cclo_world(cclo);
    struct cclo_buffer *const result = make_buffer(cclo, SHORT_COUNT, CCLO_CARD_MEMORY);

    check(cclo, cclo_send(world, source, SHORT_COUNT, cclo_comm_rank(world), 0, NULL));
    check(cclo, cclo_recv(world, result, SHORT_COUNT, cclo_comm_rank(world), 0, NULL));
    cclo_buffer_destroy(result);
}

/* It leaves the peer a message that nobody takes, and the address of a buffer that never fills. */
static void get_stuck(struct cclo *cclo)
{
    struct cclo_comm *const world = cclo_world(cclo);
    struct cclo_buffer *const buffer = make_buffer(cclo, MOST_COUNT, CCLO_CARD_MEMORY);
    const uint32_t peer = 1 - cclo_comm_rank(world);
    struct cclo_request *request = NULL;

    check(cclo, cclo_send(world, buffer, SHORT_COUNT, peer, 0, NULL));
    check(cclo, cclo_recv(world, buffer, MOST_COUNT, peer, 1,
                          &(struct cclo_options){.request = &request}));
    cclo_test(request);
    printf("in a call\n");
    fflush(stdout);
    check(cclo, cclo_wait(request));
}

int main(int argc, char **argv)
{
    struct cclo *cclo = NULL;

    if (argc < 3) {
        return EXIT_FAILURE;
    }
    const enum cclo_status opening = cclo_open(NULL, &cclo);

    check(cclo, opening);
    const struct cclo_buffer *const stray = make_buffer(cclo, SHORT_COUNT, CCLO_CARD_MEMORY);

    if (argc > 3) {
        make_buffer(cclo, strtoul(argv[3], NULL, 10) * MIB / sizeof(int32_t), CCLO_CARD_MEMORY);
    }
    send_to_self(cclo, stray);
    for (uint32_t round = 0; round < strtoul(argv[1], NULL, 10); round++) {
        play_round(cclo, stray, round);
    }
    if (strcmp(argv[2], "stuck") == 0) {
        get_stuck(cclo);
    }
    return cclo_close(cclo) == CCLO_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
