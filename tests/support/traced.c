#include "tests/support/traced.h"

#include <stdio.h>

#include "core/registers.h"
#include "tests/support/scratch.h"
#include "traces/writer.h"

struct process *cclosim_expecting(int status, const char *format, ...)
{
    char arguments[1024];
    va_list list;

    va_start(list, format);
    vsnprintf(arguments, sizeof arguments, format, list);
    va_end(list);
    struct process *const process = process_start(CCLOSIM_PROGRAM, "%s", arguments);

    process_expect_exit(process, status);
    return process;
}

const char *traced_run(const char *name, const char *arguments)
{
    const char *const path = scratch_path(name);

    cclosim_expecting(0, "run %s --trace %s", arguments, path);
    return path;
}

const char *traced_second_run(void)
{
    return traced_run("second-run.trace", SOURCE_DIRECTORY "/examples/second-run.yaml");
}

const char *traced_events(const char *name, const struct trace_event *events, size_t count)
{
    const struct trace_header header = {3, REAL_EXCHANGE_BYTES, 4000, ""};
    const char *const path = scratch_path(name);
    struct error error;
    struct trace_writer *const writer = trace_writer_create(path, &header, &error);
    struct tracer *const tracer = trace_writer_tracer(writer);

    for (size_t index = 0; index < count; index++) {
        tracer->record(tracer, &events[index]);
        trace_writer_flush(writer);
    }
    assert_true(trace_writer_close(writer, &error));
    return path;
}
