/*
 * The card, as firmware sees it under `cclosim --firmware`. This is C, and C++ too.
 *
 * Firmware defines run_accl, which never returns. Each function here takes a few simulated cycles,
 * and the code between them none. cclosim_link.h names the channels, and docs/own-firmware.md gives
 * their words.
 */
#ifndef CCLOSIM_FIRMWARE_H
#define CCLOSIM_FIRMWARE_H

#include <stdbool.h>
#include <stdint.h>

#include "cclosim_link.h"

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((visibility("default"))) void run_accl(void);

/* cclosim gives each rank's copy of the firmware its own. The number is this interface's version.
 */
extern const struct cclosim_link cclosim_link_1;

/* cclosim knows firmware by this reference, so it must stay even if nothing else uses the link. */
__attribute__((used)) static const struct cclosim_link *const cclosim_card = &cclosim_link_1;

static inline uint64_t cclosim_act(enum cclosim_action action, uint32_t where, uint32_t word)
{
    return cclosim_card->act(cclosim_card, action, where, word);
}

/* Waits for room. */
static inline void cclosim_put(enum cclosim_channel channel, uint32_t word)
{
    cclosim_act(CCLOSIM_PUT, channel, word);
}

/* Waits for a word. */
static inline uint32_t cclosim_get(enum cclosim_channel channel)
{
    return (uint32_t)cclosim_act(CCLOSIM_GET, channel, 0);
}

/* Whether cclosim_get would wait. */
static inline bool cclosim_is_empty(enum cclosim_channel channel)
{
    return cclosim_act(CCLOSIM_IS_EMPTY, channel, 0) != 0;
}

/* Exchange memory, by byte offset. */
static inline uint32_t cclosim_read_word(uint32_t offset)
{
    return (uint32_t)cclosim_act(CCLOSIM_READ_WORD, offset, 0);
}

static inline void cclosim_write_word(uint32_t offset, uint32_t word)
{
    cclosim_act(CCLOSIM_WRITE_WORD, offset, word);
}

/* Since the simulation began. */
static inline uint64_t cclosim_cycles(void)
{
    return cclosim_act(CCLOSIM_READ_CYCLES, 0, 0);
}

#ifdef __cplusplus
}
#endif

#endif
