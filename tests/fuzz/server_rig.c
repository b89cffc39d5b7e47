#include "tests/fuzz/server_rig.h"

#include <string.h>

enum {
    COMM = 256,
    ARITH = 512,
    RX_BUFFERS = 4,
    BUFFER_BYTES = 1024,
    RX_MEMORY = 32768,
    SPARE_MEMORY = RX_MEMORY + RX_BUFFERS * BUFFER_BYTES,
    MEMORY_BYTES = SPARE_MEMORY + SPARE_COUNT * POWER_ON_LIMIT_BYTES,

    /* A script may rightly ask for hours of simulation. */
    MOST_LINES = 200,
    MOST_BUSY_TURNS = 1,
};

static void take_note(void *context, enum note_level level, uint32_t rank, const char *text)
{
    struct server_rig *const rig = context;

    assert(text[0] != '\0' && (rank < RIG_RANKS || rank == EVERY_RANK));
    rig->warnings += level == NOTE_WARNING;
}

static void configure(struct cluster *cluster, uint32_t rank)
{
    const uint32_t words[][2] = {
        {COMM + COMM_SIZE, RIG_RANKS},
        {COMM + COMM_LOCAL_RANK, rank},
        {ARITH + ARITH_ELEMENT_BYTES, 4},
        {ARITH + ARITH_COMPRESSED_BYTES, 4},
        {ARITH + ARITH_FUNCTION_COUNT, 1},
        {ARITH + ARITH_ALU_IDS, ALU_ADD_INT32},
        {REG_RX_BUFFER_BYTES, BUFFER_BYTES},
        {REG_RX_BUFFER_COUNT, RX_BUFFERS},
        {REG_CONFIGURED, 1},
    };

    access_allocate(cluster, rank, (struct location){0, true}, RX_MEMORY, 0);
    access_allocate(cluster, rank, (struct location){0, false}, MEMORY_BYTES, 0);
    for (uint32_t index = 0; index < RX_BUFFERS; index++) {
        access_write_word(cluster, rank, rx_entry(index) + RX_ADDRESS,
                          RX_MEMORY + index * BUFFER_BYTES);
    }
    for (uint32_t index = 0; index < SPARE_COUNT; index++) {
        access_write_word(cluster, rank, REG_SPARES + 8 * index,
                          SPARE_MEMORY + index * POWER_ON_LIMIT_BYTES);
    }
    for (uint32_t peer = 0; peer < RIG_RANKS; peer++) {
        access_write_word(cluster, rank, rank_entry(COMM, peer) + RANK_SESSION, peer);
        access_write_word(cluster, rank, rank_entry(COMM, peer) + RANK_SEGMENT_BYTES, BUFFER_BYTES);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(words); index++) {
        access_write_word(cluster, rank, words[index][0], words[index][1]);
    }
}

void rig_open(struct server_rig *rig, const uint8_t *script, size_t length)
{
    const struct server_config config = {
        .ranks = RIG_RANKS,
        .stack = STACK_RDMA,
        .fails_deadlocks = true,
        .hang_timeout_ms = 5000,
        .note = take_note,
        .context = rig,
    };
    struct error error;

    *rig = (struct server_rig){server_create(&config, &error), script, .length = length};
    assert(rig->server);
    for (uint32_t rank = 0; rank < RIG_RANKS; rank++) {
        const bool is_open = server_open_rank(rig->server, rank, rank == 0, &error);

        assert(is_open);
        configure(rig->server->cluster, rank);
    }
}

void rig_close(struct server_rig *rig)
{
    struct error error;
    const bool is_finished = server_finish(rig->server, &error);

    assert(is_finished);
    server_destroy(rig->server);
}

bool rig_next_line(struct server_rig *rig, struct script_line *line)
{
    if (rig->length == 0 || rig->lines++ == MOST_LINES || rig->busy_turns > MOST_BUSY_TURNS) {
        return false;
    }
    const uint8_t *const text = rig->script;
    const uint8_t *const end = memchr(text, '\n', rig->length);
    const size_t length = end ? (size_t)(end - text) : rig->length;

    *line = length < 2 ? (struct script_line){.matter = text}
                       : (struct script_line){text[0], text[1], text + 2, length - 2};
    rig->script += length + (end != NULL);
    rig->length -= length + (end != NULL);
    return true;
}

void rig_turn(struct server_rig *rig, wall_ns duration)
{
    struct error error;

    rig->server->now += duration;
    const bool goes_on = server_advance(rig->server, &error);

    assert(goes_on && !server_is_halted(rig->server));
    rig->busy_turns += !scheduler_is_idle(&rig->server->cluster->runtime.scheduler);
}
