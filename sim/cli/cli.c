#include "sim/cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cli_say(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    const bool is_formatted = vasprintf(&text, format, arguments) >= 0;

    va_end(arguments);

    /* In one write, so that the lines of several ranks do not mix. */
    fprintf(stderr, "%s: %s\n", program_invocation_short_name,
            is_formatted ? text : "out of memory");
    if (is_formatted) {
        free(text);
    }
}

void cli_begin(void)
{
    signal(SIGXFSZ, SIG_IGN);
}

enum exit_status cli_finish(enum exit_status status)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return status;
    }
    cli_say("cannot write the output: %s", strerror(errno));
    return status == EXIT_OK ? EXIT_USAGE : status;
}
