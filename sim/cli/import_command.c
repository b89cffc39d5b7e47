/* `cclosim import` */
#include "sim/cli/cli.h"

enum exit_status import_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    cli_say("import is not built yet");
    return EXIT_USAGE;
}
