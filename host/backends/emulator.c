/*
 * The backend for any emulator that speaks ACCL's socket protocol. It uses one controller, as
 * ACCL's driver does: the card has just one word for the return codes of all.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/backends/emulator_socket.h"
#include "host/backends/meeting.h"
#include "host/backends/polling.h"
#include "host/heap.h"

#define CONNECT_PATIENCE_NS (10 * NS_PER_SECOND)

enum {
    OPTION_PORT,
    OPTION_HOST,
    OPTION_COMMS,
    OPTION_ROOT,
};

enum request_type {
    READ_WORD,
    WRITE_WORD,
    READ_MEMORY,
    WRITE_MEMORY,
    ALLOCATE,
    START_CALL,
    POLL_CALL,
};

enum {
    DEFAULT_PORT = 5500,
    PIECE_BYTES = 64 * KIB,
    LONGEST_REQUEST = PIECE_BYTES * sizeof "255" + KIB,
};

struct emulated_card {
    struct cclo_device device;
    struct emulator_socket socket;
    struct meeting *meeting;
    struct heap heap;
    uint32_t identity; /* in place of the emulator's own, unless it is 0 */
    bool is_busy;
    size_t length;
    char request[LONGEST_REQUEST];
};

static struct emulated_card *card_of(struct cclo_device *device)
{
    return CONTAINER_OF(device, struct emulated_card, device);
}

static void add_text(struct emulated_card *card, const char *format, ...) PRINTF_LIKE(2);

static void add_text(struct emulated_card *card, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    card->length += (size_t)vsnprintf(card->request + card->length,
                                      sizeof card->request - card->length, format, arguments);
    va_end(arguments);
}

static void add_number(struct emulated_card *card, const char *key, uint64_t number)
{
    add_text(card, ",\"%s\":%" PRIu64, key, number);
}

static struct emulated_card *begin(struct cclo_device *device, enum request_type type)
{
    struct emulated_card *const card = card_of(device);

    card->length = 0;
    add_text(card, "{\"type\":%d", type);
    return card;
}

static struct emulated_card *begin_at(struct cclo_device *device, enum request_type type,
                                      bool in_host, uint64_t address)
{
    struct emulated_card *const card = begin(device, type);

    add_text(card, ",\"host\":%s", in_host ? "true" : "false");
    add_number(card, "addr", address);
    return card;
}

/* A status above `most_status` is a refusal, which libcclo's requests never earn. */
static enum cclo_status ask(struct emulated_card *card, struct emulator_reply *reply,
                            int64_t most_status)
{
    struct cclo_device *const device = &card->device;
    struct error error;

    add_text(card, "}");
    if (device->failure != CCLO_OK) {
        return device->failure;
    }
    if (!emulator_socket_ask(&card->socket, card->request, card->length, reply, &error)) {
        return device_fail(device, reply->lacks_memory ? CCLO_NO_MEMORY : CCLO_NO_DEVICE, "%s",
                           error.text);
    }
    if (reply->status < 0 || reply->status > most_status) {
        return device_fail(device, CCLO_NO_DEVICE, "the emulator refuses the request %.80s",
                           card->request);
    }
    return CCLO_OK;
}

static enum cclo_status tell(struct emulated_card *card)
{
    return ask(card, &(struct emulator_reply){0}, 0);
}

static uint32_t read_word(struct cclo_device *device, uint32_t offset)
{
    struct emulated_card *const card = begin(device, READ_WORD);
    struct emulator_reply reply = {.wants_word = true};

    if (offset == REG_IDENTITY && card->identity != 0) {
        return card->identity;
    }
    add_number(card, "addr", offset);
    return ask(card, &reply, 0) == CCLO_OK ? reply.word : 0;
}

static void write_word(struct cclo_device *device, uint32_t offset, uint32_t value)
{
    struct emulated_card *const card = begin(device, WRITE_WORD);

    add_number(card, "addr", offset);
    add_number(card, "wdata", value);
    tell(card);
}

/* ACCL's emulator moves whole beats, which must not pass the end of its memory. */
static enum cclo_status allocate(struct cclo_device *device, bool in_host, uint64_t bytes,
                                 uint64_t *address)
{
    if (bytes > INT32_MAX || !heap_allocate(&card_of(device)->heap, bytes, address)) {
        return CCLO_NO_MEMORY;
    }
    struct emulated_card *const card = begin_at(device, ALLOCATE, in_host, *address);

    add_number(card, "len", heap_span(&card->heap, bytes));
    return tell(card);
}

/* The protocol cannot free memory, but the addresses are used again. */
static void release(struct cclo_device *device, bool in_host, uint64_t address)
{
    (void)in_host;
    heap_release(&card_of(device)->heap, address);
}

static enum cclo_status write_memory(struct cclo_device *device, bool in_host, uint64_t address,
                                     const void *data, uint64_t bytes)
{
    for (uint64_t done = 0; device->failure == CCLO_OK && done < bytes; done += PIECE_BYTES) {
        struct emulated_card *const card = begin_at(device, WRITE_MEMORY, in_host, address + done);
        const uint8_t *const piece = (const uint8_t *)data + done;

        add_text(card, ",\"wdata\":");
        for (uint32_t index = 0; index < clip(bytes - done, PIECE_BYTES); index++) {
            add_text(card, "%c%u", index > 0 ? ',' : '[', piece[index]);
        }
        add_text(card, "]");
        tell(card);
    }
    return device->failure;
}

static enum cclo_status read_memory(struct cclo_device *device, bool in_host, uint64_t address,
                                    void *data, uint64_t bytes)
{
    for (uint64_t done = 0; device->failure == CCLO_OK && done < bytes; done += PIECE_BYTES) {
        struct emulated_card *const card = begin_at(device, READ_MEMORY, in_host, address + done);
        struct emulator_reply reply = {.bytes = (uint8_t *)data + done,
                                       .byte_count = clip(bytes - done, PIECE_BYTES)};

        add_number(card, "len", reply.byte_count);
        ask(card, &reply, 0);
    }
    return device->failure;
}

static void start(struct cclo_device *device, uint32_t slot, const struct call_words *words)
{
    struct emulated_card *const card = begin(device, START_CALL);

    add_number(card, "ctrl_id", slot);
    add_number(card, "scenario", words->operation);
    add_number(card, "count", words->count);
    add_number(card, "comm", words->comm);
    add_number(card, "root_src_dst", words->root);
    add_number(card, "function", words->function);
    add_number(card, "tag", words->tag);
    add_number(card, "arithcfg", words->arith);
    add_number(card, "compression_flags", words->compression);
    add_number(card, "stream_flags", words->buffer_flags);
    add_number(card, "addr_0", words->op0);
    add_number(card, "addr_1", words->op1);
    add_number(card, "addr_2", words->result);
    card->is_busy = tell(card) == CCLO_OK;
}

static bool has_ended(struct cclo_device *device)
{
    struct emulated_card *const card = begin(device, POLL_CALL);
    struct emulator_reply reply = {0};

    add_number(card, "ctrl_id", 0);
    return ask(card, &reply, 1) == CCLO_OK && reply.status == 0;
}

static enum cclo_status wait_until(struct cclo_device *device, uint64_t deadline,
                                   struct device_completion *completion)
{
    return polling_wait(device, has_ended, &card_of(device)->is_busy, deadline, completion);
}

static enum cclo_status meet(struct cclo_device *device, uint64_t deadline)
{
    return meeting_pass(card_of(device)->meeting, device, deadline);
}

static void close_card(struct cclo_device *device)
{
    struct emulated_card *const card = card_of(device);

    meeting_leave(card->meeting);
    emulator_socket_close(&card->socket);
    heap_destroy(&card->heap);
    free(card);
}

/* ACCL's emulator leaves its identity word at 0, which reads as a card with no RDMA. */
static bool take_comms(struct emulated_card *card, const char *comms, struct error *error)
{
    for (uint32_t stack = 0; comms && stack_names[stack]; stack++) {
        if (strcmp(comms, stack_names[stack]) == 0) {
            card->identity = IDENTITY_DMA | stack;
            return true;
        }
    }
    return !comms || FAIL(error, "comms must be udp, tcp or cyt_rdma, not '%.40s'", comms);
}

static bool connect_card(struct emulated_card *card, const struct backend_request *request,
                         struct error *error)
{
    const char *const host = request->values[OPTION_HOST];
    const uint64_t patience =
        request->timeout_ns == DEADLINE_NEVER ? CONNECT_PATIENCE_NS : request->timeout_ns;
    uint32_t port = DEFAULT_PORT;
    char name[16];

    if (!backend_number("port", request->values[OPTION_PORT], 1, UINT16_MAX - request->rank, &port,
                        error) ||
        !emulator_socket_open(&card->socket, host ? host : "127.0.0.1", port + request->rank,
                              machine_clock_ns() + patience, error)) {
        return false;
    }
    snprintf(name, sizeof name, "%u", port);
    card->meeting = meeting_join(request, request->values[OPTION_ROOT], name, error);
    return card->meeting != NULL;
}

static struct cclo_device *open_card(const struct backend_request *request, struct error *error)
{
    struct emulated_card *const card = calloc(1, sizeof *card);

    if (!card) {
        error_set(error, "out of memory");
        return NULL;
    }
    if (!take_comms(card, request->values[OPTION_COMMS], error) ||
        !connect_card(card, request, error)) {
        close_card(&card->device);
        return NULL;
    }
    card->device = (struct cclo_device){
        .rank = request->rank,
        .ranks = max32(request->ranks, 1),
        .exchange_bytes = REAL_EXCHANGE_BYTES,
        .slots = 1,
        .peer = device_peer_by_rank,
        .read_word = read_word,
        .write_word = write_word,
        .allocate = allocate,
        .release = release,
        .write_memory = write_memory,
        .read_memory = read_memory,
        .start = start,
        .wait_until = wait_until,
        .meet = meet,
        .close = close_card,
    };
    return &card->device;
}

const struct backend cclo_backend = {
    BACKEND_VERSION,
    "emulator",
    {[OPTION_PORT] = "port",
     [OPTION_HOST] = "host",
     [OPTION_COMMS] = "comms",
     [OPTION_ROOT] = "root"},
    open_card,
};
