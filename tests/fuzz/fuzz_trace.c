/* Traces, through every command that reads one. */
#include "tests/fuzz/command.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutator.h"
#include "traces/reader.h"

#define SAMPLE SOURCE_DIRECTORY "/tests/fuzz/corpus/trace/rendezvous.trace"

enum {
    MOST_REPLAYED_RANKS = 16,
    MOST_REPLAYED_BYTES = 64 * KIB, /* in one request */
};

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    return trace_mutate(bytes, length, room, seed);
}

/* What is larger than any machine's memory is refused at once. */
static bool takes_long(uint64_t bytes)
{
    return bytes > MOST_REPLAYED_BYTES && bytes < 1024 * GIB;
}

static bool is_much_work(const struct trace_event *event)
{
    return (event->kind == TRACE_FILL && takes_long(event->fill.bytes)) ||
           (event->kind == TRACE_CALL && event->call.operation != OP_CONFIG &&
            takes_long(event->call.count));
}

enum size {
    UNREADABLE,
    LARGE, /* a few bytes can rightly ask for hours of simulation */
    SMALL,
};

static enum size size_of(const char *path)
{
    struct error ignored;
    struct trace_reader *const reader = trace_reader_open(path, &ignored);
    const struct trace_event *event = NULL;

    if (!reader) {
        return UNREADABLE;
    }
    bool is_large = trace_reader_header(reader)->ranks > MOST_REPLAYED_RANKS;

    while (!is_large && (event = trace_reader_next(reader))) {
        is_large = is_much_work(event);
    }
    trace_reader_close(reader);
    return is_large ? LARGE : SMALL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *const path = fuzz_file(bytes, length);
    const char *const form = length % 2 ? " --json" : "";
    const bool is_narrow = length / 2 % 2;
    const enum size size = size_of(path);

    fuzz_command(show_command, "%s%s%s", path, form, is_narrow ? " --cycle 900.. --rank 1" : "");
    if (size == UNREADABLE) {
        return 0;
    }
    fuzz_command(show_command, "%s%s --summary", path, form);
    fuzz_command(state_command, "%s%s%s", path, form, is_narrow ? " --run 1" : " --rank 0");
    fuzz_command(diff_command, "%s%s%s", path, form, is_narrow ? "" : " " SAMPLE);
    fuzz_command(export_command, "%s%s", path, is_narrow ? " --format gnuplot" : " --json");
    if (size == SMALL) {
        fuzz_command(explain_command, "%s%s%s", path, form, is_narrow ? " --element 1" : "");
        fuzz_command(replay_command, "%s%s --until 30000%s", path, form,
                     length % 3 ? " --seed 2" : "");
    }
    return 0;
}
