#include "sim/replay/stage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/machine.h"
#include "core/text.h"
#include "sim/access.h"
#include "sim/recording.h"

enum {
    MOST_BYTES_OF_STEP = 16 * KIB, /* that one event or request may take, beyond its data */
    BYTES_BETWEEN_MEASURES = 64 * MIB,
};

struct kept_event keep_event(const struct trace_event *event)
{
    struct kept_event kept = {0};

    if (!event) {
        return kept;
    }
    kept.event = *event;
    if (trace_schemas[event->kind].data == TRACE_TEXT && event->data_bytes > 0) {
        kept.event.data_bytes = clip(event->data_bytes, sizeof kept.text);
        memcpy(kept.text, event->data, kept.event.data_bytes);
    }
    return kept;
}

static void record(struct tracer *tracer, const struct trace_event *event)
{
    struct stage *const stage = CONTAINER_OF(tracer, struct stage, tracer);

    if (stage->copy) {
        struct tracer *const writer = trace_writer_tracer(stage->copy);

        writer->latest = event->id;
        writer->record(writer, event);
    }
    if (trace_schemas[event->kind].is_request) {
        stage->reply = *event;
    }
    if (stage->plan->until != NEVER && event->rank != NO_RANK &&
        trace_schemas[event->kind].data == TRACE_NO_DATA) {
        stage->ranks[event->rank].latest = *event;
    }
    stage->outcome->events += stage->plan->mode == REPLAY_CHANGED;
    runs_see_replayed(stage, event);
    if (stage->judge) {
        const struct replayed_run *const run = runs_current(stage);

        judge_see(stage->judge, event, run ? run->number : 0);
    }
    if (stage->see) {
        stage->see(stage, event);
    }
}

static void count_finding(struct card_observer *observer, uint32_t card, cycle when,
                          enum monitor monitor, const char *text)
{
    struct stage *const stage = CONTAINER_OF(observer, struct stage, observer);
    const struct finding finding = finding_of(monitor, card, when, text);

    if (!findings_add(&stage->outcome->findings, &finding)) {
        stage->cluster->runtime.out_of_memory = true;
    }
}

static void pass_on_ending(struct card_observer *observer, uint32_t card, uint32_t controller)
{
    struct stage *const stage = CONTAINER_OF(observer, struct stage, observer);

    (void)controller;
    if (stage->call_ended) {
        stage->call_ended(stage, card);
    }
}

static bool judge_has_room(struct judge_listener *listener, uint64_t bytes)
{
    return stage_has_room(CONTAINER_OF(listener, struct stage, listener), bytes);
}

static void judge_found(struct judge_listener *listener, const struct wrong_result *wrong)
{
    runs_add_wrong(CONTAINER_OF(listener, struct stage, listener), wrong);
}

static bool run_out_of_memory(struct stage *stage)
{
    if (!stage->has_failed) {
        error_set(stage->error,
                  "%s: out of memory: replaying it takes more memory than this machine has",
                  stage->plan->path);
    }
    stage->has_failed = true;
    return false;
}

bool stage_open(struct stage *stage, const struct replay_plan *plan, struct replay_outcome *outcome,
                struct error *error)
{
    const picoseconds period = plan->config.card.timing.clock_period;

    *stage = (struct stage){
        .plan = plan,
        .outcome = outcome,
        .error = error,
        .last_time = plan->until < NEVER / period ? (plan->until + 1) * period - 1 : NEVER,
        .ranks = calloc(plan->config.ranks, sizeof *stage->ranks),
        .observer = {.found = count_finding, .call_ended = pass_on_ending},
        .tracer = {.record = record},
        .listener = {.has_room = judge_has_room, .found = judge_found},
        .fates = fates_create(trace_reader_header(plan->reader)),
        .data = malloc(TRACE_MAX_DATA_BYTES + 1),
    };
    stage->cluster = cluster_create(&plan->config, &stage->observer);
    if (!stage->cluster || !stage->ranks || !stage->fates || !stage->data) {
        return run_out_of_memory(stage);
    }
    if (plan->mode != REPLAY_EXACT) {
        stage->judge = judge_create(stage->cluster, &stage->listener);
        if (!stage->judge) {
            return run_out_of_memory(stage);
        }
    }
    if (plan->spectator && !plan->spectator->begins(plan->spectator, stage->cluster, error)) {
        stage->has_failed = true;
        return false;
    }
    stage->spectator = plan->spectator;
    if (plan->copy_path) {
        stage->copy = recording_start(stage->cluster, plan->copy_path, plan->hosts, error);
        stage->has_failed = !stage->copy;
    }
    stage->cluster->runtime.tracer = &stage->tracer;
    return !stage->has_failed;
}

static void list_calls_under_way(struct stage *stage, uint32_t rank)
{
    const struct staged_rank *const staged = &stage->ranks[rank];

    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        if (stage_controllers(stage, rank)->each[controller].busy &&
            !ARRAY_ADD(&stage->outcome->under_way,
                       (struct call_under_way){keep_event(&staged->calls[controller].event),
                                               keep_event(&staged->latest)})) {
            run_out_of_memory(stage);
        }
    }
}

/* The verdict makes a copy of the trace whole. What was left half done is not for the judge. */
static void end_with_halt(struct stage *stage)
{
    if (stage->spectator) {
        stage->spectator->ends(stage->spectator, stage->has_failed);
    }
    judge_destroy(stage->judge);
    stage->judge = NULL;
    stage->outcome->is_halted = true;
    stage->outcome->has_stopped = false;
    runs_note_halt(stage);
    access_give_verdict(stage->cluster, TRACE_STATUS_ERROR);
}

bool stage_close(struct stage *stage)
{
    struct error late_error;

    if (!stage->has_failed && stage->cluster->runtime.is_halted) {
        end_with_halt(stage);
    }
    if (stage->cluster && stage->cluster->runtime.out_of_memory) {
        run_out_of_memory(stage);
    }
    for (uint32_t rank = 0; stage->ranks && rank < stage->plan->config.ranks; rank++) {
        if (stage->cluster && stage->outcome->has_stopped) {
            list_calls_under_way(stage, rank);
        }
        free(stage->ranks[rank].history.items);
    }
    runs_close_recording(stage);
    stage->outcome->judged_calls = stage->listener.judged;
    stage->outcome->unjudged_calls = stage->listener.calls - stage->listener.judged;
    if (stage->copy &&
        !trace_writer_close(stage->copy, stage->has_failed ? &late_error : stage->error)) {
        stage->has_failed = true;
    }
    if (stage->spectator) {
        stage->spectator->ends(stage->spectator, stage->has_failed);
    }
    judge_destroy(stage->judge);
    cluster_destroy(stage->cluster);
    fates_destroy(stage->fates);
    free(stage->stall);
    free(stage->ranks);
    free(stage->data);
    return !stage->has_failed;
}

bool stage_goes_on(const struct stage *stage)
{
    return !stage->has_failed && !stage->cluster->runtime.out_of_memory &&
           !stage->cluster->runtime.is_halted && !stage->outcome->difference.what &&
           !stage->outcome->has_stopped;
}

bool stage_step(struct stage *stage)
{
    struct scheduler *const scheduler = &stage->cluster->runtime.scheduler;
    const picoseconds next = scheduler_next_time(scheduler);

    if (next == NEVER || !stage_goes_on(stage)) {
        return false;
    }
    stage->outcome->has_stopped = next > stage->last_time;
    return !stage->outcome->has_stopped && stage_has_room(stage, 0) && scheduler_step(scheduler);
}

void stage_settle(struct stage *stage)
{
    while (stage_step(stage)) {
    }
}

bool stage_advance(struct stage *stage, picoseconds time)
{
    struct scheduler *const scheduler = &stage->cluster->runtime.scheduler;

    while (scheduler_next_time(scheduler) <= time && stage_step(stage)) {
    }
    if (!stage_goes_on(stage)) {
        return false;
    }
    stage->outcome->has_stopped = time > stage->last_time;
    if (!stage->outcome->has_stopped) {
        scheduler_advance(scheduler, time);
    }
    return !stage->outcome->has_stopped;
}

/* Linux would rather kill a process than refuse it memory, and a small trace can ask for any
 * amount. */
bool stage_has_room(struct stage *stage, uint64_t bytes)
{
    struct rusage usage;

    stage->unmeasured_bytes += bytes + MOST_BYTES_OF_STEP;
    if (stage->unmeasured_bytes < BYTES_BETWEEN_MEASURES || getrusage(RUSAGE_SELF, &usage) != 0) {
        return true;
    }
    stage->unmeasured_bytes = 0;
    return (uint64_t)usage.ru_maxrss * KIB + bytes <= machine_memory().bytes / 4 * 3 ||
           run_out_of_memory(stage);
}

bool stage_refuse(struct stage *stage, const struct trace_event *event, const char *fault)
{
    stage->has_failed = true;
    return FAIL(stage->error, "%s: event %s (%s) cannot be replayed: %s", stage->plan->path,
                grouped(event->id).text, trace_schemas[event->kind].name, fault);
}
