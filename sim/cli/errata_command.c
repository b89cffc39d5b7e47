/* `cclosim errata` */
#include "sim/cli/cli.h"

enum exit_status errata_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("errata is not built yet");
    return EXIT_USAGE;
}
