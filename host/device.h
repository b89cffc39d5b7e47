/* What libcclo needs of a card, real or simulated. */
#ifndef HOST_DEVICE_H
#define HOST_DEVICE_H

#include "core/registers.h"
#include "host/cclo.h"

enum {
    DEVICE_MAX_SLOTS = 4
};

/* How this card reaches a rank of the world. */
struct device_peer {
    uint32_t ip;
    uint32_t port;
    uint32_t session;
};

struct device_completion {
    bool ended;
    uint32_t slot;
    uint32_t return_code;
    struct cclo_timing timing;
};

struct cclo_device {
    uint32_t rank;
    uint32_t ranks;
    uint32_t exchange_bytes;
    uint32_t slots; /* how many calls can be under way at once */

    struct device_peer (*peer)(const struct cclo_device *device, uint32_t rank);

    uint32_t (*read_word)(struct cclo_device *device, uint32_t offset);
    void (*write_word)(struct cclo_device *device, uint32_t offset, uint32_t value);

    enum cclo_status (*allocate)(struct cclo_device *device, bool host, uint64_t bytes,
                                 uint64_t *address);
    void (*release)(struct cclo_device *device, bool host, uint64_t address);
    enum cclo_status (*write_memory)(struct cclo_device *device, bool host, uint64_t address,
                                     const void *data, uint64_t bytes);
    enum cclo_status (*read_memory)(struct cclo_device *device, bool host, uint64_t address,
                                    void *data, uint64_t bytes);

    /* Writes every call register of a free slot, and starts it. */
    void (*start)(struct cclo_device *device, uint32_t slot, const struct call_words *words);

    /* Reports one call that has ended. Without `block` there may be none. A failure is final. */
    enum cclo_status (*wait)(struct cclo_device *device, bool block,
                             struct device_completion *completion);
};

/* The exchange memory that libcclo needs for its settings and the world. At least a real card's. */
uint32_t device_exchange_bytes_needed(const struct cclo_settings *settings, uint32_t ranks);

#endif
