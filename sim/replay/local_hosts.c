/*
 * A changed replay of hosts that ran in the simulator. From each host barrier on, every rank
 * follows its own cues. Then the hosts look on from outside, with nothing moving, until the next
 * barrier.
 */
#include <stdlib.h>

#include "sim/local/testbed.h"
#include "sim/replay/cues.h"
#include "sim/replay/drain.h"

struct lane {
    struct timer timer;
    struct player *player;
    struct cue_queue cues;
    struct anchor anchor;
    bool is_blocked;
};

struct player {
    struct stage stage;
    struct lane *lanes;
    struct anchor last_host; /* when the last program ended */
    struct drain drain;      /* of the recording */
    bool has_hung;           /* where the recorded run did not, so its other cues are void */
    bool is_between_runs;

    /*
     * The requests since the last thing that moved, which all have one time. Unless more follows,
     * they are taken to come from outside, which does no harm to those that a program made.
     */
    struct cue_queue tail;
};

/* A program is killed at its time, whether or not its call has ended by then. */
static bool precedes_kill(const struct cue *cue)
{
    for (uint32_t skipped = 0; cue && cue->event.kind == TRACE_CALL_END; cue = cue->next) {
        if (++skipped > CONTROLLER_COUNT) {
            return false;
        }
    }
    return cue && cue->event.kind == TRACE_KILL;
}

static void follow_cues(struct timer *timer)
{
    struct lane *const lane = CONTAINER_OF(timer, struct lane, timer);
    struct stage *const stage = &lane->player->stage;

    for (; lane->cues.first; free(cue_queue_pop(&lane->cues))) {
        const struct trace_event *const cue = &lane->cues.first->event;
        const bool is_ending = cue->kind == TRACE_CALL_END;

        if (is_ending && precedes_kill(lane->cues.first)) {
            continue;
        }
        lane->is_blocked = cue_is_blocked(stage, cue);
        if (lane->is_blocked) {
            return;
        }
        if (!is_ending && cue_due(stage, &lane->anchor, cue) > stage_now(stage)) {
            scheduler_set(&stage->cluster->runtime.scheduler, timer,
                          cue_due(stage, &lane->anchor, cue));
            return;
        }
        cue_play(stage, &lane->anchor, cue);
    }
}

static void wake_lane(struct stage *stage, uint32_t rank)
{
    struct lane *const lane = &CONTAINER_OF(stage, struct player, stage)->lanes[rank];

    if (lane->is_blocked) {
        scheduler_set(&stage->cluster->runtime.scheduler, &lane->timer, stage_now(stage));
    }
}

static void give_tail_to_ranks(struct player *player)
{
    while (player->tail.first) {
        struct cue *const cue = cue_queue_pop(&player->tail);

        cue_queue_push(&player->lanes[cue->event.rank].cues, cue);
    }
}

static bool comes_from_outside(const struct trace_event *event)
{
    return event->rank == NO_RANK || event->kind == TRACE_TIMING || event->kind == TRACE_WRONG ||
           event->kind == TRACE_FAIL_CALLS || event->kind == TRACE_REPROGRAM;
}

/* Returns the first event that is sure to come after the programs, or NULL at the end. */
static const struct trace_event *read_programs(struct player *player)
{
    struct stage *const stage = &player->stage;
    const struct trace_event *event;

    while ((event = cue_read(stage)) && !comes_from_outside(event)) {
        const bool is_request = trace_schemas[event->kind].is_request;
        const bool may_be_tail =
            is_request && event->kind != TRACE_CALL && event->kind != TRACE_KILL;

        if (!may_be_tail || (player->tail.first && player->tail.first->event.time < event->time)) {
            give_tail_to_ranks(player);
        }
        if (is_cue(event)) {
            cue_queue_add(stage, may_be_tail ? &player->tail : &player->lanes[event->rank].cues,
                          event);
        }
        if (!is_request) {
            drain_note(&player->drain, event);
        }
    }
    return event;
}

static void play_outside(struct player *player, const struct trace_event *cue)
{
    struct stage *const stage = &player->stage;
    struct anchor unused = {0};

    if (player->has_hung && is_cue(cue) && cue->rank != NO_RANK) {
        player->last_host.recorded = max64(player->last_host.recorded, cue->time);
    }
    if (!is_cue(cue) || (player->has_hung && cue_needs_program(cue))) {
        return;
    }
    stage_settle(stage);
    if (cue->kind == TRACE_REPROGRAM) {
        cues_fail_calls(stage, cue->rank);
    }
    cue_play(stage, &unused, cue);
    if (cue->kind == TRACE_VERDICT) {
        player->has_hung = false;
        player->is_between_runs = true;
    }
}

static void play_all_outside(struct player *player, struct cue_queue *cues)
{
    for (; cues->first; free(cue_queue_pop(cues))) {
        play_outside(player, &cues->first->event);
    }
}

static bool has_blocked_lane(const struct player *player)
{
    for (uint32_t rank = 0; rank < player->stage.cluster->ranks; rank++) {
        if (player->lanes[rank].is_blocked) {
            return true;
        }
    }
    return false;
}

/* `next` is what followed the programs in the recording. */
static void look_for_hang(struct player *player, const struct trace_event *next)
{
    struct stage *const stage = &player->stage;
    const bool had_hung = next && next->kind == TRACE_STALL;

    if (had_hung) {
        cues_note_ended_calls(stage);
        player->last_host.recorded = next->time;
    } else if (!has_blocked_lane(player)) {
        return; /* a call that is under way was so in the recording too, as a kernel's may be */
    }
    /* Where the trace is cut off, a rank may lack the very call that the others wait for. */
    if ((!next && !cues_are_complete(stage)) || !cues_report_hang(stage)) {
        return;
    }
    player->last_host.replayed = stage_now(stage);
    player->has_hung = !had_hung;
    for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
        player->has_hung |= player->lanes[rank].is_blocked;
        player->lanes[rank].is_blocked = false;
        runs_abandon_calls(stage, rank);
    }
}

static const struct trace_event *play_programs(struct player *player)
{
    struct stage *const stage = &player->stage;
    const uint32_t ranks = stage->cluster->ranks;
    const struct trace_event *const next = read_programs(player);

    for (uint32_t rank = 0; rank < ranks; rank++) {
        player->lanes[rank].anchor = player->last_host;
        scheduler_set(&stage->cluster->runtime.scheduler, &player->lanes[rank].timer,
                      stage_now(stage));
    }
    stage_settle(stage);
    if (!stage_goes_on(stage)) {
        return NULL;
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const struct anchor *const end = &player->lanes[rank].anchor;

        player->last_host.recorded = max64(player->last_host.recorded, end->recorded);
        player->last_host.replayed = max64(player->last_host.replayed, end->replayed);
    }
    look_for_hang(player, next);
    for (uint32_t rank = 0; player->has_hung && rank < ranks; rank++) {
        play_all_outside(player, &player->lanes[rank].cues);
    }
    play_all_outside(player, &player->tail);
    return next;
}

/* A longer wait than the barrier's own was for the fabric to drain, or else a program's last delay.
 */
static picoseconds barrier_duration(const struct player *player, picoseconds recorded_end)
{
    const struct cluster_config *const recorded = &player->stage.plan->recorded;
    const picoseconds usual_end = round_up(player->last_host.recorded + HOST_BARRIER_TIME,
                                           recorded->card.timing.clock_period);

    return recorded_end <= max64(usual_end, player->drain.end)
               ? HOST_BARRIER_TIME
               : recorded_end - player->last_host.recorded;
}

static void pass_barrier(struct player *player, const struct trace_event *barrier)
{
    struct stage *const stage = &player->stage;

    stage_settle(stage);
    for (uint32_t rank = 0; player->is_between_runs && rank < stage->cluster->ranks; rank++) {
        cues_fail_calls(stage, rank);
    }
    player->is_between_runs = false;
    const picoseconds end = player->last_host.replayed + barrier_duration(player, barrier->time);

    if (stage_advance(stage, round_up(max64(end, stage_now(stage)),
                                      stage->plan->config.card.timing.clock_period))) {
        cue_play(stage, &player->last_host, barrier);
    }
}

static void play(struct player *player)
{
    struct stage *const stage = &player->stage;
    const struct trace_event *event = cue_read(stage);

    while (event) {
        if (event->kind == TRACE_BARRIER && !player->has_hung) {
            pass_barrier(player, event);
            event = play_programs(player);
        } else {
            play_outside(player, event);
            event = cue_read(stage);
        }
    }
    stage_settle(stage);
}

/* Their timers come after the cards' and in the order of ranks, as the hosts' did. */
static bool add_lanes(struct player *player)
{
    struct runtime *const runtime = &player->stage.cluster->runtime;
    const uint32_t ranks = player->stage.cluster->ranks;

    player->lanes = calloc(ranks, sizeof *player->lanes);
    runtime->out_of_memory |= !player->lanes;
    for (uint32_t rank = 0; player->lanes && rank < ranks; rank++) {
        player->lanes[rank].player = player;
        runtime->out_of_memory |=
            !scheduler_add(&runtime->scheduler, &player->lanes[rank].timer, follow_cues);
    }
    return !runtime->out_of_memory;
}

static bool start_drain(struct player *player)
{
    struct runtime *const runtime = &player->stage.cluster->runtime;

    runtime->out_of_memory |= !drain_start(&player->drain, &player->stage.plan->recorded);
    return !runtime->out_of_memory;
}

bool replay_local_hosts(const struct replay_plan *plan, struct replay_outcome *outcome,
                        struct error *error)
{
    struct player player = {0};

    if (stage_open(&player.stage, plan, outcome, error) && start_drain(&player) &&
        add_lanes(&player)) {
        player.stage.call_ended = wake_lane;
        play(&player);
    }
    for (uint32_t rank = 0; player.lanes && rank < plan->config.ranks; rank++) {
        cue_queue_clear(&player.lanes[rank].cues);
    }
    cue_queue_clear(&player.tail);
    drain_destroy(&player.drain);
    free(player.lanes);
    return stage_close(&player.stage);
}
