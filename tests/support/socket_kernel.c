#include "tests/support/socket_kernel.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/socket_json.h"

enum {
    WORD_BYTES = 64
};

/* As text, no stream's id sorts after this one. */
#define PROBE_STREAM      99
#define PROBE_STREAM_TEXT "99"

static void subscribe(struct socket_kernel *kernel, const char *stream)
{
    assert_return_code(
        zmq_setsockopt(kernel->from_card.socket, ZMQ_SUBSCRIBE, stream, strlen(stream)), errno);
}

/*
 * A publisher drops what it has no subscription for yet. Subscriptions travel in the order made, or
 * sorted if the connection is new. The probe's is last either way, so it vouches for the other.
 */
static void probe_until_heard(struct socket_kernel *kernel, struct socket_card *card)
{
    const struct cclo_buffer *const probe = socket_card_ramp(card, 0, 1);
    struct patience patience = {0};

    subscribe(kernel, PROBE_STREAM_TEXT);
    while (!socket_has_message(&kernel->from_card)) {
        socket_card_check(
            card, cclo_stream_put(card->world, probe, 1, card->device.rank, PROBE_STREAM, NULL));
        keep_waiting(&patience, "the card to publish");
    }
}

struct socket_kernel socket_kernel_attach(struct socket_card *card, uint32_t port, uint32_t stream)
{
    const uint32_t ranks = card->device.ranks;
    const uint32_t own_port = port + card->device.rank;
    struct socket_kernel kernel = {
        .commands = socket_connect(ZMQ_REQ, own_port),
        .from_card = socket_connect(ZMQ_SUB, own_port + 2 * ranks),
        .to_card = socket_bind(ZMQ_XPUB, own_port + 3 * ranks),
    };

    snprintf(kernel.stream, sizeof kernel.stream, "%u", stream);
    subscribe(&kernel, kernel.stream);
    probe_until_heard(&kernel, card);

    /* On the wire an XPUB is a PUB, but it shows when the card has subscribed. */
    assert_string_equal(socket_receive(&kernel.to_card), "\1");
    return kernel;
}

void socket_kernel_detach(struct socket_kernel *kernel)
{
    socket_close(&kernel->commands);
    socket_close(&kernel->from_card);
    socket_close(&kernel->to_card);
}

void socket_kernel_call(struct socket_kernel *kernel, const struct call_words *words)
{
    socket_start(&kernel->commands, KERNEL_CONTROLLER, words);
    assert_int_equal(socket_finish(&kernel->commands, KERNEL_CONTROLLER), 0);
}

void socket_kernel_push(struct socket_kernel *kernel, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += WORD_BYTES) {
        uint8_t word[WORD_BYTES];
        char message[5 * WORD_BYTES];

        memset(word, 0xEE, sizeof word);
        memcpy(word, (const uint8_t *)data + done, clip(bytes - done, WORD_BYTES));
        char *const array = bytes_to_json(word, sizeof word);

        snprintf(message, sizeof message, "{\"data\":%s}", array);
        free(array);
        socket_send(&kernel->to_card, "0", ZMQ_SNDMORE);
        socket_send(&kernel->to_card, message, 0);
    }
}

static const char *receive_past_probes(struct socket_kernel *kernel)
{
    const char *stream = socket_receive(&kernel->from_card);

    while (strcmp(stream, PROBE_STREAM_TEXT) == 0) {
        socket_receive(&kernel->from_card);
        stream = socket_receive(&kernel->from_card);
    }
    assert_string_equal(stream, kernel->stream);
    return socket_receive(&kernel->from_card);
}

void socket_kernel_pull(struct socket_kernel *kernel, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const char *const message = receive_past_probes(kernel);

        assert_int_equal(done % WORD_BYTES, 0);
        assert_contains(message, "\"data\":");
        done += bytes_from_json(message, (uint8_t *)data + done, bytes - done);
    }
}
