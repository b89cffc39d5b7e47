#include "traces/diff_words.h"

#include <inttypes.h>
#include <string.h>

#include "core/text.h"

static bool reads_alike(const struct difference *difference)
{
    return strcmp(difference->sides[0].text, difference->sides[1].text) == 0;
}

static void add_name(struct description *line, const struct request *request)
{
    static const char *const configs[] = {"soft reset", "enable packets", "timeout", "eager limit",
                                          "rendezvous limit"};

    if (request->operation != OP_CONFIG || request->function >= ARRAY_LENGTH(configs)) {
        line_add(line, "%s", operation_name((uint32_t)request->operation));
    } else {
        line_add(line, "%s", configs[request->function]);
    }
}

static bool is_same_call(const struct request *a, const struct request *b)
{
    return a->operation == b->operation &&
           (a->operation != OP_CONFIG || a->function == b->function);
}

static void add_word(struct description *line, const char *name, uint64_t own, uint64_t other)
{
    if (own != other) {
        line_add(line, ", %s %s", name, grouped(own).text);
    }
}

static void add_flags(struct description *line, const char *name, uint64_t own, uint64_t other)
{
    if (own != other) {
        line_add(line, ", %s 0x%" PRIx64, name, own);
    }
}

static void add_request(struct description *line, const struct request *own,
                        const struct request *other)
{
    static const char *const types[] = {"float32", "float64", "int32", "int64", "float16"};

    add_name(line, own);
    if (!is_same_call(own, other)) {
        return;
    }
    add_word(line, "count", own->count, other->count);
    add_word(line, "root or peer", own->root, other->root);
    add_word(line, "tag", own->tag, other->tag);
    if (own->function != other->function) {
        line_add(line, ", %s", own->function == 0 ? "sum" : "max");
    }
    if (own->alu != other->alu && own->alu < ARRAY_LENGTH(types)) {
        line_add(line, ", %s", types[own->alu]);
    } else {
        add_word(line, "element size", own->element_bytes, other->element_bytes);
        add_word(line, "compressed size", own->wire_bytes, other->wire_bytes);
    }
    add_flags(line, "compression", own->compression, other->compression);
    add_flags(line, "buffer flags", own->buffer_flags, other->buffer_flags);
    add_word(line, "communicator size", own->comm_size, other->comm_size);
    add_word(line, "local rank", own->local_rank, other->local_rank);
}

static void add_ending(struct description *line, const struct call_detail *call)
{
    if (!call->has_ended) {
        line_add(line, "never ends");
    } else if (call->return_code == 0) {
        line_add(line, "succeeds");
    } else {
        line_add(line, "fails with 0x%" PRIx64 " (%s)", call->return_code,
                 return_code_meaning((uint32_t)call->return_code));
    }
}

static void add_limit(struct description *line, const struct call_detail *call,
                      uint64_t other_limit)
{
    line_add(line, "got %s ", grouped(call->count_register).text);
    if (call->return_code == 0) {
        line_add(line, "(accepted)");
    } else if (call->limit == other_limit) {
        line_add(line, "(refused)");
    } else {
        line_add(line, "(refused, stays %s)", grouped(call->limit).text);
    }
}

static void add_messages(struct description *line, const struct call_detail *own,
                         const struct call_detail *other)
{
    const uint64_t count = own->eager_messages + own->rendezvous_messages;

    if (count > 0) {
        line_add(line, "%s with ", own->rendezvous_messages > 0 ? "rendezvous" : "eager");
    }
    line_add_count(line, count, "message");
    if (count == other->eager_messages + other->rendezvous_messages &&
        own->message_bytes != other->message_bytes) {
        line_add(line, " of %s bytes in all", grouped(own->message_bytes).text);
    }
}

static void add_places(struct description *line, const char *way, const uint64_t *own,
                       const uint64_t *other)
{
    static const char *const places[PLACE_COUNT] = {
        [TRACE_CARD_MEMORY] = "card memory",
        [TRACE_HOST_MEMORY] = "host memory",
        [TRACE_KERNEL] = "the kernel",
        [TRACE_PEER] = "a peer",
        [TRACE_PEER_CARD_MEMORY] = "a peer's card memory",
        [TRACE_PEER_HOST_MEMORY] = "a peer's host memory",
        [TRACE_PEER_KERNEL] = "a peer's kernel",
    };

    for (size_t place = TRACE_CARD_MEMORY; place < PLACE_COUNT; place++) {
        if (own[place] != other[place] && own[place] != 0) {
            line_add(line, ", %s %s %s", grouped(own[place]).text, way, places[place]);
        }
    }
}

static void add_side(struct description *line, enum aspect aspect, const struct call_detail *own,
                     const struct call_detail *other)
{
    if (own->id == 0) {
        line_add(line, "no such call");
    } else if (aspect == ASPECT_REQUEST) {
        add_request(line, &own->request, other->id != 0 ? &other->request : &own->request);
    } else if (sets_limit(&own->request) && own->has_ended) {
        add_limit(line, own, other->limit);
    } else if (aspect == ASPECT_COUNT_REGISTER) {
        line_add(line, "got the count %s", grouped(own->count_register).text);
    } else if (aspect == ASPECT_MESSAGES) {
        add_messages(line, own, other);
    } else if (aspect == ASPECT_MOVES) {
        line_add_count(line, own->moves, "move");
        add_places(line, "from", own->reads, other->reads);
        add_places(line, "to", own->writes, other->writes);
    } else {
        add_ending(line, own);
    }
}

static void describe_sides(struct difference *difference, enum aspect aspect,
                           const struct call_detail *const calls[DIFF_SIDES])
{
    static const char *const topics[ASPECT_COUNT] = {
        "request", "count-register", "return-code", "limit", "messages", "moves",
    };

    difference->topic = topics[aspect];
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        difference->sides[side].text[0] = '\0';
        add_side(&difference->sides[side], aspect, calls[side], calls[1 - side]);
    }
}

void describe_calls(struct difference *difference, enum aspect aspect,
                    const struct call_detail *const calls[DIFF_SIDES])
{
    const struct request *const request = &calls[0]->request;

    line_add(&difference->subject, "call %s", grouped(calls[0]->index + 1).text);
    if (aspect != ASPECT_REQUEST) {
        line_add(&difference->subject, ", ");
        add_name(&difference->subject, request);
    }
    if (aspect != ASPECT_REQUEST && sets_limit(request)) {
        line_add(&difference->subject, " %s", grouped(request->count).text);
    }
    describe_sides(difference, aspect, calls);

    /* As many messages may go to other places, which the moves tell. */
    if (reads_alike(difference) && aspect == ASPECT_MESSAGES) {
        describe_sides(difference, ASPECT_MOVES, calls);
        if (reads_alike(difference)) {
            describe_sides(difference, aspect, calls);
        }
    }
    if (reads_alike(difference)) {
        line_add(&difference->sides[1], ", but with other peers, sizes, tags or numbers");
    }
}

void describe_sequence_numbers(struct difference *difference,
                               const struct tables tables[DIFF_SIDES], bool has_many_peers)
{
    difference->topic = "sequence-numbers";
    line_add(&difference->subject, "sequence numbers in/out%s", has_many_peers ? ", summed" : "");
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        line_add(&difference->sides[side], "%s/%s", grouped(tables[side].inbound).text,
                 grouped(tables[side].outbound).text);
    }
    if (reads_alike(difference)) {
        line_add(&difference->sides[1], ", but with other peers");
    }
}

static void add_rx_buffers(struct description *line, const struct tables *tables)
{
    if (tables->used_buffers == 0) {
        line_add(line, "untouched");
        return;
    }
    line_add(line, "%u used, by message %u", tables->used_buffers, tables->lowest_sequence);
    if (tables->highest_sequence != tables->lowest_sequence) {
        line_add(line, " to %u", tables->highest_sequence);
    }
    if (tables->unread_messages > 0) {
        line_add(line, " (%u unread)", tables->unread_messages);
    }
}

void describe_rx_buffers(struct difference *difference, const struct tables tables[DIFF_SIDES])
{
    difference->topic = "rx-buffers";
    line_add(&difference->subject, "rx buffers");
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        add_rx_buffers(&difference->sides[side], &tables[side]);
    }
    if (reads_alike(difference)) {
        line_add(&difference->sides[1], ", but of other peers, sizes or tags");
    }
}
