/* For a command that has options of its own, and passes all others on to `run`. */
#ifndef SIM_CLI_OPTIONS_BORROWED_H
#define SIM_CLI_OPTIONS_BORROWED_H

#include "sim/cli/options/options.h"

/* Followed by NULL. Its owner frees `each`. */
struct words {
    char **each;
    int count;
};

/* An option of `run`. It stands for all whose names begin with it and a hyphen, too. */
struct refusal {
    const char *name; /* NULL ends a table */
    const char *reason;
};

/* Parses the command's own options, and gives the other words in their order. */
enum parse_result borrowed_options_parse(const struct command_line *line, int argc, char **argv,
                                         struct words *others);

bool borrowed_options_check(const char *command, const struct refusal *refusals,
                            struct words others, struct error *error);

/* Whether the word is --NAME, alone or with one of the characters that may follow. */
bool word_is_option(const char *word, const char *name, const char *followers);

#endif
