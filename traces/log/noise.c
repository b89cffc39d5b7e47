#include "traces/log/noise.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_TAG = 200
};

size_t listed_word_length(const char *at, const char *const *words, size_t *which)
{
    for (*which = 0; words[*which]; (*which)++) {
        const char *const word = words[*which];

        if (*at == *word && strncmp(at, word, strlen(word)) == 0) {
            return strlen(word);
        }
    }
    return 0;
}

/* "[31m" or "[1;31m", which is all that is left when the escape byte has been lost. */
static size_t colour_length(const char *at)
{
    if (*at != '[') {
        return 0;
    }
    const size_t inner = strspn(at + 1, "0123456789;");

    return at[1 + inner] == 'm' || at[1 + inner] == 'K' ? inner + 2 : 0;
}

/* Open MPI's "[1,0]<stdout>:", or MPICH's "[0] ". */
static size_t tag_length(const char *at, uint32_t *tag)
{
    static const char *const endings[] = {"]<stdout>:", "]<stderr>:", NULL};

    if (*at != '[') {
        return 0;
    }
    size_t comma = 0;
    size_t close = 1;
    size_t which = 0;

    for (; close < LONGEST_TAG && isgraph((unsigned char)at[close]) && at[close] != ']'; close++) {
        comma = at[close] == ',' ? close : comma;
    }
    const size_t digits = strspn(at + comma + 1, "0123456789");
    const size_t ending =
        comma ? listed_word_length(at + close, endings, &which) : at[close] == ']';

    if (digits == 0 || digits > 5 || comma + 1 + digits != close || ending == 0) {
        return 0;
    }
    *tag = (uint32_t)strtoul(at + comma + 1, NULL, 10);
    return close + ending;
}

size_t noise_length(const char *at, uint32_t *tag)
{
    static const char *const noises[] = {
        "\u00A0", "\u200B", "\uFEFF", "\uFFFD", "\u241B", "&gt;",  "&lt;",    "&nbsp;", "<br>",
        "<br/>",  "^[",     "\\n",    "\\r",    "\\t",    "\\033", "\\u001b", "\\x1b",  NULL,
    };
    size_t which = 0;

    if (isalnum((unsigned char)*at) || *at == '\0') {
        return 0;
    }
    const size_t length =
        listed_word_length(at, noises, &which) + colour_length(at) + tag_length(at, tag);

    return length ? length : isspace((unsigned char)*at) || strchr("\033`*<>\\|", *at);
}

const char *noise_skip(const char *at)
{
    uint32_t tag = 0;

    for (size_t length = 1; length > 0; at += length) {
        length = noise_length(at, &tag);
    }
    return at;
}
