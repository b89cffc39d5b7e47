/* Moves, address messages, statuses and notifications. */
#include "rtl/bridge/bridge.h"

void firmware_side_drive(struct bridge *bridge, cycle now)
{
    struct ports *const ports = bridge->ports;
    struct dataplane_pins *const pins = &bridge->harness.pins;
    const struct move *const move = fifo_front(&ports->moves, &bridge->unit, now);
    const struct offer *const offer = fifo_front(&ports->offers, &bridge->unit, now);

    pins->move.valid = move != NULL;
    if (move) {
        move_encode(move, bridge->ledger.taken, pins->move.data);
    }
    pins->offer.valid = offer != NULL;
    if (offer) {
        header_encode(&offer->header, pins->offer.data);
    }
    pins->status.ready = fifo_has_room(&ports->statuses, &bridge->unit, now);
    pins->notification_room = notification_room(ports, now);
    if (pins->notification_room < ports->notifications.depth) {
        fifo_holds_at_most(&ports->notifications, 0, &bridge->unit, now);
    }
}

void firmware_side_take_move(struct bridge *bridge, cycle now)
{
    const struct dataplane_pins *const pins = &bridge->harness.pins;
    struct fifo *const moves = &bridge->ports->moves;
    struct ledger *const ledger = &bridge->ledger;

    if (axis_fires(&pins->move)) {
        const struct move *const move = fifo_item(moves, 0);

        ledger->moves[ledger->taken++] = (struct move_record){.move = *move};
        fifo_pop(moves, now);
    }
    if ((pins->report.flags & REPORT_DECODES) && ledger->decoded != ledger->taken) {
        ledger_decode(ledger, pins->report.addresses);
    }
}

void firmware_side_take_offer(struct bridge *bridge, cycle now)
{
    struct fifo *const offers = &bridge->ports->offers;

    if (axis_fires(&bridge->harness.pins.offer)) {
        const struct offer *const offer = fifo_item(offers, 0);

        bridge->offer_causes[bridge->offers_taken++] = offer->cause;
        fifo_pop(offers, now);
    }
}

static const char *hold_notification(struct bridge *bridge, const struct axis *given)
{
    const struct header header = header_decode(given->data);
    struct session_record *const session = ledger_session(&bridge->ledger, header.session);

    if (bridge->held_count >= bridge->harness.pins.notification_room) {
        return "it gives more than notification_room_i allows";
    }
    if (!session || (header.type != MESSAGE_ADDRESS && header.type != MESSAGE_DONE)) {
        return "it is no address or done message from a card";
    }
    ports_trace_message(bridge->ports, TRACE_NOTIFICATION, session->event, &header);
    ledger_close_message(session);
    bridge->held[bridge->held_count++] =
        (struct notification){.header = header, .write_failed = given->user[0]};
    return NULL;
}

static const char *show_notifications(struct bridge *bridge, uint32_t count, cycle now)
{
    if (count > bridge->held_count) {
        return "notifications_shown_o counts more than it has given";
    }
    for (uint32_t index = 0; index < count; index++) {
        FIFO_PUSH(&bridge->ports->notifications, struct notification, now + 1) =
            bridge->held[index];
    }
    bridge->held_count -= count;
    memmove(bridge->held, bridge->held + count, bridge->held_count * sizeof *bridge->held);
    unit_wake(&bridge->unit, now + 1);
    return NULL;
}

void firmware_side_notify(struct bridge *bridge, cycle now)
{
    const struct dataplane_pins *const pins = &bridge->harness.pins;
    const char *fault = NULL;

    if (pins->notification.valid) {
        fault = hold_notification(bridge, &pins->notification);
    }
    if (!fault && pins->notifications_shown > 0) {
        fault = show_notifications(bridge, pins->notifications_shown, now);
    }
    if (fault) {
        harness_fault(&bridge->harness, "m_axis_notification", fault);
    }
}

void firmware_side_retire(struct bridge *bridge, cycle now)
{
    const struct dataplane_pins *const pins = &bridge->harness.pins;
    struct ledger *const ledger = &bridge->ledger;

    if (pins->report.flags & REPORT_SHOWS_MESSAGE) {
        unit_wake_waiting(&bridge->waiting_prober, now + 1);
    }
    /* The harness objects to a status that has no move. */
    if (!axis_fires(&pins->status) || ledger->retired == ledger->taken) {
        return;
    }
    const uint32_t status = word_at(pins->status.data);

    CARD_TRACE(bridge->ports, TRACE_MOVE_END, ledger->moves[ledger->retired].event, move_end,
               status);
    ledger->retired++;
    FIFO_PUSH(&bridge->ports->statuses, uint32_t, now + 1) = status;
}
