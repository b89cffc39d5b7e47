/* `cclosim show` */
#include "sim/cli/cli.h"

enum exit_status show_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("show is not built yet");
    return EXIT_USAGE;
}
