#include "core/text.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/util.h"

enum {
    LONGEST_NAME = 63
};

struct short_text grouped(uint64_t number)
{
    struct short_text result = {{0}};
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    char *next = result.text;

    for (int index = 0; index < length; index++) {
        if (index > 0 && (length - index) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[index];
    }
    return result;
}

struct short_text hex_digest(uint64_t digest)
{
    struct short_text result;

    snprintf(result.text, sizeof result.text, "%016" PRIx64, digest);
    return result;
}

struct short_text shortest_real(double value)
{
    struct short_text result = {"nan"};

    for (int digits = 15; digits <= 17 && !isnan(value); digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        if (strtod(result.text, NULL) == value) {
            break;
        }
    }
    return result;
}

bool path_has_ending(const char *path, const char *ending)
{
    const char *const dot = strrchr(path, '.');

    return dot && strcasecmp(dot, ending) == 0;
}

bool parse_size(const char *text, uint64_t *number)
{
    static const char units[] = "KMG";
    char *end = NULL;

    if (!isdigit((unsigned char)text[0])) {
        return false;
    }
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (errno != 0 || *end == '\0') {
        return errno == 0;
    }
    const char *const unit = strchr(units, toupper((unsigned char)*end));

    return unit && end[1] == '\0' &&
           !__builtin_mul_overflow(*number, KIB << 10 * (unit - units), number);
}

struct short_text size_text(uint64_t size)
{
    static const char *const units[] = {"", "K", "M", "G"};
    struct short_text result;
    size_t unit = 0;

    for (; size > 0 && size % KIB == 0 && unit + 1 < ARRAY_LENGTH(units); unit++) {
        size /= KIB;
    }
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", size, units[unit]);
    return result;
}

bool parse_whole(const char *text, uint64_t *number)
{
    char *end = NULL;

    if (strncasecmp(text, "0x", 2) != 0) {
        return parse_size(text, number);
    }
    errno = 0;
    *number = strtoull(text, &end, 16);
    return errno == 0 && *end == '\0';
}

bool parse_time(const char *text, picoseconds cycle_period, picoseconds *time)
{
    const double period = (double)cycle_period;
    const struct {
        const char *name;
        double picoseconds;
    } units[] = {
        {"ps", 1},   {"ns", 1e3}, {"us", 1e6},        {"\u00B5s", 1e6},  {"\u03BCs", 1e6},
        {"ms", 1e9}, {"s", 1e12}, {"cycles", period}, {"cycle", period},
    };
    char *end = NULL;

    if (!isdigit((unsigned char)*text)) {
        return false;
    }
    const double amount = strtod(text, &end);
    const char *const unit = end + strspn(end, " ");

    for (size_t index = 0; index < ARRAY_LENGTH(units); index++) {
        const double exact = amount * units[index].picoseconds;

        if (strcasecmp(unit, units[index].name) == 0 && units[index].picoseconds > 0 &&
            exact <= MOST_TYPED_SECONDS * 1e12) {
            *time = (picoseconds)llround(exact);
            return true;
        }
    }
    return false;
}

struct short_text time_text(picoseconds time)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct short_text result;
    uint64_t amount = time / PS_PER_NS;
    size_t unit = 0;

    if (time % PS_PER_NS != 0) {
        snprintf(result.text, sizeof result.text, "%" PRIu64 ".%03" PRIu64 "ns", amount,
                 time % PS_PER_NS);
        return result;
    }
    for (; amount > 0 && amount % 1000 == 0 && unit + 1 < ARRAY_LENGTH(units); unit++) {
        amount /= 1000;
    }
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", amount, units[unit]);
    return result;
}

size_t edit_distance(const char *typed, size_t typed_length, const char *name)
{
    const size_t length = strlen(name);
    size_t row[LONGEST_NAME + 1];

    assert(length <= LONGEST_NAME);
    for (size_t column = 0; column <= length; column++) {
        row[column] = column;
    }
    for (size_t line = 0; line < typed_length; line++) {
        size_t diagonal = row[0]++;

        for (size_t column = 1; column <= length; column++) {
            const size_t replaced = diagonal + (typed[line] != name[column - 1]);

            diagonal = row[column];
            row[column] = min64(replaced, min64(row[column], row[column - 1]) + 1);
        }
    }
    return row[length];
}

const char *nearest_name(const char *typed, const char *const *names)
{
    const char *nearest = names[0];
    size_t least_distance = SIZE_MAX;

    for (; *names; names++) {
        const size_t distance = edit_distance(typed, strlen(typed), *names);

        if (distance < least_distance) {
            nearest = *names;
            least_distance = distance;
        }
    }
    return nearest;
}

size_t utf8_decode(const unsigned char *bytes, size_t available, uint32_t *character)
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

bool is_printable(uint32_t character)
{
    return (character >= ' ' && character <= '~') || (character >= 0xA0 && character < 0xD800) ||
           (character >= 0xE000 && character <= 0xFFFD) ||
           (character >= 0x10000 && character <= 0x10FFFF);
}
