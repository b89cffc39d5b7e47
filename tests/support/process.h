/* Runs the project's programs as children, which never outlive the test. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <stdbool.h>

#include "core/util.h"
#include "tests/support/test.h"

/* Only a guard against waiting for ever. No test depends on how fast anything is. */
enum {
    PATIENCE_MS = 60000
};

/* A test that starts processes. They are freed when it ends, and killed if they still run. */
#define PROCESS_TEST(function) cmocka_unit_test_teardown(function, process_teardown)

struct process;

/* The arguments are split at spaces. As in a shell, NAME=VALUE before them sets a variable. */
struct process *process_start(const char *program, const char *format, ...) PRINTF_LIKE(2);

/* All that it has written so far. The text lasts until the next call for the same stream. */
const char *process_stdout(struct process *process);
const char *process_stderr(struct process *process);

void process_await_stdout(struct process *process, const char *part);
void process_await_stderr(struct process *process, const char *part);

int process_id(const struct process *process);
bool process_is_running(struct process *process);
void process_signal(struct process *process, int signal);

/* Sends SIGSTOP, and waits until that has taken effect. */
void process_freeze(struct process *process);

/* Waits for it to end, and checks that it has this status and that no sanitizer has complained. */
void process_expect_exit(struct process *process, int status);

/* Sends SIGINT, and then as above. */
void process_stop(struct process *process, int status);

/* Sends SIGKILL, and waits. */
void process_kill(struct process *process);

/* Frees one that has ended, for a test that starts more than it has descriptors for. */
void process_forget(struct process *process);

/* Covers any that the children have started, too. */
void assert_no_process_is_left(void);

int process_teardown(void **state);

/* For loops that wait for something. A zeroed one has not begun. */
struct patience {
    uint64_t deadline_ms;
};

/* Pauses briefly. Fails the test once it has been called for PATIENCE_MS. */
void keep_waiting(struct patience *patience, const char *for_what);

#endif
