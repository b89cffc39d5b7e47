#include "tests/fuzz/command.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "core/file.h"

enum {
    MOST_ARGUMENTS = 16
};

static bool is_json(const struct contents *output)
{
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);

    yajl_config(parser, yajl_allow_multiple_values, 1);
    const bool is_valid =
        yajl_parse(parser, (const uint8_t *)output->bytes, output->length) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok;

    yajl_free(parser);
    return is_valid;
}

static bool is_plain(const struct contents *output)
{
    return strlen(output->bytes) == output->length && !strpbrk(output->bytes, "\a\b\r\033");
}

static enum exit_status capture_output(command_function *command, int argc, char **argv,
                                       struct contents *output)
{
    FILE *const real = stdout;

    stdout = open_memstream(&output->bytes, &output->length);
    assert(stdout);
    const enum exit_status status = command(argc, argv);

    fclose(stdout);
    stdout = real;
    return status;
}

enum exit_status fuzz_command(command_function *command, const char *format, ...)
{
    struct error line;
    struct contents output = {0};
    char *argv[MOST_ARGUMENTS + 1] = {NULL};
    int argc = 0;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&line, format, arguments);
    va_end(arguments);
    const bool wants_json = strstr(line.text, "--json") != NULL;

    for (char *rest = line.text; rest && argc < MOST_ARGUMENTS;) {
        argv[argc++] = strsep(&rest, " ");
    }
    cli_set_voice(VOICE_SILENT);
    cli_say("%s", "");
    const enum exit_status status = capture_output(command, argc, argv, &output);

    assert(status != EXIT_USAGE || cli_last_words().text[0]);
    assert(is_plain(&output));
    assert(!wants_json || output.length == 0 || is_json(&output));
    free(output.bytes);
    return status;
}
