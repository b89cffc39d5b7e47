/* What the server hears from its cards, and what it passes on: notes, a summary and a trace. */
#include "core/text.h"
#include "sim/engines.h"
#include "sim/recording.h"
#include "sim/server/state.h"

/* The most that a kill can lose of a trace. */
#define FLUSH_NS (200 * NS_PER_MS)

enum {
    FINDINGS_PER_CALL = 8
};

void server_note(const struct server *server, enum note_level level, uint32_t rank,
                 const char *format, ...)
{
    struct error note;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&note, format, arguments);
    va_end(arguments);
    server->config.note(server->config.context, level, rank, note.text);
}

static struct server *server_of(struct card_observer *observer)
{
    return CONTAINER_OF(observer, struct server, observer);
}

static void note_finding(struct card_observer *observer, uint32_t card, cycle when,
                         enum monitor monitor, const char *text)
{
    struct server *const server = server_of(observer);
    const struct finding finding = finding_of(monitor, card, when, text);

    if (!findings_add(&server->summary.findings, &finding)) {
        server->cluster->runtime.out_of_memory = true;
    }
    if (server->recent_findings++ < FINDINGS_PER_CALL) {
        server_note(server, NOTE_WARNING, card, "%s", finding_describe(&finding).text);
    }
}

static void note_erratum(struct card_observer *observer, uint32_t card, enum erratum erratum)
{
    struct server *const server = server_of(observer);
    const struct strictness *const strictness = &server->config.strictness;

    if (errata_has(errata_of_driver() & ~server->config.enacted, erratum) &&
        attachment_is_of_libcclo(&server->stations[card])) {
        return;
    }
    server->summary.errata |= erratum_bit(erratum);
    if (!errata_has(strictness->ignored, erratum)) {
        server_note(server, strictness->fails_on_errata ? NOTE_ERROR : NOTE_WARNING, card,
                    "rank %u, cycle %s: %s", card, grouped(cluster_cycle(server->cluster)).text,
                    erratum_warning(erratum, server->config.engines).text);
    }
}

static void publish(struct card_observer *observer, uint32_t card, uint8_t stream,
                    const struct payload *data, bool last)
{
    streams_publish(&server_of(observer)->stations[card], stream, data, last);
}

static void note_ending(struct card_observer *observer, uint32_t card, uint32_t controller)
{
    struct server *const server = server_of(observer);
    struct station *const station = &server->stations[card];
    struct call_queue *const queue = &station->calls[controller];
    const struct call_result *const result = &station->card->controllers.each[controller].result;

    server->recent_findings = 0;
    server_note(server, NOTE_VERBOSE, card,
                "rank %u: %s with count %u returns 0x%x after %s cycles", card,
                operation_name(queue->running.operation), queue->running.count, result->return_code,
                grouped(result->cycles).text);
    call_queue_note_ending(queue);
    station->endings[controller] =
        (struct ending){station->card->controllers.each[controller].number, result->ended};
}

struct card_observer log_observer(void)
{
    return (struct card_observer){
        .found = note_finding,
        .predicted = note_erratum,
        .streamed = publish,
        .call_ended = note_ending,
    };
}

const struct server_summary *server_summary(const struct server *server)
{
    return &server->summary;
}

bool server_has_failed(const struct server *server)
{
    const struct server_summary *const summary = &server->summary;
    const bool has_held = firmwares_first_hold(engines_firmwares(server->config.engines)) != NULL;

    return summary->halt_cause || summary->failed_calls > 0 ||
           strictness_fails(&server->config.strictness, summary->errata,
                            summary->findings.total + has_held);
}

bool server_record(struct server *server, const char *path, struct error *error)
{
    struct cluster *const cluster = server->cluster;

    server->trace = recording_start(cluster, path, HOSTS_SOCKET, error);
    for (uint32_t rank = 0; server->trace && rank < cluster->ranks; rank++) {
        access_set_loopback(cluster, rank, cluster->cards[rank]->ports.kernel.loopback);
    }
    return server->trace != NULL;
}

void log_tend_trace(struct server *server)
{
    const event_id latest = trace_latest(&server->cluster->runtime);
    struct error error;

    if (latest == server->flushed || server->has_lost_trace) {
        return;
    }
    server->next_flush = min64(server->next_flush, server->now + FLUSH_NS);
    if (server->now < server->next_flush) {
        return;
    }
    trace_writer_flush(server->trace);
    server->flushed = latest;
    server->next_flush = NEVER;
    if (!trace_writer_is_sound(server->trace, &error)) {
        server->has_lost_trace = true;
        server_note(server, NOTE_ERROR, EVERY_RANK, "%s; the cards go on", error.text);
    }
}

void log_give_verdict(struct server *server, enum trace_status status)
{
    server->summary.digest = access_give_verdict(server->cluster, status);
    server->cluster->runtime.tracer = NULL;
    server->flushed = 0;
    server->next_flush = NEVER;
    if (server->trace) {
        trace_writer_flush(server->trace);
    }
}

static void note_kernels(struct server *server)
{
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        const struct kernel_tally tally = kernels_take_tally(server->cluster->kernels, rank);

        if (tally.name) {
            server_note(server, NOTE_INFO, rank, "kernel %s on rank %u: %s", tally.name, rank,
                        kernel_tally_describe(&tally).text);
        }
    }
}

static void note_data_planes(struct server *server)
{
    const struct engines *const engines = server->config.engines;

    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        const struct module *const dataplane = engines_plugin(engines, rank, MODULE_DATAPLANE);
        const struct module *const reducer = engines_plugin(engines, rank, MODULE_REDUCER);
        const uint64_t beats = engines_reduced_beats(engines, rank);

        if (dataplane) {
            server_note(server, NOTE_INFO, rank, "data plane %s on rank %u", module_name(dataplane),
                        rank);
        }
        if (reducer) {
            server_note(server, NOTE_INFO, rank, "reducer %s on rank %u: %s result beat%s",
                        module_name(reducer), rank, grouped(beats).text, plural(beats));
        }
    }
}

static enum trace_status final_status(const struct server *server)
{
    if (server->summary.failed_calls > 0) {
        return TRACE_STATUS_HANG;
    }
    return server->cluster->runtime.out_of_memory ? TRACE_STATUS_ERROR : TRACE_STATUS_OK;
}

bool server_finish(struct server *server, struct error *error)
{
    struct trace_writer *const trace = server->trace;

    halt_check(server);
    if (!server_is_halted(server)) {
        log_give_verdict(server, final_status(server));
    }
    note_data_planes(server);
    note_kernels(server);
    server->trace = NULL;
    return !trace || trace_writer_close(trace, error);
}
