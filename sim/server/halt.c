/*
 * A server whose hardware has halted. ACCL's driver would wait for ever for a server that has gone,
 * so it stays, and fails every call as it does one that is stuck.
 */
#include "sim/server/state.h"

void halt_check(struct server *server)
{
    const struct runtime *const runtime = &server->cluster->runtime;

    if (!runtime->is_halted || server->summary.halt_cause) {
        return;
    }
    server->summary.halt_cause = runtime->halt_cause.text;
    server_note(server, NOTE_ERROR, EVERY_RANK, "%s", runtime->halt_cause.text);
    server_note(server, NOTE_ERROR, EVERY_RANK, "the cards have halted, so every call fails");
    log_give_verdict(server, TRACE_STATUS_ERROR);
}

void halt_fail_calls(struct station *station, struct call_queue *queue)
{
    while (queue->is_running || call_queue_advance(queue)) {
        server_note(station->server, NOTE_VERBOSE, station->rank,
                    "rank %u: failing its %s, as the cards have halted", station->rank,
                    operation_name(queue->running.operation));
        card_write_word(station->card, REG_RETURN_CODE, RETURN_TIMED_OUT);
        call_queue_note_ending(queue);
    }
}
