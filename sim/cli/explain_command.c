/* `cclosim explain` */
#include "sim/cli/cli.h"

enum exit_status explain_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("explain is not built yet");
    return EXIT_USAGE;
}
