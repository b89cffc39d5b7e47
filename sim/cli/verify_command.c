/* `cclosim verify` */
#include "sim/cli/cli.h"

enum exit_status verify_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("verify is not built yet");
    return EXIT_USAGE;
}
