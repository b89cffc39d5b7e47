#include "sim/cli/options/borrowed.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/cli.h"

bool word_is_option(const char *word, const char *name, const char *followers)
{
    const size_t length = strlen(name);

    return strncmp(word, "--", 2) == 0 && strncmp(word + 2, name, length) == 0 &&
           strchr(followers, word[2 + length]);
}

/* How many words, from this one on, make one of these options. A slip of one letter counts too. */
static int words_of_option(const struct option_spec *options, const char *word)
{
    const bool is_long = strncmp(word, "--", 2) == 0;

    for (const struct option_spec *option = options; is_long && option->name; option++) {
        if (edit_distance(word + 2, strcspn(word + 2, "="), option->name) <= 1) {
            return option->kind == OPTION_FLAG || strchr(word, '=') ? 1 : 2;
        }
    }
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void share_out(const struct option_spec *options, struct words all, struct words *own,
                      struct words *others)
{
    int own_left = 0;

    for (int index = 0; index < all.count; index++) {
        own_left = own_left > 0 ? own_left : words_of_option(options, all.each[index]);
        struct words *const taker = own_left > 0 ? own : others;

        taker->each[taker->count++] = all.each[index];
        own_left -= own_left > 0;
    }
}

enum parse_result borrowed_options_parse(const struct command_line *line, int argc, char **argv,
                                         struct words *others)
{
    struct words own = {calloc((size_t)argc + 1, sizeof(char *)), 0};
    enum parse_result result = PARSE_FAILED;

    *others = (struct words){calloc((size_t)argc + 1, sizeof(char *)), 0};
    if (own.each && others->each) {
        share_out(line->options, (struct words){argv, argc}, &own, others);
        result = options_parse(line, own.count, own.each);
    } else {
        cli_say("out of memory");
    }
    free(own.each);
    return result;
}

bool borrowed_options_check(const char *command, const struct refusal *refusals,
                            struct words others, struct error *error)
{
    for (int index = 0; index < others.count; index++) {
        const char *const word = others.each[index];

        for (const struct refusal *refusal = refusals; refusal->name; refusal++) {
            if (word_is_option(word, refusal->name, "=-")) {
                return FAIL(error, "%s does not take %.*s: %s", command, (int)strcspn(word, "="),
                            word, refusal->reason);
            }
        }
    }
    return true;
}
