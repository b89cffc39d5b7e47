#include "rtl/module/strays.h"

#include <ctype.h>
#include <string.h>

#include "core/text.h"

enum {
    MOST_SLIPS = 2, /* wrong characters in a name that still counts as misspelt */
    MOST_SHOWN = 3,
};

struct guess {
    const struct pin *pin; /* or NULL */
    size_t slips;
    size_t likeness;     /* characters in common; slips alone would favour short names */
    bool has_same_width; /* of tdata, for a stream */
};

static bool is_tvalid(const char *name)
{
    const char *const ending = strrchr(name, '_');

    return ending && strcasecmp(ending, "_tvalid") == 0;
}

/* Neither case nor a swap of m_ and s_ is a slip. */
static size_t slips_between(const char *port, const char *pin)
{
    const size_t skipped = names_a_stream(port) && names_a_stream(pin) ? 1 : 0;
    char lowered[80];
    size_t length = 0;

    for (port += skipped; port[length] && length < sizeof lowered; length++) {
        lowered[length] = (char)tolower((unsigned char)port[length]);
    }
    return edit_distance(lowered, length, pin + skipped);
}

/* A stream that is missing as a whole is represented by its tvalid. */
static bool lacks_port(const struct bindings *bindings, size_t index)
{
    const struct pin *const pin = &bindings->pins[index];

    return bindings->ports[index] == NO_PORT &&
           (!names_a_stream(pin->name) || is_tvalid(pin->name) ||
            bindings_have_stream_of(bindings, pin));
}

/* The width of the tdata that goes with a tvalid, or 0. */
static uint32_t stream_bits(const struct design_class *design, const char *name)
{
    const size_t stem = is_tvalid(name) ? strlen(name) - strlen("tvalid") : 0;

    for (size_t index = 0; stem > 0 && index < design->port_count; index++) {
        const struct design_port *const port = &design->ports[index];

        if (strncmp(port->name, name, stem) == 0 && strcasecmp(port->name + stem, "tdata") == 0) {
            return port->bits;
        }
    }
    return 0;
}

static bool is_better(struct guess guess, struct guess than)
{
    if (guess.has_same_width != than.has_same_width) {
        return guess.has_same_width;
    }
    return guess.likeness != than.likeness ? guess.likeness > than.likeness
                                           : guess.slips < than.slips;
}

static struct guess guess_pin(const struct bindings *bindings, const struct design_class *design,
                              const struct design_port *port)
{
    const uint32_t data_bits = stream_bits(design, port->name);
    struct guess best = {0};

    for (size_t index = 0; index < bindings->count; index++) {
        const struct pin *const pin = &bindings->pins[index];

        if (!lacks_port(bindings, index) || pin->is_output != port->is_output ||
            (is_tvalid(port->name) && !is_tvalid(pin->name))) {
            continue;
        }
        const size_t slips = slips_between(port->name, pin->name);
        const struct guess guess = {
            .pin = pin,
            .slips = slips,
            .likeness = max64(strlen(port->name), strlen(pin->name)) - slips,
            /* In pins.h, a stream's tdata comes just before its tvalid. */
            .has_same_width = is_tvalid(pin->name) && pin[-1].bits == data_bits,
        };

        if (is_better(guess, best)) {
            best = guess;
        }
    }
    return best;
}

/* A stream is suspect under any name, while one that flows the same way is missing. */
static bool seems_misspelt(const struct design_port *port, struct guess guess)
{
    return guess.pin && (guess.slips <= MOST_SLIPS || is_tvalid(port->name));
}

static void add_stray(struct error *list, const struct design_port *port, struct guess guess)
{
    const struct error before = *list;
    struct error nearest = {""};

    if (guess.pin) {
        error_set(&nearest, " (nearest: %s)", guess.pin->name);
    }
    error_set(list, "%s%s%s%s", before.text, *before.text ? ", " : "", port->name, nearest.text);
}

static struct error list_strays(const struct bindings *bindings, const struct design_class *design,
                                bool of_any_name)
{
    struct error list = {""};
    size_t count = 0;

    for (size_t index = 0; index < design->port_count; index++) {
        if (bindings_have_port(bindings, index)) {
            continue;
        }
        const struct design_port *const port = &design->ports[index];
        const struct guess guess = guess_pin(bindings, design, port);

        if ((of_any_name || seems_misspelt(port, guess)) && count++ < MOST_SHOWN) {
            add_stray(&list, port, guess);
        }
    }
    if (count > MOST_SHOWN) {
        const struct error shown = list;

        error_set(&list, "%s and %zu more", shown.text, count - MOST_SHOWN);
    }
    return list;
}

struct error strays_that_seem_misspelt(const struct bindings *bindings,
                                       const struct design_class *design)
{
    return list_strays(bindings, design, false);
}

struct error strays_of_any_name(const struct bindings *bindings, const struct design_class *design)
{
    return list_strays(bindings, design, true);
}
