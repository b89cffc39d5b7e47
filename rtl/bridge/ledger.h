/*
 * What traces, monitors and explanations of hangs need to know about a data plane that is RTL: the
 * events behind its moves and messages, and who holds which rx buffer. It is all read off the pins,
 * and nothing here goes back to the design.
 */
#ifndef RTL_BRIDGE_LEDGER_H
#define RTL_BRIDGE_LEDGER_H

#include "model/transfer.h"
#include "model/wait.h"
#include "rtl/harness/wire.h"

enum {
    MOVE_IDS = 256
};

struct move_record {
    struct move move;
    event_id event;
    uint32_t unreceived_bytes;
    struct transfer_faults reads[2];
    struct transfer_faults write;
};

struct session_record {
    struct held message; /* the latest that began */
    bool has_buffer;
    event_id event;
    struct transfer_faults faults;
};

struct buffer_record {
    event_id message;
    event_id release; /* 0 until a move has released it */
};

struct ledger {
    struct ports *ports;

    struct move_record moves[MOVE_IDS];
    uint8_t taken; /* the id of the next move to be so */
    uint8_t decoded;
    uint8_t retired;
    bool had_empty_receive; /* which never ends, or else takes the claims of a later one */

    event_id started_by;
    struct session_record *sessions;
    struct buffer_record buffers[MAX_RX_BUFFERS];
    struct held pending[MAX_RX_BUFFERS]; /* oldest first */
    uint32_t pending_count;
    uint16_t claims[MAX_RX_BUFFERS]; /* likewise */
    uint32_t claim_count;
};

/* Free `sessions` in the end. */
bool ledger_init(struct ledger *ledger, struct ports *ports);
void ledger_reset(struct ledger *ledger);

/* Forgets the moves, and marks their rx buffers idle. Returns whether they held any. */
bool ledger_abandon(struct ledger *ledger);

/* NULL if there is no such session. */
struct session_record *ledger_session(const struct ledger *ledger, uint32_t session);

void ledger_decode(struct ledger *ledger, const uint64_t addresses[3]);

/* `bytes` is its first beat, and `buffer` where the design puts it if it needs one. */
void ledger_open_packet(struct ledger *ledger, const struct fragment *packet, const uint8_t *bytes,
                        uint32_t buffer);

/* The last of a message that came in has gone to memory, the kernel or the firmware. */
void ledger_close_message(struct session_record *session);

/* These follow writes of exchange memory, once they are done. */
void ledger_take_message(struct ledger *ledger, const struct exchange_write_pins *write);
void ledger_enqueue(struct ledger *ledger, const struct exchange_write_pins *write);
void ledger_land(struct ledger *ledger, const struct exchange_write_pins *write);
void ledger_release(struct ledger *ledger, const struct exchange_write_pins *write);

bool ledger_find_held(const struct ledger *ledger, uint32_t position, struct held *held);

#endif
