/* Writes the frames on a fabric's links as a pcap file, with times in nanoseconds. */
#ifndef NET_CAPTURE_WRITER_H
#define NET_CAPTURE_WRITER_H

#include "net/fabric.h"

struct capture_choices {
    const char *path;

    /*
     * Where to listen, with commas between: a node's name for its end of all its links, or A:B for
     * A's end of the link to B. NULL takes each packet as it leaves its card, and all pause frames.
     */
    const char *links;
    uint32_t snap_bytes; /* the most that is kept of a frame; 0 is all */
};

struct capture_writer;

/* Starts to watch the fabric, which must not run after the writer's end. Returns NULL on failure.
 */
struct capture_writer *capture_writer_open(const struct capture_choices *choices,
                                           struct fabric *fabric, const struct nic_config *nic,
                                           const struct scheduler *scheduler, struct error *error);

/* Each of these frees the writer. Only a whole file gets its name. */
bool capture_writer_finish(struct capture_writer *writer, struct error *error);
void capture_writer_abandon(struct capture_writer *writer);

#endif
