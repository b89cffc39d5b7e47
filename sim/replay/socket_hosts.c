/*
 * A changed replay of outside programs. Their own barriers are not in the trace, so all cues keep
 * their recorded order. Only when a rank waits for a call, and nothing moves, do the others pass
 * it.
 */
#include <stdlib.h>

#include "sim/replay/cues.h"

struct lane {
    struct cue_queue cues;
    bool is_stuck; /* on its first cue */
    bool has_hung; /* its cues are void until its next program */
    struct anchor arrival;
};

struct player {
    struct stage stage;
    struct lane *lanes;
    struct anchor anchor;
    uint64_t latest_run;
    picoseconds latest_failing; /* the recorded time of the latest that still had to be done */
    bool has_spared_call;       /* one of this run that was failed in the recording has now ended */
};

/* A hold names the time at which the first rank of the new program came. */
static picoseconds map_time(const struct player *player, const struct trace_event *hold)
{
    const picoseconds now = stage_now(&player->stage);

    for (uint32_t rank = 0; rank < player->stage.cluster->ranks; rank++) {
        if (player->lanes[rank].arrival.recorded == hold->hold.since &&
            hold->hold.since < hold->time) {
            return player->lanes[rank].arrival.replayed;
        }
    }
    return now - min64(now, hold->time - hold->hold.since);
}

static void wait_for_controller(struct stage *stage, uint32_t rank, uint64_t controller)
{
    while (stage_controllers(stage, rank)->each[controller].busy && stage_step(stage)) {
    }
}

/* Calls that were failed together are so again, once nothing moves. */
static void await_failing(struct player *player, const struct trace_event *request)
{
    struct stage *const stage = &player->stage;

    while (request->time != player->latest_failing && runs_is_waiting(stage, request->rank) &&
           stage_step(stage)) {
    }
    if (runs_is_waiting(stage, request->rank)) {
        player->latest_failing = request->time;
    } else {
        player->has_spared_call = true;
    }
    for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
        if (stage->ranks[rank].is_killed) {
            cues_note_ended_calls_of(stage, rank);
        }
    }
}

/* Gives the rank's calls their chance to end, where the request expects that they have. */
static void make_way(struct player *player, const struct trace_event *request)
{
    struct stage *const stage = &player->stage;
    const uint32_t rank = request->rank;

    if (request->kind == TRACE_FAIL_CALLS) {
        await_failing(player, request);
    } else if (request->kind == TRACE_REPROGRAM) {
        cues_fail_calls(stage, rank);
    } else if (request->kind == TRACE_CALL) {
        const struct controller *const controller =
            &stage_controllers(stage, rank)->each[request->call.controller];

        wait_for_controller(stage, rank, request->call.controller);
        if (controller->busy) {
            cues_fail_calls(stage, rank);
        }
    }
}

static void play_request(struct player *player, struct lane *lane, struct trace_event request)
{
    struct stage *const stage = &player->stage;

    stage_advance(stage, cue_due(stage, &player->anchor, &request));
    if (request.kind == TRACE_PROGRAM && lane->has_hung) {
        lane->has_hung = false;
        cues_fail_calls(stage, request.rank);
    }
    make_way(player, &request);
    if (!stage_advance(stage, stage_now(stage))) {
        return;
    }
    if (request.kind == TRACE_PROGRAM) {
        lane->arrival = (struct anchor){request.time, stage_now(stage)};
    } else if (request.kind == TRACE_HOLD_PACKETS) {
        request.hold.since = map_time(player, &request);
    }
    cue_play(stage, &player->anchor, &request);
}

/* A call may have timed out only because its peer was held up by a hang that is now gone. */
static bool is_blocked(const struct player *player, const struct trace_event *cue)
{
    if (cue->kind == TRACE_FAIL_CALLS) {
        return player->has_spared_call && !player->stage.ranks[cue->rank].is_killed &&
               runs_is_waiting(&player->stage, cue->rank);
    }
    return cue_is_blocked(&player->stage, cue);
}

static void play_first_cue(struct player *player, struct lane *lane)
{
    struct stage *const stage = &player->stage;
    const struct trace_event *const cue = &lane->cues.first->event;

    while (is_blocked(player, cue) && stage_step(stage)) {
    }
    lane->is_stuck = is_blocked(player, cue);
    if (lane->is_stuck) {
        return;
    }
    if (cue->kind == TRACE_CALL_END) {
        cue_play(stage, &player->anchor, cue);
    } else if (!lane->has_hung || !cue_needs_program(cue)) {
        play_request(player, lane, *cue);
    }
    free(cue_queue_pop(&lane->cues));
}

/* The one with the earliest cue that may be able to go on, or NULL. */
static struct lane *next_lane(const struct player *player)
{
    struct lane *next = NULL;

    for (uint32_t rank = 0; rank < player->stage.cluster->ranks; rank++) {
        struct lane *const lane = &player->lanes[rank];
        const struct cue *const cue = lane->cues.first;

        if (cue && !(lane->is_stuck && is_blocked(player, &cue->event)) &&
            (!next || cue->event.id < next->cues.first->event.id)) {
            next = lane;
        }
    }
    return stage_goes_on(&player->stage) ? next : NULL;
}

static void play_lanes(struct player *player)
{
    for (struct lane *lane = next_lane(player); lane; lane = next_lane(player)) {
        play_first_cue(player, lane);
    }
}

static bool has_stuck_lane(const struct player *player)
{
    for (uint32_t rank = 0; rank < player->stage.cluster->ranks; rank++) {
        if (player->lanes[rank].is_stuck) {
            return true;
        }
    }
    return false;
}

/* Returns whether some rank is stuck even so. */
static bool play_to_standstill(struct player *player)
{
    while (has_stuck_lane(player)) {
        stage_settle(&player->stage);
        if (!next_lane(player)) {
            return true;
        }
        play_lanes(player);
    }
    return false;
}

/* The program has no more requests, so a rank that is still stuck has hung. */
static void end_program(struct player *player)
{
    struct stage *const stage = &player->stage;

    while (play_to_standstill(player) && cues_report_hang(stage)) {
        for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
            if (player->lanes[rank].is_stuck) {
                player->lanes[rank].has_hung = true;
                runs_abandon_calls(stage, rank);
            }
        }
        play_lanes(player);
    }
}

static void end_server(struct player *player, const struct trace_event *verdict)
{
    struct stage *const stage = &player->stage;

    end_program(player);
    stage_settle(stage);
    if (verdict->verdict.is_moving) {
        /* The trace may lack the very call that a rank waits for. */
        for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
            runs_abandon_calls(stage, rank);
        }
    }
    cues_note_ended_calls(stage);
    cues_report_hang(stage);
    cue_play(stage, &player->anchor, verdict);
}

static void play(struct player *player)
{
    struct stage *const stage = &player->stage;

    for (const struct trace_event *event = cue_read(stage); event; event = cue_read(stage)) {
        if (event->kind == TRACE_PROGRAM && event->program.run > player->latest_run) {
            player->latest_run = event->program.run;
            end_program(player);
            player->has_spared_call = false;
        }
        if (event->kind == TRACE_VERDICT) {
            end_server(player, event);
        } else if (is_cue(event) && event->rank != NO_RANK) {
            cue_queue_add(stage, &player->lanes[event->rank].cues, event);
            play_lanes(player);
        }
    }
    /* Where the trace is cut off, it may lack the very call that a stuck rank waits for. */
    play_to_standstill(player);
    stage_settle(stage);
}

bool replay_socket_hosts(const struct replay_plan *plan, struct replay_outcome *outcome,
                         struct error *error)
{
    struct player player = {
        .lanes = calloc(plan->config.ranks, sizeof *player.lanes),
        .latest_failing = NEVER,
    };

    if (!player.lanes) {
        return FAIL(error, "out of memory");
    }
    if (stage_open(&player.stage, plan, outcome, error)) {
        play(&player);
    }
    for (uint32_t rank = 0; rank < plan->config.ranks; rank++) {
        cue_queue_clear(&player.lanes[rank].cues);
    }
    free(player.lanes);
    return stage_close(&player.stage);
}
