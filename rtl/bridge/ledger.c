#include "rtl/bridge/ledger.h"

#include <stdlib.h>

#include "model/dataplane/move_trace.h"

static uint32_t session_count(const struct ledger *ledger)
{
    return ledger->ports->network.nic->nodes;
}

bool ledger_init(struct ledger *ledger, struct ports *ports)
{
    ledger->ports = ports;
    ledger->sessions = calloc(session_count(ledger), sizeof *ledger->sessions);
    return ledger->sessions != NULL;
}

static void forget_moves(struct ledger *ledger)
{
    ledger->decoded = ledger->taken;
    ledger->retired = ledger->taken;
    ledger->had_empty_receive = false;
    ledger->claim_count = 0;
}

void ledger_reset(struct ledger *ledger)
{
    forget_moves(ledger);
    ledger->pending_count = 0;
    memset(ledger->sessions, 0, session_count(ledger) * sizeof *ledger->sessions);
    memset(ledger->buffers, 0, sizeof ledger->buffers);
}

static void trace_release(struct ledger *ledger, uint32_t buffer, uint32_t status, event_id cause)
{
    ledger->buffers[buffer].release =
        CARD_TRACE(ledger->ports, TRACE_RX_STATUS, cause, rx_status, buffer, status);
}

bool ledger_abandon(struct ledger *ledger)
{
    const uint32_t claim_count = ledger->claim_count;

    for (uint32_t index = 0; index < claim_count; index++) {
        const uint32_t buffer = ledger->claims[index];

        exchange_write(&ledger->ports->exchange, rx_entry(buffer) + RX_STATUS, RX_IDLE);
        trace_release(ledger, buffer, RX_IDLE, 0);
    }
    forget_moves(ledger);
    return claim_count > 0;
}

struct session_record *ledger_session(const struct ledger *ledger, uint32_t session)
{
    return session < session_count(ledger) ? &ledger->sessions[session] : NULL;
}

/* The design gives the move its status. The check here only words what is wrong with it. */
void ledger_decode(struct ledger *ledger, const uint64_t addresses[3])
{
    struct move_record *const record = &ledger->moves[ledger->decoded++];
    const struct move *const move = &record->move;
    struct arithmetic arithmetic;

    move_check(ledger->ports, move, &arithmetic);
    record->unreceived_bytes = move->count * element_bytes(&arithmetic, move->op1.compressed);
    ledger->had_empty_receive |= move->op1.mode == MODE_RECEIVE && move->count == 0;
    if (is_tracing(ledger->ports->runtime)) {
        record->event = trace_move(ledger->ports, move, addresses, &arithmetic);
    }
}

void ledger_open_packet(struct ledger *ledger, const struct fragment *packet, const uint8_t *bytes,
                        uint32_t buffer)
{
    struct session_record *const session = &ledger->sessions[packet->peer];

    session->event = packet->message;
    if (packet->verb != VERB_SEND || !packet->first) {
        return;
    }
    struct header header = header_decode(bytes);

    header.session = packet->peer;
    if (header.type == MESSAGE_EAGER && header.stream == 0) {
        session->message.buffer = buffer;
        session->has_buffer = true;
        session->faults.has_alerted =
            !transfer_fits_rx_buffer(ledger->ports, &header, packet->message);
    }
    session->message = (struct held){
        .kind = WAIT_MESSAGE,
        .buffer = session->message.buffer,
        .is_partial = true,
        .card = packet->peer,
        .rank = header.source,
        .tag = header.tag,
        .sequence = header.sequence,
        .count = header.count,
    };
}

void ledger_close_message(struct session_record *session)
{
    session->faults = (struct transfer_faults){0};
}

/* An empty one if a design takes a message that never landed. */
static struct held take_pending(struct ledger *ledger, uint32_t buffer)
{
    for (uint32_t index = 0; index < ledger->pending_count; index++) {
        struct held *const place = &ledger->pending[index];
        const struct held message = *place;

        if (message.buffer == buffer) {
            memmove(place, place + 1, (--ledger->pending_count - index) * sizeof *place);
            return message;
        }
    }
    return (struct held){0};
}

void ledger_take_message(struct ledger *ledger, const struct exchange_write_pins *write)
{
    struct move_record *const receive = &ledger->moves[(uint8_t)(ledger->decoded - 1)];
    const struct held message = take_pending(ledger, write->buffer);

    CARD_TRACE(ledger->ports, TRACE_SEQUENCE, receive->event, sequence, .offset = write->offset,
               .peer = message.card, .value = write->words[0], .buffer = write->buffer);
    receive_check(ledger->ports, receive->event, receive->unreceived_bytes, message.count,
                  message.card);
    receive->unreceived_bytes -= min32(message.count, receive->unreceived_bytes);
    if (ledger->claim_count < MAX_RX_BUFFERS) {
        ledger->claims[ledger->claim_count++] = write->buffer;
    }
}

void ledger_enqueue(struct ledger *ledger, const struct exchange_write_pins *write)
{
    const event_id release = ledger->buffers[write->buffer].release;

    CARD_TRACE(ledger->ports, TRACE_RX_STATUS, release ? release : ledger->started_by, rx_status,
               write->buffer, write->words[0]);
}

void ledger_land(struct ledger *ledger, const struct exchange_write_pins *write)
{
    const struct held message = {
        .kind = WAIT_MESSAGE,
        .buffer = write->buffer,
        .card = write->session,
        .rank = write->words[RX_SOURCE / 4],
        .tag = write->words[RX_TAG / 4],
        .sequence = write->words[RX_SEQUENCE / 4],
        .count = write->words[RX_LENGTH / 4],
    };

    CARD_TRACE(ledger->ports, TRACE_RX_FILL, ledger->buffers[write->buffer].message, rx_fill,
               message.buffer, write->words[RX_STATUS / 4], message.tag, message.count,
               message.rank, message.sequence);
    if (ledger->pending_count < MAX_RX_BUFFERS) {
        ledger->pending[ledger->pending_count++] = message;
    }
}

void ledger_release(struct ledger *ledger, const struct exchange_write_pins *write)
{
    trace_release(ledger, write->buffer, write->words[0], ledger->moves[ledger->retired].event);
    if (ledger->claim_count > 0) {
        memmove(ledger->claims, ledger->claims + 1, --ledger->claim_count * sizeof *ledger->claims);
    }
}

bool ledger_find_held(const struct ledger *ledger, uint32_t position, struct held *held)
{
    if (position < ledger->pending_count) {
        *held = ledger->pending[position];
        return true;
    }
    position -= ledger->pending_count;
    for (uint32_t session = 0; session < session_count(ledger); session++) {
        if (ledger->sessions[session].has_buffer && position-- == 0) {
            *held = ledger->sessions[session].message;
            return true;
        }
    }
    return false;
}
