/* Shows what the C model does on the data plane's outer ports, for comparing it with the RTL. */
#ifndef MODEL_TAP_H
#define MODEL_TAP_H

#include "model/memory_port.h"
#include "model/message.h"
#include "model/move.h"
#include "net/packet.h"

/* The units that write exchange memory, in the order in which they do within a cycle. */
enum exchange_writer {
    WRITES_INBOUND,
    WRITES_OUTBOUND,
    WRITES_ENQUEUE,
    WRITES_LANDING,
    WRITES_RELEASE,
    EXCHANGE_WRITER_COUNT,
};

/* Data for memory or the kernel, a beat a cycle. */
struct delivery {
    const struct payload *data;
    const struct fragment *packet; /* that it came in; NULL for a move's result */
    uint32_t skipped_bytes;        /* a header at the start of the data, which takes its cycle */
    struct location to;
    bool to_kernel;
    uint8_t stream;
    bool last; /* of its move or message */
};

/* Each function is called in the cycle of the first beat, or of the request. */
struct tap {
    void (*takes_move)(struct tap *tap, const struct move *move);
    void (*takes_offer)(struct tap *tap, const struct header *offer);
    void (*takes_packet)(struct tap *tap, const struct fragment *packet);

    /* The beats are spread evenly over `cycles`, each at the end of its share. */
    void (*takes_kernel_data)(struct tap *tap, const struct payload *data, uint32_t cycles);

    void (*reads)(struct tap *tap, uint32_t reader, struct location from, uint32_t bytes, bool last,
                  const struct payload *data);
    void (*delivers)(struct tap *tap, const struct delivery *delivery);
    void (*sends)(struct tap *tap, const struct fragment *burst, const struct header *message);
    void (*writes_word)(struct tap *tap, enum exchange_writer writer, uint64_t offset,
                        uint32_t value);
    void (*notifies)(struct tap *tap, const struct header *header, bool write_failed, cycle shows);

    /* Returns true if the tap will give the firmware this status itself. */
    bool (*retires)(struct tap *tap, uint32_t status);
};

#define TAP(ports, function, ...)                                                                  \
    ((ports)->tap ? (ports)->tap->function((ports)->tap, __VA_ARGS__) : (void)0)

#endif
