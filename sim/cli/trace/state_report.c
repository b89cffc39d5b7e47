#include "sim/cli/trace/state_report.h"

#include <inttypes.h>

#include "core/text.h"
#include "sim/cli/trace/event_json.h"
#include "traces/describe.h"
#include "traces/reader.h"

static struct short_text ip_text(uint32_t ip)
{
    struct short_text dotted;

    snprintf(dotted.text, sizeof dotted.text, "%u.%u.%u.%u", ip >> 24, ip >> 16 & 0xFF,
             ip >> 8 & 0xFF, ip & 0xFF);
    return dotted;
}

/* As ACCL's driver names them. */
static const char *accl_status_name(uint32_t status)
{
    static const char *const names[] = {
        [RX_IDLE] = "NOT USED", [RX_ENQUEUED] = "ENQUEUED", [RX_RESERVED] = "RESERVED"};

    return status < ARRAY_LENGTH(names) ? names[status] : "UNKNOWN";
}

static void print_registers(const struct rank_state *rank)
{
    printf("  %s; ", rank_state_word(rank, REG_CONFIGURED) ? "configured" : "not configured");
    if (rank->has_limits) {
        printf("eager limit %s, rendezvous limit %s", grouped(rank->limits.eager_bytes).text,
               grouped(rank->limits.rendezvous_bytes).text);
    } else {
        printf("limits as at power-on");
    }
    if (rank->limits.lost_notifications != 0) {
        printf("; lost notifications %s", grouped(rank->limits.lost_notifications).text);
    }
    printf("; count registers");
    for (uint32_t index = 0; index < TRACE_CONTROLLERS; index++) {
        printf(" %" PRIu64, rank->controllers[index].count_register);
    }
    printf("\n");
}

static void print_calls(const struct trace_header *header, const struct rank_state *rank)
{
    for (uint32_t index = 0; index < TRACE_CONTROLLERS; index++) {
        const struct controller_state *const controller = &rank->controllers[index];
        const struct trace_event call = {.kind = TRACE_CALL, .call = controller->call};

        if (controller->call_id != 0) {
            printf("  since cycle %s in %s\n",
                   grouped(trace_cycle(header, controller->call_time)).text,
                   trace_describe(&call).text);
        }
    }
}

static void print_communicator(const struct rank_state *rank, uint32_t number,
                               const struct communicator_state *comm)
{
    printf("Communicator %u (0x%x):\n", number, comm->offset);
    printf("local rank: %u \t number of ranks: %u\n", comm->local_rank, comm->size);
    for (uint32_t index = 0; index < comm->members; index++) {
        const struct member_state member = rank_state_member(rank, comm->offset, index);

        printf("> rank %u (ip %s:%u ; session %u ; max segment size %u) : "
               "<- inbound seq number %u, -> outbound seq number %u\n",
               index, ip_text(member.ip).text, member.port, member.session, member.segment_bytes,
               member.inbound, member.outbound);
    }
}

static void print_rx_buffers(const struct rank_state *rank)
{
    printf("CCLO address: 0\n");
    printf("rx address: %x\n", REG_RX_BUFFER_BYTES);
    for (uint32_t index = 0; index < rank_state_rx_buffer_count(rank); index++) {
        const struct rx_buffer_state buffer = rank_state_rx_buffer(rank, index);

        printf("Spare RX Buffer %u:\t address: 0x%" PRIx64 " \t status: %s \t occupancy: %u/%u "
               "\t MPI tag: %x \t seq: %u \t src: %u\n",
               index, buffer.address, accl_status_name(buffer.status), buffer.length,
               rank_state_word(rank, REG_RX_BUFFER_BYTES), buffer.tag, buffer.sequence,
               buffer.source);
    }
}

void print_rank_state(const struct trace_header *header, const struct trace_state *state,
                      uint32_t rank, cycle now)
{
    const struct rank_state *const own = &state->ranks[rank];
    struct communicator_list comms;

    if (own->run == 0) {
        printf("rank %u, before its first run, after cycle %s\n", rank, grouped(now).text);
    } else {
        printf("rank %u, run %" PRIu64 ", after cycle %s\n", rank, own->run, grouped(now).text);
    }
    print_registers(own);
    print_calls(header, own);
    trace_state_communicators(state, rank, &comms);
    for (uint32_t index = 0; index < comms.count; index++) {
        print_communicator(own, index, &comms.each[index]);
    }
    print_rx_buffers(own);
}

static void json_limits(yajl_gen json, const struct rank_state *rank)
{
    const struct trace_event limits = {.kind = TRACE_LIMITS, .limits = rank->limits};

    if (rank->has_limits) {
        json_object(json, "limits");
        json_event_fields(json, &limits);
        yajl_gen_map_close(json);
    } else {
        json_null(json, "limits");
    }
}

static void json_controllers(yajl_gen json, const struct trace_header *header,
                             const struct rank_state *rank)
{
    json_array(json, "count_registers");
    for (uint32_t index = 0; index < TRACE_CONTROLLERS; index++) {
        json_number(json, NULL, rank->controllers[index].count_register);
    }
    yajl_gen_array_close(json);
    json_array(json, "calls");
    for (uint32_t index = 0; index < TRACE_CONTROLLERS; index++) {
        const struct controller_state *const controller = &rank->controllers[index];
        const struct trace_event call = {.kind = TRACE_CALL, .call = controller->call};

        if (controller->call_id != 0) {
            json_object(json, NULL);
            json_number(json, "id", controller->call_id);
            json_number(json, "cycle", trace_cycle(header, controller->call_time));
            json_event_fields(json, &call);
            json_string(json, "text", trace_describe(&call).text);
            yajl_gen_map_close(json);
        }
    }
    yajl_gen_array_close(json);
}

static void json_communicator(yajl_gen json, const struct rank_state *rank,
                              const struct communicator_state *comm)
{
    json_object(json, NULL);
    json_number(json, "offset", comm->offset);
    json_number(json, "size", comm->size);
    json_number(json, "local_rank", comm->local_rank);
    json_array(json, "ranks");
    for (uint32_t index = 0; index < comm->members; index++) {
        const struct member_state member = rank_state_member(rank, comm->offset, index);

        json_object(json, NULL);
        json_string(json, "ip", ip_text(member.ip).text);
        json_number(json, "port", member.port);
        json_number(json, "session", member.session);
        json_number(json, "max_segment_bytes", member.segment_bytes);
        json_number(json, "inbound_seq", member.inbound);
        json_number(json, "outbound_seq", member.outbound);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void json_rx_buffers(yajl_gen json, const struct rank_state *rank)
{
    json_number(json, "rx_buffer_bytes", rank_state_word(rank, REG_RX_BUFFER_BYTES));
    json_array(json, "rx_buffers");
    for (uint32_t index = 0; index < rank_state_rx_buffer_count(rank); index++) {
        const struct rx_buffer_state buffer = rank_state_rx_buffer(rank, index);

        json_object(json, NULL);
        json_field(json, "address", buffer.address);
        json_string(json, "status", rx_status_name(buffer.status));
        json_number(json, "length", buffer.length);
        json_number(json, "tag", buffer.tag);
        json_number(json, "sequence", buffer.sequence);
        json_number(json, "source", buffer.source);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void json_rank_state(yajl_gen json, const struct trace_header *header,
                     const struct trace_state *state, uint32_t rank)
{
    const struct rank_state *const own = &state->ranks[rank];
    struct communicator_list comms;

    json_object(json, NULL);
    json_number(json, "rank", rank);
    json_number(json, "run", own->run);
    json_boolean(json, "configured", rank_state_word(own, REG_CONFIGURED) != 0);
    json_limits(json, own);
    json_controllers(json, header, own);
    trace_state_communicators(state, rank, &comms);
    json_array(json, "communicators");
    for (uint32_t index = 0; index < comms.count; index++) {
        json_communicator(json, own, &comms.each[index]);
    }
    yajl_gen_array_close(json);
    json_rx_buffers(json, own);
    yajl_gen_map_close(json);
}
