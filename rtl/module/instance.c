#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"
#include "rtl/module/wires.h"

struct instance {
    const struct module *module;
    struct instance_setup setup;

    void *design;
    struct design_setup design_setup;
    char name[32];
    char cause[DESIGN_CAUSE_BYTES];

    struct wires inputs;
    struct wires outputs;
    uint8_t *clock;

    cycle now;
    bool is_settled; /* with the clock low, and so ready for an edge */
    bool has_stopped;
};

static void stop(struct instance *instance, const char *cause)
{
    const struct module *const module = instance->module;

    instance->has_stopped = true;
    runtime_halt(instance->setup.runtime, "rank %u, cycle %s: the %s %s stopped: %s",
                 instance->setup.rank, grouped(instance->now).text, module->design->kind,
                 module->name, cause);
}

static bool connect(struct instance *instance)
{
    const struct module *const module = instance->module;
    uint8_t *const pins = instance->setup.pins;

    instance->clock = module->design->value_of(instance->design, module->bindings.clock_port);
    return wires_lay(&instance->inputs, module, instance->design, pins, false) &&
           wires_lay(&instance->outputs, module, instance->design, pins, true);
}

struct instance *instance_create(const struct module *module, const struct instance_setup *setup)
{
    struct instance *const instance = calloc(1, sizeof *instance);

    if (!instance) {
        runtime_halt(setup->runtime, "out of memory");
        return NULL;
    }
    instance->module = module;
    instance->setup = *setup;
    snprintf(instance->name, sizeof instance->name, "rank%u_%s", setup->rank, module->design->kind);
    instance->design_setup = (struct design_setup){
        .name = instance->name,
        .cluster = setup->runtime,
        .is_traced = setup->wave != NULL,
        .cause = instance->cause,
    };
    instance->design = module->design->create(&instance->design_setup);
    if (!instance->design || !connect(instance)) {
        stop(instance, instance->design ? "out of memory" : instance->cause);
        instance_destroy(instance);
        return NULL;
    }
    return instance;
}

void instance_destroy(struct instance *instance)
{
    if (!instance) {
        return;
    }
    if (instance->design) {
        instance->module->design->destroy(instance->design);
    }
    wires_free(&instance->inputs);
    wires_free(&instance->outputs);
    free(instance);
}

static void evaluate(struct instance *instance, bool clock, cycle when)
{
    if (instance->has_stopped) {
        return;
    }
    *instance->clock = clock;
    instance->is_settled = !clock;
    if (!instance->module->design->evaluate(instance->design, when * instance->setup.period)) {
        stop(instance, instance->cause);
        return;
    }
    wires_carry(&instance->outputs);
}

void instance_settle(struct instance *instance)
{
    if (!instance->has_stopped) {
        wires_carry(&instance->inputs);
        evaluate(instance, false, instance->now);
    }
}

void instance_tick(struct instance *instance, cycle next)
{
    if (!instance->is_settled) {
        instance_settle(instance);
    }
    evaluate(instance, true, next);
    instance->now = next;
}
