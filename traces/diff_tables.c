#include "traces/diff_tables.h"

#include "core/util.h"

static void add_sequence_numbers(struct tables *tables, const struct trace_state *state,
                                 uint32_t rank)
{
    struct communicator_list list;

    trace_state_communicators(state, rank, &list);
    for (uint32_t index = 0; index < list.count; index++) {
        for (uint32_t peer = 0; peer < list.each[index].members; peer++) {
            const struct member_state member =
                rank_state_member(&state->ranks[rank], list.each[index].offset, peer);

            if (member.inbound != 0 || member.outbound != 0) {
                tables->sequence_print += PRINT_OF(index, peer, member.inbound, member.outbound);
                tables->inbound += member.inbound;
                tables->outbound += member.outbound;
            }
        }
    }
}

static void add_rx_buffer(struct tables *tables, struct rx_buffer_state buffer)
{
    const bool is_unread = buffer.status == RX_RESERVED || buffer.status == RX_ERROR;

    if (is_unread || buffer.length != 0) {
        tables->used_buffers++;
        tables->lowest_sequence = min32(tables->lowest_sequence, buffer.sequence);
        tables->highest_sequence = max32(tables->highest_sequence, buffer.sequence);
    }
    if (is_unread) {
        tables->unread_messages++;
        tables->rx_print +=
            PRINT_OF(buffer.status, buffer.source, buffer.sequence, buffer.tag, buffer.length);
    }
}

struct tables tables_of(const struct trace_state *state, uint32_t rank)
{
    const struct rank_state *const own = &state->ranks[rank];
    struct tables tables = {.lowest_sequence = UINT32_MAX};

    add_sequence_numbers(&tables, state, rank);
    for (uint32_t buffer = 0; buffer < rank_state_rx_buffer_count(own); buffer++) {
        add_rx_buffer(&tables, rank_state_rx_buffer(own, buffer));
    }
    tables.rx_print += tables.used_buffers > 0;
    return tables;
}
