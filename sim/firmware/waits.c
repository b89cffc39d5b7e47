/*
 * Says what firmware that has come to rest waits for. Its code is a closed book, so this goes by
 * its latest actions, and by the messages that it has sent and taken.
 */
#include "model/dataplane.h"
#include "sim/firmware/cpu.h"

static const struct cpu *cpu_of(const struct firmware *firmware)
{
    return (const struct cpu *)firmware;
}

/* A server may pause polls before they have come to rest. */
static bool is_quiet(const struct cpu *cpu)
{
    return cpu->quiet.is_resting || rest_polling(cpu) != POLLING_NOT;
}

static bool waits_to(const struct cpu *cpu, enum cclosim_action kind, enum cclosim_channel channel)
{
    return !is_quiet(cpu) && cpu->action.kind == kind && cpu->action.where == channel;
}

static bool reads_or_polls(const struct cpu *cpu, enum cclosim_channel channel)
{
    return waits_to(cpu, CCLOSIM_GET, channel) ||
           (is_quiet(cpu) && (cpu->quiet.empty_channels >> channel & 1));
}

static const char *why_blocked(const struct cpu *cpu)
{
    const bool has_pending = cpu->incoming[CCLOSIM_PENDING].count > 0;
    const uint32_t retry_words = cpu->incoming[CCLOSIM_RETRIES].count;

    if (waits_to(cpu, CCLOSIM_PUT, CCLOSIM_PENDING) &&
        cpu->incoming[CCLOSIM_PENDING].count == QUEUE_WORDS) {
        return "it writes to its pending queue, which is full with 64 words, or nine notifications "
               "(notification-queue-overflow)";
    }
    if (waits_to(cpu, CCLOSIM_GET, CCLOSIM_PENDING) && !has_pending) {
        return cpu->limits.lost_notifications > 0
                   ? "it reads its pending queue, which a soft reset has emptied "
                     "(soft-reset-keeps-pending-count)"
                   : "it reads its pending queue, which is empty";
    }
    if (waits_to(cpu, CCLOSIM_PUT, CCLOSIM_RETRIES) && retry_words == QUEUE_WORDS) {
        return "it writes to its retry queue, which is full with 64 words";
    }
    return waits_to(cpu, CCLOSIM_GET, CCLOSIM_RETRIES) && retry_words == 0
               ? "it reads its retry queue, which is empty"
               : NULL;
}

bool cpu_is_blocked(const struct cpu *cpu)
{
    return why_blocked(cpu) != NULL;
}

static const char *quiet_activity_of(const struct cpu *cpu)
{
    const struct quiet *const quiet = &cpu->quiet;

    if (quiet->has_retried) {
        return cpu->ports->calls.count > 0 ? "retries a call without end, and takes no new one"
                                           : "retries the call without end";
    }
    if (reads_or_polls(cpu, CCLOSIM_RENDEZVOUS)) {
        return "polls for a notification without end";
    }
    if (reads_or_polls(cpu, CCLOSIM_MOVES)) {
        return cpu->interlock.open_moves > 0
                   ? "polls for the status of a move without end"
                   : "polls for the status of a move, and has issued none";
    }
    if (reads_or_polls(cpu, CCLOSIM_CALLS)) {
        return "polls for the next call, and has not ended this one";
    }
    if (quiet->empty_channels != 0) {
        return "polls its pending or retry queue without end, which only it can fill";
    }
    if (quiet->has_read_words) {
        return "polls exchange memory without end";
    }
    return quiet->slept > 0
               ? "sleeps again and again; if it waits for a time, raise --patience"
               : "goes round without any effect; if it waits for a time, raise --patience";
}

/* Follows "its firmware". */
static const char *activity_of(const struct cpu *cpu)
{
    const struct fifo *const statuses = &cpu->ports->statuses;

    if (cpu->orders.are_endless) {
        return "issues moves or address messages without end";
    }
    if (is_quiet(cpu)) {
        return quiet_activity_of(cpu);
    }
    if (waits_to(cpu, CCLOSIM_GET, CCLOSIM_CALLS)) {
        return "reads the next call, and has not ended this one";
    }
    if (waits_to(cpu, CCLOSIM_GET, CCLOSIM_RENDEZVOUS)) {
        return cpu->offer_words.count > 0
                   ? "reads a notification, while its address message still lacks words"
                   : "reads a notification, and none comes";
    }
    if (waits_to(cpu, CCLOSIM_GET, CCLOSIM_MOVES) && cpu->interlock.open_moves == 0) {
        return cpu->move_words.count > 0 ? "reads the status of a move that still lacks words"
                                         : "reads the status of a move, and has issued none";
    }
    if (waits_to(cpu, CCLOSIM_PUT, CCLOSIM_MOVES) && statuses->count == statuses->depth) {
        return "issues more moves than the queues hold, and reads none of their statuses";
    }
    return "waits for the data plane";
}

/* Of firmware that has no call, while one waits to be taken. */
static const char *refusal_of(const struct cpu *cpu)
{
    const struct fifo *const statuses = &cpu->ports->statuses;

    if (cpu->orders.are_endless) {
        return "does not take the call: it issues moves or address messages without end, though "
               "it has no call";
    }
    if (waits_to(cpu, CCLOSIM_PUT, CCLOSIM_MOVES) && statuses->count == statuses->depth) {
        return "does not take the call: it issues more moves than the queues hold, and reads none "
               "of their statuses";
    }
    if (reads_or_polls(cpu, CCLOSIM_MOVES)) {
        return "does not take the call: it waits for the status of a move";
    }
    return reads_or_polls(cpu, CCLOSIM_RENDEZVOUS)
               ? "does not take the call: it waits for a notification"
               : "does not take the call";
}

static uint32_t comm_word(const struct cpu *cpu, uint32_t comm, uint32_t field)
{
    return exchange_read(&cpu->ports->exchange, (uint64_t)comm + field);
}

static uint32_t card_of(const struct cpu *cpu, uint32_t comm, uint32_t rank)
{
    return exchange_read(&cpu->ports->exchange, rank_entry(comm, rank) + RANK_SESSION);
}

/* Hands on the waits of one call. The first carries what the firmware is doing. */
struct teller {
    const struct cpu *cpu;
    struct wait_visitor *visitor;
    const struct call_words *call;
    const char *activity;
    bool has_told;
};

static void tell(struct teller *teller, struct wait wait)
{
    wait.operation = teller->call->operation;
    wait.activity = teller->has_told ? NULL : teller->activity;
    teller->has_told = true;
    teller->visitor->visit(teller->visitor, &wait);
}

/* Whether an address of this rank is likely to be what the call lacks, if none has come. */
static bool is_likely_to_offer(const struct teller *teller, uint32_t rank)
{
    const struct call_words *const call = teller->call;
    const uint32_t self = comm_word(teller->cpu, call->comm, COMM_LOCAL_RANK);
    const uint32_t root = has_root(call->operation) ? call->root : 0;

    if (!is_collective(call->operation)) {
        return call->operation == OP_SEND && rank == root;
    }
    return rank != self && (self == root || rank == root || call->operation == OP_ALLTOALL);
}

static void tell_of_peer(struct teller *teller, uint32_t rank, bool of_own_offers)
{
    const struct cpu *const cpu = teller->cpu;
    const struct call_words *const call = teller->call;
    struct wait wait = {
        .kind = WAIT_ADDRESS,
        .card = card_of(cpu, call->comm, rank),
        .rank = rank,
        .tag = is_collective(call->operation) ? TAG_ANY : call->tag,
        .is_a_guess = is_collective(call->operation),
    };

    if (!network_port_has_session(&cpu->ports->network, wait.card)) {
        return;
    }
    const struct contact *const contact = &cpu->contacts[wait.card];

    if (of_own_offers && contact->offered_in == cpu->era &&
        (wait.is_a_guess || (call->operation == OP_RECV && rank == call->root))) {
        wait.kind = contact->offered_count > 0 ? WAIT_DONE : WAIT_ADDRESS;
        wait.tag = contact->offered_tag;
        tell(teller, wait);
    } else if (!of_own_offers && is_likely_to_offer(teller, rank) &&
               (!wait.is_a_guess || contact->heard_in != cpu->era)) {
        tell(teller, wait);
    }
}

static bool holds_pending_from(const struct cpu *cpu, uint32_t rank)
{
    const struct word_queue *const pending = &cpu->incoming[CCLOSIM_PENDING];
    struct header header;

    for (uint32_t word = 0; words_find_notification(pending, word, &header);
         word += RENDEZVOUS_WORDS) {
        if (header.source == rank) {
            return true;
        }
    }
    return false;
}

/* Ranks that have not answered its address messages, or else those that have sent it none. */
static void tell_of_peers(struct teller *teller)
{
    const struct call_words *const call = teller->call;
    const uint32_t size = has_communicator(call->operation)
                              ? min32(comm_word(teller->cpu, call->comm, COMM_SIZE), MAX_RANKS)
                              : 0;

    for (uint32_t rank = 0; rank < size; rank++) {
        tell_of_peer(teller, rank, true);
    }
    const bool has_offered = teller->has_told;

    for (uint32_t rank = 0; !has_offered && rank < size; rank++) {
        if (!is_collective(call->operation) || !holds_pending_from(teller->cpu, rank)) {
            tell_of_peer(teller, rank, false);
        }
    }
}

static bool find_stuck_move(const struct cpu *cpu, struct wait *wait)
{
    const struct ports *const ports = cpu->ports;

    /* With no room for a status, the data plane would blame whichever move has to wait for that. */
    return ports->statuses.count < ports->statuses.depth &&
           ports->dataplane->find_wait(ports->dataplane, wait);
}

/* The data plane reads such a rank's entry wherever it would lie, and waits for what it finds. */
static void mend_unknown_rank(const struct cpu *cpu, struct wait *wait, struct error *why)
{
    const uint32_t size = comm_word(cpu, cpu->receiving_comm, COMM_SIZE);

    if (wait->kind == WAIT_MESSAGE && wait->rank >= size) {
        error_set(why, "it receives from rank %u, and a communicator of %u has no such rank",
                  wait->rank, size);
        *wait = (struct wait){.kind = WAIT_FOREVER, .why = why->text};
    }
}

static void visit_call(const struct cpu *cpu, const struct call_words *call, bool is_taken,
                       struct wait_visitor *visitor)
{
    struct teller teller = {cpu, visitor, call, activity_of(cpu), false};
    const bool awaits_notification = reads_or_polls(cpu, CCLOSIM_RENDEZVOUS);
    struct wait wait;
    struct error why;

    if (cpu_is_blocked(cpu)) {
        teller.activity = NULL;
        tell(&teller, (struct wait){.kind = WAIT_BLOCKED, .why = why_blocked(cpu)});
        return;
    }
    if (!is_taken) {
        teller.activity = cpu->call_count > 0 ? NULL : refusal_of(cpu);
        tell(&teller, (struct wait){.kind = teller.activity ? WAIT_FIRMWARE : WAIT_TURN});
        return;
    }
    if (find_stuck_move(cpu, &wait)) {
        teller.activity = is_quiet(cpu) ? teller.activity : NULL;
        mend_unknown_rank(cpu, &wait, &why);
        tell(&teller, wait);
    } else if (awaits_notification) {
        tell_of_peers(&teller);
    }
    if (!teller.has_told) {
        tell(&teller, (struct wait){.kind = WAIT_FIRMWARE, .is_a_guess = awaits_notification});
    }
}

void cpu_visit_waits(const struct firmware *firmware, struct wait_visitor *visitor)
{
    const struct cpu *const cpu = cpu_of(firmware);
    const struct fifo *const untaken = &cpu->ports->calls;

    for (uint32_t age = 0; age < cpu->call_count; age++) {
        visit_call(cpu, &cpu->calls[age].request.words, true, visitor);
    }
    for (uint32_t position = 0; position < untaken->count; position++) {
        const struct call_request *const request = fifo_item(untaken, position);

        visit_call(cpu, &request->words, false, visitor);
    }
}

/* Those in the pending queue, and then those that it has yet to read. */
bool cpu_find_held(const struct firmware *firmware, uint32_t position, struct held *held)
{
    const struct cpu *const cpu = cpu_of(firmware);
    const struct fifo *const unread = &cpu->ports->notifications;
    const struct word_queue *const pending = &cpu->incoming[CCLOSIM_PENDING];
    struct header header;

    for (uint32_t word = 0; words_find_notification(pending, word, &header);
         word += RENDEZVOUS_WORDS) {
        if (position-- == 0) {
            header.session = card_of(cpu, cpu->latest_comm, header.source);
            *held = held_notification(&header, true);
            return true;
        }
    }
    const struct notification *const notification = fifo_item(unread, position);

    /* The model queues a notification before it shows, and the RTL does not. */
    if (!notification || !fifo_shows(unread, position, clock_now(&cpu->ports->clock))) {
        return false;
    }
    *held = held_notification(&notification->header, false);
    return true;
}
