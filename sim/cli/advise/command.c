/* `cclosim advise` */
#include "core/machine.h"
#include "core/text.h"
#include "sim/cli/advise/report.h"
#include "sim/cli/cli.h"
#include "sim/cli/progress.h"

/* Linux would rather kill a process than refuse it memory. */
static bool can_confirm(const struct advise_plan *plan)
{
    const uint64_t available = machine_memory().bytes;
    const uint64_t needed = mix_buffer_bytes(&plan->mix);

    if (!plan->no_payload && needed > available / 2) {
        cli_say("warning: the advice will not be run with real data, which needs %s MiB",
                grouped(needed / MIB).text);
    }
    return !plan->no_payload && needed <= available / 2;
}

static enum exit_status report(const struct advise_plan *plan, const struct advice *advice)
{
    const struct measurement *const advised = &advice->showings[SHOWING_ADVISED].whole;
    const bool ok = advised->status == RUN_OK && !(plan->fails_on_errata && advised->errata);

    if (plan->json) {
        advise_print_json(plan, advice, ok);
    } else {
        advise_print_text(plan, advice);
    }
    return ok ? EXIT_OK : EXIT_FAILED;
}

static enum exit_status seek_advice(const struct advise_plan *plan)
{
    struct progress progress = {
        .workers.count = plan->jobs > 0 ? (uint32_t)plan->jobs : usable_cores(),
    };
    const bool confirms = can_confirm(plan);
    struct advice advice;
    enum exit_status status = EXIT_NO_ROOM;

    progress_begin(&progress, "ranges of the eager limit searched",
                   search_step_count(&plan->mix, &plan->rules));
    const bool has_memory = advise(&plan->mix, &plan->rules, confirms, &progress.workers, &advice);

    progress_clear(&progress);
    if (has_memory) {
        status = report(plan, &advice);
    } else {
        cli_say("out of memory");
    }
    advice_destroy(&advice);
    return status;
}

enum exit_status advise_command(int argc, char **argv)
{
    struct advise_plan plan;
    const enum parse_result result = advise_options_parse(argc, argv, &plan);
    enum exit_status status = result == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (result == PARSED) {
        status = seek_advice(&plan);
    }
    advise_plan_destroy(&plan);
    return status;
}
