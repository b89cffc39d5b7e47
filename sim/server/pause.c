/*
 * Stops simulated time while all that moves is firmware that polls for a slow program.
 *
 * The cards know nothing of it. Only the times at which requests take effect change, and a trace
 * has those, so it replays as ever.
 */
#include "sim/engines.h"
#include "sim/server/deadlock.h"
#include "sim/server/state.h"

/* For polls that might yet end by themselves, or that wait for a program which has a call too. */
#define BRIEF_PAUSE_NS (500 * NS_PER_MS)

enum {
    EVENTS_PER_RANK = 8 /* between two looks at the firmware */
};

static bool has_loaded_firmware(const struct server *server)
{
    return firmwares_are_loaded(engines_firmwares(server->config.engines));
}

static enum polling polling_of(const struct station *station)
{
    const struct firmware *const firmware = station->card->firmware;

    return firmware->polling ? firmware->polling(firmware) : POLLING_NOT;
}

/* That of the least sure card, if nothing else in the cluster moves. */
static enum polling polling_of_all(const struct server *server)
{
    enum polling least = POLLING_SURELY;
    uint32_t pollers = 0;

    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        const enum polling polling = polling_of(&server->stations[rank]);

        if (polling != POLLING_NOT) {
            least = polling < least ? polling : least;
            pollers++;
        }
    }
    return pollers > 0 && pollers == scheduler_set_count(&server->cluster->runtime.scheduler)
               ? least
               : POLLING_NOT;
}

/* Polls that no program can end must run out, so that their timeout or their hang shows. */
static bool all_await_programs(const struct server *server, bool counts_busy_programs)
{
    bool gone[SERVER_MAX_RANKS];
    bool stuck[SERVER_MAX_RANKS];

    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        const struct station *const station = &server->stations[rank];

        gone[rank] = programs_has_gone(station) || attachment_awaits_next_program(station);
        stuck[rank] = controllers_are_busy(&station->card->controllers) &&
                      !(counts_busy_programs && attachment_may_go_on(station));
    }
    deadlock_keep_hopeless(server->cluster, gone, stuck);
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        if (stuck[rank] && polling_of(&server->stations[rank]) != POLLING_NOT) {
            return false;
        }
    }
    return true;
}

void pause_decide(struct server *server)
{
    const enum polling polling = has_loaded_firmware(server) ? polling_of_all(server) : POLLING_NOT;

    if (polling == POLLING_NOT) {
        server->polls_since = NEVER;
        server->is_paused = false;
        return;
    }
    server->polls_since = min64(server->polls_since, server->now);
    server->is_paused = server->now - server->polls_since < BRIEF_PAUSE_NS
                            ? all_await_programs(server, true)
                            : polling == POLLING_SURELY && all_await_programs(server, false);
}

void pause_run_turn(struct server *server)
{
    struct runtime *const runtime = &server->cluster->runtime;
    const uint32_t step =
        has_loaded_firmware(server) ? EVENTS_PER_RANK * server->config.ranks : EVENTS_PER_TURN;

    for (uint32_t events = 0; events < EVENTS_PER_TURN; events += step) {
        pause_decide(server);
        if (server->is_paused) {
            return;
        }
        runtime_run(runtime, step);
        if (scheduler_is_idle(&runtime->scheduler)) {
            return;
        }
    }
}
