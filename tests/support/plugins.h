/* The modules that only some builds have. Each function skips the test if this one lacks it. */
#ifndef TESTS_SUPPORT_PLUGINS_H
#define TESTS_SUPPORT_PLUGINS_H

#include "rtl/module.h"

/*
 * Takes a name from tests/rtl/CMakeLists.txt or examples/plugins/CMakeLists.txt. The path lasts
 * until the program ends.
 */
const char *plugin_path(const char *name);

/* The test unloads it. */
struct module *plugin_load(const char *name);

void require_rtl_engine(void);
void require_systemc_engine(void);

#endif
