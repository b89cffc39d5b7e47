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
#include "model/observer.h"

enum {
    CONTROLLER_COUNT = 3
};

struct call_request {
    struct call_words words;
    uint32_t controller;
};

struct call_ending {
    uint32_t controller;
    uint32_t return_code;
    uint32_t cycles;
};

/* An address or done message that has come in. The header's session is the receiver's. */
struct notification {
    struct header header;
    bool write_failed;
};

struct dataplane;

struct ports {
    struct runtime *runtime;
    const struct alu *alu;
    struct card_observer *observer;
    uint32_t card;
    bool numbers_own_block; /* see struct card_config */
    struct clock clock;
    struct dataplane *dataplane;

    struct fifo calls;         /* of struct call_request */
    struct fifo endings;       /* of struct call_ending */
    struct fifo moves;         /* of struct move */
    struct fifo statuses;      /* of uint32_t */
    struct fifo offers;        /* of struct header: address messages to send */
    struct fifo notifications; /* of struct notification */

    struct exchange exchange;
    struct memories memories;
    struct network_port network;
    struct kernel_port kernel;
};

/* Reports a mistake of the simulated program. The card goes on. */
void ports_report(const struct ports *ports, const char *format, ...) PRINTF_LIKE(2);

#endif
