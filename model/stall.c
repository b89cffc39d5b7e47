#include "model/stall.h"

static struct wait wait_of_seek(const struct stall *stall)
{
    if (stall->claims_are_full) {
        return (struct wait){.kind = WAIT_FOREVER, .why = "a receive needs over 64 rx buffers"};
    }
    return (struct wait){
        .kind = WAIT_MESSAGE,
        .card = stall->wanted.session,
        .rank = stall->wanted.source,
        .tag = stall->wanted.tag,
        .sequence = stall->wanted.sequence,
    };
}

/* Looks from the end of the pipeline, since a stall there holds up all that is before it. */
bool stall_find_wait(const struct stall *stall, const struct ports *ports, struct wait *wait)
{
    const struct packet *const unsent = ports->network.nic->unsent.first;

    if (ports->network.waiting_sender && unsent) {
        *wait = (struct wait){.kind = WAIT_ROOM, .card = unsent->destination};
    } else if (stall->lacks_kernel_data) {
        *wait = (struct wait){.kind = WAIT_KERNEL};
    } else if (stall->is_seeking) {
        *wait = wait_of_seek(stall);
    } else if (stall->has_sends) {
        *wait = (struct wait){.kind = WAIT_FOREVER, .why = "a message was cut within a beat"};
    } else if (stall->has_empty_receive) {
        *wait = (struct wait){.kind = WAIT_FOREVER, .why = "a receive has a count of 0"};
    } else {
        return false;
    }
    return true;
}
