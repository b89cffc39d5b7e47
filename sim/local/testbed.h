/* A cluster with a host for each card, all in this process and all deterministic. */
#ifndef SIM_LOCAL_TESTBED_H
#define SIM_LOCAL_TESTBED_H

#include "sim/findings.h"
#include "sim/local/host.h"

#define HOST_BARRIER_TIME (10000 * PS_PER_NS)

struct sent_message {
    uint32_t destination;
    enum message_type type;
    uint32_t bytes; /* without the header */
};

struct sent_log {
    struct sent_message *messages;
    size_t count;
    size_t capacity;
};

struct testbed {
    struct cluster *cluster;
    struct host *hosts;
    struct card_observer observer;
    struct timer barrier;

    enum cclo_status failure;
    char *hang; /* the explanation, once there has been one */
    struct findings findings;
    errata_set errata;     /* those that have been predicted */
    struct sent_log *sent; /* for each rank, if asked for */
};

/* Returns NULL when out of memory. */
struct testbed *testbed_create(const struct cluster_config *config, bool logs_messages);
void testbed_destroy(struct testbed *testbed);

/*
 * Runs the program on every host until all have ended and nothing moves, so two of these in a row
 * have a host barrier of 10 us between them. Returns CCLO_OK, CCLO_HANG, CCLO_NO_MEMORY, or
 * CCLO_HALTED, whose cause is in the cluster's runtime. After a failure, programs still run, so
 * that they can clean up, but their waits fail at once.
 */
enum cclo_status testbed_run(struct testbed *testbed, host_program *program, void *argument);

/*
 * A kernel may wait for what a later program does. Call this when none will come: one that still
 * waits has hung. Returns as testbed_run does.
 */
enum cclo_status testbed_check_kernels(struct testbed *testbed);

/* After a hang, and once the programs have cleaned up: lets new ones run on the same cards. */
void testbed_recover(struct testbed *testbed);

#endif
