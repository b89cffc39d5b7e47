#include "rtl/engine.h"

#include "rtl/bridge/bridge.h"
#include "rtl/lockstep/lockstep.h"

const char *const engine_names[] = {"model", "rtl", "systemc", "lockstep", NULL};

struct dataplane *engine_create(struct ports *ports, const void *options)
{
    const struct engine_setup *const setup = options;

    switch (setup->kind) {
    case ENGINE_MODEL:
        return model_dataplane_create(ports, NULL);
    case ENGINE_LOCKSTEP:
        return lockstep_create(ports, setup);
    default:
        return bridge_create(ports, setup);
    }
}
