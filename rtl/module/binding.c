#include "rtl/module/binding.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "rtl/module/strays.h"

#define INPUT(name, bits, member)  {#name, offsetof(PINS, member), bits, false},
#define OUTPUT(name, bits, member) {#name, offsetof(PINS, member), bits, true},

#define PINS struct dataplane_pins
static const struct pin dataplane_pins[] = {INPUT(ap_rst_n, 1, reset_n)
                                                DATAPLANE_PORTS(INPUT, OUTPUT)};
#undef PINS

#define PINS struct reducer_pins
static const struct pin reducer_pins[] = {INPUT(ap_rst_n, 1, reset_n) REDUCER_PORTS(INPUT, OUTPUT)};
#undef PINS

#define PINS struct kernel_pins
static const struct pin kernel_pins[] = {INPUT(ap_rst_n, 1, reset_n) KERNEL_PORTS(INPUT, OUTPUT)};
#undef PINS

static const struct bindings unbound[] = {
    [MODULE_DATAPLANE] = {.pins = dataplane_pins, .count = ARRAY_LENGTH(dataplane_pins)},
    [MODULE_REDUCER] = {.pins = reducer_pins, .count = ARRAY_LENGTH(reducer_pins)},
    [MODULE_KERNEL] = {.pins = kernel_pins, .count = ARRAY_LENGTH(kernel_pins)},
};

static const struct pin clock_pin = {.name = "ap_clk", .bits = 1};

struct binder {
    struct bindings *bindings;
    enum module_kind kind;
    const struct design_class *design;
    struct error *error;
};

bool names_a_stream(const char *name)
{
    return strncasecmp(name, "m_axis_", strlen("m_axis_")) == 0 ||
           strncasecmp(name, "s_axis_", strlen("s_axis_")) == 0;
}

static bool is_signal(const struct pin *pin, const char *signal)
{
    return names_a_stream(pin->name) && strcmp(strrchr(pin->name, '_') + 1, signal) == 0;
}

bool pin_rests_high(const struct pin *pin)
{
    return is_signal(pin, "tkeep") || is_signal(pin, "tready");
}

/* ACCL names a stream as the engine sees it. A unit at its other end may say s for m. */
static bool has_name(const struct binder *binder, const struct design_port *port,
                     const struct pin *pin)
{
    if (binder->kind != MODULE_DATAPLANE && names_a_stream(pin->name) &&
        names_a_stream(port->name)) {
        return strcasecmp(port->name + 1, pin->name + 1) == 0;
    }
    return strcasecmp(port->name, pin->name) == 0;
}

static size_t find_port(const struct binder *binder, const struct pin *pin)
{
    for (size_t index = 0; index < binder->design->port_count; index++) {
        const struct design_port *const port = &binder->design->ports[index];

        if (port->is_output == pin->is_output && has_name(binder, port, pin)) {
            return index;
        }
    }
    return NO_PORT;
}

bool bindings_have_port(const struct bindings *bindings, size_t port)
{
    for (size_t index = 0; index < bindings->count; index++) {
        if (bindings->ports[index] == port) {
            return true;
        }
    }
    return port == bindings->clock_port;
}

bool bindings_have_stream_of(const struct bindings *bindings, const struct pin *pin)
{
    const size_t length = (size_t)(strrchr(pin->name, '_') + 1 - pin->name);

    for (size_t index = 0; index < bindings->count; index++) {
        if (bindings->ports[index] != NO_PORT &&
            strncmp(bindings->pins[index].name, pin->name, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_optional(const struct binder *binder, const struct pin *pin)
{
    if (is_signal(pin, "tkeep") || is_signal(pin, "tlast") || is_signal(pin, "tdest")) {
        return true;
    }
    if (binder->kind != MODULE_KERNEL) {
        return false;
    }
    if (names_a_stream(pin->name)) {
        return !bindings_have_stream_of(binder->bindings, pin);
    }
    return pin != &clock_pin && strcmp(pin->name, "ap_rst_n") != 0;
}

static const char *direction(bool is_output)
{
    return is_output ? "output" : "input";
}

/* A port that has a pin's name must not go unwired in silence. */
static bool check_namesakes(const struct binder *binder, const struct pin *pin, size_t bound)
{
    const struct design_port *const ports = binder->design->ports;

    for (size_t index = 0; index < binder->design->port_count; index++) {
        const struct design_port *const port = &ports[index];

        if (!has_name(binder, port, pin) || bindings_have_port(binder->bindings, index)) {
            continue;
        }
        if (bound == NO_PORT && port->is_output != pin->is_output) {
            return FAIL(binder->error, "the port %s is an %s, and must be an %s", port->name,
                        direction(port->is_output), direction(pin->is_output));
        }
        if (port->is_output == pin->is_output) {
            return FAIL(binder->error, "the %ss %s and %s both stand for %s",
                        direction(pin->is_output), ports[bound].name, port->name, pin->name);
        }
    }
    return true;
}

static bool check_pin(const struct binder *binder, const struct pin *pin, size_t bound)
{
    if (!check_namesakes(binder, pin, bound)) {
        return false;
    }
    if (bound == NO_PORT) {
        return is_optional(binder, pin) ||
               FAIL(binder->error, "a %s needs the %s %s, of %u bit%s", binder->design->kind,
                    direction(pin->is_output), pin->name, pin->bits, plural(pin->bits));
    }
    const struct design_port *const port = &binder->design->ports[bound];

    if (port->is_container ? port->bits < pin->bits : port->bits != pin->bits) {
        return FAIL(binder->error, "the port %s has %u bit%s, and must have %u", port->name,
                    port->bits, plural(port->bits), pin->bits);
    }
    return true;
}

static bool has_any_stream(const struct bindings *bindings)
{
    for (size_t index = 0; index < bindings->count; index++) {
        if (bindings->ports[index] != NO_PORT && names_a_stream(bindings->pins[index].name)) {
            return true;
        }
    }
    return false;
}

/* Each of a kernel's streams is optional, but one that has none can do nothing. */
static bool check_strays(const struct binder *binder)
{
    struct bindings *const bindings = binder->bindings;
    struct error strays = strays_that_seem_misspelt(bindings, binder->design);

    if (has_any_stream(bindings)) {
        if (*strays.text) {
            error_set(&bindings->warning, "nothing is wired to %s", strays.text);
        }
        return true;
    }
    if (!*strays.text) {
        strays = strays_of_any_name(bindings, binder->design);
    }
    if (!*strays.text) {
        return FAIL(binder->error, "it has none of a kernel's streams, such as m_axis_krnl");
    }
    return FAIL(binder->error, "it has none of a kernel's streams, and nothing is wired to %s",
                strays.text);
}

bool bindings_find(struct bindings *bindings, enum module_kind kind,
                   const struct design_class *design, struct error *error)
{
    const struct binder binder = {bindings, kind, design, error};

    *bindings = unbound[kind];
    bindings->ports = calloc(bindings->count, sizeof *bindings->ports);
    if (!bindings->ports) {
        return FAIL(error, "out of memory");
    }
    bindings->clock_port = find_port(&binder, &clock_pin);
    for (size_t index = 0; index < bindings->count; index++) {
        bindings->ports[index] = find_port(&binder, &bindings->pins[index]);
    }

    bool fits = check_pin(&binder, &clock_pin, bindings->clock_port);

    for (size_t index = 0; fits && index < bindings->count; index++) {
        fits = check_pin(&binder, &bindings->pins[index], bindings->ports[index]);
    }
    return fits && check_strays(&binder);
}

void bindings_free(struct bindings *bindings)
{
    free(bindings->ports);
}
