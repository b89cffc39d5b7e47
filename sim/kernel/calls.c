/* A kernel's calls: 15 words of request, and one of acknowledge. */
#include <string.h>

#include "sim/access.h"
#include "sim/kernel/state.h"

/* Kernels that go on calling for this long with no host taking part may never come to rest. */
enum {
    ENDLESS_PATIENCES = 100,
    LEAST_ENDLESS_CYCLES = 1000000,
};

static uint64_t address_at(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static struct call_words words_of(const uint32_t request[CALL_WORD_COUNT])
{
    return (struct call_words){
        .operation = request[0],
        .count = request[1],
        .comm = request[2],
        .root = request[3],
        .function = request[4],
        .tag = request[5],
        .arith = request[6],
        .compression = request[7],
        .buffer_flags = request[8],
        .op0 = address_at(request + 9),
        .op1 = address_at(request + 11),
        .result = address_at(request + 13),
    };
}

void caller_drive(struct kernel *kernel)
{
    const struct caller *const caller = &kernel->caller;
    struct kernel_pins *const pins = &kernel->pins;

    pins->call.ready = kernel->arguments.is_configured && caller->word_count < CALL_WORD_COUNT;

    /* ACCL's firmware leaves tlast low. */
    pins->call_ack.valid = caller->stage == STAGE_ACKNOWLEDGING;
    memcpy(pins->call_ack.data, &caller->return_code, sizeof caller->return_code);
}

/* A real card only counts the words, so it needs no tlast. An early one shows a miscount. */
static void take_word(struct kernel *kernel, const struct axis *axis)
{
    struct caller *const caller = &kernel->caller;

    memcpy(&caller->request[caller->word_count++], axis->data, sizeof(uint32_t));
    if (axis->last && caller->word_count < CALL_WORD_COUNT) {
        kernel_halt(kernel, "s_axis_call_req", "tlast came with word %u of a call, which has %d",
                    caller->word_count, CALL_WORD_COUNT);
    }
}

static bool is_endless(const struct kernel *kernel, cycle now)
{
    const cycle alone_for = now - kernel->all->latest_host_call;

    return alone_for > LEAST_ENDLESS_CYCLES && alone_for / ENDLESS_PATIENCES > kernel->patience;
}

static void start_call(struct kernel *kernel)
{
    struct caller *const caller = &kernel->caller;
    const struct call_words words = words_of(caller->request);

    caller->word_count = 0;
    caller->stage = STAGE_UNDER_WAY;
    kernel->tally.calls++;
    outlet_flush(kernel);
    access_start_call(kernel->cluster, kernel->rank, PLUGIN_CONTROLLER, &words, false);
}

void caller_sample(struct kernel *kernel, cycle now)
{
    struct caller *const caller = &kernel->caller;

    if (axis_fires(&kernel->pins.call_ack)) {
        caller->stage = STAGE_NO_CALL;
    }
    if (axis_fires(&kernel->pins.call)) {
        take_word(kernel, &kernel->pins.call);
    }
    if (caller->word_count < CALL_WORD_COUNT || caller->stage != STAGE_NO_CALL ||
        caller->hold != HOLD_NONE || !kernel->arguments.is_configured) {
        return;
    }
    if (is_endless(kernel, now)) {
        caller->hold = HOLD_ENDLESS;
    } else {
        start_call(kernel);
    }
}

static void report_failure(struct kernel *kernel, const char *operation, uint32_t code)
{
    const struct finding failure =
        kernel_report(kernel, MONITOR_BAD_REQUEST, "kernel %s: %s returned 0x%x: %s",
                      kernel->tally.name, operation, code, return_code_meaning(code));

    if (kernel->tally.failed_calls++ == 0) {
        kernel->first_failure = failure;
    }
}

void caller_note_ending(struct kernel *kernel)
{
    const struct controller *const controller = kernel_controller(kernel);
    const char *const operation = operation_name(controller->request.words.operation);
    const uint32_t code = controller->result.return_code;

    kernel->caller.stage = STAGE_ACKNOWLEDGING;
    kernel->caller.return_code = code;

    /* A call times out only when somebody fails it, who has reported its hang. */
    if (code == RETURN_NOT_READY) {
        kernel_report(kernel, MONITOR_LEFT_OVER, "a soft reset ends the %s of kernel %s", operation,
                      kernel->tally.name);
    } else if (code != 0 && code != RETURN_TIMED_OUT) {
        report_failure(kernel, operation, code);
    }
}
