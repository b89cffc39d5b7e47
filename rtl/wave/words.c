#include "rtl/wave/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool read_line(struct words *words)
{
    const ssize_t length = getline(&words->line, &words->capacity, words->stream);

    if (length < 0 && !feof(words->stream)) {
        words->failure = errno;
    }
    words->line_number++;
    words->rest = length > 0 && words->line[length - 1] == '\n' ? words->line : NULL;
    return words->rest != NULL;
}

struct word words_next_in_line(struct words *words)
{
    char *text = words->rest;

    while (text && *text && (unsigned char)*text <= ' ') {
        text++;
    }
    if (!text || !*text) {
        return (struct word){0};
    }
    const size_t length = strcspn(text, " \t\r\n");

    words->rest = text[length] ? text + length + 1 : NULL;
    text[length] = '\0';
    return (struct word){text, length};
}

struct word words_next(struct words *words)
{
    struct word word = words_next_in_line(words);

    while (!word.text && read_line(words)) {
        word = words_next_in_line(words);
    }
    words->has_ended = !word.text;
    return word;
}

void words_free(struct words *words)
{
    free(words->line);
}
