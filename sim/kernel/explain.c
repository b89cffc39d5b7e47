/* What kernels have done, and what those that have come to a stop are waiting for. */
#include "core/text.h"
#include "sim/kernel/state.h"

enum {
    MOST_KERNELS_SHOWN = 8
};

struct error kernel_tally_describe(const struct kernel_tally *tally)
{
    struct error failures = {""};
    struct error line;

    if (tally->failed_calls > 0) {
        error_set(&failures, " (%s failed)", grouped(tally->failed_calls).text);
    }
    error_set(&line, "%s call%s%s, %s beat%s in, %s out", grouped(tally->calls).text,
              plural(tally->calls), failures.text, grouped(tally->beats_in).text,
              plural(tally->beats_in), grouped(tally->beats_out).text);
    return line;
}

bool kernels_is_stuck(const struct kernels *kernels, uint32_t rank)
{
    if (!kernels_has(kernels, rank)) {
        return false;
    }
    const struct kernel *const kernel = kernels->by_rank[rank];
    const struct caller *const caller = &kernel->caller;

    return kernel->inlet.beats > 0 || caller->stage == STAGE_UNDER_WAY ||
           (kernel->arguments.is_configured &&
            (caller->word_count > 0 || caller->stage == STAGE_ACKNOWLEDGING));
}

bool kernels_is_pushed_back(const struct kernels *kernels, uint32_t rank)
{
    return kernels_has(kernels, rank) && kernels->by_rank[rank]->outlet.handshake.is_waiting;
}

static void explain_streams(const struct kernel *kernel, FILE *out)
{
    if (kernel->inlet.beats > 0) {
        fprintf(out, "    it does not take the %s beat%s on m_axis_krnl\n",
                grouped(kernel->inlet.beats).text, plural(kernel->inlet.beats));
    }
    if (kernels_is_pushed_back(kernel->all, kernel->rank)) {
        fprintf(out, "    it has more for s_axis_krnl, where %s bytes wait that no call takes\n",
                grouped(MOST_UNUSED_BYTES).text);
    }
}

static void explain_calls(const struct kernel *kernel, FILE *out)
{
    const struct caller *const caller = &kernel->caller;
    const char *const operation =
        operation_name(kernel_controller(kernel)->request.words.operation);

    if (caller->stage == STAGE_UNDER_WAY) {
        fprintf(out, "    the %s on that rank is its call\n", operation);
    } else if (caller->stage == STAGE_ACKNOWLEDGING) {
        fprintf(out, "    it does not take the acknowledge of its %s on m_axis_call_ack\n",
                operation);
    }
    if (caller->word_count > 0 && caller->word_count < CALL_WORD_COUNT) {
        fprintf(out, "    it has sent %u of the %d words of a call on s_axis_call_req\n",
                caller->word_count, CALL_WORD_COUNT);
    } else if (caller->hold == HOLD_ENDLESS) {
        fprintf(out, "    it seems to make calls without end, so its next waits for a host's; a "
                     "larger --patience allows more\n");
    } else if (caller->hold == HOLD_AFTER_FAILING && caller->word_count > 0) {
        fprintf(out, "    its card's calls have been failed, so its next waits for a host's\n");
    }
}

static void explain_kernel(const struct kernel *kernel, FILE *out)
{
    fprintf(out, "  kernel %s on rank %u has stood still since cycle %s, after %s\n",
            kernel->tally.name, kernel->rank, grouped(kernel->latest_change).text,
            kernel_tally_describe(&kernel->tally).text);
    explain_streams(kernel, out);
    explain_calls(kernel, out);
    if (!kernel->arguments.is_configured) {
        fprintf(out, "    its card takes nothing from it: no host has enabled packets\n");
    }
}

static bool is_involved(const struct kernel *kernel, const bool *is_awaited)
{
    return is_awaited[kernel->rank] || controllers_are_busy(&kernel->card->controllers) ||
           kernels_is_stuck(kernel->all, kernel->rank) ||
           kernels_is_pushed_back(kernel->all, kernel->rank);
}

void kernels_explain(const struct kernels *kernels, const bool *is_awaited, FILE *out)
{
    uint32_t count = 0;

    for (uint32_t rank = 0; kernels && rank < kernels->cluster->ranks; rank++) {
        const struct kernel *const kernel = kernels->by_rank[rank];

        if (kernel && is_involved(kernel, is_awaited) && count++ < MOST_KERNELS_SHOWN) {
            explain_kernel(kernel, out);
        }
    }
    if (count > MOST_KERNELS_SHOWN) {
        fprintf(out, "  %u more kernel%s not shown\n", count - MOST_KERNELS_SHOWN,
                plural(count - MOST_KERNELS_SHOWN));
    }
}
