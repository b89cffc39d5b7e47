/* Explains calls that have stood still for a while, and fails them if the server was asked to. */
#include <stdlib.h>

#include "core/text.h"
#include "core/text_stream.h"
#include "sim/hang.h"
#include "sim/server/deadlock.h"
#include "sim/server/state.h"

#define QUIET_NS (1000 * NS_PER_MS)
#define WATCH_NS (50 * NS_PER_MS)

struct survey {
    bool gone[SERVER_MAX_RANKS];
    bool quiet[SERVER_MAX_RANKS];
    bool deadlocked[SERVER_MAX_RANKS];
    bool overdue[SERVER_MAX_RANKS];
    bool has_deadlock;
};

static bool is_waiting(const struct station *station)
{
    return controllers_are_busy(&station->card->controllers) ||
           kernels_is_stuck(station->server->cluster->kernels, station->rank);
}

static bool client_has_call(const struct station *station)
{
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        if (station->calls[controller].is_running) {
            return true;
        }
    }
    return false;
}

/* Returns whether any rank has a call, or a kernel that is stuck. */
static bool track_quiet(struct server *server)
{
    bool has_call = false;

    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        struct station *const station = &server->stations[rank];
        const cycle last_tick = station->card->ports.clock.last_tick;

        if (last_tick != station->last_tick) {
            station->last_tick = last_tick;
            station->quiet_since = server->now;
            station->explained = EXPLAINED_NOT_YET;
        }
        has_call |= is_waiting(station);
    }
    return has_call;
}

static void take_survey(const struct server *server, struct survey *survey)
{
    const wall_ns timeout = server->config.hang_timeout_ms * NS_PER_MS;

    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        const struct station *const station = &server->stations[rank];
        const bool has_call = controllers_are_busy(&station->card->controllers);
        const wall_ns quiet_for = server->now - station->quiet_since;

        survey->gone[rank] = programs_has_gone(station) || attachment_awaits_next_program(station);
        survey->quiet[rank] = is_waiting(station) && quiet_for >= QUIET_NS;
        survey->overdue[rank] = has_call && timeout > 0 && quiet_for >= timeout;

        /*
         * A rank that has only just begun to wait may be about to start another call. So may one
         * where only the kernel waits, or a local program that is not blocked.
         */
        survey->deadlocked[rank] = survey->quiet[rank] && has_call &&
                                   !attachment_may_go_on(station) &&
                                   (client_has_call(station) || survey->gone[rank]);
    }
    survey->has_deadlock =
        deadlock_keep_hopeless(server->cluster, survey->gone, survey->deadlocked) > 0;
}

static bool is_news(const struct server *server, const struct survey *survey)
{
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        const enum explained explained = server->stations[rank].explained;

        if (((survey->quiet[rank] || survey->overdue[rank]) && explained == EXPLAINED_NOT_YET) ||
            (survey->deadlocked[rank] && explained != EXPLAINED_AS_DEADLOCK)) {
            return true;
        }
    }
    return false;
}

static void explain(struct server *server, const struct survey *survey)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = text_stream_open(&text, &length);

    if (!out) {
        return;
    }
    fprintf(out,
            survey->has_deadlock
                ? "hang at cycle %s: nothing can move\n"
                : "possible hang at cycle %s: nothing moves, but a rank may only be slow\n",
            grouped(cluster_cycle(server->cluster)).text);
    hang_explain(server->cluster, survey->gone, out);
    if (fclose(out) == 0) {
        text[length - 1] = '\0';
        server->config.note(server->config.context, NOTE_ERROR, EVERY_RANK, text);
        if (survey->has_deadlock) {
            access_note_stall(server->cluster, text);
        }
    }
    free(text);
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        server->stations[rank].explained =
            survey->deadlocked[rank] ? EXPLAINED_AS_DEADLOCK : EXPLAINED_AS_WAIT;
    }
}

static void fail_calls(struct station *station, const char *why)
{
    for (uint32_t index = 0; index < CONTROLLER_COUNT; index++) {
        const struct controller *const controller = &station->card->controllers.each[index];

        if (controller->busy) {
            station->server->summary.failed_calls++;
            server_note(station->server, NOTE_ERROR, station->rank, "rank %u: failing its %s, %s",
                        station->rank, operation_name(controller->request.words.operation), why);
        }
    }
    station_fail_calls(station);
}

static void deal_with_stuck_calls(struct server *server)
{
    struct survey survey = {0};

    take_survey(server, &survey);
    if (is_news(server, &survey)) {
        explain(server, &survey);
    }
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        if (survey.deadlocked[rank] && server->config.fails_deadlocks) {
            fail_calls(&server->stations[rank], "which can never end");
        } else if (survey.overdue[rank]) {
            fail_calls(&server->stations[rank], "which has passed the hang timeout");
        }
    }
}

void watchdog_check(struct server *server)
{
    if (!track_quiet(server)) {
        server->next_watch = NEVER;
        return;
    }
    if (server->next_watch == NEVER) {
        server->next_watch = server->now + WATCH_NS;
    }
    if (server->now < server->next_watch) {
        return;
    }
    server->next_watch = server->now + WATCH_NS;
    deal_with_stuck_calls(server);
}
