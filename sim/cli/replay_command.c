/* `cclosim replay` */
#include "sim/cli/cli.h"

enum exit_status replay_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("replay is not built yet");
    return EXIT_USAGE;
}
