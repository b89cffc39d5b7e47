#include "tests/support/plugins.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/test.h"

enum {
    MOST_PLUGINS = 64
};

static const char *kept(const char *path)
{
    static char *paths[MOST_PLUGINS];
    size_t index = 0;

    while (paths[index] && strcmp(paths[index], path) != 0) {
        index++;
        assert_true(index < MOST_PLUGINS);
    }
    if (!paths[index]) {
        paths[index] = strdup(path);
    }
    return paths[index];
}

const char *plugin_path(const char *name)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s.so", PLUGIN_DIRECTORY, name);
    if (access(path, F_OK) != 0) {
        print_message("%s is not built\n", path);
        skip();
    }
    return kept(path);
}

struct module *plugin_load(const char *name)
{
    struct error error;
    struct module *const module = module_load(plugin_path(name), &error);

    if (!module) {
        fail_msg("%s", error.text);
    }
    return module;
}

static void require_engine(bool as_systemc)
{
    struct error error;
    struct module *const module = module_load_builtin(as_systemc, &error);

    if (!module) {
        /* One that is there but does not load is a failure. */
        assert_contains(error.text, "install the");
        skip();
    }
    module_unload(module);
}

void require_rtl_engine(void)
{
    require_engine(false);
}

void require_systemc_engine(void)
{
    require_engine(true);
}
