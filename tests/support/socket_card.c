#include "tests/support/socket_card.h"

#include <stdlib.h>

#include "tests/support/process.h"

static struct socket_card *card_of(struct cclo_device *device)
{
    return CONTAINER_OF(device, struct socket_card, device);
}

static bool is_abandoned(const struct socket_card *card)
{
    return !card->link.socket;
}

static struct device_peer peer(const struct cclo_device *device, uint32_t rank)
{
    (void)device;
    return (struct device_peer){.session = rank};
}

static uint32_t read_word(struct cclo_device *device, uint32_t offset)
{
    return socket_read_word(&card_of(device)->link, offset);
}

static void write_word(struct cclo_device *device, uint32_t offset, uint32_t value)
{
    socket_write_word(&card_of(device)->link, offset, value);
}

static enum cclo_status allocate(struct cclo_device *device, bool host, uint64_t bytes,
                                 uint64_t *address)
{
    struct socket_card *const card = card_of(device);

    *address = card->next_address;
    card->next_address += round_up(bytes, 4 * KIB);
    socket_allocate(&card->link, host, *address, bytes);
    return CCLO_OK;
}

/* The protocol has no way to free memory. */
static void release(struct cclo_device *device, bool host, uint64_t address)
{
    (void)device;
    (void)host;
    (void)address;
}

static enum cclo_status write_memory(struct cclo_device *device, bool host, uint64_t address,
                                     const void *data, uint64_t bytes)
{
    socket_write(&card_of(device)->link, host, address, data, bytes);
    return CCLO_OK;
}

static enum cclo_status read_memory(struct cclo_device *device, bool host, uint64_t address,
                                    void *data, uint64_t bytes)
{
    socket_read(&card_of(device)->link, host, address, data, bytes);
    return CCLO_OK;
}

static void start(struct cclo_device *device, uint32_t slot, const struct call_words *words)
{
    struct socket_card *const card = card_of(device);

    if (!is_abandoned(card)) {
        socket_start(&card->link, slot, words);
        card->is_busy[slot] = true;
        card->last_call = *words;
    }
}

static bool poll_slots(struct socket_card *card, struct device_completion *completion)
{
    for (uint32_t slot = 0; slot < card->device.slots; slot++) {
        if (card->is_busy[slot] && socket_poll(&card->link, slot)) {
            card->is_busy[slot] = false;
            *completion = (struct device_completion){
                .ended = true,
                .slot = slot,
                .return_code = socket_read_word(&card->link, REG_RETURN_CODE),
                .timing.cycles = socket_read_word(&card->link, REG_CYCLES),
            };
            return true;
        }
    }
    return false;
}

static enum cclo_status await_ending(struct cclo_device *device, bool block,
                                     struct device_completion *completion)
{
    struct socket_card *const card = card_of(device);
    struct patience patience = {0};

    if (is_abandoned(card)) {
        return CCLO_HANG;
    }
    while (!poll_slots(card, completion) && block) {
        keep_waiting(&patience, "a call to end");
    }
    return CCLO_OK;
}

void socket_card_check(const struct socket_card *card, enum cclo_status status)
{
    if (status != CCLO_OK) {
        fail_msg("rank %u: %s", card->device.rank, cclo_error(card->cclo));
    }
}

struct socket_card *socket_card_open(uint32_t port, uint32_t rank, uint32_t ranks,
                                     const struct cclo_settings *settings)
{
    struct socket_card *const card = calloc(1, sizeof *card);

    assert_non_null(card);
    card->device = (struct cclo_device){
        .rank = rank,
        .ranks = ranks,
        .exchange_bytes = REAL_EXCHANGE_BYTES,
        .slots = ARRAY_LENGTH(card->is_busy),
        .peer = peer,
        .read_word = read_word,
        .write_word = write_word,
        .allocate = allocate,
        .release = release,
        .write_memory = write_memory,
        .read_memory = read_memory,
        .start = start,
        .wait = await_ending,
    };
    card->link = socket_connect(ZMQ_REQ, port + rank);
    socket_card_check(card, cclo_open_device(&card->device, settings, &card->cclo));
    card->world = cclo_world(card->cclo);
    return card;
}

void socket_card_close(struct socket_card *card)
{
    assert_int_equal(cclo_close(card->cclo), CCLO_OK);
    socket_close(&card->link);
    free(card);
}

void socket_card_abandon(struct socket_card *card)
{
    socket_close(&card->link);
    cclo_close(card->cclo);
    free(card);
}

/* libcclo keeps the offsets of its tables to itself, but a nop carries them. */
struct call_words socket_card_words(struct socket_card *card, enum operation operation)
{
    socket_card_check(card, cclo_nop(card->cclo, NULL));
    return (struct call_words){
        .operation = operation, .comm = card->last_call.comm, .arith = card->last_call.arith};
}

static int32_t *make_ramp(int32_t first, uint32_t count)
{
    int32_t *const values = calloc(count, sizeof *values);

    assert_non_null(values);
    for (uint32_t index = 0; index < count; index++) {
        values[index] = first + (int32_t)index;
    }
    return values;
}

struct cclo_buffer *socket_card_ramp(struct socket_card *card, int32_t first, uint32_t count)
{
    int32_t *const values = make_ramp(first, count);
    struct cclo_buffer *buffer = NULL;

    socket_card_check(card,
                      cclo_buffer_create(card->cclo, CCLO_INT32, count, CCLO_CARD_MEMORY, &buffer));
    socket_card_check(card, cclo_buffer_write(buffer, 0, values, count));
    free(values);
    return buffer;
}

void assert_holds_ramp(const struct cclo_buffer *buffer, int32_t first, uint32_t count)
{
    int32_t *const values = calloc(count, sizeof *values);

    assert_non_null(values);
    assert_int_equal(cclo_buffer_read(buffer, 0, values, count), CCLO_OK);
    for (uint32_t index = 0; index < count; index++) {
        assert_int_equal(values[index], first + (int32_t)index);
    }
    free(values);
}

struct pending_recv socket_card_start_recv(struct socket_card *card, uint32_t count, uint32_t rank,
                                           uint32_t tag)
{
    struct pending_recv recv = {card, .buffer = socket_card_ramp(card, 0, count), .count = count};
    const struct cclo_options options = {.request = &recv.request};

    socket_card_check(card, cclo_recv(card->world, recv.buffer, count, rank, tag, &options));
    return recv;
}

void assert_send_ends(struct socket_card *sender, uint32_t tag, const struct pending_recv *recv)
{
    const int32_t first = -1000 * (int32_t)(sender->device.rank + 1);
    const struct cclo_buffer *const source = socket_card_ramp(sender, first, recv->count);

    socket_card_check(
        sender, cclo_send(sender->world, source, recv->count, recv->card->device.rank, tag, NULL));
    socket_card_check(recv->card, cclo_wait(recv->request));
    assert_holds_ramp(recv->buffer, first, recv->count);
}

void assert_times_out(const struct pending_recv *recv)
{
    assert_int_equal(cclo_wait(recv->request), CCLO_CALL_FAILED);
    assert_int_equal(socket_read_word(&recv->card->link, REG_RETURN_CODE), RETURN_TIMED_OUT);
}

void assert_can_send(struct socket_card *sender, struct socket_card *receiver)
{
    const uint32_t tag = 1;
    const struct pending_recv recv = socket_card_start_recv(receiver, 50, sender->device.rank, tag);

    assert_send_ends(sender, tag, &recv);
}
