#include "sim/access.h"

#include "sim/kernel/kernels.h"
#include "sim/monitor/monitors.h"

enum {
    FILL_BYTES = 16 * KIB
};

static struct memory *memory_at(struct cluster *cluster, uint32_t rank, struct location location)
{
    return card_memory(cluster->cards[rank], location.host);
}

/* Records a request that has no fields. */
static void trace_bare(struct cluster *cluster, enum trace_kind kind, uint32_t rank)
{
    trace_with_data(&cluster->runtime, (struct trace_event){.kind = kind, .rank = rank}, NULL, 0);
}

bool access_read_word(struct cluster *cluster, uint32_t rank, uint64_t offset, uint32_t *value)
{
    if (!card_read_word(cluster->cards[rank], offset, value)) {
        return false;
    }
    TRACE(&cluster->runtime, TRACE_READ_WORD, rank, 0, word, offset, *value);
    return true;
}

bool access_write_word(struct cluster *cluster, uint32_t rank, uint64_t offset, uint32_t value)
{
    struct card *const card = cluster->cards[rank];

    if (!exchange_contains(&card->ports.exchange, offset, sizeof value)) {
        return false;
    }
    TRACE(&cluster->runtime, TRACE_WRITE_WORD, rank, 0, word, offset, value);
    monitors_note_write(cluster->monitors, rank);
    return card_write_word(card, offset, value);
}

bool access_allocate(struct cluster *cluster, uint32_t rank, struct location start, uint64_t bytes,
                     uint64_t mapped_bytes)
{
    struct card *const card = cluster->cards[rank];

    if (mapped_bytes > 0 && !(memory_map(card_memory(card, true), start.address, mapped_bytes) &&
                              memory_map(card_memory(card, false), start.address, mapped_bytes))) {
        return false;
    }
    if (!memory_allocate(memory_at(cluster, rank, start), start.address, bytes)) {
        return false;
    }
    TRACE(&cluster->runtime, TRACE_ALLOCATE, rank, 0, buffer, start.host, start.address, bytes,
          mapped_bytes);
    return true;
}

void access_release(struct cluster *cluster, uint32_t rank, struct location start, uint64_t bytes)
{
    TRACE(&cluster->runtime, TRACE_RELEASE, rank, 0, buffer, start.host, start.address, bytes, 0);
    memory_release(memory_at(cluster, rank, start), start.address, bytes);
}

void access_read_memory(struct cluster *cluster, uint32_t rank, struct location from, void *data,
                        uint64_t bytes)
{
    for (uint64_t done = 0; done < bytes; done += TRACE_MAX_DATA_BYTES) {
        const uint32_t part = clip(bytes - done, TRACE_MAX_DATA_BYTES);
        uint8_t *const piece = (uint8_t *)data + done;

        memory_read(memory_at(cluster, rank, from), from.address + done, piece, part);
        XXH3_64bits_update(cluster->digest, piece, part);
        TRACE(&cluster->runtime, TRACE_READ_MEMORY, rank, 0, memory, from.host, from.address + done,
              part, XXH3_64bits(piece, part));
    }
}

bool access_write_memory(struct cluster *cluster, uint32_t rank, struct location to,
                         const void *data, uint64_t bytes)
{
    for (uint64_t done = 0; done < bytes; done += TRACE_MAX_DATA_BYTES) {
        const uint32_t part = clip(bytes - done, TRACE_MAX_DATA_BYTES);
        const struct trace_event event = {
            .kind = TRACE_WRITE_MEMORY,
            .rank = rank,
            .memory = {to.host, to.address + done, part, 0},
        };

        trace_with_data(&cluster->runtime, event, (const uint8_t *)data + done, part);
    }
    return memory_write(memory_at(cluster, rank, to), to.address, data, bytes);
}

bool access_fill(struct cluster *cluster, uint32_t rank, struct location to, uint64_t count,
                 const struct pattern *pattern)
{
    const uint64_t each = cclo_type_bytes(pattern->type);
    const uint32_t at_once = (uint32_t)(FILL_BYTES / each);
    uint64_t elements[FILL_BYTES / sizeof(uint64_t)];

    TRACE(&cluster->runtime, TRACE_FILL, rank, 0, fill, to.host, to.address, count * each,
          pattern->type, pattern->kind, pattern->seed, (uint64_t)pattern->start,
          (uint64_t)pattern->step);
    for (uint64_t done = 0; done < count; done += at_once) {
        const uint32_t part = clip(count - done, at_once);

        pattern_elements(pattern, done, part, elements);
        if (!memory_write(memory_at(cluster, rank, to), to.address + done * each,
                          (const uint8_t *)elements, part * each)) {
            return false;
        }
    }
    return true;
}

bool access_stream_in(struct cluster *cluster, uint32_t rank, const void *data, uint64_t bytes)
{
    for (uint64_t done = 0; done < bytes; done += TRACE_MAX_DATA_BYTES) {
        trace_with_data(&cluster->runtime,
                        (struct trace_event){.kind = TRACE_STREAM_IN, .rank = rank},
                        (const uint8_t *)data + done, clip(bytes - done, TRACE_MAX_DATA_BYTES));
    }
    return card_stream_in(cluster->cards[rank], data, bytes);
}

static event_id trace_call(struct cluster *cluster, uint32_t rank, uint32_t controller,
                           const struct call_words *words, bool skips_count)
{
    struct controllers *const controllers = &cluster->cards[rank]->controllers;

    return TRACE(&cluster->runtime, TRACE_CALL, rank, controllers->latest_ending, call,
                 .number = controllers->calls_started + 1, .controller = controller,
                 .operation = words->operation, .count = words->count, .comm = words->comm,
                 .root = words->root, .function = words->function, .tag = words->tag,
                 .arith = words->arith, .compression = words->compression,
                 .buffer_flags = words->buffer_flags, .op0 = words->op0, .op1 = words->op1,
                 .result = words->result, .skips_count = skips_count,
                 .count_register = controller_read(controllers, controller, CALL_REG_COUNT));
}

void access_start_call(struct cluster *cluster, uint32_t rank, uint32_t controller,
                       const struct call_words *words, bool skips_count)
{
    struct controllers *const controllers = &cluster->cards[rank]->controllers;

    controller_load(controllers, controller, words, skips_count);
    controller_start(controllers, controller,
                     trace_call(cluster, rank, controller, words, skips_count));
    kernels_note_call(cluster->kernels, rank, controller, words);
}

void access_add_timing(struct cluster *cluster, uint32_t rank, uint64_t number, picoseconds ended)
{
    TRACE(&cluster->runtime, TRACE_TIMING, rank, 0, timing, number, ended);
    XXH3_64bits_update(cluster->digest, &ended, sizeof ended);
}

void access_set_loopback(struct cluster *cluster, uint32_t rank, bool is_on)
{
    TRACE(&cluster->runtime, TRACE_LOOPBACK, rank, 0, loopback, is_on);
    cluster->cards[rank]->ports.kernel.loopback = is_on;
}

void access_fail_calls(struct cluster *cluster, uint32_t rank)
{
    trace_bare(cluster, TRACE_FAIL_CALLS, rank);
    card_fail_calls(cluster->cards[rank]);
    kernels_note_failing(cluster->kernels, rank);
}

void access_reprogram(struct cluster *cluster, uint32_t rank)
{
    trace_bare(cluster, TRACE_REPROGRAM, rank);
    card_reprogram(cluster->cards[rank]);
    monitors_note_reprogram(cluster->monitors, rank);
    kernels_note_reprogram(cluster->kernels, rank);
}

void access_hold_packets(struct cluster *cluster, uint32_t rank, picoseconds since)
{
    TRACE(&cluster->runtime, TRACE_HOLD_PACKETS, rank, 0, hold, since);
    network_port_hold(&cluster->cards[rank]->ports.network, since);
}

void access_release_packets(struct cluster *cluster, uint32_t rank)
{
    trace_bare(cluster, TRACE_RELEASE_PACKETS, rank);
    network_port_release(&cluster->cards[rank]->ports.network);
}

void access_begin_program(struct cluster *cluster, uint32_t rank, uint64_t run)
{
    TRACE(&cluster->runtime, TRACE_PROGRAM, rank, 0, program, run);
    monitors_begin_program(cluster->monitors, rank, run);
}

void access_note_kill(struct cluster *cluster, uint32_t rank)
{
    trace_bare(cluster, TRACE_KILL, rank);
}

void access_note_barrier(struct cluster *cluster)
{
    trace_bare(cluster, TRACE_BARRIER, NO_RANK);
}

void access_note_stall(struct cluster *cluster, const char *explanation)
{
    const struct trace_event event = {.kind = TRACE_STALL, .rank = NO_RANK};

    monitors_note_stall(cluster->monitors, trace_with_text(&cluster->runtime, event, explanation));
}

void access_note_wrong(struct cluster *cluster, uint32_t rank, event_id call,
                       const struct trace_wrong *wrong, const char *description)
{
    trace_with_text(
        &cluster->runtime,
        (struct trace_event){.kind = TRACE_WRONG, .rank = rank, .cause = call, .wrong = *wrong},
        description);
}

uint64_t access_repeat_verdict(struct cluster *cluster, enum trace_status status, bool was_moving)
{
    const uint64_t digest = XXH3_64bits_digest(cluster->digest);

    TRACE(&cluster->runtime, TRACE_VERDICT, NO_RANK, 0, verdict, status, digest,
          was_moving || !scheduler_is_idle(&cluster->runtime.scheduler));
    XXH3_64bits_reset(cluster->digest);
    monitors_end_run(cluster->monitors);
    return digest;
}

uint64_t access_give_verdict(struct cluster *cluster, enum trace_status status)
{
    return access_repeat_verdict(cluster, status, cluster->runtime.is_halted);
}
