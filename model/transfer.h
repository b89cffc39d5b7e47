/* A data plane's bursts to and from memory, with the monitors and counters that watch them. */
#ifndef MODEL_TRANSFER_H
#define MODEL_TRANSFER_H

#include "model/ports.h"

/* What has gone wrong with one operand, result or message. Each thing is reported once. */
struct transfer_faults {
    bool has_failed; /* it met a bad address */
    bool has_alerted;
};

struct transfer {
    struct location at;
    bool last; /* the burst ends its operand, result or message */
    event_id cause;
    struct transfer_faults *faults;
};

/* These return false if the address is bad. Writes consume their burst. */
bool transfer_read(struct ports *ports, struct read_port *port, const struct transfer *transfer,
                   uint32_t bytes, struct payload *burst, cycle now);
bool transfer_write_result(struct ports *ports, struct write_port *port,
                           const struct transfer *transfer, struct payload *burst, cycle now);
bool transfer_write_received(struct ports *ports, struct write_port *port,
                             const struct transfer *transfer, uint32_t peer, struct payload *burst,
                             cycle now);

/* Reports an eager message that is longer than an rx buffer. Returns whether it fits. */
bool transfer_fits_rx_buffer(const struct ports *ports, const struct header *header,
                             event_id cause);

#endif
