/* `cclosim explain FILE.trace` */
#ifndef SIM_CLI_EXPLAIN_TRACE_H
#define SIM_CLI_EXPLAIN_TRACE_H

#include "sim/cli/cli.h"

/* The arguments start after the command's name. */
enum exit_status explain_trace_command(int argc, char **argv);

#endif
