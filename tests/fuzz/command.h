/* Runs one of cclosim's commands in this process, and checks what must hold for any input. */
#ifndef TESTS_FUZZ_COMMAND_H
#define TESTS_FUZZ_COMMAND_H

#include "sim/cli/cli.h"

typedef enum exit_status command_function(int argc, char **argv);

/*
 * Spaces part the arguments. A refusal must give a message, the output must not steer a terminal,
 * and under --json it must be JSON.
 */
enum exit_status fuzz_command(command_function *command, const char *format, ...) PRINTF_LIKE(2);

#endif
