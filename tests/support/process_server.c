#include "tests/support/process_server.h"

struct served served_start(uint32_t ranks, const char *options)
{
    struct served served = {.port = ports_reserve(), .ranks = ranks};

    assert_in_range(ranks, 1, MOST_SERVED_RANKS);
    served.server = process_start(CCLOSIM_PROGRAM, "serve --ranks %u --port %u %s", ranks,
                                  served.port, options);
    process_await_stdout(served.server, "\n");
    return served;
}

void served_begin_program(struct served *served, const struct cclo_settings *settings)
{
    for (uint32_t rank = 0; rank < served->ranks; rank++) {
        served->cards[rank] = socket_card_open(served->port, rank, served->ranks, settings);
    }
}

void served_end_program(struct served *served)
{
    for (uint32_t rank = 0; rank < served->ranks; rank++) {
        if (served->cards[rank]) {
            socket_card_close(served->cards[rank]);
            served->cards[rank] = NULL;
        }
    }
}

void served_stop(struct served *served, int status)
{
    served_end_program(served);
    process_stop(served->server, status);
}

uint32_t read_word_at(uint32_t port, uint64_t offset)
{
    struct socket_link link = socket_connect(ZMQ_REQ, port);
    const uint32_t value = socket_read_word(&link, offset);

    socket_close(&link);
    return value;
}

struct process *emu_start(uint32_t port, uint32_t rank, uint32_t ranks, const char *options)
{
    struct process *const emu =
        process_start(CCLO_EMU_PROGRAM, "%s -s %u -r %u -p %u", options, ranks, rank, port);

    read_word_at(port + rank, REG_IDENTITY);
    return emu;
}
