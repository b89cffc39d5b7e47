#include "sim/cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "core/text.h"
#include "core/util.h"
#include "host/device.h"

enum {
    TERMINAL_MS = 100,
    LOG_MS = 2000,
};

uint64_t wall_ms(void)
{
    return machine_clock_ns() / (NS_PER_SECOND / 1000);
}

static void tell(struct workers *workers, uint64_t done, uint64_t total)
{
    progress_show(CONTAINER_OF(workers, struct progress, workers), done, total);
}

void progress_begin(struct progress *progress, const char *what, uint64_t total)
{
    progress->is_terminal = isatty(STDERR_FILENO);
    progress->workers.tell = progress->is_terminal || progress->keeps_log ? tell : NULL;
    progress->what = what;
    progress->shown_ms = progress->is_terminal ? 0 : wall_ms();
    progress_show(progress, 0, total);
}

void progress_show(struct progress *progress, uint64_t done, uint64_t total)
{
    const bool is_terminal = progress->is_terminal;
    const uint64_t ms = wall_ms();

    if (progress->workers.tell && ms - progress->shown_ms >= (is_terminal ? TERMINAL_MS : LOG_MS)) {
        progress->shown_ms = ms;
        fprintf(stderr, "%s%s of %s %s%s", is_terminal ? "\r\033[K" : "", grouped(done).text,
                grouped(total).text, progress->what, is_terminal ? "" : "\n");
    }
}

void progress_clear(struct progress *progress)
{
    if (progress->is_terminal) {
        progress->shown_ms = 0;
        fputs("\r\033[K", stderr);
    }
}
