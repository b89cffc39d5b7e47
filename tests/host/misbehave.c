/* A rank that goes wrong, or only looks so, in the way that its argument names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cclo.h>

enum {
    COUNT = 16,
    LONG_COUNT = 4096,
    LONGER_THAN_A_HANG_US = 1300 * 1000,
    LONGER_THAN_A_BRIEF_PAUSE_US = 700 * 1000,
};

static enum cclo_status exchange_with_wrong_tag(struct cclo_comm *world, struct cclo_buffer *buffer)
{
    return cclo_comm_rank(world) == 0 ? cclo_send(world, buffer, COUNT, 1, 6, NULL)
                                      : cclo_recv(world, buffer, COUNT, 0, 7, NULL);
}

/* Both start a recv, and compute before they send. */
static enum cclo_status exchange_slowly(struct cclo_comm *world, struct cclo_buffer *buffer)
{
    const uint32_t peer = 1 - cclo_comm_rank(world);
    struct cclo_request *request = NULL;

    cclo_recv(world, buffer, COUNT, peer, 0, &(struct cclo_options){.request = &request});
    usleep(LONGER_THAN_A_HANG_US);
    cclo_send(world, buffer, COUNT, peer, 0, NULL);
    return cclo_wait(request);
}

/* Both send first, and too much to go eagerly. */
static enum cclo_status exchange_head_on(struct cclo_comm *world, struct cclo_buffer *buffer)
{
    const uint32_t peer = 1 - cclo_comm_rank(world);
    struct cclo_request *request = NULL;

    cclo_send(world, buffer, LONG_COUNT, peer, 0, &(struct cclo_options){.request = &request});
    return cclo_recv(world, buffer, LONG_COUNT, peer, 0, NULL);
}

static enum cclo_status wait_to_be_killed(struct cclo_comm *world, struct cclo_buffer *buffer)
{
    struct cclo_request *request = NULL;

    cclo_recv(world, buffer, LONG_COUNT, 0, 0, &(struct cclo_options){.request = &request});
    cclo_test(request);
    printf("in a call\n");
    fflush(stdout);
    return cclo_wait(request);
}

/* Rank 0 prints the cycles for which it has waited. */
static enum cclo_status send_late(struct cclo *cclo, struct cclo_buffer *buffer)
{
    struct cclo_comm *const world = cclo_world(cclo);

    if (cclo_comm_rank(world) == 1) {
        usleep(LONGER_THAN_A_BRIEF_PAUSE_US);
        return cclo_send(world, buffer, LONG_COUNT, 0, 0, NULL);
    }
    const enum cclo_status status = cclo_recv(world, buffer, LONG_COUNT, 1, 0, NULL);

    printf("%u\n", cclo_last_timing(cclo).cycles);
    return status;
}

static enum cclo_status misbehave(struct cclo *cclo, const char *way)
{
    struct cclo_buffer *buffer = NULL;

    cclo_buffer_create(cclo, CCLO_INT32, LONG_COUNT, CCLO_CARD_MEMORY, &buffer);
    cclo_buffer_write(buffer, 0, (int32_t[LONG_COUNT]){0}, LONG_COUNT);
    if (strcmp(way, "wrong-tag") == 0) {
        return exchange_with_wrong_tag(cclo_world(cclo), buffer);
    }
    if (strcmp(way, "head-on") == 0) {
        return exchange_head_on(cclo_world(cclo), buffer);
    }
    if (strcmp(way, "late") == 0) {
        return cclo_sleep(cclo, 0.2 * cclo_comm_rank(cclo_world(cclo)));
    }
    if (strcmp(way, "late-send") == 0) {
        return send_late(cclo, buffer);
    }
    if (strcmp(way, "copy") == 0) {
        return cclo_copy(cclo, buffer, buffer, COUNT, NULL);
    }
    if (strcmp(way, "slow") == 0) {
        return exchange_slowly(cclo_world(cclo), buffer);
    }
    return strcmp(way, "wait") == 0 ? wait_to_be_killed(cclo_world(cclo), buffer) : CCLO_OK;
}

/* With this variable it looks like a program that has called MPI_Init. */
int MPI_Initialized(int *flag);

int MPI_Initialized(int *flag)
{
    *flag = getenv("HAS_STARTED_MPI") != NULL;
    return 0;
}

int main(int argc, char **argv)
{
    struct cclo *cclo = NULL;
    enum cclo_status status = cclo_open(NULL, &cclo);

    if (status == CCLO_OK && argc > 1) {
        status = misbehave(cclo, argv[1]);
    }
    if (status != CCLO_OK) {
        fprintf(stderr, "%s: %s\n", cclo_status_text(status), cclo_error(cclo));
    }
    cclo_close(cclo);
    return status == CCLO_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
