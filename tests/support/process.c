#include "tests/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_WORDS = 40,
    CANNOT_EXECUTE = 127,
};

/* A file and not a pipe, so that a child never waits for the test to read. */
struct capture {
    int file;
    char *text;
};

struct process {
    struct process *next;
    pid_t id;
    bool has_ended;
    int wait_status;
    struct capture out;
    struct capture err;
    char arguments[1024];
};

/* A failed assertion jumps out of its test, so the teardown must be able to find them. */
static struct process *processes;

static uint64_t now_ms(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

void keep_waiting(struct patience *patience, const char *for_what)
{
    if (patience->deadline_ms == 0) {
        patience->deadline_ms = now_ms() + PATIENCE_MS;
    }
    if (now_ms() > patience->deadline_ms) {
        fail_msg("gave up waiting for %s", for_what);
    }
    usleep(1000);
}

static struct capture capture_open(void)
{
    const struct capture capture = {.file = memfd_create("capture", MFD_CLOEXEC)};

    assert_return_code(fcntl(capture.file, F_SETFL, O_APPEND), errno);
    return capture;
}

static const char *capture_read(struct capture *capture)
{
    struct stat file;

    assert_return_code(fstat(capture->file, &file), errno);
    free(capture->text);
    capture->text = calloc(1, (size_t)file.st_size + 1);
    assert_non_null(capture->text);
    assert_int_equal(pread(capture->file, capture->text, (size_t)file.st_size, 0), file.st_size);
    return capture->text;
}

static void capture_close(struct capture *capture)
{
    close(capture->file);
    free(capture->text);
}

/* The child's command line and environment. Both end in NULL. */
struct launch {
    char *arguments[MOST_WORDS + 2];
    char *variables[MOST_WORDS + 1];
};

static void split(char *text, struct launch *launch)
{
    size_t argument_count = 1;
    size_t variable_count = 0;
    char *rest = NULL;

    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        assert_true(argument_count + variable_count <= MOST_WORDS);
        if (argument_count == 1 && word[0] != '-' && strchr(word, '=')) {
            launch->variables[variable_count++] = word;
        } else {
            launch->arguments[argument_count++] = word;
        }
    }
}

/* The test's own settings for cclosim must not reach the child, but those of its tools must. */
static char **environment_with(char *const *variables)
{
    size_t count = 0;

    while (environ[count]) {
        count++;
    }
    char **const environment = calloc(count + MOST_WORDS + 1, sizeof *environment);
    char **next = environment;

    assert_non_null(environment);
    for (size_t index = 0; index < count; index++) {
        if (strncmp(environ[index], "CCLOSIM_", strlen("CCLOSIM_")) != 0) {
            *next++ = environ[index];
        }
    }
    while (*variables) {
        *next++ = *variables++;
    }
    return environment;
}

static pid_t spawn(const struct process *process, const struct launch *launch)
{
    char **const environment = environment_with(launch->variables);
    const pid_t test = getpid();
    const pid_t child = fork();

    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == test &&
            dup2(process->out.file, STDOUT_FILENO) >= 0 &&
            dup2(process->err.file, STDERR_FILENO) >= 0) {
            execve(launch->arguments[0], launch->arguments, environment);
        }
        _exit(CANNOT_EXECUTE);
    }
    free(environment);
    assert_return_code(child, errno);
    return child;
}

struct process *process_start(const char *program, const char *format, ...)
{
    struct process *const process = calloc(1, sizeof *process);
    struct launch launch = {.arguments = {(char *)program}};
    char words[sizeof process->arguments];
    va_list arguments;

    va_start(arguments, format);
    const int length = vsnprintf(words, sizeof words, format, arguments);

    va_end(arguments);
    assert_in_range(length, 0, sizeof words - 1);
    assert_non_null(process);
    memcpy(process->arguments, words, sizeof words);
    split(words, &launch);

    /* Orphans come to the test, where assert_no_process_is_left sees them. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    process->out = capture_open();
    process->err = capture_open();
    process->id = spawn(process, &launch);
    process->next = processes;
    processes = process;
    return process;
}

const char *process_stdout(struct process *process)
{
    return capture_read(&process->out);
}

const char *process_stderr(struct process *process)
{
    return capture_read(&process->err);
}

int process_id(const struct process *process)
{
    return process->id;
}

bool process_is_running(struct process *process)
{
    if (!process->has_ended) {
        process->has_ended = waitpid(process->id, &process->wait_status, WNOHANG) == process->id;
    }
    return !process->has_ended;
}

static void await_text(struct process *process, struct capture *capture, const char *part)
{
    struct patience patience = {0};

    while (process_is_running(process) && !strstr(capture_read(capture), part)) {
        keep_waiting(&patience, part);
    }
    if (!strstr(capture_read(capture), part)) {
        fail_msg("'%s' ended before it wrote '%s':\n%s", process->arguments, part,
                 process_stderr(process));
    }
}

void process_await_stdout(struct process *process, const char *part)
{
    await_text(process, &process->out, part);
}

void process_await_stderr(struct process *process, const char *part)
{
    await_text(process, &process->err, part);
}

void process_signal(struct process *process, int signal)
{
    if (process_is_running(process)) {
        kill(process->id, signal);
    } else {
        fail_msg("'%s' has ended too soon:\n%s", process->arguments, process_stderr(process));
    }
}

void process_freeze(struct process *process)
{
    siginfo_t child;

    process_signal(process, SIGSTOP);
    assert_return_code(waitid(P_PID, (id_t)process->id, &child, WSTOPPED), errno);
}

static void await_end(struct process *process)
{
    struct patience patience = {0};

    while (process_is_running(process)) {
        keep_waiting(&patience, "a process to end");
    }
}

void process_expect_exit(struct process *process, int status)
{
    await_end(process);
    const int actual = WIFEXITED(process->wait_status) ? WEXITSTATUS(process->wait_status)
                                                       : 128 + WTERMSIG(process->wait_status);
    const char *const errors = process_stderr(process);

    if (actual != status) {
        fail_msg("'%s' exits with %d, not %d:\n%s", process->arguments, actual, status, errors);
    }
    assert_lacks(errors, "Sanitizer");
    assert_lacks(errors, "runtime error");
}

void process_stop(struct process *process, int status)
{
    process_signal(process, SIGINT);
    process_expect_exit(process, status);
}

void process_kill(struct process *process)
{
    process_signal(process, SIGKILL);
    await_end(process);
}

void process_forget(struct process *process)
{
    struct process **link = &processes;

    while (*link != process) {
        link = &(*link)->next;
    }
    *link = process->next;
    capture_close(&process->out);
    capture_close(&process->err);
    free(process);
}

void assert_no_process_is_left(void)
{
    siginfo_t child;

    assert_int_equal(waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT), -1);
    assert_int_equal(errno, ECHILD);
}

int process_teardown(void **state)
{
    (void)state;
    while (processes) {
        struct process *const process = processes;

        /* Only a test that has failed leaves one unaccounted for, and its log may say why. */
        if (!process->has_ended) {
            kill(process->id, SIGKILL);
            waitpid(process->id, NULL, 0);
            fprintf(stderr, "stderr of '%s':\n%s", process->arguments, process_stderr(process));
        }
        process_forget(process);
    }
    return 0;
}
