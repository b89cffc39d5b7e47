/* Programs on this machine that use a card through host/link/protocol.h. */
#ifndef SIM_SERVER_ATTACHMENT_H
#define SIM_SERVER_ATTACHMENT_H

#include "host/link/protocol.h"
#include "sim/server/state.h"

/* The request that has yet to be answered. */
enum held_request {
    HELD_NOTHING,
    HELD_WAIT,
    HELD_MEETING,
    HELD_CONTROL, /* a read of the control register */
};

/* A program's memory that stands for host memory at `address`. */
struct shared_region {
    uint64_t address;
    uint64_t bytes;
    uint8_t *data;
};

struct attachment {
    struct server *server;
    struct attachment *next;
    int connection;
    bool is_broken; /* it is to be dropped */

    struct station *station; /* NULL until it has attached */
    struct client client;
    pid_t process;
    uint32_t ranks; /* of its world */
    uint8_t *window;
    bool has_met; /* which only libcclo does */
    bool has_claimed_ip;
    bool has_started[CONTROLLER_COUNT]; /* a call whose end it has not been told */

    enum held_request held;
    wall_ns deadline;
    wall_ns held_since;
    bool has_told_wait;
    bool is_blocked; /* it can do nothing until a call ends */

    uint32_t eager_limit; /* as it has set it */
    struct call_words started[CONTROLLER_COUNT];

    struct memory_mirror mirror;
    ARRAY_OF(struct shared_region) regions;
};

/* One request. Its handler fills in the reply, or holds the request, or describes a refusal. */
struct local_command {
    struct attachment *attachment;
    struct station *station;
    struct cluster *cluster;
    struct link_request request;
    size_t length; /* of its packet */
    int memory;    /* the descriptor that came with it, or -1 */
    struct link_reply reply;
};

typedef enum cclo_status local_handler(struct local_command *command);

#define DENY(command, status, ...) (error_set(&(command)->reply.cause, __VA_ARGS__), (status))

/* attachments.c */
void attachment_reply(struct attachment *attachment, const struct link_reply *reply);

/* local_commands.c */
void local_carry_out(struct local_command *command);

/* Maps all of the memory that came with the request. Returns NULL after a refusal. */
uint8_t *local_map_memory(struct local_command *command);

enum cclo_status local_start(struct local_command *command, uint32_t controller,
                             const struct call_words *words, bool skips_count);

/* local_waits.c */
local_handler waits_for_call, waits_for_ranks;
void waits_hold(struct attachment *attachment, enum held_request held, uint64_t duration_ns);
void waits_answer(struct server *server);
wall_ns waits_next_deadline(const struct attachment *attachment);

/* overlap.c: to be told of each whole call before it starts. */
void overlap_note_call(struct attachment *attachment, uint32_t controller,
                       const struct call_words *words);

/* shell.c: what Coyote puts round a CCLO. */
local_handler shell_read_register, shell_write_register, shell_claim_ip, shell_find_ip, shell_count;

/* Reading it clears the "done" bit. */
uint32_t shell_take_control(struct attachment *attachment);

/* sharing.c */
local_handler sharing_begin, sharing_end, sharing_offload, sharing_sync;
void sharing_end_all(struct attachment *attachment);

/* Brings what the program has written to a call's buffers into the simulated host memory. */
void sharing_refresh(struct attachment *attachment, const struct call_words *words);

#endif
