#include "rtl/wave/vcd_reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/text_stream.h"
#include "rtl/wave/words.h"

/* A slot of the hash table of signals. */
struct signal {
    uint64_t key; /* the characters of its identifier; 0 in a free slot */
    uint32_t number;
    uint32_t width;
    bool is_real;
};

struct vcd_reader {
    struct words words;
    ARRAY_OF(struct declaration) declarations;
    ARRAY_OF(char *) texts;  /* that the declarations point into */
    ARRAY_OF(uint64_t) keys; /* one for each variable, in their order */
    size_t open_scopes;
    struct signal *slots;
    size_t slot_mask;
    uint32_t signal_count;
    picoseconds time;
    bool has_time;
};

static bool malformed(const struct vcd_reader *reader, struct error *error)
{
    return FAIL(error, "line %" PRIu64 " is not VCD", reader->words.line_number);
}

static bool out_of_memory(struct error *error)
{
    return FAIL(error, "out of memory");
}

static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;

    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0';
}

/* Gives 0 for an identifier that is empty, or longer than any that our writers make. */
static uint64_t key_of(const char *identifier, size_t length)
{
    uint64_t key = 0;

    for (size_t i = 0; i < length && length <= sizeof key; i++) {
        key = key << 8 | (unsigned char)identifier[i];
    }
    return key;
}

/* The signal's slot, or the free one where it belongs. */
static struct signal *slot_of(const struct vcd_reader *reader, uint64_t key)
{
    size_t index = (key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & reader->slot_mask;

    while (reader->slots[index].key && reader->slots[index].key != key) {
        index = (index + 1) & reader->slot_mask;
    }
    return &reader->slots[index];
}

/* The words up to `$end`, joined by spaces. Gives NULL when out of memory. */
static char *read_arguments(struct words *words)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const stream = text_stream_open(&text, &length);

    if (!stream) {
        return NULL;
    }
    const char *separator = "";

    for (struct word word = words_next(words); word.text && strcmp(word.text, "$end") != 0;
         word = words_next(words)) {
        fprintf(stream, "%s%s", separator, word.text);
        separator = " ";
    }
    if (fclose(stream) != 0) {
        free(text);
        return NULL;
    }
    return text;
}

/* As above, but the text lasts as long as the reader. */
static char *keep_arguments(struct vcd_reader *reader)
{
    char *const text = read_arguments(&reader->words);

    if (!text || !ARRAY_ADD(&reader->texts, text)) {
        free(text);
        return NULL;
    }
    return text;
}

static bool add_declaration(struct vcd_reader *reader, struct declaration declaration,
                            struct error *error)
{
    return ARRAY_ADD(&reader->declarations, declaration) || out_of_memory(error);
}

static bool add_scope(struct vcd_reader *reader, char *arguments, struct error *error)
{
    const char *const type = strsep(&arguments, " ");

    if (!arguments) {
        return malformed(reader, error);
    }
    reader->open_scopes++;
    return add_declaration(
        reader, (struct declaration){.kind = DECLARE_SCOPE, .type = type, .name = arguments},
        error);
}

static bool end_scope(struct vcd_reader *reader, struct error *error)
{
    if (reader->open_scopes == 0) {
        return malformed(reader, error);
    }
    reader->open_scopes--;
    return add_declaration(reader, (struct declaration){.kind = DECLARE_SCOPE_END}, error);
}

static bool add_variable(struct vcd_reader *reader, char *arguments, struct error *error)
{
    const char *const type = strsep(&arguments, " ");
    const char *const width_text = strsep(&arguments, " ");
    const char *const identifier = strsep(&arguments, " ");
    const uint64_t key = arguments ? key_of(identifier, strlen(identifier)) : 0;
    uint64_t width = 0;

    if (!key || !parse_number(width_text, &width) || width == 0 || width > UINT32_MAX) {
        return malformed(reader, error);
    }
    const struct declaration variable = {
        .kind = DECLARE_VARIABLE,
        .type = type,
        .name = arguments,
        .width = (uint32_t)width,
        .is_real = strcmp(type, "real") == 0,
    };

    return ARRAY_ADD(&reader->keys, key) ? add_declaration(reader, variable, error)
                                         : out_of_memory(error);
}

static bool add_command(struct vcd_reader *reader, const char *keyword, char *arguments,
                        struct error *error)
{
    if (strcmp(keyword, "$scope") == 0) {
        return add_scope(reader, arguments, error);
    }
    if (strcmp(keyword, "$upscope") == 0) {
        return end_scope(reader, error);
    }
    if (strcmp(keyword, "$var") == 0) {
        return add_variable(reader, arguments, error);
    }
    return keyword[0] == '$' || malformed(reader, error);
}

static bool read_declarations(struct vcd_reader *reader, struct error *error)
{
    char keyword[sizeof "$enddefinitions"];

    for (struct word word = words_next(&reader->words); word.text;
         word = words_next(&reader->words)) {
        snprintf(keyword, sizeof keyword, "%s", word.text);
        char *const arguments = keep_arguments(reader);

        if (!arguments) {
            return out_of_memory(error);
        }
        if (strcmp(keyword, "$enddefinitions") == 0) {
            return reader->open_scopes == 0 || malformed(reader, error);
        }
        if (!reader->words.has_ended && !add_command(reader, keyword, arguments, error)) {
            return false;
        }
    }
    reader->declarations.count = 0;
    return true;
}

static void number_variable(struct vcd_reader *reader, struct declaration *variable, uint64_t key)
{
    struct signal *const signal = slot_of(reader, key);

    variable->is_alias = signal->key == key;
    if (!variable->is_alias) {
        *signal = (struct signal){key, reader->signal_count++, variable->width, variable->is_real};
    }
    variable->signal = signal->number;
}

static bool number_signals(struct vcd_reader *reader, struct error *error)
{
    size_t slot_count = 1;
    size_t variable_count = 0;

    while (slot_count <= 2 * reader->keys.count) {
        slot_count *= 2;
    }
    reader->slot_mask = slot_count - 1;
    reader->slots = calloc(slot_count, sizeof *reader->slots);
    if (!reader->slots) {
        return out_of_memory(error);
    }
    for (size_t i = 0; i < reader->declarations.count; i++) {
        struct declaration *const declaration = &reader->declarations.items[i];

        if (declaration->kind == DECLARE_VARIABLE) {
            number_variable(reader, declaration, reader->keys.items[variable_count++]);
        }
    }
    return true;
}

struct vcd_reader *vcd_reader_open(FILE *stream, struct error *error)
{
    struct vcd_reader *const reader = calloc(1, sizeof *reader);

    if (!reader) {
        out_of_memory(error);
        return NULL;
    }
    reader->words.stream = stream;
    if (!read_declarations(reader, error) || !number_signals(reader, error)) {
        vcd_reader_close(reader);
        return NULL;
    }
    return reader;
}

void vcd_reader_close(struct vcd_reader *reader)
{
    if (!reader) {
        return;
    }
    for (size_t i = 0; i < reader->texts.count; i++) {
        free(reader->texts.items[i]);
    }
    free(reader->texts.items);
    free(reader->declarations.items);
    free(reader->keys.items);
    free(reader->slots);
    words_free(&reader->words);
    free(reader);
}

struct vcd_header vcd_reader_header(const struct vcd_reader *reader)
{
    return (struct vcd_header){reader->declarations.items, reader->declarations.count,
                               reader->signal_count};
}

picoseconds vcd_reader_time(const struct vcd_reader *reader)
{
    return reader->time;
}

static bool read_time(struct vcd_reader *reader, const char *text)
{
    picoseconds time = 0;

    if (!parse_number(text, &time) || time < reader->time) {
        return false;
    }
    reader->time = time;
    reader->has_time = true;
    return true;
}

/* A single bit and its identifier are one word. Other values are a word that a letter begins. */
static bool read_change(struct vcd_reader *reader, struct word word, struct change *change)
{
    const bool is_real = word.text[0] == 'r';
    const bool is_single_bit = !is_real && word.text[0] != 'b';
    const struct word tail = {word.text + 1, word.length - 1};
    const struct word value = is_single_bit ? (struct word){word.text, 1} : tail;
    const struct word identifier = is_single_bit ? tail : words_next_in_line(&reader->words);
    const struct signal *const signal = slot_of(reader, key_of(identifier.text, identifier.length));

    value.text[value.length] = '\0';
    *change = (struct change){signal->number, signal->width, is_real, value.text, value.length};
    return signal->key && signal->is_real == is_real && value.length > 0 &&
           (is_real || value.length <= signal->width);
}

static enum vcd_item checked(const struct vcd_reader *reader, bool is_read, enum vcd_item item,
                             struct error *error)
{
    return is_read || malformed(reader, error) ? item : VCD_ERROR;
}

enum vcd_item vcd_reader_next(struct vcd_reader *reader, struct change *change, struct error *error)
{
    struct word word = words_next(&reader->words);

    /* Such as `$dumpvars` and its `$end`, which only group changes. */
    while (word.text && word.text[0] == '$') {
        word = words_next(&reader->words);
    }
    if (word.text && word.text[0] == '#') {
        return checked(reader, read_time(reader, word.text + 1), VCD_TIME, error);
    }
    if (word.text) {
        return checked(reader, reader->has_time && read_change(reader, word, change), VCD_CHANGE,
                       error);
    }
    if (reader->words.failure) {
        error_set(error, "%s", strerror(reader->words.failure));
        return VCD_ERROR;
    }
    return VCD_END;
}
