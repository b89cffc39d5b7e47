/*
 * The wiring of a card: all that its firmware and its data plane can reach.
 *
 *   controllers -- calls -> firmware -- moves, offers -> data plane <-> memories, network, kernel
 *              <- endings --        <- statuses, notifications --
 *
 * Both also read and write exchange memory. The firmware also holds the lines of dataplane.h.
 */
#ifndef MODEL_PORTS_H
#define MODEL_PORTS_H

#include "core/runtime.h"
#include "model/alu/alu.h"
#include "model/clock.h"
#include "model/exchange.h"
#include "model/fifo.h"
#include "model/kernel_port.h"
#include "model/memory_port.h"
#include "model/message.h"
#include "model/network_port.h"
#include "model/numbering.h"
#include "model/observer.h"
#include "traces/tracer.h"

enum {
    CONTROLLER_COUNT = 3
};

struct call_request {
    struct call_words words;
    uint32_t controller;
    event_id event;
};

struct call_ending {
    uint32_t controller;
    uint32_t return_code;
    uint32_t cycles;
};

/* An address message to send. */
struct offer {
    struct header header;
    event_id cause;
};

/* An address or done message that has come in. The header's session is the receiver's. */
struct notification {
    struct header header;
    bool write_failed;
    uint64_t serial; /* for the firmware to count them by */
};

struct dataplane;

struct ports {
    struct runtime *runtime;
    const struct alu *alu;
    struct card_observer *observer;
    struct card_watcher *watcher;
    uint32_t card;
    bool numbers_own_block; /* see struct card_config */
    errata_set enacted;
    struct clock clock;
    struct dataplane *dataplane;

    struct fifo calls;         /* of struct call_request */
    struct fifo endings;       /* of struct call_ending */
    struct fifo moves;         /* of struct move */
    struct fifo statuses;      /* of uint32_t */
    struct fifo offers;        /* of struct offer */
    struct fifo notifications; /* of struct notification */

    struct exchange exchange;
    struct memories memories;
    struct network_port network;
    struct kernel_port kernel;
    struct numbering numbering;
};

static inline bool ports_enacts(const struct ports *ports, enum erratum erratum)
{
    return errata_has(ports->enacted, erratum);
}

/* Records an event of this card; see TRACE. */
#define CARD_TRACE(ports, kind, cause, ...)                                                        \
    TRACE((ports)->runtime, kind, (ports)->card, cause, __VA_ARGS__)

/* `kind` is TRACE_MESSAGE or TRACE_NOTIFICATION. */
static inline event_id ports_trace_message(const struct ports *ports, enum trace_kind kind,
                                           event_id cause, const struct header *header)
{
    const bool has_address = header->type != MESSAGE_EAGER;

    return CARD_TRACE(ports, kind, cause, message, header->type, header->session, header->count,
                      header->tag, header->sequence, header->stream, has_address && header->host,
                      has_address ? header->address : 0);
}

/* Writes the outbound sequence number at that offset of exchange memory. */
static inline void ports_set_outbound(struct ports *ports, uint64_t offset, uint32_t value,
                                      event_id cause)
{
    exchange_write(&ports->exchange, offset, value);
    CARD_TRACE(ports, TRACE_SEQUENCE, cause, sequence, .offset = offset,
               .peer = exchange_read(&ports->exchange, offset - RANK_OUTBOUND + RANK_SESSION),
               .is_outbound = true, .value = value);
}

/* Reports a mistake of the simulated program. The card goes on. */
void ports_alert(const struct ports *ports, enum monitor monitor, event_id cause,
                 const char *format, ...) PRINTF_LIKE(4);

/* The same, for something that the card refuses or cannot carry out. */
#define ports_report(ports, cause, ...) ports_alert(ports, MONITOR_BAD_REQUEST, cause, __VA_ARGS__)

/* Reports data of a move or message that went where no buffer is. `whose` begins the sentence. */
void ports_alert_stray_write(struct ports *ports, event_id cause, const char *whose,
                             struct location to, uint64_t bytes);

/* Ends a burst on the kernel's output, as kernel_port_output does. */
void ports_stream_out(struct ports *ports, event_id cause, uint8_t stream, struct payload *burst,
                      bool last, cycle now);

#endif
