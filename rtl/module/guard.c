#include "rtl/module/guard.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/util.h"

enum {
    NAPS_PER_SECOND = 10,
    TIMEOUT_SIGNAL = SIGVTALRM,
    HANDLER_STACK_BYTES = 256 * 1024,
};

static const struct {
    int signal;
    const char *fault;
} crashes[] = {
    {SIGSEGV, "its native code crashed (SIGSEGV)"},
    {SIGBUS, "its native code crashed (SIGBUS)"},
    {SIGFPE, "its native code crashed (SIGFPE)"},
    {SIGILL, "its native code crashed (SIGILL)"},
    {SIGTRAP, "its native code crashed (SIGTRAP)"},
    {SIGABRT, "its native code aborted, or called exit"},
};

static struct {
    bool is_enabled;
    bool is_set_up;
    double seconds;
    char timeout_fault[120];
    pthread_t thread;    /* that runs the designs */
    clockid_t cpu_clock; /* of that thread */
    struct sigaction former_actions[ARRAY_LENGTH(crashes)];

    atomic_ulong crossings; /* into a design and out of it, so it is odd inside */
    atomic_ulong stuck_at;
    const struct guarded_call *volatile call;
    const char *volatile fault;
    sigjmp_buf way_out;
} guard;

static bool is_inside(unsigned long crossings)
{
    return crossings % 2 == 1;
}

/* Only one thread writes the count, so it needs no locked instruction. */
static void cross(void)
{
    const unsigned long crossings = atomic_load_explicit(&guard.crossings, memory_order_relaxed);

    atomic_store_explicit(&guard.crossings, crossings + 1, memory_order_release);
}

static void give_up(void)
{
    struct error last_words = guard.call->locate(guard.call->argument, guard.fault);
    const size_t length = strlen(last_words.text);

    last_words.text[length] = '\n';
    (void)!write(STDERR_FILENO, last_words.text, length + 1);
    _exit(EXIT_FAILURE);
}

static void escape(const char *fault)
{
    if (guard.fault) {
        give_up();
    }
    guard.fault = fault;
    siglongjmp(guard.way_out, 1);
}

static void on_crash(int signal)
{
    size_t index = 0;

    while (crashes[index].signal != signal) {
        index++;
    }
    if (is_inside(guard.crossings) && pthread_equal(pthread_self(), guard.thread)) {
        escape(crashes[index].fault);
    }
    /* The fault is not a design's. */
    sigaction(signal, &guard.former_actions[index], NULL);
    raise(signal);
}

static void on_timeout(int signal)
{
    (void)signal;
    if (is_inside(guard.crossings) && guard.crossings == guard.stuck_at) {
        escape(guard.timeout_fault);
    }
}

/* Time that the thread spends stopped, or waiting for a CPU, does not count. */
static double cpu_seconds(void)
{
    struct timespec time = {0};

    clock_gettime(guard.cpu_clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *watch(void *unused)
{
    const struct timespec nap = {.tv_nsec = 1000000000 / NAPS_PER_SECOND};
    unsigned long seen = 0;
    double seen_since = 0;

    while (nanosleep(&nap, NULL) == 0 || errno == EINTR) {
        const unsigned long crossings = guard.crossings;

        if (crossings != seen) {
            seen = crossings;
            seen_since = cpu_seconds();
        } else if (is_inside(crossings) && cpu_seconds() - seen_since >= guard.seconds) {
            guard.stuck_at = crossings;
            pthread_kill(guard.thread, TIMEOUT_SIGNAL);
        }
    }
    return unused;
}

/* The thread must take none of the signals that the program waits for. */
static void start_watching(void)
{
    sigset_t all;
    sigset_t former;
    pthread_t watcher;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    if (pthread_create(&watcher, NULL, watch, NULL) == 0) {
        pthread_detach(watcher);
    }
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

static void set_up(void)
{
    /* A design may have crashed by using up the ordinary stack. */
    static char handler_stack[HANDLER_STACK_BYTES];
    struct sigaction action = {.sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART};

    guard.is_set_up = true;
    guard.thread = pthread_self();
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    action.sa_handler = on_crash;
    for (size_t index = 0; index < ARRAY_LENGTH(crashes); index++) {
        sigaction(crashes[index].signal, &action, &guard.former_actions[index]);
    }
    if (guard.seconds > 0 && pthread_getcpuclockid(guard.thread, &guard.cpu_clock) == 0) {
        action.sa_handler = on_timeout;
        sigaction(TIMEOUT_SIGNAL, &action, NULL);
        start_watching();
    }
}

/* The design may have left the heap locked or broken. Then this is a second fault, and the end. */
static void try_the_heap(void)
{
    void *volatile memory = NULL;

    cross();
    cross();
    memory = malloc(64 * KIB);
    free(memory);
}

void guard_enable(double seconds)
{
    guard.is_enabled = true;
    guard.seconds = seconds;
    snprintf(guard.timeout_fault, sizeof guard.timeout_fault,
             "its native code has not returned for %g s of CPU time, so it seems to be in an "
             "endless loop",
             seconds);
}

const char *guard_call(const struct guarded_call *call)
{
    if (!guard.is_enabled) {
        call->function(call->argument);
        return NULL;
    }
    if (guard.fault) {
        return guard.fault;
    }
    if (!guard.is_set_up) {
        set_up();
    }
    guard.call = call;
    if (sigsetjmp(guard.way_out, 0) == 0) {
        cross();
        call->function(call->argument);
    } else {
        try_the_heap();
    }
    cross();
    return guard.fault;
}
