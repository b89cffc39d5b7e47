/* Firmware that answers config calls, and on any other call does what $FAULT says. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "examples/firmware/card.h"

enum {
    SPARE = 0x1FD8,
    COPY_MODES = ADDRESS | ADDRESS << 6,
    RENDEZVOUS_WORDS = 7,
    MORE_THAN_STATUSES = 40, /* than their queue holds */
    TIMEOUT_CYCLES = 20000,
};

static bool is(const char *fault)
{
    const char *const chosen = getenv("FAULT");

    return chosen && strcmp(chosen, fault) == 0;
}

static void start_copy(const struct call *call, uint32_t modes, uint64_t from, uint64_t to)
{
    cclosim_put(CCLOSIM_MOVES, modes);
    cclosim_put(CCLOSIM_MOVES, call->count);
    cclosim_put(CCLOSIM_MOVES, call->arith / 4);
    if ((modes & 7) == ADDRESS) {
        put_address(CCLOSIM_MOVES, from);
    }
    put_address(CCLOSIM_MOVES, to);
}

static void copy_through_spare(const struct call *call)
{
    const uint64_t spare = cclosim_read_word(SPARE);

    start_copy(call, COPY_MODES, call->op0.address, spare);
    start_copy(call, COPY_MODES, spare, call->result.address);
    cclosim_get(CCLOSIM_MOVES);
    cclosim_get(CCLOSIM_MOVES);
}

static void copy_often_before_reading(const struct call *call)
{
    for (int count = 0; count < MORE_THAN_STATUSES; count++) {
        start_copy(call, COPY_MODES, call->op0.address, call->result.address);
    }
    for (const uint64_t end = cclosim_cycles() + 2000; cclosim_cycles() < end;) {
    }
    for (int count = 0; count < MORE_THAN_STATUSES; count++) {
        cclosim_get(CCLOSIM_MOVES);
    }
}

/* Elements have four bytes. */
static void copy_one_by_one(struct call call)
{
    for (uint32_t index = 0; index < call.count; index++) {
        move(&call, call.op0, (struct place){0}, call.result, 1);
        call.op0.address += 4;
        call.result.address += 4;
    }
}

static void copy_oddly(const struct call *call)
{
    if (is("race")) {
        copy_through_spare(call);
    } else if (is("backlog")) {
        copy_often_before_reading(call);
    } else if (is("piecemeal")) {
        copy_one_by_one(*call);
    } else if (is("early") || is("unread")) {
        start_copy(call, COPY_MODES, call->op0.address, call->result.address);
        usleep(is("unread") ? 100 : 0);
    }
}

/* A second and 600 microseconds in all. */
static void sleep_in_every_way(void)
{
    const struct timespec span = {.tv_nsec = 200000};
    struct timespec end;

    sleep(1);
    usleep(100);
    nanosleep(&span, NULL);
    clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_nsec += 100000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

static void print_times(void)
{
    struct timeval now;

    gettimeofday(&now, NULL);
    printf("%ld s, or %ld.%04ld\n", (long)time(NULL), (long)now.tv_sec, (long)now.tv_usec / 100);
}

/* A send only notifies rank 0, and a recv that has to wait too long for that aborts. */
static void meet_in_time(const struct call *call)
{
    const uint64_t end = cclosim_cycles() + TIMEOUT_CYCLES;

    while (call->operation == RECV && cclosim_is_empty(CCLOSIM_RENDEZVOUS)) {
        if (cclosim_cycles() > end) {
            abort();
        }
    }
    for (int word = 0; word < RENDEZVOUS_WORDS; word++) {
        if (call->operation == RECV) {
            cclosim_get(CCLOSIM_RENDEZVOUS);
        } else if (call->operation == SEND) {
            cclosim_put(CCLOSIM_RENDEZVOUS, 0);
        }
    }
}

static uint32_t recurse(const volatile uint32_t *above) /* NOLINT(misc-no-recursion) */
{
    volatile uint32_t frame[4096];

    frame[0] = *above + 1;
    return frame[0] == 0 ? 0 : recurse(frame) + frame[0];
}

/* Past the file's last page, but not far. */
static void overrun_table(void)
{
    static uint32_t table[16];
    volatile uint32_t *volatile words = table;

    for (uint32_t index = 0; index < 2048; index++) {
        words[index] = 0;
    }
}

static void fail_natively(void)
{
    volatile uint32_t one = 1;

    if (is("crash")) {
        __builtin_trap();
    }
    if (is("exit")) {
        exit(EXIT_SUCCESS);
    }
    if (is("overrun")) {
        overrun_table();
    }
    if (is("overflow")) {
        recurse(&one);
    }
    for (const bool loops = is("loop"); loops && one == 1;) {
    }
}

/* One turn of a loop that never ends. Returns false for the faults that have none. */
static bool go_round(const struct call *call)
{
    if (is("poll")) {
        return cclosim_is_empty(CCLOSIM_RENDEZVOUS);
    }
    if (is("word")) {
        return cclosim_read_word(CONFIGURED) != 0;
    }
    if (is("clock")) {
        return cclosim_cycles() > 0;
    }
    if (is("nap")) {
        return usleep(1000) == 0 && cclosim_is_empty(CCLOSIM_RENDEZVOUS);
    }
    if (is("sleep")) {
        return sleep(1) == 0;
    }
    if (is("yield")) {
        return sched_yield() == 0;
    }
    if (is("crumbs")) {
        return move(call, call->op0, (struct place){0}, call->result, 1) == 0;
    }
    if (is("offers")) {
        for (int word = 0; word < RENDEZVOUS_WORDS; word++) {
            cclosim_put(CCLOSIM_RENDEZVOUS, 0);
        }
        return true;
    }
    if (is("pending")) {
        cclosim_put(CCLOSIM_PENDING, 0);
        return true;
    }
    if (is("moves") || is("deaf")) {
        start_copy(call, COPY_MODES, call->op0.address, call->result.address);
        return is("deaf") || cclosim_get(CCLOSIM_MOVES) == 0;
    }
    return false;
}

static void misuse_card(const struct call *call)
{
    if (is("status")) {
        cclosim_get(CCLOSIM_MOVES);
    } else if (is("stump")) {
        cclosim_put(CCLOSIM_RENDEZVOUS, 0);
        cclosim_get(CCLOSIM_RENDEZVOUS);
    } else if (is("channel")) {
        cclosim_get(CCLOSIM_CHANNEL_COUNT);
    } else if (is("offset")) {
        cclosim_read_word(0x10000);
    } else if (is("answer")) {
        cclosim_put(CCLOSIM_CALLS, 0);
    } else if (is("coma")) {
        sleep(UINT32_MAX);
    } else if (is("stranger")) {
        move(call, (struct place){0}, (struct place){.mode = RECEIVE, .rank = 1000}, call->result,
             1);
    } else if (is("huge")) {
        for (int count = 0; count < MORE_THAN_STATUSES; count++) {
            move(call, call->op0, (struct place){0}, call->result, UINT32_MAX);
        }
    } else if (is("afterwards")) {
        cclosim_put(CCLOSIM_CALLS, 0);
        while (move(call, call->op0, (struct place){0}, call->result, 1) == 0) {
        }
    } else if (is("mode")) {
        start_copy(call, COPY_MODES | 7, 0, call->result.address);
        cclosim_get(CCLOSIM_MOVES);
    } else if (is("session")) {
        for (int word = 0; word < 7; word++) {
            cclosim_put(CCLOSIM_RENDEZVOUS, 999);
        }
    }
}

static void run_call(const struct call *call)
{
    fail_natively();
    while (go_round(call)) {
    }
    misuse_card(call);
    copy_oddly(call);
    if (is("sleeps")) {
        sleep_in_every_way();
    } else if (is("times")) {
        sleep_in_every_way();
        print_times();
    } else if (is("timeout")) {
        meet_in_time(call);
    }
    for (const uint64_t end = cclosim_cycles() + 20000; is("delay") && cclosim_cycles() < end;) {
    }
}

__attribute__((constructor)) static void construct(void)
{
    if (is("constructor")) {
        abort();
    }
}

void run_accl(void)
{
    if (is("start")) {
        puts("it has started");
        abort();
    }
    for (;;) {
        const struct call call = take_call();

        if (call.operation == CONFIG && call.function == SOFT_RESET) {
            cclosim_write_word(CONFIGURED, 0);
        } else if (call.operation != CONFIG && is("return")) {
            return;
        } else if (call.operation != CONFIG) {
            run_call(&call);
        }
        cclosim_put(CCLOSIM_CALLS, 0);
    }
}
