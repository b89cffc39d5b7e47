#include "sim/cli/options/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/text.h"
#include "sim/cli/cli.h"

enum {
    LONGEST_NAME = 40,
    HELP_COLUMN = 28,
    MOST_SECONDS = 1000000,
};

static bool set_number(const struct option_spec *option, const char *label, const char *text,
                       struct error *error)
{
    uint64_t number = 0;
    const bool is_number = parse_size(text, &number);

    if (is_number && number < option->least && option->most == UINT64_MAX) {
        return FAIL(error, "%s takes a whole number from %" PRIu64 " up, not '%s'", label,
                    option->least, text);
    }
    if (!is_number || number < option->least || number > option->most) {
        return FAIL(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    label, option->least, option->most, text);
    }
    *option->value = number;
    return true;
}

static bool set_seconds(const struct option_spec *option, const char *label, const char *text,
                        struct error *error)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);

    if (*end != '\0' || !(seconds > 0 && seconds <= MOST_SECONDS)) {
        return FAIL(error, "%s takes seconds, above 0 and up to %d, not '%s'", label, MOST_SECONDS,
                    text);
    }
    *option->value = (uint64_t)ceil(seconds * 1000);
    return true;
}

static struct error list_choices(const struct option_spec *option)
{
    struct error list = {""};

    for (size_t index = 0; option->choices[index]; index++) {
        const size_t length = strlen(list.text);
        const char *const separator = option->choices[index + 1] ? ", " : " or ";

        snprintf(list.text + length, sizeof list.text - length, "%s%s", index ? separator : "",
                 option->choices[index]);
    }
    return list;
}

static bool set_choice(const struct option_spec *option, const char *label, const char *text,
                       struct error *error)
{
    for (size_t index = 0; option->choices[index]; index++) {
        if (strcmp(text, option->choices[index]) == 0) {
            *option->value = index;
            return true;
        }
    }
    return FAIL(error, "%s must be %s, not '%s'", label, list_choices(option).text, text);
}

static bool add_word(struct word_list *list, const char *word, struct error *error)
{
    const char **const words = reallocarray(list->words, list->count + 2, sizeof *words);

    if (!words) {
        return FAIL(error, "out of memory");
    }
    list->words = words;
    words[list->count++] = word;
    words[list->count] = NULL;
    return true;
}

static bool set_value(const struct option_spec *option, const char *label, const char *text,
                      struct error *error)
{
    switch (option->kind) {
    case OPTION_NUMBER:
        return set_number(option, label, text, error);
    case OPTION_CHOICE:
        return set_choice(option, label, text, error);
    case OPTION_SECONDS:
        return set_seconds(option, label, text, error);
    case OPTION_TEXT:
        *option->text = text;
        return true;
    case OPTION_WORDS:
        return add_word(option->words, text, error);
    case OPTION_FLAG:
        break;
    }
    *option->value = strcmp(text, "1") == 0;
    return *option->value || strcmp(text, "0") == 0 ||
           FAIL(error, "%s must be 0 or 1, not '%s'", label, text);
}

static const struct option_spec *find_long(const struct option_spec *options, const char *name,
                                           size_t length, struct error *error)
{
    const struct option_spec *nearest = NULL;
    size_t least_distance = 3;

    for (const struct option_spec *option = options; option->name; option++) {
        const size_t distance = edit_distance(name, length, option->name);

        if (distance < least_distance) {
            nearest = option;
            least_distance = distance;
        }
    }
    if (least_distance == 0) {
        return nearest;
    }
    if (nearest) {
        error_set(error, "there is no option --%.*s; did you mean --%s?", (int)length, name,
                  nearest->name);
    } else {
        error_set(error, "there is no option --%.*s; see --help", (int)length, name);
    }
    return NULL;
}

static const struct option_spec *find_short(const struct option_spec *options, const char *word,
                                            struct error *error)
{
    for (const struct option_spec *option = options; option->name; option++) {
        if (option->letter == word[1]) {
            return option;
        }
    }
    error_set(error, "there is no option %s; see --help", word);
    return NULL;
}

/* Reads the option at argv[*index], and its value, which is attached or the next word. */
static bool read_option(const struct option_spec *options, int argc, char **argv, int *index,
                        struct error *error)
{
    const char *const word = argv[*index];
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    const struct option_spec *const option = is_long
                                                 ? find_long(options, word + 2, length - 2, error)
                                                 : find_short(options, word, error);
    const char *const attached = word[length] ? word + length + is_long : NULL;
    char label[LONGEST_NAME + 8];

    if (!option) {
        return false;
    }
    if (is_long) {
        snprintf(label, sizeof label, "--%s", option->name);
    } else {
        snprintf(label, sizeof label, "-%c (--%s)", option->letter, option->name);
    }
    if (option->kind == OPTION_FLAG) {
        *option->value = 1;
        return !attached || FAIL(error, "%s takes no value", label);
    }
    if (!attached && *index + 1 == argc) {
        return FAIL(error, "%s needs a value", label);
    }
    return set_value(option, label, attached ? attached : argv[++*index], error);
}

static bool read_environment(const struct option_spec *options, struct error *error)
{
    for (const struct option_spec *option = options; option->name; option++) {
        const char *const text = option->variable ? getenv(option->variable) : NULL;

        if (text && *text && option->kind != OPTION_WORDS &&
            !set_value(option, option->variable, text, error)) {
            return false;
        }
    }
    return true;
}

/* The words lie in one block with the list, and so are freed with it. */
static bool split_words(struct word_list *list, const char *text, struct error *error)
{
    const size_t bytes = strlen(text) + 1;
    char *rest = NULL;

    list->words = calloc(bytes, sizeof *list->words + 1);
    if (!list->words) {
        return FAIL(error, "out of memory");
    }
    char *const copy = memcpy(list->words + bytes, text, bytes);

    for (char *word = strtok_r(copy, ";", &rest); word; word = strtok_r(NULL, ";", &rest)) {
        list->words[list->count++] = word;
    }
    return true;
}

/* These come after the command line, whose words replace them. */
static bool read_lists_of_environment(const struct option_spec *options, struct error *error)
{
    for (const struct option_spec *option = options; option->name; option++) {
        const char *const text = option->variable ? getenv(option->variable) : NULL;

        if (text && option->kind == OPTION_WORDS && option->words->count == 0 &&
            !split_words(option->words, text, error)) {
            return false;
        }
    }
    return true;
}

static bool read_words(const struct command_line *line, int argc, char **argv, struct error *error)
{
    const struct option_spec *operand = line->operand;

    for (int index = 0; index < argc; index++) {
        if (argv[index][0] == '-' && argv[index][1] != '\0') {
            if (!read_option(line->options, argc, argv, &index, error)) {
                return false;
            }
        } else if (!operand) {
            return FAIL(error, "'%s' is not expected here; see --help", argv[index]);
        } else if (!set_value(operand, operand->name, argv[index], error)) {
            return false;
        } else if (operand->kind != OPTION_WORDS) {
            operand = NULL;
        }
    }
    if (!operand || operand->is_optional ||
        (operand->kind == OPTION_WORDS && operand->words->count > 0)) {
        return true;
    }
    return FAIL(error, "%s is missing: %s", operand->name,
                operand->choices ? list_choices(operand).text : operand->help);
}

static void print_option(const struct option_spec *option)
{
    static const char *const placeholders[] = {"", "N", "NAME", "SECONDS"};
    const char *const placeholder =
        option->placeholder ? option->placeholder : placeholders[option->kind];
    int width = printf("  ");

    if (option->letter) {
        width += printf("-%c, ", option->letter);
    }
    width += printf("--%s%s%s", option->name, *placeholder ? " " : "", placeholder);
    printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - 1 - width : 0, "", option->help);
    if (option->kind == OPTION_CHOICE) {
        printf("%*s  %s\n", HELP_COLUMN, "", list_choices(option).text);
    }
    if (option->variable) {
        printf("%*s  or set %s%s%s\n", HELP_COLUMN, "", option->variable,
               option->kind == OPTION_FLAG ? "=1" : "",
               option->kind == OPTION_WORDS ? ", with ; between several" : "");
    }
}

static void print_help(const struct command_line *line)
{
    printf("%s\noptions:\n", line->usage);
    for (const struct option_spec *option = line->options; option->name; option++) {
        print_option(option);
    }
    printf("\nexamples:\n%s", line->examples);
}

bool options_give(int argc, char **argv, const char *name)
{
    for (int index = 0; index < argc; index++) {
        if (strncmp(argv[index], "--", 2) == 0 && strcspn(argv[index] + 2, "=") == strlen(name) &&
            strncmp(argv[index] + 2, name, strlen(name)) == 0) {
            return true;
        }
    }
    return false;
}

int options_count_leading(const struct option_spec *options, int argc, char **argv)
{
    int index = 0;

    for (; index < argc && argv[index][0] == '-' && strcmp(argv[index], "--") != 0; index++) {
        const char *const word = argv[index];
        const bool is_long = word[1] == '-';
        struct error error;
        const struct option_spec *const option =
            is_long ? find_long(options, word + 2, strlen(word + 2), &error)
                    : find_short(options, word, &error);

        index += option && option->kind != OPTION_FLAG && (is_long || (word[1] && !word[2]));
    }
    return index < argc ? index : argc;
}

bool options_read(const struct command_line *line, int argc, char **argv, struct error *error)
{
    return read_environment(line->options, error) && read_words(line, argc, argv, error) &&
           read_lists_of_environment(line->options, error);
}

enum parse_result options_parse(const struct command_line *line, int argc, char **argv)
{
    struct error error;

    for (int index = 0; index < argc; index++) {
        if (strcmp(argv[index], "--help") == 0 || strcmp(argv[index], "-h") == 0) {
            print_help(line);
            return PARSE_HELPED;
        }
    }
    if (!options_read(line, argc, argv, &error)) {
        cli_say("%s", error.text);
        return PARSE_FAILED;
    }
    return PARSED;
}

bool option_spares(const char *option, const char *written, const char *path, struct error *error)
{
    return !written || !path || !file_is_same_place(written, path) ||
           FAIL(error, "--%s %s would write over %s", option, written, path);
}
