#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/machine.h"
#include "core/sanitizer.h"
#include "core/text.h"
#include "rtl/module/guard.h"
#include "rtl/module/recorder.h"
#include "rtl/module/wires.h"
#include "rtl/wave.h"

#ifdef HAS_ASAN
#include <sanitizer/lsan_interface.h>
#define ABANDON(memory) __lsan_ignore_object(memory)
#else
#define ABANDON(memory) ((void)(memory))
#endif

/* Something that runs the design's code. If it fails, the design has written the cause. */
typedef bool design_step(struct instance *instance);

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
    struct recorder *recorder; /* or NULL */

    cycle now;
    cycle next;           /* the one that the edge under way begins */
    cycle recorded_until; /* the first that is not in the wave yet */
    bool has_run;
    bool is_settled; /* with the clock low, and so ready for an edge */
    bool has_stopped;
};

struct attempt {
    struct instance *instance;
    design_step *step;
    bool has_succeeded;
};

static struct error describe_stop(const struct instance *instance, const char *cause)
{
    const struct module *const module = instance->module;
    struct error error;

    error_set(&error, "rank %u, cycle %s: the %s %s stopped: %s", instance->setup.rank,
              grouped(instance->now).text, module->design->kind, module->name, cause);
    return error;
}

static void stop(struct instance *instance, const char *cause)
{
    instance->has_stopped = true;
    runtime_halt(instance->setup.runtime, "%s", describe_stop(instance, cause).text);
}

static void take_step(void *argument)
{
    struct attempt *const attempt = argument;

    attempt->has_succeeded = attempt->step(attempt->instance);
}

static struct error locate_fault(void *argument, const char *fault)
{
    const struct attempt *const attempt = argument;

    return describe_stop(attempt->instance, fault);
}

static bool attempt_step(struct instance *instance, design_step *step)
{
    struct attempt attempt = {.instance = instance, .step = step};
    const char *const fault =
        guard_call(&(struct guarded_call){take_step, locate_fault, &attempt, false});

    if (fault || !attempt.has_succeeded) {
        stop(instance, fault ? fault : instance->cause);
        return false;
    }
    return true;
}

/* For a step that allocates. A lack of memory is no fault of the design's. */
static bool attempt_with_memory(struct instance *instance, design_step *step)
{
    errno = 0;
    if (attempt_step(instance, step)) {
        return true;
    }
    if (errno == ENOMEM) {
        instance->setup.runtime->out_of_memory = true;
        wave_note_failure(instance->setup.wave, ENOMEM);
    }
    return false;
}

static bool create_design(struct instance *instance)
{
    /* The loader ends the process if a design's thread-local data find no room. */
    if (!machine_can_allocate(MIB)) {
        return false;
    }
    instance->design = instance->module->design->create(&instance->design_setup);
    return instance->design != NULL;
}

static bool destroy_design(struct instance *instance)
{
    instance->module->design->destroy(instance->design);
    return true;
}

static bool evaluate_design(struct instance *instance)
{
    const cycle when = *instance->clock ? instance->next : instance->now;

    return instance->module->design->evaluate(instance->design, when * instance->setup.period);
}

static bool hold_values(struct instance *instance)
{
    const cycle first = max64(instance->now, instance->recorded_until);

    instance->recorded_until = max64(first, instance->next);
    return recorder_hold(instance->recorder, first, instance->next);
}

static bool connect(struct instance *instance, struct error *error)
{
    const struct module *const module = instance->module;
    uint8_t *const pins = instance->setup.pins;

    instance->clock = module->design->value_of(instance->design, module->bindings.clock_port);
    if (!wires_lay(&instance->inputs, module, instance->design, pins, false) ||
        !wires_lay(&instance->outputs, module, instance->design, pins, true)) {
        return FAIL(error, "out of memory");
    }
    if (instance->setup.wave) {
        instance->recorder = recorder_open(module, instance->design, &instance->setup, error);
        return instance->recorder != NULL;
    }
    return true;
}

struct instance *instance_create(const struct module *module, const struct instance_setup *setup)
{
    struct instance *const instance = calloc(1, sizeof *instance);
    struct error error;

    if (!instance) {
        setup->runtime->out_of_memory = true;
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
    if (attempt_with_memory(instance, create_design) && !connect(instance, &error)) {
        setup->runtime->out_of_memory |= error_is_lack_of_memory(&error);
        stop(instance, error.text);
    }
    if (instance->has_stopped) {
        instance_destroy(instance);
        return NULL;
    }
    return instance;
}

static void close_recorder(struct instance *instance)
{
    wave_note_failure(instance->setup.wave, recorder_failure(instance->recorder));
    wave_note_failure(instance->setup.wave, recorder_close(instance->recorder));
    instance->recorder = NULL;
}

/* The values stand as they are until the cycle `next`. A full disk ends the wave, not the run. */
static void record(struct instance *instance)
{
    if (attempt_with_memory(instance, hold_values) && recorder_failure(instance->recorder)) {
        close_recorder(instance);
    }
}

static void finish_recording(struct instance *instance)
{
    const cycle present = instance->setup.runtime->scheduler.now / instance->setup.period;

    if (instance->has_run) {
        instance->next = max64(instance->now, present) + 1;
        record(instance);
    }
    if (instance->recorder) {
        close_recorder(instance);
    }
}

void instance_destroy(struct instance *instance)
{
    if (!instance) {
        return;
    }
    if (instance->recorder) {
        finish_recording(instance);
    }
    if (instance->design && !attempt_step(instance, destroy_design)) {
        ABANDON(instance->design);
    }
    wires_free(&instance->inputs);
    wires_free(&instance->outputs);
    free(instance);
}

static void evaluate(struct instance *instance, bool clock)
{
    *instance->clock = clock;
    instance->is_settled = !clock;
    if (attempt_step(instance, evaluate_design)) {
        instance->has_run = true;
        wires_carry(&instance->outputs);
    }
}

void instance_settle(struct instance *instance)
{
    if (!instance->has_stopped) {
        wires_carry(&instance->inputs);
        evaluate(instance, false);
    }
}

void instance_tick(struct instance *instance, cycle next)
{
    instance->next = next;
    if (!instance->is_settled) {
        instance_settle(instance);
    }
    if (instance->recorder && !instance->has_stopped) {
        record(instance);
    }
    if (!instance->has_stopped) {
        evaluate(instance, true);
    }
    instance->now = next;
}

void instance_hold_reset(struct instance *instance, cycle now)
{
    const uint32_t edges = 16;

    instance_settle(instance);
    for (uint32_t edge = 0; edge < edges; edge++) {
        instance_tick(instance, now);
    }
}
