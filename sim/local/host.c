#include "sim/local/host.h"

enum {
    STACK_BYTES = 256 * KIB,
    POLL_NS = 1000,
    FIRST_IP = 10 << 24 | 1, /* 10.0.0.1 */
    ROCE_PORT = 4791,
};

static struct host *host_of(struct cclo_device *device)
{
    return CONTAINER_OF(device, struct host, device);
}

static struct scheduler *scheduler_of(const struct host *host)
{
    return &host->card->ports.runtime->scheduler;
}

static struct device_peer peer(const struct cclo_device *device, uint32_t rank)
{
    (void)device;
    return (struct device_peer){.ip = FIRST_IP + rank, .port = ROCE_PORT, .session = rank};
}

static uint32_t read_word(struct cclo_device *device, uint32_t offset)
{
    uint32_t value = 0;

    card_read_word(host_of(device)->card, offset, &value);
    return value;
}

static void write_word(struct cclo_device *device, uint32_t offset, uint32_t value)
{
    card_write_word(host_of(device)->card, offset, value);
}

static struct heap *heap_of(struct cclo_device *device, bool in_host)
{
    return in_host ? &host_of(device)->host_heap : &host_of(device)->card_heap;
}

static enum cclo_status allocate(struct cclo_device *device, bool in_host, uint64_t bytes,
                                 uint64_t *address)
{
    return heap_allocate(heap_of(device, in_host), bytes, address) ? CCLO_OK : CCLO_NO_MEMORY;
}

static void release(struct cclo_device *device, bool in_host, uint64_t address)
{
    heap_release(heap_of(device, in_host), address);
}

static enum cclo_status write_memory(struct cclo_device *device, bool in_host, uint64_t address,
                                     const void *data, uint64_t bytes)
{
    struct memory *const memory = heap_of(device, in_host)->memory;

    return memory_write(memory, address, data, bytes) ? CCLO_OK : CCLO_NO_MEMORY;
}

static enum cclo_status read_memory(struct cclo_device *device, bool in_host, uint64_t address,
                                    void *data, uint64_t bytes)
{
    memory_read(heap_of(device, in_host)->memory, address, data, bytes);
    return CCLO_OK;
}

static void start(struct cclo_device *device, uint32_t slot, const struct call_words *words)
{
    controller_start(&host_of(device)->card->controllers, slot, words);
}

static bool find_completion(struct host *host, struct device_completion *completion)
{
    struct controllers *const controllers = &host->card->controllers;

    for (uint32_t slot = 0; slot < CONTROLLER_COUNT; slot++) {
        const struct call_result *const result = &controllers->each[slot].result;

        if (controller_read(controllers, slot, CALL_REG_CONTROL) & CONTROL_DONE) {
            *completion = (struct device_completion){
                .ended = true,
                .slot = slot,
                .return_code = result->return_code,
                .timing = {result->cycles, result->started, result->ended},
            };
            return true;
        }
    }
    return false;
}

static enum cclo_status wait_for_call(struct cclo_device *device, bool block,
                                      struct device_completion *completion)
{
    struct host *const host = host_of(device);

    while (host->failure == CCLO_OK && !find_completion(host, completion)) {
        if (!block) {
            /* A poll takes time, or a program that only polls would stop the clock. */
            host_sleep(host, POLL_NS * PS_PER_NS);
            break;
        }
        host->awaits_call = true;
        coroutine_yield(&host->coroutine);
    }
    return host->failure;
}

static void resume(struct timer *timer)
{
    coroutine_resume(&CONTAINER_OF(timer, struct host, timer)->coroutine);
}

bool host_init(struct host *host, struct cluster *cluster, uint32_t rank)
{
    struct card *const card = cluster->cards[rank];

    *host = (struct host){
        .card = card,
        .host_heap.memory = card_memory(card, true),
        .card_heap.memory = card_memory(card, false),
    };
    host->device = (struct cclo_device){
        .rank = rank,
        .ranks = cluster->ranks,
        .exchange_bytes = card->ports.exchange.bytes,
        .slots = CONTROLLER_COUNT,
        .peer = peer,
        .read_word = read_word,
        .write_word = write_word,
        .allocate = allocate,
        .release = release,
        .write_memory = write_memory,
        .read_memory = read_memory,
        .start = start,
        .wait = wait_for_call,
    };
    return coroutine_init(&host->coroutine, STACK_BYTES) &&
           scheduler_add(scheduler_of(host), &host->timer, resume);
}

void host_destroy(struct host *host)
{
    coroutine_destroy(&host->coroutine);
    heap_destroy(&host->host_heap);
    heap_destroy(&host->card_heap);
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

void host_sleep(struct host *host, picoseconds duration)
{
    if (host->failure == CCLO_OK) {
        wake_after(host, duration);
        coroutine_yield(&host->coroutine);
    }
}
