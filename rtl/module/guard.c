#include "rtl/module/guard.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/time.h"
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
    struct sigaction former_timeout_action;
    stack_t former_stack;

    atomic_bool is_lent;
    bool has_watcher;
    pthread_t watcher;
    sem_t arrival; /* of the watcher */
    sem_t dismissal;

    atomic_ulong crossings; /* into a design and out of it, so it is odd inside */
    atomic_ulong stuck_at;
    const struct guarded_call *volatile call;
    const char *volatile fault;
    sigjmp_buf way_out;
} guard;

static _Thread_local bool is_borrower;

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

/* The fault is not a design's, so it goes where it would have gone without the guard. */
static void pass_on(const struct sigaction *former, int signal, siginfo_t *details, void *context)
{
    if (former->sa_handler == SIG_DFL || former->sa_handler == SIG_IGN ||
        ((unsigned)former->sa_flags & SA_RESETHAND)) {
        sigaction(signal, former, NULL);
        raise(signal);
    } else if (former->sa_flags & SA_SIGINFO) {
        former->sa_sigaction(signal, details, context);
    } else {
        former->sa_handler(signal);
    }
}

static void on_crash(int signal, siginfo_t *details, void *context)
{
    size_t index = 0;

    while (crashes[index].signal != signal) {
        index++;
    }
    if (is_inside(guard.crossings) && pthread_equal(pthread_self(), guard.thread)) {
        escape(crashes[index].fault);
    }
    pass_on(&guard.former_actions[index], signal, details, context);
}

static void on_timeout(int signal, siginfo_t *details, void *context)
{
    (void)signal;
    (void)details;
    (void)context;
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

/* Returns false if the watcher is no longer needed. */
static bool nap(void)
{
    struct timespec end = {0};

    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_nsec += (long)NS_PER_SECOND / NAPS_PER_SECOND;
    end.tv_sec += end.tv_nsec / (long)NS_PER_SECOND;
    end.tv_nsec %= (long)NS_PER_SECOND;
    return sem_clockwait(&guard.dismissal, CLOCK_MONOTONIC, &end) != 0;
}

static void *watch(void *unused)
{
    unsigned long seen = 0;
    double seen_since = 0;

    sem_post(&guard.arrival);
    while (nap()) {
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

    sem_init(&guard.arrival, 0, 0);
    sem_init(&guard.dismissal, 0, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    guard.has_watcher = pthread_create(&guard.watcher, NULL, watch, NULL) == 0;

    /* A thread that is starting may hold a lock of the allocator, which a fork would leave held. */
    while (guard.has_watcher && sem_wait(&guard.arrival) != 0) {
    }
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

static void set_up(void)
{
    /* A design may have crashed by using up the ordinary stack. */
    static char handler_stack[HANDLER_STACK_BYTES];
    struct sigaction action = {.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};

    guard.is_set_up = true;
    guard.thread = pthread_self();
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack},
                &guard.former_stack);
    action.sa_sigaction = on_crash;
    for (size_t index = 0; index < ARRAY_LENGTH(crashes); index++) {
        sigaction(crashes[index].signal, &action, &guard.former_actions[index]);
    }
    if (guard.seconds > 0 && pthread_getcpuclockid(guard.thread, &guard.cpu_clock) == 0) {
        action.sa_sigaction = on_timeout;
        sigaction(TIMEOUT_SIGNAL, &action, &guard.former_timeout_action);
        start_watching();
    }
}

/* A handler that the program has installed meanwhile stays. */
static void restore(int signal, const struct sigaction *former)
{
    struct sigaction present;

    if (sigaction(signal, NULL, &present) == 0 &&
        (present.sa_sigaction == on_crash || present.sa_sigaction == on_timeout)) {
        sigaction(signal, former, NULL);
    }
}

static void take_down(void)
{
    if (guard.has_watcher) {
        sem_post(&guard.dismissal);
        pthread_join(guard.watcher, NULL);
        sem_destroy(&guard.arrival);
        sem_destroy(&guard.dismissal);
        guard.has_watcher = false;
    }
    restore(TIMEOUT_SIGNAL, &guard.former_timeout_action);
    for (size_t index = 0; index < ARRAY_LENGTH(crashes); index++) {
        restore(crashes[index].signal, &guard.former_actions[index]);
    }
    sigaltstack(&guard.former_stack, NULL);
    guard.is_set_up = false;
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

static void set_seconds(double seconds)
{
    guard.seconds = seconds;
    snprintf(guard.timeout_fault, sizeof guard.timeout_fault,
             "its native code has not returned for %g s of CPU time, so it seems to be in an "
             "endless loop",
             seconds);
}

void guard_resume_after_fork(void)
{
    if (guard.has_watcher) {
        guard.thread = pthread_self();
        pthread_getcpuclockid(guard.thread, &guard.cpu_clock);
        start_watching();
    }
}

void guard_enable(double seconds)
{
    guard.is_enabled = true;
    set_seconds(seconds);
}

bool guard_borrow(double seconds)
{
    if (guard.is_enabled || atomic_exchange(&guard.is_lent, true)) {
        return false;
    }
    is_borrower = true;
    set_seconds(seconds);
    return true;
}

void guard_give_back(void)
{
    if (!is_borrower) {
        return;
    }
    if (guard.is_set_up) {
        take_down();
    }
    is_borrower = false;
    guard.is_lent = false;
}

bool guard_read_seconds(double *seconds, struct error *error)
{
    const char *const text = getenv("CCLOSIM_PLUGIN_SECONDS");
    char *end = NULL;

    if (!text || !*text) {
        *seconds = GUARD_DEFAULT_SECONDS;
        return true;
    }
    *seconds = strtod(text, &end);
    return (*end == '\0' && *seconds >= 0) ||
           FAIL(error, "CCLOSIM_PLUGIN_SECONDS must be a number of seconds, not '%s'", text);
}

const char *guard_call(const struct guarded_call *call)
{
    if (!guard.is_enabled && !is_borrower) {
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
    const char *const fault = guard.fault;

    guard.fault = call->is_private ? NULL : fault;
    return fault;
}
