#include "rtl/harness/accounts.h"

enum {
    WIDEST_ELEMENT = 8,
    PASSES_OF_A_MOVE = 5, /* two reads, two operands to reduce, and a result */
    SPARE_BYTES = 8 * BEAT_BYTES,
};

static void take_move(struct accounts *accounts, const struct axis *move)
{
    const struct move_outline outline = move_outline_of(move->data);

    accounts->credit += (uint64_t)outline.count * WIDEST_ELEMENT * PASSES_OF_A_MOVE + SPARE_BYTES;
    accounts->writes_memory[accounts->moves_taken++] = outline.writes_memory;
}

static void take_rx_beat(struct accounts *accounts, const struct axis *rx)
{
    const struct burst packet = burst_at(rx->user);
    const bool is_write = (packet.flags & BURST_IS_WRITE) != 0;

    if (!accounts->is_within_packet && !is_write && (packet.flags & BURST_FIRST)) {
        const enum message_type type = header_decode(rx->data).type;

        if (type != MESSAGE_EAGER) {
            accounts->awaited_writes[accounts->notifications_received++] =
                type == MESSAGE_DONE ? accounts->writes_received : 0;
        }
    }
    accounts->writes_received += rx->last && is_write && (packet.flags & BURST_LAST);
    accounts->is_within_packet = !rx->last;
    accounts->credit += BEAT_BYTES;
}

static void take_inputs(struct accounts *accounts, const struct dataplane_pins *pins)
{
    if (axis_fires(&pins->move)) {
        take_move(accounts, &pins->move);
    }
    if (axis_fires(&pins->rx)) {
        take_rx_beat(accounts, &pins->rx);
    }
    if (axis_fires(&pins->offer)) {
        accounts->credit += BEAT_BYTES;
    }
}

static void note_stored(struct accounts *accounts, const struct burst *burst)
{
    if (!(burst->flags & BURST_LAST)) {
        return;
    }
    if (!(burst->flags & BURST_FROM_NETWORK)) {
        accounts->results_stored++;
    } else if (burst->flags & BURST_IS_WRITE) {
        accounts->writes_stored++;
    } else {
        accounts->messages_stored++;
    }
}

static uint32_t cost_of(enum output output, const struct axis *axis,
                        const struct output_watch *watch)
{
    if (output == OUTPUT_READ0 || output == OUTPUT_READ1) {
        return burst_at(axis->data).bytes;
    }
    const struct burst sent = burst_at(axis->user + TX_USER_BURST);
    const bool is_header_before_data =
        output == OUTPUT_TX && watch->sent_bytes == 0 && (sent.flags & BURST_FIRST) && !axis->last;

    /* A message may be as short as one byte, so its header is free. */
    return is_header_before_data ? 0 : max32((uint32_t)__builtin_popcountll(axis->keep), 1);
}

static struct port_fault spend(struct accounts *accounts, const struct dataplane_pins *pins,
                               const struct output_watch outputs[OUTPUT_COUNT])
{
    for (enum output output = OUTPUT_STATUS + 1; output < OUTPUT_COUNT; output++) {
        const struct axis *const axis = output_pins(output, pins);
        const uint32_t cost = axis_fires(axis) ? cost_of(output, axis, &outputs[output]) : 0;

        if (cost > accounts->credit) {
            return (struct port_fault){output_name(output),
                                       "it goes on sending what no move or packet asked for"};
        }
        accounts->credit -= cost;
    }
    return (struct port_fault){0};
}

static const char *end_move(struct accounts *accounts, uint32_t status)
{
    if (accounts->moves_ended == accounts->moves_taken) {
        return "it gives a status, and has no move";
    }
    accounts->results_announced += accounts->writes_memory[accounts->moves_ended++] && status == 0;
    if (accounts->results_announced > accounts->results_stored) {
        return "it ends a move before memory has taken its result";
    }
    return NULL;
}

static const char *show_notifications(struct accounts *accounts, uint32_t count)
{
    for (uint32_t shown = 0; shown < count; shown++) {
        if (accounts->notifications_shown == accounts->notifications_received) {
            return "it shows a notification that has not come in";
        }
        if (accounts->awaited_writes[accounts->notifications_shown++] > accounts->writes_stored) {
            return "it shows a done message before memory has taken the write";
        }
    }
    return NULL;
}

static struct port_fault announce(struct accounts *accounts, const struct dataplane_pins *pins)
{
    const char *what =
        axis_fires(&pins->status) ? end_move(accounts, word_at(pins->status.data)) : NULL;

    if (what) {
        return (struct port_fault){output_name(OUTPUT_STATUS), what};
    }
    accounts->messages_announced += pins->exchange_writes[WRITES_LANDING].mask != 0;
    if (accounts->messages_announced > accounts->messages_stored) {
        return (struct port_fault){"exchange_write_o",
                                   "it marks an rx buffer filled before memory has its message"};
    }
    what = show_notifications(accounts, pins->notifications_shown);
    return (struct port_fault){"notifications_shown_o", what};
}

struct port_fault accounts_check(struct accounts *accounts, const struct dataplane_pins *pins,
                                 const struct output_watch outputs[OUTPUT_COUNT])
{
    take_inputs(accounts, pins);
    if (pins->writes[0].taken) {
        note_stored(accounts, &outputs[OUTPUT_WRITE0].burst);
    }
    if (pins->writes[1].taken) {
        note_stored(accounts, &outputs[OUTPUT_WRITE1].burst);
    }
    const struct port_fault fault = spend(accounts, pins, outputs);

    return fault.what ? fault : announce(accounts, pins);
}

void accounts_abandon_moves(struct accounts *accounts)
{
    accounts->moves_ended = accounts->moves_taken;
    accounts->results_announced = accounts->results_stored;
}

void accounts_rest(struct accounts *accounts)
{
    if (accounts->moves_ended == accounts->moves_taken) {
        accounts->credit = min64(accounts->credit, MIB); /* for what it may still hold back */
    }
}
