/* Compares the two sides after each cycle, and gives both what the card asks of its data plane. */
#include "rtl/lockstep/lockstep.h"

#include <stdlib.h>

#include "core/text.h"

static struct lockstep *lockstep_of(struct dataplane *dataplane)
{
    return CONTAINER_OF(dataplane, struct lockstep, interface);
}

static const struct dataplane *model_of(const struct dataplane *dataplane)
{
    return ((const struct lockstep *)dataplane)->model;
}

void lockstep_note(struct lockstep *lockstep, struct beats *log, const struct beat *beat)
{
    if (!lockstep->is_suspended && !beats_add(log, beat)) {
        lockstep->ports->runtime->out_of_memory = true;
    }
}

static void report(const struct lockstep *lockstep, const char *port, cycle when, const char *how)
{
    runtime_halt(lockstep->ports->runtime, "rank %u, cycle %s: lockstep differs on %s: %s",
                 lockstep->ports->card, grouped(when).text, port, how);
}

static void report_probe(const struct lockstep *lockstep, bool hits_in_model, cycle when)
{
    report(lockstep, "probe_hit_o", when,
           hits_in_model ? "it is 1 in the model, and 0 in the RTL"
                         : "it is 0 in the model, and 1 in the RTL");
}

/* Returns false if the beats differ. The cycle that it names is the RTL's, if that has a beat. */
static bool compare(const struct lockstep *lockstep, enum channel channel, const struct beat *model,
                    const struct beat *rtl)
{
    struct error how;

    if (beats_differ(channel, model, rtl, lockstep->ignores_cycles, &how)) {
        report(lockstep, channel_name(channel), rtl ? rtl->when : model->when, how.text);
        return false;
    }
    return true;
}

static void end_move(struct lockstep *lockstep, const struct beat *status, cycle now)
{
    lockstep->open_moves--;
    if (lockstep->ignores_cycles) {
        FIFO_PUSH(&lockstep->ports->statuses, uint32_t, now + 1) = word_at(status->data);
    }
}

/* Where cycles are ignored, a status is queued later than when the model saw room for it. */
static bool has_room(struct lockstep *lockstep, enum channel channel, cycle now)
{
    return channel != CHANNEL_STATUS ||
           fifo_has_room(&lockstep->ports->statuses, &lockstep->unit, now);
}

static void compare_channel(struct lockstep *lockstep, enum channel channel, cycle now)
{
    struct beats *const of_model = &lockstep->of_model[channel];
    struct beats *const of_rtl = &lockstep->of_rtl[channel];

    while (of_model->count > 0 || of_rtl->count > 0) {
        const struct beat *model = beats_at(of_model, 0);
        const struct beat *const rtl = beats_at(of_rtl, 0);

        if (lockstep->ignores_cycles && (!model || !rtl || !has_room(lockstep, channel, now))) {
            return;
        }
        if (!lockstep->ignores_cycles && model &&
            !unit_reached(&lockstep->unit, model->when, now)) {
            model = NULL;
        }
        if ((!model && !rtl) || !compare(lockstep, channel, model, rtl)) {
            return;
        }
        if (channel == CHANNEL_STATUS) {
            end_move(lockstep, model, now);
        }
        beats_drop(of_model);
        beats_drop(of_rtl);
    }
}

static bool is_uneven(const struct lockstep *lockstep, enum channel channel)
{
    return lockstep->of_model[channel].count > 0 || lockstep->of_rtl[channel].count > 0;
}

/* The first channel on which one side is ahead, or CHANNEL_COUNT. */
static enum channel first_uneven(const struct lockstep *lockstep)
{
    enum channel channel = 0;

    while (channel < CHANNEL_COUNT && !is_uneven(lockstep, channel)) {
        channel++;
    }
    return channel;
}

/* While a move is open or the network holds the model back, either side may rightly be ahead. */
static void check_at_rest(struct lockstep *lockstep)
{
    const enum channel channel = first_uneven(lockstep);
    const char *const silence = harness_silence(&lockstep->harness);

    if (channel == CHANNEL_COUNT) {
        if (lockstep->prober) {
            report_probe(lockstep, true, lockstep->harness.now);
        }
        return;
    }
    if (lockstep->open_moves == 0 && !lockstep->ports->network.waiting_sender) {
        compare(lockstep, channel, beats_at(&lockstep->of_model[channel], 0),
                beats_at(&lockstep->of_rtl[channel], 0));
    } else if (silence) {
        error_set(&lockstep->lag, "%s", silence);
    } else {
        error_set(&lockstep->lag, "the model has ended the move, and %s is idle; they part on %s",
                  module_name(lockstep->harness.setup->dataplane), channel_name(channel));
    }
}

static void step(struct unit *unit, cycle now)
{
    struct lockstep *const lockstep = CONTAINER_OF(unit, struct lockstep, unit);

    if (lockstep->is_suspended) {
        return;
    }
    if (lockstep_step_rtl(lockstep, now)) {
        unit_wake(unit, now + 1);
        unit_wake_waiting(&lockstep->prober, now + 1);
    }
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        compare_channel(lockstep, channel, now);
    }
    if (lockstep->ignores_cycles && clock_is_idle(&lockstep->ports->clock)) {
        check_at_rest(lockstep);
    }
}

static void start(struct dataplane *dataplane, event_id cause)
{
    struct lockstep *const lockstep = lockstep_of(dataplane);

    lockstep->model->start(lockstep->model, cause);
    harness_start(&lockstep->harness);
    unit_wake(&lockstep->unit, clock_now(&lockstep->ports->clock) + 1);
}

static bool is_started(const struct dataplane *dataplane)
{
    return model_of(dataplane)->is_started(model_of(dataplane));
}

static bool has_message(struct dataplane *dataplane, const struct header *wanted,
                        const struct unit *asker, cycle now)
{
    struct lockstep *const lockstep = lockstep_of(dataplane);
    const bool is_there = lockstep->model->has_message(lockstep->model, wanted, asker, now);

    if (lockstep->is_suspended || (lockstep->ignores_cycles && !is_there) ||
        harness_probe(&lockstep->harness, wanted, now) == is_there) {
        return is_there;
    }
    if (lockstep->ignores_cycles) {
        lockstep->prober = asker;
    } else {
        report_probe(lockstep, is_there, now);
    }
    return false;
}

static void forget_from(struct lockstep *lockstep, enum channel first)
{
    for (enum channel channel = first; channel < CHANNEL_COUNT; channel++) {
        lockstep->of_model[channel].count = 0;
        lockstep->of_rtl[channel].count = 0;
    }
    read_feed_clear(&lockstep->reads[0]);
    read_feed_clear(&lockstep->reads[1]);
    lockstep->ended_writes[0].has_ended = false;
    lockstep->open_moves = 0;
    lockstep->prober = NULL;
}

static void reset(struct dataplane *dataplane)
{
    struct lockstep *const lockstep = lockstep_of(dataplane);

    lockstep->model->reset(lockstep->model);
    harness_reset(&lockstep->harness);
    forget_from(lockstep, 0);
    lockstep->ended_writes[1].has_ended = false;
    lockstep->is_suspended = false;
    memcpy(lockstep->exchange.words, lockstep->ports->exchange.words, lockstep->exchange.bytes);
}

/* Gives the RTL the card's value of each word that one of these beats has written. */
static void take_over_words(struct lockstep *lockstep, const struct beats *writes)
{
    for (size_t position = 0; position < writes->count; position++) {
        const uint64_t offset = beats_at(writes, position)->address;

        exchange_store(&lockstep->exchange, offset,
                       exchange_read(&lockstep->ports->exchange, offset));
    }
}

static void abandon_moves(struct dataplane *dataplane)
{
    struct lockstep *const lockstep = lockstep_of(dataplane);
    const struct beats *const released = &lockstep->of_model[CHANNEL_RELEASE];

    if (lockstep->ignores_cycles &&
        (is_uneven(lockstep, CHANNEL_INBOUND) || is_uneven(lockstep, CHANNEL_RELEASE))) {
        lockstep->is_suspended = true;
        ports_report(lockstep->ports, 0,
                     "lockstep compares nothing until the next soft reset: the moves that were "
                     "given up held other rx buffers in the RTL than in the model");
    }
    lockstep->model->abandon_moves(lockstep->model);
    harness_abandon(&lockstep->harness);

    /* Marking the buffers idle is the simulator's doing, and one side may have sent more. */
    take_over_words(lockstep, released);
    take_over_words(lockstep, &lockstep->of_model[CHANNEL_OUTBOUND]);
    take_over_words(lockstep, &lockstep->of_rtl[CHANNEL_OUTBOUND]);
    if (released->count > 0) {
        unit_wake(&lockstep->unit, clock_now(&lockstep->ports->clock) + 1);
    }
    forget_from(lockstep, CHANNEL_MOVE);
}

static bool find_wait(const struct dataplane *dataplane, struct wait *wait)
{
    const struct lockstep *const lockstep = (const struct lockstep *)dataplane;

    if (lockstep->of_model[CHANNEL_STATUS].count > 0) {
        *wait = (struct wait){.kind = WAIT_FOREVER, .why = lockstep->lag.text};
        return true;
    }
    return lockstep->model->find_wait(lockstep->model, wait);
}

static bool find_held(const struct dataplane *dataplane, uint32_t position, struct held *held)
{
    return model_of(dataplane)->find_held(model_of(dataplane), position, held);
}

static bool lacks_rx_buffer(const struct dataplane *dataplane)
{
    return model_of(dataplane)->lacks_rx_buffer(model_of(dataplane));
}

static void destroy(struct dataplane *dataplane)
{
    struct lockstep *const lockstep = lockstep_of(dataplane);

    harness_destroy(&lockstep->harness);
    if (lockstep->model) {
        lockstep->model->destroy(lockstep->model);
    }
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        free(lockstep->of_model[channel].items);
        free(lockstep->of_rtl[channel].items);
    }
    free(lockstep->exchange.words);
    free(lockstep);
}

static void attach(struct lockstep *lockstep, const struct engine_setup *setup)
{
    struct ports *const ports = lockstep->ports;

    lockstep->ignores_cycles = setup->ignores_cycles;
    lockstep->timing.host.timing = ports->memories.host.timing;
    lockstep->timing.card.timing = ports->memories.card.timing;
    lockstep->reads[0].pools = &ports->runtime->payloads;
    lockstep->reads[1].pools = &ports->runtime->payloads;
    lockstep->tap = lockstep_tap();
    ports->tap = &lockstep->tap;
    ports->exchange.twin = &lockstep->exchange;
    clock_add(&ports->clock, &lockstep->unit, step);
    ports->clock.has_follower = true;
    harness_init(&lockstep->harness, ports, setup, &lockstep->exchange);
}

struct dataplane *lockstep_create(struct ports *ports, const void *options)
{
    struct lockstep *const lockstep = calloc(1, sizeof *lockstep);

    if (!lockstep) {
        return NULL;
    }
    lockstep->interface = (struct dataplane){
        .start = start,
        .is_started = is_started,
        .has_message = has_message,
        .reset = reset,
        .abandon_moves = abandon_moves,
        .find_wait = find_wait,
        .find_held = find_held,
        .lacks_rx_buffer = lacks_rx_buffer,
        .destroy = destroy,
    };
    lockstep->ports = ports;
    lockstep->exchange.bytes = ports->exchange.bytes;
    lockstep->exchange.words = calloc(1, ports->exchange.bytes);
    lockstep->model = model_dataplane_create(ports, NULL);
    if (!lockstep->model || !lockstep->exchange.words) {
        destroy(&lockstep->interface);
        return NULL;
    }
    attach(lockstep, options);
    return &lockstep->interface;
}
