/*
 * A module is a shared object that holds one design: Verilog that Verilator has compiled, or
 * SystemC. The built-in engines are modules too, so cclosim itself links to neither.
 */
#ifndef RTL_MODULE_H
#define RTL_MODULE_H

#include "core/error.h"
#include "core/runtime.h"
#include "rtl/plugin/pins.h"

/* What the design stands in for, and so which pins it has. */
enum module_kind {
    MODULE_DATAPLANE,
    MODULE_REDUCER,
    MODULE_KERNEL,
};

struct module;
struct instance;
struct wave;

/* These return NULL on error. A path is never searched for. */
struct module *module_load(const char *path, struct error *error);

/* cclosim's own data plane. If this build lacks it, the error says what to install. */
struct module *module_load_builtin(bool as_systemc, struct error *error);

/* Its instances must be gone. Safe on NULL. */
void module_unload(struct module *module);

enum module_kind module_kind_of(const struct module *module);
bool module_is_systemc(const struct module *module);

/* For messages: the name of its file, without the folder. */
const char *module_name(const struct module *module);

/* NULL, or the ports that nothing is wired to and that seem misspelt. */
const char *module_warning(const struct module *module);

struct instance_setup {
    struct runtime *runtime;
    uint32_t rank;
    picoseconds period;
    void *pins;        /* the struct of pins.h for the module's kind; it outlives the instance */
    struct wave *wave; /* or NULL */
};

/*
 * Nothing runs yet. Create all of a cluster's instances before using any, and only one cluster with
 * SystemC in a process. Returns NULL after halting the runtime with the cause.
 *
 * A design that stops itself ($finish, $fatal, a failed assertion, an exception, logic that never
 * settles) halts the runtime too, with its rank and cycle, and is not run again.
 */
struct instance *instance_create(const struct module *module, const struct instance_setup *setup);

/* Safe on NULL. */
void instance_destroy(struct instance *instance);

/* Gives the design its input pins, lets its logic settle, and fills in its output pins. */
void instance_settle(struct instance *instance);

/*
 * The rising edge that ends the design's current cycle. Settle first if an input has changed. It
 * fills in the output pins. `next` is the cycle that begins, as traces count: those in between were
 * idle. An edge that takes no simulated time, as those of the power-on reset do, repeats a cycle.
 */
void instance_tick(struct instance *instance, cycle next);

/* Settles, and gives the edges of a reset within cycle `now`. The caller drives the pin. */
void instance_hold_reset(struct instance *instance, cycle now);

#endif
