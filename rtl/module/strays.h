/* The ports of a design that nothing is wired to, and what they may have been meant for. */
#ifndef RTL_MODULE_STRAYS_H
#define RTL_MODULE_STRAYS_H

#include "rtl/module/binding.h"

/*
 * Names those that seem meant for a pin that has no port, each with that pin. Empty if there are
 * none.
 */
struct error strays_that_seem_misspelt(const struct bindings *bindings,
                                       const struct design_class *design);

/* The same for all of them, each with the nearest such pin. */
struct error strays_of_any_name(const struct bindings *bindings, const struct design_class *design);

#endif
