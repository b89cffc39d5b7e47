/* `cclosim state` */
#include "sim/cli/cli.h"

enum exit_status state_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("state is not built yet");
    return EXIT_USAGE;
}
