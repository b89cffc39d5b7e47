#include "model/card.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "model/move.h"
#include "traces/packet_words.h"

enum {
    CALL_DEPTH = 4,
    MOVE_DEPTH = 16,
    STATUS_DEPTH = 32,
    MESSAGE_DEPTH = 8, /* the real queues hold 64 words, and these messages have 7 */
};

/* The start of each revision's commit, for the identity word. */
static const uint32_t commits[REVISION_COUNT] = {
    [REVISION_MAIN] = 0x723d8e,
    [REVISION_A0BA7EA] = 0xa0ba7e,
};

struct card_config card_default_config(void)
{
    return (struct card_config){
        .stack = STACK_RDMA,
        .exchange_bytes = REAL_EXCHANGE_BYTES,
        .alu = alu_in_use(),
        .create_firmware = builtin_firmware_create,
        .create_dataplane = model_dataplane_create,
    };
}

static bool create_queues(struct ports *ports)
{
    return fifo_init(&ports->calls, sizeof(struct call_request), CALL_DEPTH) &&
           fifo_init(&ports->endings, sizeof(struct call_ending), CALL_DEPTH) &&
           fifo_init(&ports->moves, sizeof(struct move), MOVE_DEPTH) &&
           fifo_init(&ports->statuses, sizeof(uint32_t), STATUS_DEPTH) &&
           fifo_init(&ports->offers, sizeof(struct offer), MESSAGE_DEPTH) &&
           fifo_init(&ports->notifications, sizeof(struct notification), MESSAGE_DEPTH);
}

static struct card *card_of(struct nic_listener *listener)
{
    return CONTAINER_OF(listener, struct card, ports.network.listener);
}

static bool is_at_work(struct nic_listener *listener)
{
    return controllers_are_busy(&card_of(listener)->controllers);
}

static void report_giving_up(struct nic_listener *listener, event_id packet, const char *why)
{
    ports_alert(&card_of(listener)->ports, MONITOR_GAVE_UP, packet, "%s", why);
}

static void report_damage(struct nic_listener *listener, const struct packet *packet)
{
    const uint64_t byte = packet->fate.flipped_bit / CHAR_BIT;
    const char *const field = packet->fragment.verb == VERB_SEND ? header_field_at(byte) : NULL;

    ports_alert(&card_of(listener)->ports, MONITOR_CORRUPTED, packet->event,
                "%s %u from rank %u gets in with bit %u of byte %s of its message flipped%s%s%s",
                packet_verb_name(packet->fragment.verb), packet->psn, packet->source,
                (unsigned)(packet->fate.flipped_bit % CHAR_BIT), grouped(byte).text,
                field ? ", in " : "", field ? field : "",
                packet_is_malformed(packet) ? ", so the card drops the message" : "");
}

static bool connect_ports(struct ports *ports, const struct card_config *config,
                          const struct card_slot *slot)
{
    struct payload_pools *const pools = &slot->runtime->payloads;

    ports->runtime = slot->runtime;
    ports->alu = config->alu;
    ports->numbers_own_block = config->numbers_own_block;
    ports->enacted = config->enacted;
    ports->observer = slot->observer;
    ports->watcher = slot->watcher;
    ports->card = slot->nic->node;
    ports->exchange.bytes = config->exchange_bytes;
    ports->exchange.words = calloc(1, config->exchange_bytes);
    ports->memories = (struct memories){
        .pools = pools,
        .no_payload = config->no_payload,
        .host = {.contents.pages = &pools->large_blocks, .timing = config->timing.host_memory},
        .card = {.contents.pages = &pools->large_blocks, .timing = config->timing.card_memory},
    };
    ports->kernel = (struct kernel_port){
        .observer = slot->observer,
        .card = ports->card,
        .loopback = config->kernel_loopback,
        .input = {.pools = pools, .capacity = STREAM_UNBOUNDED},
    };
    network_port_init(&ports->network, slot->nic, &ports->clock);
    ports->network.listener.is_at_work = is_at_work;
    ports->network.listener.gave_up = report_giving_up;
    ports->network.listener.let_in_damage = report_damage;
    if (!clock_init(&ports->clock, &slot->runtime->scheduler, config->timing.clock_period)) {
        return false;
    }
    ports->clock.never_skips = config->never_skips;
    return ports->exchange.words && create_queues(ports) &&
           numbering_init(&ports->numbering, config->exchange_bytes);
}

struct card *card_create(const struct card_config *config, const struct card_slot *slot)
{
    struct card *const card = calloc(1, sizeof *card);

    if (!card || !connect_ports(&card->ports, config, slot)) {
        card_destroy(card);
        return NULL;
    }
    card->identity = commits[config->revision] << IDENTITY_COMMIT_SHIFT | IDENTITY_DMA |
                     IDENTITY_REDUCTION | IDENTITY_COMPRESSION | IDENTITY_KERNEL_STREAMS |
                     config->stack;
    exchange_write(&card->ports.exchange, REG_IDENTITY, card->identity);

    /* The firmware steps before the data plane, so it never sees a write of the same cycle. */
    controllers_init(&card->controllers, &card->ports);
    card->firmware =
        config->create_firmware(&card->ports, &config->timing.firmware, config->firmware_options);
    card->ports.dataplane = config->create_dataplane(&card->ports, config->dataplane_options);
    if (!card->firmware || !card->ports.dataplane) {
        card_destroy(card);
        return NULL;
    }
    return card;
}

void card_destroy(struct card *card)
{
    if (!card) {
        return;
    }
    struct ports *const ports = &card->ports;

    if (card->firmware) {
        card->firmware->destroy(card->firmware);
    }
    if (ports->dataplane) {
        ports->dataplane->destroy(ports->dataplane);
    }
    fifo_destroy(&ports->calls);
    fifo_destroy(&ports->endings);
    fifo_destroy(&ports->moves);
    fifo_destroy(&ports->statuses);
    fifo_destroy(&ports->offers);
    fifo_destroy(&ports->notifications);
    memory_clear(&ports->memories.host.contents);
    memory_clear(&ports->memories.card.contents);
    free(ports->exchange.words);
    free(ports->numbering.counters);
    free(ports->paths);
    free(card);
}

bool card_read_word(const struct card *card, uint64_t offset, uint32_t *value)
{
    *value = exchange_read(&card->ports.exchange, offset);
    return exchange_contains(&card->ports.exchange, offset, sizeof *value);
}

bool card_write_word(struct card *card, uint64_t offset, uint32_t value)
{
    if (!exchange_contains(&card->ports.exchange, offset, sizeof value)) {
        return false;
    }
    exchange_write(&card->ports.exchange, offset, value);
    ports_wake_seeker(&card->ports);
    if (offset == REG_RX_BUFFER_COUNT && value != 0) {
        card->ports.dataplane->start(card->ports.dataplane, trace_latest(card->ports.runtime));
    }
    return true;
}

struct memory *card_memory(struct card *card, bool host)
{
    return &memories_select(&card->ports.memories, host)->contents;
}

bool card_stream_in(struct card *card, const uint8_t *data, uint64_t bytes)
{
    struct ports *const ports = &card->ports;

    for (uint64_t done = 0; done < bytes && !ports->runtime->out_of_memory; done += BURST_BYTES) {
        kernel_port_input(&ports->kernel, data + done, clip(bytes - done, BURST_BYTES),
                          clock_now(&ports->clock));
    }
    ports_await_kernel_input(ports);
    return !ports->runtime->out_of_memory;
}

void card_fail_calls(struct card *card)
{
    card->ports.dataplane->abandon_moves(card->ports.dataplane);
    card->firmware->fail_calls(card->firmware, RETURN_TIMED_OUT);
}

void card_reprogram(struct card *card)
{
    struct ports *const ports = &card->ports;

    assert(!controllers_are_busy(&card->controllers));
    memset(ports->exchange.words, 0, ports->exchange.bytes);
    exchange_write(&ports->exchange, REG_IDENTITY, card->identity);
    ports->dataplane->reset(ports->dataplane);
    card->firmware->restart(card->firmware);
    network_port_drop_earlier(&ports->network);
    network_port_release(&ports->network);
    nic_reconnect(ports->network.nic);
    stream_clear(&ports->kernel.input);
    memory_clear(&ports->memories.host.contents);
    memory_clear(&ports->memories.card.contents);
    ports->memories.host.transfers = (struct transfer_counts){0};
    ports->memories.card.transfers = (struct transfer_counts){0};
    memset(card->controllers.each, 0, sizeof card->controllers.each);
}
