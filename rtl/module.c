#include "rtl/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "rtl/module/loaded.h"

static const char *const kind_names[] = {
    [MODULE_DATAPLANE] = "dataplane",
    [MODULE_REDUCER] = "reducer",
    [MODULE_KERNEL] = "kernel",
};

/* dlopen maps what the header promises, and crashes if it is not there. Sections come last. */
static bool is_cut_short(const char *path, uint64_t bytes)
{
    FILE *const file = fopen(path, "rbe");
    ElfW(Ehdr) header;

    if (!file) {
        return false;
    }
    const bool is_elf =
        fread(&header, sizeof header, 1, file) == 1 && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;

    fclose(file);
    return is_elf && header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > bytes;
}

static bool open_library(struct module *module, const char *path, struct error *error)
{
    struct stat status;

    if (stat(path, &status) != 0) {
        return FAIL(error, "%s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return FAIL(error, "it is not a file");
    }
    if (is_cut_short(path, (uint64_t)status.st_size)) {
        return FAIL(error, "the file is cut short");
    }
    /* dlopen would search for a bare name. */
    char *const full_path = realpath(path, NULL);

    if (!full_path) {
        return FAIL(error, "%s", strerror(errno));
    }
    /* The code stays, since SystemC's kernel and the C++ runtime keep pointers into it. */
    module->library = dlopen(full_path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    free(full_path);
    return module->library ||
           FAIL(error, "it is not a module that cclosim_add_plugin has built (%s)", dlerror());
}

static bool find_design(struct module *module, struct error *error)
{
    void *const symbol = dlsym(module->library, DESIGN_ENTRY_NAME);
    design_entry *entry = NULL;

    if (!symbol) {
        return FAIL(error, "it has no " DESIGN_ENTRY_NAME "; build it with cclosim_add_plugin");
    }
    memcpy(&entry, &symbol, sizeof entry);
    module->design = entry();
    if (module->design->abi_version != DESIGN_ABI_VERSION) {
        return FAIL(error,
                    "it was built for version %u of the plug-in interface, and this is version "
                    "%d; build it again",
                    module->design->abi_version, DESIGN_ABI_VERSION);
    }
    return true;
}

static bool find_kind(struct module *module, struct error *error)
{
    for (size_t kind = 0; kind < ARRAY_LENGTH(kind_names); kind++) {
        if (strcmp(module->design->kind, kind_names[kind]) == 0) {
            module->kind = (enum module_kind)kind;
            return true;
        }
    }
    return FAIL(error, "it is of the unknown kind '%s'", module->design->kind);
}

static bool load(struct module *module, const char *path, struct error *error)
{
    module->name = strdup(basename(path));
    if (!module->name) {
        return FAIL(error, "out of memory");
    }
    return open_library(module, path, error) && find_design(module, error) &&
           find_kind(module, error) &&
           bindings_find(&module->bindings, module->kind, module->design, error);
}

struct module *module_load(const char *path, struct error *error)
{
    struct module *const module = calloc(1, sizeof *module);
    struct error cause = {"out of memory"};

    if (!module || !load(module, path, &cause)) {
        error_set(error, "cannot load %s: %s", path, cause.text);
        module_unload(module);
        return NULL;
    }
    return module;
}

void module_unload(struct module *module)
{
    if (!module) {
        return;
    }
    if (module->library) {
        dlclose(module->library);
    }
    bindings_free(&module->bindings);
    free(module->name);
    free(module);
}

enum module_kind module_kind_of(const struct module *module)
{
    return module->kind;
}

bool module_is_systemc(const struct module *module)
{
    return module->design->is_systemc;
}

const char *module_name(const struct module *module)
{
    return module->name;
}

const char *module_warning(const struct module *module)
{
    return *module->bindings.warning.text ? module->bindings.warning.text : NULL;
}
