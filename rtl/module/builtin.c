#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "rtl/module.h"

static bool find_under(const char *tree, const char *file, char path[PATH_MAX])
{
    const int length = snprintf(path, PATH_MAX, "%s/" MODULE_FOLDER "/%s", tree, file);

    return length < PATH_MAX && access(path, F_OK) == 0;
}

/* In a build tree as in an installed one, the programs lie in bin/. */
static bool find_beside_program(const char *file, char path[PATH_MAX])
{
    char tree[PATH_MAX] = "";

    if (readlink("/proc/self/exe", tree, sizeof tree - 1) < 0) {
        return false;
    }
    for (unsigned level = 0; level < 2; level++) {
        char *const slash = strrchr(tree, '/');

        if (!slash) {
            return false;
        }
        *slash = '\0';
    }
    return find_under(tree, file, path);
}

struct module *module_load_builtin(bool as_systemc, struct error *error)
{
    const char *const file = as_systemc ? "cclo_systemc.so" : "cclo_rtl.so";
    char path[PATH_MAX];

    if (find_beside_program(file, path) || find_under(MODULE_TREE, file, path)) {
        return module_load(path, error);
    }
    error_set(error,
              "this build has no %s (" MODULE_FOLDER "/%s): install the Debian packages %s, then "
              "configure with %s and build again",
              as_systemc ? "SystemC engine" : "RTL engine", file,
              as_systemc ? "verilator, libsystemc-dev and g++" : "verilator and g++",
              as_systemc ? "-DCCLOSIM_RTL=ON -DCCLOSIM_SYSTEMC=ON" : "-DCCLOSIM_RTL=ON");
    return NULL;
}
