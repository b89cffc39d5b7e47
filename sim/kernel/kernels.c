/* Puts kernels beside their cards, and tells them what the cards and the hosts do. */
#include <stdlib.h>

#include "core/text.h"
#include "sim/kernel/state.h"

static struct kernel *kernel_of(struct card_observer *tap)
{
    return CONTAINER_OF(tap, struct kernel, tap);
}

static struct kernel *kernel_at(const struct kernels *kernels, uint32_t rank)
{
    return kernels ? kernels->by_rank[rank] : NULL;
}

struct finding kernel_report(const struct kernel *kernel, enum monitor monitor, const char *format,
                             ...)
{
    struct finding finding = {.monitor = monitor, .rank = kernel->rank, .when = kernel_now(kernel)};
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&finding.what, format, arguments);
    va_end(arguments);
    kernel->owner->found(kernel->owner, finding.rank, finding.when, monitor, finding.what.text);
    return finding;
}

static void pass_on_finding(struct card_observer *tap, uint32_t card, cycle when,
                            enum monitor monitor, const char *text)
{
    struct card_observer *const owner = kernel_of(tap)->owner;

    owner->found(owner, card, when, monitor, text);
}

static void pass_on_erratum(struct card_observer *tap, uint32_t card, enum erratum erratum)
{
    struct card_observer *const owner = kernel_of(tap)->owner;

    owner->predicted(owner, card, erratum);
}

static void pass_on_message(struct card_observer *tap, uint32_t card, const struct header *header)
{
    struct card_observer *const owner = kernel_of(tap)->owner;

    owner->sent(owner, card, header);
}

static void hear_burst(struct card_observer *tap, uint32_t card, uint8_t stream,
                       const struct payload *data, bool last)
{
    struct kernel *const kernel = kernel_of(tap);

    inlet_add(kernel, stream, data, last);
    kernel_wake(kernel, kernel_now(kernel));
    if (kernel->owner->streamed) {
        kernel->owner->streamed(kernel->owner, card, stream, data, last);
    }
}

/* It is the last that a driver does to set up a card. */
static bool enables_packets(const struct call_words *words)
{
    return words->operation == OP_CONFIG && words->function == CONFIG_ENABLE_PACKETS;
}

static void hear_ending(struct card_observer *tap, uint32_t card, uint32_t controller)
{
    struct kernel *const kernel = kernel_of(tap);
    const struct controller *const ended = &kernel->card->controllers.each[controller];

    if (enables_packets(&ended->request.words) && ended->result.return_code == 0) {
        kernel->arguments = kernel_arguments_of(&kernel->card->ports.exchange);
        kernel_wake(kernel, kernel_now(kernel));
    }
    if (controller == PLUGIN_CONTROLLER) {
        caller_note_ending(kernel);
        kernel_wake(kernel, kernel_now(kernel));
    } else {
        kernel->all->latest_host_call = kernel_now(kernel);
        kernel->owner->call_ended(kernel->owner, card, controller);
    }
}

static void tap_card(struct kernel *kernel)
{
    struct ports *const ports = &kernel->card->ports;

    kernel->owner = ports->observer;
    kernel->tap = (struct card_observer){
        .found = pass_on_finding,
        .predicted = kernel->owner->predicted ? pass_on_erratum : NULL,
        .sent = kernel->owner->sent ? pass_on_message : NULL,
        .streamed = hear_burst,
        .call_ended = hear_ending,
    };
    ports->observer = &kernel->tap;
    ports->kernel.observer = &kernel->tap;
}

static void power_on(struct kernel *kernel)
{
    inlet_clear(&kernel->inlet);
    kernel->outlet = (struct outlet){0};
    kernel->caller = (struct caller){0};
    kernel->arguments = (struct kernel_arguments){0};
    kernel->needs_reset = true;
    kernel_wake(kernel, kernel_now(kernel) + 1);
}

struct kernels *kernels_create(struct cluster *cluster)
{
    struct kernels *const kernels =
        calloc(1, sizeof *kernels + cluster->ranks * sizeof(struct kernel *));

    if (kernels) {
        kernels->cluster = cluster;
    }
    return kernels;
}

bool kernels_add(struct kernels *kernels, uint32_t rank, const struct kernel_setup *setup)
{
    struct runtime *const runtime = &kernels->cluster->runtime;
    struct card *const card = kernels->cluster->cards[rank];
    const picoseconds period = card->ports.clock.period;
    struct kernel *const kernel = calloc(1, sizeof *kernel);

    /* A clock of its own has a timer of its own, which comes after those of all cards. */
    if (!kernel || !clock_init(&kernel->clock, &runtime->scheduler, period)) {
        free(kernel);
        return false;
    }
    kernels->by_rank[rank] = kernel;
    kernel->all = kernels;
    kernel->cluster = kernels->cluster;
    kernel->card = card;
    kernel->rank = rank;
    kernel->patience = setup->patience;
    kernel->tally.name = module_name(setup->module);

    /* Without an instance the runtime is halted, so the kernel never steps. */
    kernel->instance = instance_create(
        setup->module, &(struct instance_setup){runtime, rank, period, &kernel->pins, setup->wave});
    clock_add(&kernel->clock, &kernel->unit, kernel_step);
    tap_card(kernel);
    power_on(kernel);
    return true;
}

void kernels_destroy(struct kernels *kernels)
{
    for (uint32_t rank = 0; kernels && rank < kernels->cluster->ranks; rank++) {
        struct kernel *const kernel = kernels->by_rank[rank];

        if (!kernel) {
            continue;
        }
        instance_destroy(kernel->instance);
        inlet_clear(&kernel->inlet);
        free(kernel);
    }
    free(kernels);
}

bool kernels_has(const struct kernels *kernels, uint32_t rank)
{
    return kernel_at(kernels, rank) != NULL;
}

/*
 * The kernel itself is not reset. One that is still at work keeps its input: on a real card, the
 * call that sent it would not have ended yet.
 */
static void note_soft_reset(struct kernel *kernel)
{
    const bool has_stopped = kernel->clock.next_tick == NEVER;

    if (has_stopped && kernel->inlet.beats > 0) {
        kernel_report(
            kernel, MONITOR_LEFT_OVER, "a soft reset drops %s beat%s that kernel %s has not taken",
            grouped(kernel->inlet.beats).text, plural(kernel->inlet.beats), kernel->tally.name);
        inlet_clear(&kernel->inlet);
    }
    kernel->outlet.bytes = 0;
    if (kernel->arguments.is_configured) {
        kernel->arguments = (struct kernel_arguments){0};
        kernel_wake(kernel, kernel_now(kernel) + 1);
    }
}

static void note_host_call(struct kernels *kernels)
{
    kernels->latest_host_call = cluster_cycle(kernels->cluster);
    for (uint32_t rank = 0; rank < kernels->cluster->ranks; rank++) {
        struct kernel *const kernel = kernels->by_rank[rank];

        if (kernel && kernel->caller.hold != HOLD_NONE) {
            kernel->caller.hold = HOLD_NONE;
            kernel_wake(kernel, kernel_now(kernel) + 1);
        }
    }
}

void kernels_note_call(struct kernels *kernels, uint32_t rank, uint32_t controller,
                       const struct call_words *words)
{
    struct kernel *const kernel = kernel_at(kernels, rank);

    if (kernel && is_soft_reset(words)) {
        note_soft_reset(kernel);
    }
    if (kernels && !(kernel && controller == PLUGIN_CONTROLLER)) {
        note_host_call(kernels);
    }
}

void kernels_note_failing(struct kernels *kernels, uint32_t rank)
{
    if (kernels_has(kernels, rank)) {
        kernel_at(kernels, rank)->caller.hold = HOLD_AFTER_FAILING;
    }
}

void kernels_note_reprogram(struct kernels *kernels, uint32_t rank)
{
    if (kernels_has(kernels, rank)) {
        power_on(kernel_at(kernels, rank));
    }
}

struct kernel_tally kernels_take_tally(struct kernels *kernels, uint32_t rank)
{
    struct kernel *const kernel = kernel_at(kernels, rank);

    if (!kernel) {
        return (struct kernel_tally){0};
    }
    const struct kernel_tally tally = kernel->tally;

    kernel->tally = (struct kernel_tally){.name = tally.name};
    return tally;
}

const struct finding *kernels_first_failure(const struct kernels *kernels, uint32_t rank)
{
    const struct kernel *const kernel = kernel_at(kernels, rank);

    return kernel && kernel->tally.failed_calls > 0 ? &kernel->first_failure : NULL;
}
