/* Runs `cclosim` to make traces, and to read them. A test that uses this is a PROCESS_TEST. */
#ifndef TESTS_SUPPORT_TRACED_H
#define TESTS_SUPPORT_TRACED_H

#include "tests/support/process.h"
#include "traces/event.h"

/* Checks the exit status. */
struct process *cclosim_expecting(int status, const char *format, ...) PRINTF_LIKE(2);

/* Each of these returns the path of a trace. */

/* Of `cclosim run ARGUMENTS`, which must exit with 0. */
const char *traced_run(const char *name, const char *arguments);

/* Of examples/second-run.yaml, whose runs are right, wrong and right. */
const char *traced_second_run(void);

/* Of these events, on three ranks. Each has a block of its own. */
const char *traced_events(const char *name, const struct trace_event *events, size_t count);

#endif
