#include "sim/cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/machine.h"
#include "core/output.h"
#include "rtl/module/guard.h"

enum {
    REMEMBERED_LINES = 256,
    KEPT_BYTES = 128 * KIB,
    STACK_BYTES = 512 * KIB, /* over twice what any command uses */
};

static struct {
    enum voice voice;
    struct error last_words;
    uint64_t said[REMEMBERED_LINES]; /* hashes */
    size_t said_count;
    bool is_kept;
    size_t kept_length;
    char kept[KEPT_BYTES];
} speech;

static int output_failure; /* the errno of the first write to stdout that failed */

/* How many bytes at the start of the text make a control character, of ASCII or in UTF-8. */
static size_t control_bytes(const char *text)
{
    const unsigned char *const bytes = (const unsigned char *)text;

    if (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] < 0xA0) {
        return 2;
    }
    return iscntrl(bytes[0]) != 0;
}

static void blank_controls(char *text, bool keeps_lines)
{
    for (; *text; text++) {
        memset(text, ' ', keeps_lines && *text == '\n' ? 0 : control_bytes(text));
    }
}

struct error cli_one_line(const char *text)
{
    struct error line;

    error_set(&line, "%s", text);
    blank_controls(line.text, false);
    return line;
}

void cli_set_voice(enum voice voice)
{
    speech.voice = voice;
}

struct error cli_last_words(void)
{
    return speech.last_words;
}

void cli_keep_words(void)
{
    speech.is_kept = true;
}

const char *cli_recent_words(void)
{
    return speech.kept;
}

/* When they fill the room, the older half of the lines goes. */
static void keep(const char *text)
{
    const size_t length = strnlen(text, KEPT_BYTES / 2 - 2);

    if (speech.kept_length + length + 2 > KEPT_BYTES) {
        const char *const middle = speech.kept + KEPT_BYTES / 2 - 1;
        const char *const rest = strchr(middle, '\n') + 1;

        speech.kept_length = strlen(rest);
        memmove(speech.kept, rest, speech.kept_length);
    }
    speech.kept_length +=
        (size_t)sprintf(speech.kept + speech.kept_length, "%.*s\n", (int)length, text);
    error_set(&speech.last_words, "%s", text);
}

static bool is_repeat(const char *text)
{
    const uint64_t hash = XXH64(text, strlen(text), 0);

    for (size_t index = 0; index < min64(speech.said_count, REMEMBERED_LINES); index++) {
        if (speech.said[index] == hash) {
            return true;
        }
    }
    speech.said[speech.said_count++ % REMEMBERED_LINES] = hash;
    return false;
}

static void say(const char *text)
{
    if (speech.is_kept) {
        keep(text);
    }
    if (speech.voice == VOICE_SILENT) {
        error_set(&speech.last_words, "%s", text);
    } else if (speech.voice == VOICE_PLAIN || !is_repeat(text)) {
        /* In one write, so that the lines of several ranks do not mix. */
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
    }
}

/* With no memory for all of it, the start is said. */
__attribute__((format(printf, 2, 0))) static void
format_and_say(bool keeps_lines, const char *format, va_list arguments)
{
    char *whole = NULL;
    struct error start;
    va_list again;

    va_copy(again, arguments);
    error_set_list(&start, format, again);
    va_end(again);
    const bool is_whole = vasprintf(&whole, format, arguments) >= 0;
    char *const text = is_whole ? whole : start.text;

    blank_controls(text, keeps_lines);
    say(text);
    if (is_whole) {
        free(whole);
    }
}

void cli_say_list(const char *format, va_list arguments)
{
    format_and_say(false, format, arguments);
}

void cli_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    format_and_say(false, format, arguments);
    va_end(arguments);
}

void cli_say_lines(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    format_and_say(true, format, arguments);
    va_end(arguments);
}

void cli_write_for_shell(FILE *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=,:%+";

    if (word[0] && word[strspn(word, plain)] == '\0') {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (size_t controls = 0; *word; word++) {
        controls = controls > 1 ? controls - 1 : control_bytes(word);
        if (controls > 0) {
            fprintf(out, "'$'\\%03o''", (unsigned char)*word);
        } else if (*word == '\'') {
            fputs("'\\''", out);
        } else {
            fputc(*word, out);
        }
    }
    fputc('\'', out);
}

void cli_print_plainly(const char *text)
{
    while (*text) {
        const size_t controls = control_bytes(text);

        putchar(controls > 0 ? ' ' : *text);
        text += controls > 0 ? controls : 1;
    }
}

/* Each is opened the wrong way round, so that using it fails as before. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

__attribute__((noinline)) static void touch_stack(void)
{
    volatile char stack[STACK_BYTES];

    stack[0] = 0;
    (void)stack[0];
}

/* Under `ulimit -v`, a stack that cannot grow later is a crash. */
static void grow_stack(void)
{
    struct rlimit limit;

    if (!machine_can_allocate(STACK_BYTES)) {
        cli_out_of_memory();
    }
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur / 2 >= STACK_BYTES) {
        touch_stack();
    }
}

void cli_begin(void)
{
    double seconds = 0;
    struct error error;

    occupy_closed_streams();
    grow_stack();
    if (!guard_read_seconds(&seconds, &error)) {
        cli_say("%s", error.text);
        exit(EXIT_USAGE);
    }
    guard_enable(seconds);
    signal(SIGXFSZ, SIG_IGN);
}

void cli_out_of_memory(void)
{
    cli_say("out of memory");
    exit(EXIT_NO_ROOM);
}

bool cli_flush(void)
{
    if (!output_failure) {
        output_failure = output_flush(stdout);
    }
    return !output_failure;
}

enum exit_status cli_finish(enum exit_status status)
{
    if (cli_flush()) {
        return status;
    }
    cli_say("cannot write the output: %s", strerror(output_failure));
    return status == EXIT_OK ? EXIT_NO_ROOM : status;
}
