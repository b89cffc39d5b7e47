/* One card: exchange memory, controllers, firmware, a data plane, two memories and a NIC. */
#ifndef MODEL_CARD_H
#define MODEL_CARD_H

#include "model/controllers.h"
#include "model/dataplane.h"
#include "model/errata/errata.h"
#include "model/firmware.h"
#include "model/ports.h"
#include "model/timing.h"

struct card_config {
    struct card_timing timing;
    enum network_stack stack; /* what the identity word claims */
    uint32_t exchange_bytes;  /* REAL_EXCHANGE_BYTES or more */
    bool kernel_loopback;
    bool no_payload;
    bool never_skips; /* see struct clock */

    /*
     * On one rank, ACCL's eager allgather sends a block to itself that nobody takes, and its driver
     * can read the outbound sequence number that this leaves. If set, the number reads the same
     * here. No message is sent either way, and later calls are not affected.
     */
    bool numbers_own_block;

    enum revision revision; /* of ACCL's design: whose faults are predicted */
    errata_set enacted;     /* the faults that this card, or its driver, has too */

    const struct alu *alu;
    firmware_factory *create_firmware;
    const void *firmware_options;
    dataplane_factory *create_dataplane;
    const void *dataplane_options;
};

/* What a card shares with the rest of its cluster. */
struct card_slot {
    struct runtime *runtime;
    struct nic *nic;
    struct card_observer *observer;
    struct card_watcher *watcher;
};

struct card {
    struct ports ports;
    struct controllers controllers;
    struct firmware *firmware;
    uint32_t identity;
};

/* All but the timing, which comes from a profile. */
struct card_config card_default_config(void);

/* Returns NULL when out of memory. */
struct card *card_create(const struct card_config *config, const struct card_slot *slot);
void card_destroy(struct card *card);

/* The host's access to exchange memory. Both return false for an offset that is no word of it. */
bool card_read_word(const struct card *card, uint64_t offset, uint32_t *value);
bool card_write_word(struct card *card, uint64_t offset, uint32_t value);

struct memory *card_memory(struct card *card, bool host);

/* Feeds the kernel's input stream, padding to whole beats. Returns false when out of memory. */
bool card_stream_in(struct card *card, const uint8_t *data, uint64_t bytes);

/* Ends the calls under way, as if they had timed out. */
void card_fail_calls(struct card *card);

/* Returns to the state at power-on, as loading the bitstream does. No call may be under way. */
void card_reprogram(struct card *card);

#endif
