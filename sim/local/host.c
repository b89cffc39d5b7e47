#include "sim/local/host.h"

#include <errno.h>

#include "sim/access.h"
#include "sim/kernel/kernels.h"
#include "sim/local/driver.h"

enum {
    STACK_BYTES = 256 * KIB,
    POLL_NS = 1000,
};

static struct host *host_of(struct cclo_device *device)
{
    return CONTAINER_OF(device, struct host, device);
}

static struct scheduler *scheduler_of(const struct host *host)
{
    return &host->card->ports.runtime->scheduler;
}

static uint64_t clock_ns(const struct cclo_device *device)
{
    return scheduler_of(CONTAINER_OF(device, const struct host, device))->now / PS_PER_NS;
}

static uint32_t read_word(struct cclo_device *device, uint32_t offset)
{
    uint32_t value = 0;

    access_read_word(host_of(device)->cluster, device->rank, offset, &value);
    return value;
}

static void write_word(struct cclo_device *device, uint32_t offset, uint32_t value)
{
    access_write_word(host_of(device)->cluster, device->rank, offset, value);
}

static enum cclo_status allocate(struct cclo_device *device, bool in_host, uint64_t bytes,
                                 uint64_t *address)
{
    struct host *const host = host_of(device);

    errno = 0; /* tells our lack of memory from the card's lack of addresses */
    if (!heap_allocate(&host->heap, bytes, address) ||
        !access_allocate(host->cluster, device->rank, (struct location){*address, in_host}, bytes,
                         heap_span(&host->heap, bytes))) {
        host->cluster->runtime.out_of_memory |= errno == ENOMEM;
        return CCLO_NO_MEMORY;
    }
    return CCLO_OK;
}

static void release(struct cclo_device *device, bool in_host, uint64_t address)
{
    struct host *const host = host_of(device);

    access_release(host->cluster, device->rank, (struct location){address, in_host},
                   heap_release(&host->heap, address));
}

static enum cclo_status write_memory(struct cclo_device *device, bool in_host, uint64_t address,
                                     const void *data, uint64_t bytes)
{
    const struct location to = {address, in_host};

    return access_write_memory(host_of(device)->cluster, device->rank, to, data, bytes)
               ? CCLO_OK
               : CCLO_NO_MEMORY;
}

static enum cclo_status read_memory(struct cclo_device *device, bool in_host, uint64_t address,
                                    void *data, uint64_t bytes)
{
    access_read_memory(host_of(device)->cluster, device->rank, (struct location){address, in_host},
                       data, bytes);
    return CCLO_OK;
}

static void start(struct cclo_device *device, uint32_t slot, const struct call_words *words)
{
    const struct host *const host = host_of(device);

    if (host->failure == CCLO_OK && !host->is_killed) {
        access_start_call(host->cluster, device->rank, slot, words,
                          driver_skips_count(host->card->ports.enacted, words));
    }
}

static bool find_completion(struct host *host, struct device_completion *completion)
{
    struct controllers *const controllers = &host->card->controllers;

    for (uint32_t slot = 0; slot < host->device.slots; slot++) {
        const struct call_result *const result = &controllers->each[slot].result;

        if (controller_read(controllers, slot, CALL_REG_CONTROL) & CONTROL_DONE) {
            *completion = (struct device_completion){
                .ended = true,
                .slot = slot,
                .return_code = driver_return_code(host->card->ports.enacted, result->return_code),
                .timing = {result->cycles, result->started, result->ended},
            };
            return true;
        }
    }
    return false;
}

static enum cclo_status wait_until(struct cclo_device *device, uint64_t deadline,
                                   struct device_completion *completion)
{
    struct host *const host = host_of(device);

    if (host->is_killed) {
        return CCLO_HANG;
    }
    while (host->failure == CCLO_OK && !find_completion(host, completion)) {
        if (device_has_reached(device, deadline)) {
            /* A poll takes time, or a program that only polls would stop the clock. */
            host_sleep(host, POLL_NS * PS_PER_NS);
            break;
        }
        host->awaits_call = true;
        if (deadline != DEADLINE_NEVER) {
            scheduler_set(scheduler_of(host), &host->timer, deadline * PS_PER_NS);
        }
        coroutine_yield(&host->coroutine);
        host->awaits_call = false;
        if (device_has_reached(device, deadline)) {
            break;
        }
    }
    return host->failure;
}

static enum cclo_status wait_for_call(struct cclo_device *device, bool block,
                                      struct device_completion *completion)
{
    return wait_until(device, block ? DEADLINE_NEVER : DEADLINE_AT_ONCE, completion);
}

static void resume(struct timer *timer)
{
    coroutine_resume(&CONTAINER_OF(timer, struct host, timer)->coroutine);
}

bool host_init(struct host *host, struct cluster *cluster, uint32_t rank)
{
    struct card *const card = cluster->cards[rank];

    *host = (struct host){.cluster = cluster, .card = card};
    host->device = (struct cclo_device){
        .rank = rank,
        .ranks = cluster->ranks,
        .exchange_bytes = card->ports.exchange.bytes,
        .slots = kernels_has(cluster->kernels, rank) ? PLUGIN_CONTROLLER : CONTROLLER_COUNT,
        .peer = device_peer_by_rank,
        .read_word = read_word,
        .write_word = write_word,
        .allocate = allocate,
        .release = release,
        .write_memory = write_memory,
        .read_memory = read_memory,
        .start = start,
        .wait = wait_for_call,
        .wait_until = wait_until,
        .clock_ns = clock_ns,
    };
    return coroutine_init(&host->coroutine, STACK_BYTES) &&
           scheduler_add(scheduler_of(host), &host->timer, resume);
}

bool host_grow_stack(struct host *host, size_t bytes)
{
    coroutine_destroy(&host->coroutine);
    host->coroutine = (struct coroutine){0};
    return coroutine_init(&host->coroutine, bytes);
}

void host_destroy(struct host *host)
{
    coroutine_destroy(&host->coroutine);
    heap_destroy(&host->heap);
}

static void wake_after(struct host *host, picoseconds duration)
{
    scheduler_set(scheduler_of(host), &host->timer, scheduler_of(host)->now + duration);
}

static void run_program(void *argument)
{
    struct host *const host = argument;

    host->program(host, host->argument);
    host->ended_at = scheduler_of(host)->now;
}

void host_launch(struct host *host, host_program *program, void *argument, picoseconds start)
{
    host->program = program;
    host->argument = argument;
    coroutine_prepare(&host->coroutine, run_program, host);
    scheduler_set(scheduler_of(host), &host->timer, start);
}

void host_call_ended(struct host *host)
{
    if (host->awaits_call) {
        host->awaits_call = false;
        wake_after(host, 0);
    }
}

void host_fail(struct host *host, enum cclo_status failure)
{
    host->failure = failure;
    host->awaits_call = false;
    scheduler_set(scheduler_of(host), &host->timer, NEVER);
    if (!host->coroutine.finished) {
        coroutine_resume(&host->coroutine);
    }
}

/* On a real card, a reset would queue for ever behind a call that was left stuck. */
void host_drop_abandoned_calls(struct host *host)
{
    struct device_completion completion;

    if (controllers_are_busy(&host->card->controllers)) {
        access_fail_calls(host->cluster, host->device.rank);
        runtime_run(&host->cluster->runtime, UINT64_MAX);
    }
    while (find_completion(host, &completion)) {
    }
}

void host_kill(struct host *host)
{
    if (!host->is_killed) {
        host->is_killed = true;
        access_note_kill(host->cluster, host->device.rank);
    }
}

void host_sleep(struct host *host, picoseconds duration)
{
    if (host->failure == CCLO_OK) {
        wake_after(host, duration);
        coroutine_yield(&host->coroutine);
    }
}
