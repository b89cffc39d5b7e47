#include "rtl/engine.h"

const char *const engine_names[] = {"model", "rtl", "systemc", "lockstep", NULL};

struct dataplane *engine_create(struct ports *ports, const void *options)
{
    const struct engine_setup *const setup = options;

    if (setup->kind != ENGINE_MODEL) {
        runtime_halt(ports->runtime, "the %s engine is not there yet", engine_names[setup->kind]);
    }
    return model_dataplane_create(ports, NULL);
}
