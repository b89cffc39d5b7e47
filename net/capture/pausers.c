#include "net/capture/pausers.h"

#include <search.h>
#include <stdlib.h>

static int compare_addresses(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct mac_address));
}

/* Returns NULL when out of memory. */
static struct pauser *find_pauser(struct pausers *pausers, const struct mac_address *address)
{
    struct pauser *const *const found = tfind(address, &pausers->by_address, compare_addresses);

    if (found) {
        return *found;
    }
    struct pauser *const pauser = calloc(1, sizeof *pauser);

    if (!pauser || !ARRAY_ADD(&pausers->each, pauser)) {
        free(pauser);
        return NULL;
    }
    pauser->address = *address;
    return tsearch(pauser, &pausers->by_address, compare_addresses) ? pauser : NULL;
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

void pausers_free(struct pausers *pausers)
{
    for (size_t index = 0; index < pausers->each.count; index++) {
        tdelete(pausers->each.items[index], &pausers->by_address, compare_addresses);
        free(pausers->each.items[index]);
    }
    free(pausers->each.items);
}
