/* The ports that send pause frames, told apart by their Ethernet addresses. */
#ifndef NET_CAPTURE_PAUSERS_H
#define NET_CAPTURE_PAUSERS_H

#include "core/array.h"
#include "net/capture/decode.h"

struct pauser {
    struct mac_address address; /* first, for the search tree */
    uint64_t pauses;
    uint64_t resumes;
    uint64_t ended_ns; /* from each first pause to the frame that ended it, summed */
    bool is_pausing;   /* no frame has ended its last pause, though that may have run out */
    int64_t since_ns;
};

/* In the order of their first frames. A zeroed one has seen nothing. */
struct pausers {
    ARRAY_OF(struct pauser *) each;
    void *by_address; /* a search tree */
};

/* Takes a frame of any kind. Gives false when out of memory. */
bool pausers_see(struct pausers *pausers, const struct captured_frame *frame);
void pausers_free(struct pausers *pausers);

#endif
