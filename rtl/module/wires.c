#include "rtl/module/wires.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void add_wire(struct wires *wires, const uint8_t *from, uint8_t *to, uint32_t bits)
{
    const uint32_t whole_bytes = bits > 8 ? bits / 8 : 0;
    const uint32_t other_bits = bits - 8 * whole_bytes;

    if (whole_bytes > 0) {
        struct wire *const wire = &wires->wide[wires->wide_count++];

        wire->from = from;
        wire->to = to;
        wire->bytes = whole_bytes;
    }
    if (other_bits > 0) {
        struct wire *const wire = &wires->narrow[wires->narrow_count++];

        wire->from = from + whole_bytes;
        wire->to = to + whole_bytes;
        wire->mask = (uint8_t)((1U << other_bits) - 1);
    }
}

/* What an output that the design leaves out is tied to. */
static const uint8_t *resting_value(const struct pin *pin)
{
    static const uint64_t ones = UINT64_MAX;
    static const uint8_t zeros[AXIS_BYTES];

    assert(pin->bits <= 8 * (pin_rests_high(pin) ? sizeof ones : sizeof zeros));
    return pin_rests_high(pin) ? (const uint8_t *)&ones : zeros;
}

bool wires_lay(struct wires *wires, const struct module *module, void *design, uint8_t *pins,
               bool of_outputs)
{
    const struct bindings *const bindings = &module->bindings;

    *wires = (struct wires){
        .wide = calloc(bindings->count, sizeof *wires->wide),
        .narrow = calloc(bindings->count, sizeof *wires->narrow),
    };
    if (!wires->wide || !wires->narrow) {
        return false;
    }
    for (size_t index = 0; index < bindings->count; index++) {
        const struct pin *const pin = &bindings->pins[index];
        const size_t port = bindings->ports[index];
        uint8_t *const value = port == NO_PORT ? NULL : module->design->value_of(design, port);

        if (of_outputs && pin->is_output) {
            add_wire(wires, value ? value : resting_value(pin), pins + pin->offset, pin->bits);
        } else if (!of_outputs && !pin->is_output && value) {
            add_wire(wires, pins + pin->offset, value, pin->bits);
        }
    }
    return true;
}

void wires_free(struct wires *wires)
{
    free(wires->wide);
    free(wires->narrow);
}

/* A copy of a constant length needs no call. */
static void carry_wide(const struct wire *wire)
{
    switch (wire->bytes) {
    case 4:
        memcpy(wire->to, wire->from, 4);
        break;
    case 8:
        memcpy(wire->to, wire->from, 8);
        break;
    case 16:
        memcpy(wire->to, wire->from, 16);
        break;
    case AXIS_BYTES:
        memcpy(wire->to, wire->from, AXIS_BYTES);
        break;
    default:
        memcpy(wire->to, wire->from, wire->bytes);
    }
}

void wires_carry(const struct wires *wires)
{
    const struct wire *const wide_end = wires->wide + wires->wide_count;
    const struct wire *const narrow_end = wires->narrow + wires->narrow_count;

    for (const struct wire *wire = wires->wide; wire < wide_end; wire++) {
        carry_wide(wire);
    }
    for (const struct wire *wire = wires->narrow; wire < narrow_end; wire++) {
        *wire->to = *wire->from & wire->mask;
    }
}
