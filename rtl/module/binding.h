/* Which port of a design belongs to which pin. */
#ifndef RTL_MODULE_BINDING_H
#define RTL_MODULE_BINDING_H

#include "rtl/module.h"
#include "rtl/plugin/abi.h"

#define NO_PORT SIZE_MAX

/* A line of a list in pins.h. */
struct pin {
    const char *name;
    size_t offset;
    uint32_t bits;
    bool is_output;
};

struct bindings {
    const struct pin *pins;
    size_t count;
    size_t *ports; /* for each pin, or NO_PORT where the design leaves out an optional one */
    size_t clock_port;
    struct error warning; /* of ports that seem misspelt, or empty */
};

/* The error names the port, but not the module. Whether or not it succeeds, free the bindings. */
bool bindings_find(struct bindings *bindings, enum module_kind kind,
                   const struct design_class *design, struct error *error);
void bindings_free(struct bindings *bindings);

bool bindings_have_port(const struct bindings *bindings, size_t port);

/* Whether any signal of this pin's stream has a port. */
bool bindings_have_stream_of(const struct bindings *bindings, const struct pin *pin);

bool names_a_stream(const char *name);

/* Whether an output that the design leaves out has all its bits set, and not clear. */
bool pin_rests_high(const struct pin *pin);

#endif
