#include "sim/xml.h"

#include <stdint.h>
#include <string.h>

enum {
    REPLACEMENT = 0xFFFD,
    LAST_CHARACTER = 0x10FFFF,
};

/* Gives the length of the UTF-8 sequence at `bytes`, or 0 if it is cut short or overlong. */
static size_t decode(const unsigned char *bytes, size_t available, uint32_t *character)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));

    *character = bytes[0] & (0x7FU >> length);
    if (length == 0) {
        return 1;
    }
    if (length == 1 || length > 4 || length > available) {
        return 0;
    }
    for (size_t index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0) != 0x80) {
            return 0;
        }
        *character = *character << 6 | (bytes[index] & 0x3FU);
    }
    return *character >= least[length] ? length : 0;
}

bool xml_is_utf8(const char *text, size_t length)
{
    size_t bytes = 1;
    uint32_t character = 0;

    for (size_t place = 0; place < length && bytes > 0; place += bytes) {
        bytes = decode((const unsigned char *)text + place, length - place, &character);
    }
    return bytes > 0;
}

static bool is_allowed(uint32_t character)
{
    return character == '\t' || character == '\n' || character == '\r' ||
           (character >= ' ' && character <= '~') || (character >= 0xA0 && character < 0xD800) ||
           (character >= 0xE000 && character <= REPLACEMENT) ||
           (character >= 0x10000 && character <= LAST_CHARACTER);
}

static void write_escaped(FILE *out, const char *text, size_t length, const char *special)
{
    for (size_t place = 0; place < length;) {
        uint32_t character = 0;
        const size_t bytes =
            decode((const unsigned char *)text + place, length - place, &character);

        if (bytes == 0 || !is_allowed(character)) {
            fprintf(out, "&#%d;", REPLACEMENT);
        } else if (strchr(special, text[place])) {
            fprintf(out, "&#%u;", character);
        } else {
            fwrite(text + place, 1, bytes, out);
        }
        place += bytes > 0 ? bytes : 1;
    }
}

void xml_write_text(FILE *out, const char *text)
{
    write_escaped(out, text, strlen(text), "<>&\r");
}

/* A parser would turn plain tabs and line ends into spaces. */
void xml_write_value(FILE *out, const char *text, size_t length)
{
    write_escaped(out, text, length, "<>&\"\t\n\r");
}
