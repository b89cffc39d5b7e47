/* What firmware and cclosim agree on. Firmware includes cclosim_firmware.h, or Stream.h. */
#ifndef CCLOSIM_LINK_H
#define CCLOSIM_LINK_H

#include <stdint.h>

/* Each is a FIFO of words in either direction. */
enum cclosim_channel {
    CCLOSIM_CALLS,      /* get the 15 words of a call; put its return code */
    CCLOSIM_MOVES,      /* put the words of a move; get its status */
    CCLOSIM_RENDEZVOUS, /* put the 7 words of an address message; get the 7 of a notification */
    CCLOSIM_PENDING,    /* gives back what was put, and holds 64 words */
    CCLOSIM_RETRIES,    /* likewise */
    CCLOSIM_CHANNEL_COUNT,
};

enum cclosim_action {
    CCLOSIM_PUT,
    CCLOSIM_GET,
    CCLOSIM_IS_EMPTY,
    CCLOSIM_READ_WORD,
    CCLOSIM_WRITE_WORD,
    CCLOSIM_READ_CYCLES,
    CCLOSIM_READ_NANOSECONDS,
    CCLOSIM_SLEEP, /* for `where` seconds and `word` nanoseconds; it answers with the cycles */
};

struct cclosim_link {
    /* `where` is a channel, or an offset in exchange memory. */
    uint64_t (*act)(const struct cclosim_link *link, enum cclosim_action action, uint32_t where,
                    uint32_t word);

    /* The firmware's arrays of these names, for Stream.h. */
    const void *cmd_fifos;
    const void *sts_fifos;
};

#endif
