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

/* How many bytes at the start of the text make a control character, of ASCII or in UTF-8. */
static size_t control_bytes(const char *text)
{
    const unsigned char *const bytes = (const unsigned char *)text;

    if (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] < 0xA0) {
        return 2;
    }
    return iscntrl(bytes[0]) != 0;
}

static void blank_controls(char *text)
{
    for (; *text; text++) {
        memset(text, ' ', *text == '\n' ? 0 : control_bytes(text));
    }
}

void cli_say(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    const bool is_formatted = vasprintf(&text, format, arguments) >= 0;

    va_end(arguments);
    if (is_formatted) {
        blank_controls(text);
    }

    /* In one write, so that the lines of several ranks do not mix. */
    fprintf(stderr, "%s: %s\n", program_invocation_short_name,
            is_formatted ? text : "out of memory");
    if (is_formatted) {
        free(text);
    }
}

void cli_print_plainly(const char *text)
{
    while (*text) {
        const size_t controls = control_bytes(text);

        putchar(controls > 0 ? ' ' : *text);
        text += controls > 0 ? controls : 1;
    }
}

void cli_begin(void)
{
    double seconds = 0;
    struct error error;

    if (!guard_read_seconds(&seconds, &error)) {
        cli_say("%s", error.text);
        exit(EXIT_USAGE);
    }
    guard_enable(seconds);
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
