#include "traces/describe.h"

#include <inttypes.h>

#include "core/registers.h"
#include "core/text.h"
#include "core/util.h"
#include "traces/packet_words.h"
#include "traces/state.h"

/* The types of a message, as event.h numbers them. */
enum {
    EAGER,
    WRITE,
    ADDRESS,
    DONE,
};

#define NAME_IN(names, number) ((number) < ARRAY_LENGTH(names) ? (names)[number] : "unknown")

const char *trace_status_name(uint64_t status)
{
    return status <= TRACE_STATUS_ERROR ? status_names[status] : "unknown";
}

const char *message_type_name(uint64_t type)
{
    static const char *const names[] = {
        [EAGER] = "eager", [WRITE] = "write", [ADDRESS] = "address", [DONE] = "done"};

    return NAME_IN(names, type);
}

const char *rx_status_name(uint64_t status)
{
    static const char *const names[] = {"idle", "enqueued", "reserved", "unknown", "error"};

    return NAME_IN(names, status);
}

static void add_address(struct description *line, uint64_t host, uint64_t address)
{
    line_add(line, "%s 0x%" PRIx64, host ? "host" : "card", address);
}

static void add_range(struct description *line, const char *verb, uint64_t host, uint64_t address,
                      uint64_t bytes)
{
    line_add(line, "%s ", verb);
    line_add_count(line, bytes, "byte");
    line_add(line, " at ");
    add_address(line, host, address);
}

static void add_tag(struct description *line, uint64_t tag)
{
    if (tag == TAG_ANY) {
        line_add(line, ", any tag");
    } else {
        line_add(line, ", tag %" PRIu64, tag);
    }
}

static void add_word(struct description *line, const char *verb, const struct trace_word *word)
{
    static const struct {
        uint32_t offset;
        const char *name;
    } names[] = {
        {REG_RX_BUFFER_COUNT, "number of rx buffers"},
        {REG_RX_BUFFER_BYTES, "size of an rx buffer"},
        {REG_CYCLES, "cycle counter"},
        {REG_CONFIGURED, "configured"},
        {REG_IDENTITY, "identity"},
        {REG_RETURN_CODE, "return code"},
    };

    line_add(line, "%s word 0x%04" PRIx64, verb, word->offset);
    for (size_t index = 0; index < ARRAY_LENGTH(names); index++) {
        if (names[index].offset == word->offset) {
            line_add(line, " (%s)", names[index].name);
        }
    }
    line_add(line, ": 0x%" PRIx64, word->value);
}

static void add_fill(struct description *line, const struct trace_fill *fill)
{
    static const char *const types[] = {"float16", "float32", "float64", "int32", "int64"};
    static const char *const patterns[] = {"random", "small", "a ramp of"};

    add_range(line, "fills", fill->host, fill->address, fill->bytes);
    line_add(line, " with %s %s", NAME_IN(patterns, fill->pattern), NAME_IN(types, fill->type));
}

static void add_config(struct description *line, const struct trace_call *call)
{
    static const char *const names[] = {
        [CONFIG_SOFT_RESET] = "soft reset",
        [CONFIG_ENABLE_PACKETS] = "enable packets",
        [CONFIG_TIMEOUT] = "timeout",
        [CONFIG_EAGER_LIMIT] = "eager limit",
        [CONFIG_RENDEZVOUS_LIMIT] = "rendezvous limit",
    };

    line_add(line, ", %s", NAME_IN(names, call->function));
    if (call->function > CONFIG_ENABLE_PACKETS) {
        line_add(line, " %s", grouped(call->count).text);
    }
}

static void add_operand(struct description *line, const char *name, uint64_t address, bool is_host,
                        bool is_stream)
{
    if (is_stream) {
        line_add(line, ", %s kernel", name);
    } else if (address != 0) {
        line_add(line, ", %s ", name);
        add_address(line, is_host, address);
    }
}

static void add_arguments(struct description *line, const struct trace_call *call)
{
    static const char *const functions[] = {"sum", "max"};
    const uint64_t operation = call->operation;
    const uint64_t flags = call->buffer_flags;

    line_add(line, ", count %s", grouped(call->count).text);
    if (operation == OP_SEND || operation == OP_RECV) {
        line_add(line, ", %s rank %" PRIu64, operation == OP_SEND ? "to" : "from", call->root);
        add_tag(line, call->tag);
    } else if (operation >= OP_BCAST && operation <= OP_REDUCE) {
        line_add(line, ", root %" PRIu64, call->root);
    }
    if (operation == OP_COMBINE || operation == OP_REDUCE || operation == OP_ALLREDUCE ||
        operation == OP_REDUCE_SCATTER) {
        line_add(line, ", %s", NAME_IN(functions, call->function));
    }
    add_operand(line, "op0", call->op0, flags & HOST_OP0, flags & STREAM_OP0);
    if (operation == OP_COMBINE) {
        add_operand(line, "op1", call->op1, flags & HOST_OP1, false);
    }
    add_operand(line, "result", call->result, flags & HOST_RESULT, flags & STREAM_RESULT);
    if (call->compression) {
        line_add(line, ", compression 0x%" PRIx64, call->compression);
    }
}

static void add_call_name(struct description *line, uint64_t number, uint64_t operation)
{
    line_add(line, "call %" PRIu64 ": %s", number, operation_name(clip(operation, UINT32_MAX)));
}

static void add_call(struct description *line, const struct trace_call *call)
{
    add_call_name(line, call->number, call->operation);
    if (call->operation == OP_CONFIG) {
        add_config(line, call);
    } else if (call->operation != OP_NOP && call->operation != OP_BARRIER) {
        add_arguments(line, call);
    }
    if (has_communicator(call->operation)) {
        line_add(line, ", communicator 0x%" PRIx64, call->comm);
    }
    if (call->skips_count) {
        line_add(line, "; the count register is not written, and holds %s",
                 grouped(call->count_register).text);
    }
}

static void add_return_code(struct description *line, uint64_t code)
{
    if (code != 0) {
        line_add(line, " with 0x%" PRIx64 ": %s", code, return_code_meaning((uint32_t)code));
    }
}

static void add_call_end(struct description *line, const struct trace_call_end *end)
{
    add_call_name(line, end->number, end->operation);
    line_add(line, " ends after ");
    line_add_count(line, end->cycles, "cycle");
    add_return_code(line, end->return_code);
}

static void add_limits(struct description *line, const struct trace_limits *limits)
{
    line_add(line, "eager limit %s, rendezvous limit %s, rx buffer size %s",
             grouped(limits->eager_bytes).text, grouped(limits->rendezvous_bytes).text,
             grouped(limits->rx_buffer_bytes).text);
    if (limits->lost_notifications) {
        line_add(line, ", ");
        line_add_count(line, limits->lost_notifications, "lost notification");
    }
}

static void add_place(struct description *line, uint64_t place, uint64_t address, uint64_t peer)
{
    switch (place) {
    case TRACE_CARD_MEMORY:
    case TRACE_HOST_MEMORY:
        add_address(line, place == TRACE_HOST_MEMORY, address);
        break;
    case TRACE_KERNEL:
        line_add(line, "the kernel");
        break;
    case TRACE_PEER:
        line_add(line, "rank %" PRIu64, peer);
        break;
    case TRACE_PEER_CARD_MEMORY:
    case TRACE_PEER_HOST_MEMORY:
        line_add(line, "rank %" PRIu64 "'s ", peer);
        add_address(line, place == TRACE_PEER_HOST_MEMORY, address);
        break;
    case TRACE_PEER_KERNEL:
        line_add(line, "rank %" PRIu64 "'s kernel", peer);
        break;
    default:
        line_add(line, "nowhere");
        break;
    }
}

static void add_move(struct description *line, const struct trace_move *move)
{
    const bool has_op0 = move->op0 != TRACE_NOWHERE;
    const bool has_op1 = move->op1 != TRACE_NOWHERE;

    line_add_count(line, move->count, "element");
    if (has_op0 && has_op1) {
        line_add(line, ", the %s of ", move->alu < ALU_MAX_FLOAT32 ? "sum" : "max");
    } else {
        line_add(line, " from ");
    }
    if (has_op0 || !has_op1) {
        add_place(line, move->op0, move->op0_address, move->source);
    }
    if (has_op1) {
        line_add(line, "%s", has_op0 ? " and " : "");
        add_place(line, move->op1, move->op1_address, move->source);
    }
    line_add(line, "%s to ", has_op0 && has_op1 ? "," : "");
    add_place(line, move->result, move->result_address, move->target);
}

static void add_message(struct description *line, const char *way,
                        const struct trace_message *message)
{
    line_add(line, "%s message %s rank %" PRIu64 ", ", message_type_name(message->type), way,
             message->peer);
    line_add_count(line, message->count, message->type == ADDRESS ? "element" : "byte");
    if (message->type != EAGER) {
        line_add(line, " at ");
        add_address(line, message->host, message->address);
    }
    add_tag(line, message->tag);
    if (message->stream) {
        line_add(line, ", for the kernel");
    } else if (message->type == EAGER) {
        line_add(line, ", sequence number %" PRIu64, message->sequence);
    }
}

static void add_sequence(struct description *line, const struct trace_sequence *sequence)
{
    line_add(line, "%s sequence number for rank %" PRIu64 " becomes %" PRIu64,
             sequence->is_outbound ? "outbound" : "inbound", sequence->peer, sequence->value);
    if (!sequence->is_outbound) {
        line_add(line, ", after rx buffer %" PRIu64, sequence->buffer);
    }
}

static void add_rx_fill(struct description *line, const struct trace_rx_fill *fill)
{
    line_add(line, "rx buffer %" PRIu64 " is %s: ", fill->buffer, rx_status_name(fill->status));
    line_add_count(line, fill->length, "byte");
    line_add(line, " from rank %" PRIu64, fill->source);
    add_tag(line, fill->tag);
    line_add(line, ", sequence number %" PRIu64, fill->sequence);
}

static void add_wrong(struct description *line, const struct trace_event *event)
{
    line_add_count(line, event->wrong.count, "wrong element");
    line_add(line, ", from element %s at ", grouped(event->wrong.element).text);
    add_address(line, event->wrong.host, event->wrong.address);
    line_add(line, ": ");
    line_add_text(line, event->data, event->data_bytes);
}

static void add_timing(struct description *line, const struct trace_timing *timing)
{
    if (timing->ended == NEVER) {
        line_add(line, "the digest takes in a call that did not end");
    } else {
        line_add(line, "the digest takes in that call %" PRIu64 " ended at %s ps", timing->number,
                 grouped(timing->ended).text);
    }
}

/* One flat switch, so that the compiler notices a kind that has no words. */
static void add_event(struct description *line, const struct trace_event *event)
{
    switch (event->kind) {
    case TRACE_PROGRAM:
        line_add(line, "a program begins run %" PRIu64, event->program.run);
        break;
    case TRACE_READ_WORD:
    case TRACE_WRITE_WORD:
        add_word(line, event->kind == TRACE_READ_WORD ? "reads" : "writes", &event->word);
        break;
    case TRACE_ALLOCATE:
    case TRACE_RELEASE:
        add_range(line, event->kind == TRACE_ALLOCATE ? "allocates" : "releases",
                  event->buffer.host, event->buffer.address, event->buffer.bytes);
        break;
    case TRACE_READ_MEMORY:
        add_range(line, "reads", event->memory.host, event->memory.address, event->memory.bytes);
        line_add(line, ", hash %s", hex_digest(event->memory.hash).text);
        break;
    case TRACE_WRITE_MEMORY:
        add_range(line, "writes", event->memory.host, event->memory.address, event->memory.bytes);
        break;
    case TRACE_FILL:
        add_fill(line, &event->fill);
        break;
    case TRACE_CALL:
        add_call(line, &event->call);
        break;
    case TRACE_TIMING:
        add_timing(line, &event->timing);
        break;
    case TRACE_STREAM_IN:
        line_add_count(line, event->data_bytes, "byte");
        line_add(line, " from the kernel");
        break;
    case TRACE_LOOPBACK:
        line_add(line, "the kernel's loopback is %s", event->loopback.is_on ? "on" : "off");
        break;
    case TRACE_HOLD_PACKETS:
        line_add(line, "the card holds packets, and drops those sent until %s ps",
                 grouped(event->hold.since).text);
        break;
    case TRACE_STALL:
        line_add(line, "%s", event->data_bytes ? "" : "nothing can move");
        line_add_text(line, event->data, event->data_bytes);
        break;
    case TRACE_WRONG:
        add_wrong(line, event);
        break;
    case TRACE_VERDICT:
        line_add(line, "%s, digest %s", trace_status_name(event->verdict.status),
                 hex_digest(event->verdict.digest).text);
        line_add(line, "%s", event->verdict.is_moving ? "; the cards were still at work" : "");
        break;
    case TRACE_FAIL_CALLS:
        line_add(line, "the calls under way are ended from outside");
        break;
    case TRACE_REPROGRAM:
        line_add(line, "the card is reprogrammed");
        break;
    case TRACE_RELEASE_PACKETS:
        line_add(line, "the card takes packets again");
        break;
    case TRACE_KILL:
        line_add(line, "the program dies");
        break;
    case TRACE_BARRIER:
        line_add(line, "all hosts go on together");
        break;
    case TRACE_CALL_END:
        add_call_end(line, &event->call_end);
        break;
    case TRACE_RESET:
    case TRACE_LIMITS:
        line_add(line, "%s", event->kind == TRACE_RESET ? "a soft reset keeps: " : "");
        add_limits(line, &event->limits);
        break;
    case TRACE_MOVE:
        add_move(line, &event->move);
        break;
    case TRACE_MOVE_END:
        line_add(line, "the move ends");
        add_return_code(line, event->move_end.status);
        break;
    case TRACE_MESSAGE:
    case TRACE_NOTIFICATION:
        add_message(line, event->kind == TRACE_MESSAGE ? "to" : "from", &event->message);
        break;
    case TRACE_PACKET:
        line_add_packet(line, &event->packet);
        break;
    case TRACE_FABRIC:
        line_add_mishap(line, event);
        break;
    case TRACE_SEQUENCE:
        add_sequence(line, &event->sequence);
        break;
    case TRACE_RX_FILL:
        add_rx_fill(line, &event->rx_fill);
        break;
    case TRACE_RX_STATUS:
        line_add(line, "rx buffer %" PRIu64 " is %s", event->rx_status.buffer,
                 rx_status_name(event->rx_status.status));
        break;
    case TRACE_STREAM_OUT:
        line_add_count(line, event->stream_out.bytes, "byte");
        line_add(line, " to the kernel on stream %" PRIu64 ", hash %s", event->stream_out.stream,
                 hex_digest(event->stream_out.hash).text);
        break;
    case TRACE_FINDING:
        line_add(line, "%s: ",
                 event->finding.monitor < MONITOR_COUNT ? monitor_names[event->finding.monitor]
                                                        : "unknown");
        line_add_text(line, event->data, event->data_bytes);
        break;
    case TRACE_ERRATUM:
        line_add(line, "the real design would fail here: ");
        line_add_text(line, event->data, event->data_bytes);
        break;
    case TRACE_KIND_COUNT:
        break;
    }
}

struct description trace_describe(const struct trace_event *event)
{
    struct description line;

    line.text[0] = '\0';
    add_event(&line, event);
    return line;
}
