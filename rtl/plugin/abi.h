/*
 * What lies between cclosim and a module. A module only lists its design's ports and evaluates it.
 * cclosim wires the ports to its pins by name, drives the clock and writes the waves.
 */
#ifndef RTL_PLUGIN_ABI_H
#define RTL_PLUGIN_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The one function that a module exports. It is a `design_entry`. */
#define DESIGN_ENTRY_NAME "cclosim_design"

enum {
    DESIGN_ABI_VERSION = 1,
    DESIGN_CAUSE_BYTES = 300,
};

struct design_port {
    const char *name;
    uint32_t bits;
    bool is_output;
    bool is_container; /* a C++ integer, which also carries a signal of fewer bits */
};

/* It outlives the design. */
struct design_setup {
    const char *name;    /* such as rank3_reducer */
    const void *cluster; /* the same for all designs that share a simulated time */
    bool is_traced;
    char *cause; /* where a function that fails says why, in DESIGN_CAUSE_BYTES */
};

/* Takes a piece of a VCD file. A piece may end anywhere. */
typedef void design_writer(void *sink, const char *text, size_t length);

struct design_class {
    uint32_t abi_version; /* stays first in every version */
    const char *kind;     /* dataplane, reducer or kernel */
    bool is_systemc;
    const struct design_port *ports;
    size_t port_count;

    /* Returns NULL on error. */
    void *(*create)(const struct design_setup *setup);
    void (*destroy)(void *design);

    /* Where a port's bits lie, as a little-endian number. It starts at zero. */
    void *(*value_of)(void *design, size_t port);

    /* Lets the design answer its inputs. After a failure it may only be traced and destroyed. */
    bool (*evaluate)(void *design, uint64_t picoseconds);

    /*
     * Writes the values that have changed since the last call, with times that mean nothing. The
     * first call writes the definitions and all values. NULL if only the ports can be seen.
     */
    bool (*trace)(void *design, design_writer *write, void *sink);
};

typedef const struct design_class *design_entry(void);

#endif
