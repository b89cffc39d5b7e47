/* Watches calls: gathers their facts, has them matched, and predicts what real cards would do. */
#include "sim/algorithm/loaded.h"
#include "sim/monitor/state.h"

void monitors_predict(struct monitors *monitors, uint32_t card, errata_set faults, event_id cause)
{
    const struct ports *const ports = ports_of(monitors, card);
    const errata_set news = faults & ~monitors->predicted;

    monitors->predicted |= faults;
    for (enum erratum erratum = 0; news && erratum < ERRATUM_COUNT; erratum++) {
        if (!errata_has(news, erratum)) {
            continue;
        }
        trace_with_text(ports->runtime,
                        (struct trace_event){.kind = TRACE_ERRATUM, .rank = card, .cause = cause},
                        errata[erratum].name);
        if (ports->observer->predicted) {
            ports->observer->predicted(ports->observer, card, erratum);
        }
    }
}

static errata_set predict(struct monitors *monitors, uint32_t card, const struct call_facts *facts,
                          event_id cause)
{
    const struct card_config *const config = &monitors->cluster->config.card;
    errata_set faults = errata_predict(facts, config->revision);

    /* A fault that is enacted is the card's, whichever revision it comes from. */
    for (enum revision other = 0; config->enacted && other < REVISION_COUNT; other++) {
        faults |= errata_predict(facts, other) & config->enacted;
    }
    monitors_predict(monitors, card, faults, cause);
    return faults;
}

/* Without an accepted limit: the buffer at the first spare's address, up to the second's. */
static uint32_t spare_bytes_of(const struct monitors *monitors, uint32_t card)
{
    const struct ports *const ports = ports_of(monitors, card);
    const uint64_t first = exchange_read_address(&ports->exchange, REG_SPARES);
    const uint64_t gap = exchange_read_address(&ports->exchange, REG_SPARES + 8) - first;
    const uint64_t bytes = ranges_run(&ports->memories.card.contents.buffers, first);

    if (monitors->cards[card].spare_bytes > 0) {
        return monitors->cards[card].spare_bytes;
    }
    return clip(gap > 0 ? min64(bytes, gap) : bytes, UINT32_MAX);
}

static void add_settings(const struct monitors *monitors, uint32_t card, struct call_facts *facts)
{
    facts->rx_buffers = exchange_rx_buffer_count(&ports_of(monitors, card)->exchange);
    facts->rx_buffer_bytes = word_of(monitors, card, REG_RX_BUFFER_BYTES);
    facts->max_eager_bytes = monitors->cards[card].eager_limit;
    facts->spare_bytes = spare_bytes_of(monitors, card);
    facts->gather_fan_in = word_of(monitors, card, REG_GATHER_FAN_IN);
    facts->gather_fan_in_above_bytes = word_of(monitors, card, REG_GATHER_FAN_IN_ABOVE_BYTES);
    facts->bcast_flat_ranks = word_of(monitors, card, REG_BCAST_FLAT_RANKS);
    facts->reduce_flat_ranks = word_of(monitors, card, REG_REDUCE_FLAT_RANKS);
    facts->reduce_flat_bytes = word_of(monitors, card, REG_REDUCE_FLAT_BYTES);
    facts->has_lost_notification = monitors->cards[card].has_lost_notification;
}

static void add_data(const struct monitors *monitors, uint32_t card, const struct call_words *words,
                     struct call_facts *facts)
{
    const uint64_t arith = words->arith;
    const uint32_t on_wire =
        words->compression & COMPRESSED_WIRE ? ARITH_COMPRESSED_BYTES : ARITH_ELEMENT_BYTES;

    facts->count = words->count;
    facts->element_bytes = word_of(monitors, card, arith + ARITH_ELEMENT_BYTES);
    facts->wire_bytes = word_of(monitors, card, arith + on_wire);
    facts->is_compressed = words->compression != 0;
    facts->stream_flags = words->buffer_flags & (STREAM_OP0 | STREAM_RESULT);
}

static struct call_facts facts_of(const struct monitors *monitors, uint32_t card,
                                  const struct call_words *words, const struct used_comm *comm)
{
    const uint32_t size = comm->circle->size;
    const uint32_t peer = is_collective(words->operation) ? (comm->self + 1) % size : words->root;
    const bool is_recv = words->operation == OP_RECV;
    struct call_facts facts = {
        .operation = words->operation,
        .ranks = size,
        .root = has_root(words->operation) ? words->root : 0,
        .sender = is_recv ? peer : comm->self,
        .function = has_reduction(words->operation) ? words->function : 0,
        .max_segment_bytes =
            word_of(monitors, card, rank_entry(comm->offset, peer) + RANK_SEGMENT_BYTES),
    };

    facts.root = is_recv ? comm->self : facts.root;
    add_settings(monitors, card, &facts);
    if (words->operation != OP_BARRIER) {
        add_data(monitors, card, words, &facts);
    }
    return facts;
}

static struct party party_of(const struct monitors *monitors, uint32_t card,
                             const struct call_words *words, const struct call_facts *facts)
{
    const uint64_t alu = (uint64_t)words->arith + ARITH_ALU_IDS + 4 * (uint64_t)facts->function;
    const bool is_plain = facts->count > 0 && !facts->is_compressed;

    return (struct party){
        .facts = *facts,
        .card = card,
        .alu_id = is_plain || has_reduction(words->operation) ? word_of(monitors, card, alu)
                                                              : ALU_ID_COUNT,
        .tag = words->tag,
        .number = monitors->cluster->cards[card]->controllers.calls_started,
    };
}

static void arrive(struct monitors *monitors, uint32_t card, const struct call_request *request,
                   const struct call_facts *facts, struct meeting *meeting)
{
    const struct party ours = party_of(monitors, card, &request->words, facts);

    if (meeting->arrived++ == 0) {
        meeting->first = ours;
        meeting->first_start = monitors->cluster->runtime.scheduler.now;
    } else if (!matching_check(monitors, &ours, &meeting->first, request->event)) {
        meeting->is_mismatched = true;
    }
}

/* Whether the cluster's MSCCL algorithm carries out the call. Its first rank counts that. */
static bool goes_to_algorithm(struct cluster *cluster, const struct call_facts *facts,
                              uint32_t self)
{
    const struct loaded_algorithm *const loaded = cluster->config.algorithm;

    if (!loaded || facts->operation != loaded->algorithm->operation) {
        return false;
    }
    const bool is_served = algorithm_serves(loaded->algorithm, facts->operation, facts->ranks,
                                            facts->root, facts->count);

    cluster->algorithm_calls.served += self == 0 && is_served;
    cluster->algorithm_calls.unfit += self == 0 && !is_served;
    return is_served;
}

static void watch_collective(struct monitors *monitors, uint32_t card,
                             const struct call_request *request, const struct used_comm *comm,
                             struct call_facts facts)
{
    struct watched_card *const watched = &monitors->cards[card];
    struct meeting *const meeting = circles_meet(monitors, card, comm->circle);

    if (meeting) {
        arrive(monitors, card, request, &facts, meeting);
        meeting->host_flags[comm->self] = request->words.buffer_flags & (HOST_OP0 | HOST_RESULT);

        /* No host barrier lies between two calls, if one began before the other had ended. */
        if (meeting->first_start < watched->previous_end) {
            facts.overlapped = &watched->previous;
        }
        if (meeting->arrived == facts.ranks && !meeting->is_mismatched) {
            facts.host_flags = meeting->host_flags;
        }
    }
    /* The errata are those of ACCL's algorithms. */
    const errata_set faults = goes_to_algorithm(monitors->cluster, &facts, comm->self)
                                  ? 0
                                  : predict(monitors, card, &facts, request->event);

    /* Real cards would be left with an address message that nobody takes. */
    watched->will_lose_notification |=
        errata_has(faults, GATHER_ASKS_ROOT) || errata_has(faults, GATHER_ASKS_PAST_LAST_RANK);
    circles_adjourn(comm->circle);
}

const struct call_facts *collective_on(const struct monitors *monitors, uint32_t card)
{
    for (uint32_t index = 0; card < monitors->cluster->ranks && index < CONTROLLER_COUNT; index++) {
        if (is_collective(monitors->cards[card].running[index].operation)) {
            return &monitors->cards[card].running[index];
        }
    }
    return NULL;
}

static void watch_send_or_recv(struct monitors *monitors, uint32_t card,
                               const struct call_request *request, const struct used_comm *comm,
                               struct call_facts facts)
{
    const uint32_t peer = request->words.root;
    struct party ours = party_of(monitors, card, &request->words, &facts);
    const bool is_stream_put = facts.operation == OP_SEND && (facts.stream_flags & STREAM_RESULT);

    if (peer >= facts.ranks) {
        return;
    }
    ours.peer = comm_card(monitors, card, comm->offset, peer);
    if (!is_stream_put) {
        matching_pair(monitors, comm->circle, &ours, request->event);
    }
    if (peer != comm->self) {
        facts.overlapped = collective_on(monitors, ours.peer);
    }
    predict(monitors, card, &facts, request->event);
}

void calls_watch_start(struct card_watcher *watcher, uint32_t card, uint32_t controller)
{
    struct monitors *const monitors = CONTAINER_OF(watcher, struct monitors, watcher);
    const struct controller *const caller =
        &monitors->cluster->cards[card]->controllers.each[controller];
    const struct call_words *const words = &caller->request.words;
    const bool has_peers = has_communicator(words->operation);
    const struct used_comm *const comm =
        has_peers ? circles_use(monitors, card, words->comm) : NULL;
    struct call_facts facts = {.operation = OP_NOP};

    if (comm) {
        facts = facts_of(monitors, card, words, comm);
    } else if (words->operation == OP_CONFIG) {
        facts = (struct call_facts){
            .operation = OP_CONFIG,
            .function = words->function,
            .has_stale_count = !controller_has_written(caller, CALL_REG_COUNT),
        };
    }
    monitors->cards[card].running[controller] = facts;
    if (comm && is_collective(words->operation)) {
        watch_collective(monitors, card, &caller->request, comm, facts);
    } else if (comm) {
        watch_send_or_recv(monitors, card, &caller->request, comm, facts);
    } else {
        predict(monitors, card, &facts, caller->request.event);
    }
}

void calls_watch_end(struct card_watcher *watcher, uint32_t card, uint32_t controller)
{
    struct monitors *const monitors = CONTAINER_OF(watcher, struct monitors, watcher);
    struct watched_card *const watched = &monitors->cards[card];
    const struct controllers *const controllers = &monitors->cluster->cards[card]->controllers;
    const struct call_words *const words = &controllers->each[controller].request.words;
    const uint32_t return_code = controllers->each[controller].result.return_code;
    const bool is_accepted = words->operation == OP_CONFIG && return_code == 0;

    if (is_accepted && words->function == CONFIG_EAGER_LIMIT) {
        watched->eager_limit = words->count;
    } else if (is_accepted && words->function == CONFIG_RENDEZVOUS_LIMIT) {
        watched->spare_bytes = words->count;
    } else if (watched->running[controller].ranks > 0 && !watched->has_left) {
        watched->previous = watched->running[controller];
        watched->previous_end = monitors->cluster->runtime.scheduler.now;
    }
    watched->running[controller] = (struct call_facts){.operation = OP_NOP};
    if (words->operation == OP_RECV && words->count > 0 && return_code == 0) {
        matching_end_recv(monitors, card, controllers->each[controller].number,
                          controllers->latest_ending);
    }

    /* A call that was ended from outside has no driver left to miss its code. */
    if (return_code & ~(RETURN_TIMED_OUT | RETURN_NOT_READY)) {
        predict(monitors, card,
                &(struct call_facts){.operation = OP_NOP, .return_code = return_code},
                controllers->latest_ending);
    }
}
