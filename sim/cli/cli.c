#include "sim/cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rtl/module/guard.h"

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

void cli_print_plainly(const char *text)
{
    for (; *text; text++) {
        putchar(iscntrl((unsigned char)*text) ? ' ' : *text);
    }
}

static double design_seconds(void)
{
    const char *const text = getenv("CCLOSIM_PLUGIN_SECONDS");
    char *end = NULL;

    if (!text || !*text) {
        return GUARD_DEFAULT_SECONDS;
    }
    const double seconds = strtod(text, &end);

    if (*end != '\0' || !(seconds >= 0)) {
        cli_say("CCLOSIM_PLUGIN_SECONDS must be a number of seconds, not '%s'", text);
        exit(EXIT_USAGE);
    }
    return seconds;
}

void cli_begin(void)
{
    guard_enable(design_seconds());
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
