/* `cclosim diff` */
#include "sim/cli/cli.h"

enum exit_status diff_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("diff is not built yet");
    return EXIT_USAGE;
}
