/*
 * Command lines, from a table that also gives the help. Unlike getopt_long it takes no
 * abbreviations, which a later option could make ambiguous.
 */
#ifndef SIM_CLI_OPTIONS_OPTIONS_H
#define SIM_CLI_OPTIONS_OPTIONS_H

#include <stdio.h>

#include "core/error.h"

enum option_kind {
    OPTION_FLAG,    /* gives 1 */
    OPTION_NUMBER,  /* may end in K, M or G */
    OPTION_CHOICE,  /* gives the position among the choices */
    OPTION_SECONDS, /* may have a fraction; gives milliseconds */
    OPTION_TEXT,    /* gives the word itself */
    OPTION_WORDS,   /* may be given many times */
};

/* Zero it first, and free `words` in the end. */
struct word_list {
    const char **words; /* followed by NULL */
    size_t count;
};

struct option_spec {
    const char *name; /* NULL ends a table */
    const char *help;
    enum option_kind kind;
    char letter;
    bool is_optional; /* of an operand */
    uint64_t *value;
    const char **text;
    struct word_list *words;
    const char *placeholder; /* what the help calls a text or word */
    uint64_t least;
    uint64_t most;
    const char *const *choices; /* ending in NULL */
    const char *variable;       /* of the environment, read if the option is not given */
};

static inline struct option_spec flag_option(const char *name, const char *help, uint64_t *value)
{
    return (struct option_spec){.name = name, .help = help, .kind = OPTION_FLAG, .value = value};
}

static inline struct option_spec number_option(const char *name, const char *help, uint64_t *value,
                                               uint64_t least, uint64_t most)
{
    return (struct option_spec){.name = name,
                                .help = help,
                                .kind = OPTION_NUMBER,
                                .value = value,
                                .least = least,
                                .most = most};
}

static inline struct option_spec choice_option(const char *name, const char *help, uint64_t *value,
                                               const char *const *choices)
{
    return (struct option_spec){
        .name = name, .help = help, .kind = OPTION_CHOICE, .value = value, .choices = choices};
}

static inline struct option_spec text_option(const char *name, const char *placeholder,
                                             const char *help, const char **text)
{
    return (struct option_spec){
        .name = name, .help = help, .kind = OPTION_TEXT, .text = text, .placeholder = placeholder};
}

static inline struct option_spec words_option(const char *name, const char *placeholder,
                                              const char *help, struct word_list *words)
{
    return (struct option_spec){.name = name,
                                .help = help,
                                .kind = OPTION_WORDS,
                                .words = words,
                                .placeholder = placeholder};
}

static inline struct option_spec with_variable(const char *variable, struct option_spec option)
{
    option.variable = variable;
    return option;
}

static inline struct option_spec with_letter(char letter, struct option_spec option)
{
    option.letter = letter;
    return option;
}

static inline struct option_spec optional(struct option_spec operand)
{
    operand.is_optional = true;
    return operand;
}

struct command_line {
    const char *usage; /* printed above the options */
    const char *examples;
    const struct option_spec *options;
    const struct option_spec *operand; /* the word or words that are no option, if there are any */
};

enum parse_result {
    PARSED,
    PARSE_HELPED,
    PARSE_FAILED,
};

/* Whether a command line that has been parsed gives the option, by its long name. */
bool options_give(int argc, char **argv, const char *name);

/* Refuses a file that the option would write in the place of `path`. Either may be NULL. */
bool option_spares(const char *option, const char *written, const char *path, struct error *error);

/* How many words are options or their values, before the first operand or "--". */
int options_count_leading(const struct option_spec *options, int argc, char **argv);

/* As options_parse, but it prints nothing, and has no help. */
bool options_read(const struct command_line *line, int argc, char **argv, struct error *error);

/* Prints the help if it is asked for, and any error. */
enum parse_result options_parse(const struct command_line *line, int argc, char **argv);

#endif
