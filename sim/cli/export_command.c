/* `cclosim export` */
#include "sim/cli/cli.h"

enum exit_status export_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("export is not built yet");
    return EXIT_USAGE;
}
