/* A module as its instances see it. */
#ifndef RTL_MODULE_LOADED_H
#define RTL_MODULE_LOADED_H

#include "rtl/module.h"
#include "rtl/module/binding.h"

struct module {
    char *name;
    void *library;
    const struct design_class *design;
    enum module_kind kind;
    struct bindings bindings;
};

#endif
