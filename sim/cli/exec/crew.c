#include "sim/cli/exec/crew.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/cli/cli.h"

enum {
    STREAMS_PER_TURN = 64,
    MOMENT_MS = 300, /* the other ranks have often met the same error, and are about to say so */
    GRACE_MS = 3000,
};

static const int caught_signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static bool watch(const struct crew *crew, int descriptor, struct relay *relay)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = relay};

    return descriptor >= 0 && epoll_ctl(crew->events, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static bool asks_to_stop(int number)
{
    return number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2;
}

static int catch_signals(bool only_stops)
{
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t index = 0; index < ARRAY_LENGTH(caught_signals); index++) {
        const int number = caught_signals[index];
        const bool is_under_nohup = number == SIGHUP && is_ignored(SIGHUP);

        if (!is_under_nohup && (!only_stops || asks_to_stop(number))) {
            sigaddset(&signals, number);
        }
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool crew_init(struct crew *crew, uint32_t size, struct error *error)
{
    *crew = (struct crew){
        .events = epoll_create1(EPOLL_CLOEXEC),
        .signals = catch_signals(false),
        .stops = catch_signals(true),
        .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
        .size = size,
        .members = calloc(size, sizeof *crew->members),
    };
    return (crew->members && watch(crew, crew->signals, NULL) && watch(crew, crew->timer, NULL)) ||
           FAIL(error, "cannot watch the ranks: %s", strerror(errno));
}

static bool start_member(struct crew *crew, uint32_t rank, struct error *error)
{
    struct member *const member = &crew->members[rank];
    struct spawned spawned;
    struct short_text number;
    struct short_text label = {""};

    snprintf(number.text, sizeof number.text, "%u", rank);
    if (crew->plan.are_ranks && setenv("CCLO_RANK", number.text, true) != 0) {
        return FAIL(error, "out of memory");
    }
    if (!spawn(crew->plan.command, rank == 0, &spawned, error)) {
        return false;
    }
    if (crew->plan.has_labels) {
        snprintf(label.text, sizeof label.text, "[%u] ", rank);
    }
    member->process = spawned.process;
    member->output =
        (struct relay){.source = spawned.output, .sink = &crew->output, .label = label};
    member->errors =
        (struct relay){.source = spawned.errors, .sink = &crew->errors, .label = label};
    crew->running++;
    return (watch(crew, spawned.output, &member->output) &&
            watch(crew, spawned.errors, &member->errors)) ||
           FAIL(error, "cannot watch rank %u: %s", rank, strerror(errno));
}

bool crew_start(struct crew *crew, const struct crew_plan *plan, struct error *error)
{
    crew->plan = *plan;
    crew->output = (struct sink){.descriptor = plan->output, .stops = crew->stops};
    crew->errors = (struct sink){.descriptor = STDERR_FILENO, .stops = crew->stops};
    for (uint32_t rank = 0; rank < crew->size; rank++) {
        if (!start_member(crew, rank, error)) {
            return false;
        }
    }
    return true;
}

static bool is_running(const struct member *member)
{
    return member->process > 0 && !member->has_ended;
}

static void signal_all(const struct crew *crew, int number)
{
    for (uint32_t rank = 0; rank < crew->size; rank++) {
        if (is_running(&crew->members[rank])) {
            kill(-crew->members[rank].process, number);
        }
    }
}

static void send_later(struct crew *crew, int number, long milliseconds)
{
    const struct itimerspec delay = {
        .it_value = {milliseconds / 1000, milliseconds % 1000 * (long)NS_PER_MS}};

    crew->next_signal = number;
    timerfd_settime(crew->timer, 0, &delay, NULL);
}

void crew_dismiss(struct crew *crew)
{
    if (crew->next_signal == 0) {
        send_later(crew, SIGTERM, MOMENT_MS);
    }
}

static void say_failure(const struct crew *crew, uint32_t rank)
{
    const int status = crew->members[rank].status;
    struct short_text who = {"the program"};

    if (crew->plan.are_ranks) {
        snprintf(who.text, sizeof who.text, "rank %u", rank);
    }
    if (WIFSIGNALED(status)) {
        cli_say("%s was killed by signal %d (%s)", who.text, WTERMSIG(status),
                strsignal(WTERMSIG(status)));
    } else {
        cli_say("%s has exited with status %d", who.text, WEXITSTATUS(status));
    }
}

/* The ranks would go on writing for nobody. */
static void check_output(struct crew *crew)
{
    const int failure = crew->output.failure ? crew->output.failure : crew->errors.failure;

    if (failure != 0 && failure != EINTR && !crew->has_failed) {
        crew->has_failed = true;
        cli_say("cannot write the output: %s", strerror(failure));
        crew_dismiss(crew);
    }
}

/* Its group is killed before it is reaped, while the number can be no other's. */
static void see_off(struct crew *crew, uint32_t rank)
{
    struct member *const member = &crew->members[rank];

    kill(-member->process, SIGKILL);
    waitpid(member->process, &member->status, 0);
    member->has_ended = true;
    crew->running--;
    relay_end(&member->output);
    relay_end(&member->errors);
}

static void reap(struct crew *crew)
{
    for (uint32_t rank = 0; rank < crew->size; rank++) {
        const struct member *const member = &crew->members[rank];
        siginfo_t ending = {0};

        if (!is_running(member) ||
            waitid(P_PID, (id_t)member->process, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            ending.si_pid == 0) {
            continue;
        }
        see_off(crew, rank);
        if (member->status != 0 && !crew->has_failed) {
            crew->has_failed = true;
            say_failure(crew, rank);
            crew_dismiss(crew);
        }
    }
}

static void pass_signal(struct crew *crew, int number)
{
    signal_all(crew, number);
    if (asks_to_stop(number) && crew->interruption == 0) {
        crew->output.is_hurried = true;
        crew->errors.is_hurried = true;
        crew->interruption = number;
        send_later(crew, SIGKILL, GRACE_MS);
    }
}

static void take_signals(struct crew *crew)
{
    struct signalfd_siginfo caught;

    while (read(crew->signals, &caught, sizeof caught) == sizeof caught) {
        if (caught.ssi_signo == SIGCHLD) {
            reap(crew);
        } else {
            pass_signal(crew, (int)caught.ssi_signo);
        }
    }
}

static void take_timer(struct crew *crew)
{
    uint64_t expirations = 0;

    if (read(crew->timer, &expirations, sizeof expirations) == sizeof expirations) {
        signal_all(crew, crew->next_signal);
        send_later(crew, SIGKILL, GRACE_MS);
    }
}

void crew_tend(struct crew *crew)
{
    struct epoll_event events[STREAMS_PER_TURN];
    const int count = epoll_wait(crew->events, events, STREAMS_PER_TURN, 0);

    for (int index = 0; index < count; index++) {
        if (events[index].data.ptr) {
            relay_pass(events[index].data.ptr);
        }
    }
    take_signals(crew);
    take_timer(crew);
    check_output(crew);
}

void crew_finish(struct crew *crew)
{
    for (uint32_t rank = 0; crew->members && rank < crew->size; rank++) {
        if (is_running(&crew->members[rank])) {
            see_off(crew, rank);
        }
    }
}

void crew_destroy(struct crew *crew)
{
    crew_finish(crew);
    close(crew->events);
    close(crew->signals);
    close(crew->stops);
    close(crew->timer);
    free(crew->members);
}
