/* A traced cluster with a kernel plug-in on every card, and in-process hosts. */
#ifndef TESTS_SUPPORT_KERNEL_RIG_H
#define TESTS_SUPPORT_KERNEL_RIG_H

#include "sim/engines.h"
#include "sim/recording.h"
#include "tests/support/puppet.h"

enum {
    PATIENCE = 2000,
    KERNEL_RECV_COUNT = 50,
};

struct kernel_rig {
    struct ranks ranks;
    struct engines *engines;
    struct cluster *cluster;
    struct trace_writer *trace;   /* rig.trace in the scratch folder */
    struct cclo_buffer *received; /* by start_recv_by_kernel */
};

/* That of the current test. */
extern struct kernel_rig rig;

void open_rig_on(const char *engine, const char *plugin, uint32_t ranks);
void open_puppets(uint32_t ranks);

/* Also checks that, however the kernels have behaved, the trace replays without them. */
void close_rig(void);

/* Runs the hosts' program, and then the kernels until they are done. */
enum cclo_status run_to_end(void (*program)(struct rank *rank));
void assert_runs_clean(void (*program)(struct rank *rank));

void assert_tally(uint32_t rank, const char *expected);
void assert_has_found(const char *part);

/* Has the puppet of rank 1 call recv from rank 0. */
void start_recv_by_kernel(struct rank *rank);

#endif
