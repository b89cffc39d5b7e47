/* `cclosim profile` */
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/output.h"
#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/json.h"
#include "sim/cli/options/options.h"
#include "sim/profile/profile.h"

static const char usage[] =
    "usage: cclosim profile [NAME|FILE] [OPTIONS]\n\n"
    "Shows each number of a timing profile, whether it is published, calibrated or assumed, and\n"
    "its source. NAME is default, ideal, u55c-1 or u55c-2. A file is YAML, as -o writes it, and\n"
    "--profile gives it to the commands that simulate.\n";

static const char examples[] =
    "  cclosim profile\n"
    "  cclosim profile ideal --json\n"
    "  cclosim profile --set link_megabits_per_second=25000 --set stack_delay_ps=2us -o slow.yaml\n"
    "  cclosim run allreduce --ranks 8 --count 64K --profile slow.yaml\n";

struct request {
    const char *subject;
    struct word_list assignments;
    const char *output;
    uint64_t json;
};

static bool assign(struct profile *profile, const char *assignment, struct error *error)
{
    const char *const equals = strchr(assignment, '=');
    char name[64];
    struct error cause;

    if (!equals) {
        return FAIL(error, "--set: '%.60s' is not of the form NAME=VALUE", assignment);
    }
    snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
    return profile_set(profile, name, equals + 1, BASIS_ASSUMED, "given with --set", &cause) ||
           FAIL(error, "--set: %s", cause.text);
}

static bool load(const struct request *request, struct profile *profile, struct error *error)
{
    if (!profile_load(request->subject, profile, error)) {
        return false;
    }
    for (size_t index = 0; index < request->assignments.count; index++) {
        if (!assign(profile, request->assignments.words[index], error)) {
            return false;
        }
    }
    if (request->assignments.count > 0) {
        char name[2 * PROFILE_TEXT_BYTES];

        snprintf(name, sizeof name, "%s, changed", profile->name);
        profile_set_text(profile->name, name);
    }
    return true;
}

static bool writes_to_stdout(const struct request *request)
{
    return request->output && strcmp(request->output, "-") == 0;
}

static bool check_output(const struct request *request, struct error *error)
{
    if (writes_to_stdout(request)) {
        return !request->json || FAIL(error, "--json and -o - cannot share stdout");
    }
    return profile_named(request->subject) != BUILTIN_PROFILE_COUNT ||
           option_spares("output", request->output, file_behind(request->subject), error);
}

static bool save(const struct profile *profile, const char *path, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, path, error)) {
        return false;
    }
    if (!profile_write(profile, file.stream, error)) {
        output_abandon(&file);
        return false;
    }
    return output_finish(&file, error);
}

static void print_text(const struct profile *profile)
{
    cli_print_plainly(profile->name);
    printf("%s", profile->description[0] ? ": " : "");
    cli_print_plainly(profile->description);
    printf("\n\n%-27s %10s  %-10s  %s\n", "number", "value", "basis", "source");
    for (size_t index = 0; index < PROFILE_NUMBER_COUNT; index++) {
        const struct profile_number *const number = &profile->numbers[index];

        printf("%-27s %10s  %-10s  ", number->name, grouped(number->value).text,
               basis_names[number->basis]);
        cli_print_plainly(number->source[0] ? number->source : "-");
        printf("\n");
    }
}

static void print_json(const struct profile *profile)
{
    yajl_gen json = json_begin();

    json_string(json, "name", profile->name);
    json_string(json, "description", profile->description);
    json_object(json, "numbers");
    for (size_t index = 0; index < PROFILE_NUMBER_COUNT; index++) {
        const struct profile_number *const number = &profile->numbers[index];

        json_object(json, number->name);
        json_number(json, "value", number->value);
        json_string(json, "basis", basis_names[number->basis]);
        json_string(json, "source", number->source);
        yajl_gen_map_close(json);
    }
    yajl_gen_map_close(json);
    json_end(json);
}

static enum exit_status serve(const struct request *request)
{
    struct profile profile;
    struct error error;

    if (!check_output(request, &error) || !load(request, &profile, &error) ||
        (request->output && !save(&profile, request->output, &error))) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    if (request->json) {
        print_json(&profile);
    } else if (!writes_to_stdout(request)) {
        print_text(&profile);
    }
    return EXIT_OK;
}

enum exit_status profile_command(int argc, char **argv)
{
    struct request request = {.subject = profile_names[PROFILE_DEFAULT]};
    const struct option_spec operand =
        optional(text_option("NAME|FILE", "NAME|FILE", "a profile", &request.subject));
    const struct option_spec options[] = {
        words_option("set", "NAME=VALUE", "change a number, which then counts as assumed",
                     &request.assignments),
        with_letter(
            'o', text_option("output", "FILE", "write it as YAML; - is stdout", &request.output)),
        flag_option("json", "print it as JSON", &request.json),
        {0},
    };
    const struct command_line line = {usage, examples, options, &operand};
    const enum parse_result parsed = options_parse(&line, argc, argv);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = serve(&request);
    }
    free(request.assignments.words);
    return status;
}
