/* The copies that carry an instance's pins to its ports, or back. */
#ifndef RTL_MODULE_WIRES_H
#define RTL_MODULE_WIRES_H

#include "rtl/module/loaded.h"

struct wire {
    const uint8_t *from;
    uint8_t *to;
    uint32_t bytes; /* of a wide wire */
    uint8_t mask;   /* of a narrow one */
};

/* Most signals fit a byte, and go faster in a loop of their own. */
struct wires {
    struct wire *wide;
    struct wire *narrow;
    size_t wide_count;
    size_t narrow_count;
};

/* Lays those of one direction. Whether or not there is memory for them, free them. */
bool wires_lay(struct wires *wires, const struct module *module, void *design, uint8_t *pins,
               bool of_outputs);
void wires_free(struct wires *wires);

void wires_carry(const struct wires *wires);

#endif
