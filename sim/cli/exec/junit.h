/* The report of `cclosim exec` as JUnit's XML: one test case, for the whole program. */
#ifndef SIM_CLI_EXEC_JUNIT_H
#define SIM_CLI_EXEC_JUNIT_H

#include "sim/cli/serve/hosting.h"

struct exec_case {
    char *const *command;
    const char *status;
    double seconds;
};

/* Whether the file can be written, and is no input or other output. */
bool exec_junit_check(const char *written, const struct serving_values *values, const char *program,
                      struct error *error);

/* Call it once the server has finished. It has what was said since cli_keep_words. */
bool exec_junit_write(const char *path, const struct hosting *hosting,
                      const struct exec_case *outcome, struct error *error);

#endif
