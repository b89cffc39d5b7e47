/* Why a data plane's moves do not end, from the state of its units. */
#ifndef MODEL_STALL_H
#define MODEL_STALL_H

#include "model/ports.h"
#include "model/wait.h"

struct stall {
    bool lacks_kernel_data;
    bool is_seeking;
    bool claims_are_full;
    bool has_sends;
    bool has_empty_receive;
    struct header wanted; /* while it is seeking */
};

/* Returns false if none of these holds. */
bool stall_find_wait(const struct stall *stall, const struct ports *ports, struct wait *wait);

#endif
