#include "net/capture/pausers.h"

/* Returns NULL when out of memory. */
static struct pauser *find_pauser(struct pausers *pausers, const struct mac_address *address)
{
    for (size_t index = 0; index < pausers->each.count; index++) {
        if (memcmp(&pausers->each.items[index].address, address, sizeof *address) == 0) {
            return &pausers->each.items[index];
        }
    }
    return ARRAY_ADD(&pausers->each, (struct pauser){.address = *address})
               ? &pausers->each.items[pausers->each.count - 1]
               : NULL;
}

bool pausers_see(struct pausers *pausers, const struct captured_frame *frame)
{
    if (!captured_is_flow_control(frame->kind)) {
        return true;
    }
    struct pauser *const pauser = find_pauser(pausers, &frame->sender);
    const bool is_pause = frame->kind != CAPTURED_RESUME;

    if (!pauser) {
        return false;
    }
    if (is_pause && !pauser->is_pausing) {
        pauser->since_ns = frame->time_ns;
    } else if (!is_pause && pauser->is_pausing && frame->time_ns > pauser->since_ns) {
        pauser->ended_ns += (uint64_t)frame->time_ns - (uint64_t)pauser->since_ns;
    }
    pauser->pauses += is_pause;
    pauser->resumes += !is_pause;
    pauser->is_pausing = is_pause;
    return true;
}
