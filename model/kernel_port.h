/*
 * The streams to and from a kernel beside the card. The kernel takes all that it is given at once,
 * and what it sends waits in its own memory, so neither direction has a limit.
 */
#ifndef MODEL_KERNEL_PORT_H
#define MODEL_KERNEL_PORT_H

#include "model/observer.h"
#include "model/stream.h"

struct kernel_port {
    struct card_observer *observer;
    uint32_t card;
    bool loopback; /* what goes out comes back in */
    struct stream input;
    cycle output_free_at;
};

/* The output carries one burst at a time, for whoever asks first. A refused unit is woken later. */
bool kernel_port_claim_output(struct kernel_port *port, uint32_t bytes, const struct unit *unit,
                              cycle now);

/* For a reset, which drops the burst under way. */
static inline void kernel_port_free_output(struct kernel_port *port)
{
    port->output_free_at = 0;
}

/* Ends the burst, and consumes it. */
void kernel_port_output(struct kernel_port *port, uint8_t stream, struct payload *burst, bool last,
                        cycle now);

/* Adds 1 to BURST_BYTES bytes, padded with zeros to whole beats. */
void kernel_port_input(struct kernel_port *port, const uint8_t *data, uint32_t bytes, cycle now);

#endif
