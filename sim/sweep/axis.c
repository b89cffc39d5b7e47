#include "sim/sweep/axis.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"

enum {
    MOST_VALUES = 10000, /* that ranges make */
    MOST_LISTED = UINT16_MAX,
};

struct range {
    uint64_t first;
    uint64_t last;
    uint64_t factor;
    uint64_t increment;
};

bool axis_add_number(struct sweep_axis *axis, uint64_t number)
{
    struct short_text digits;

    snprintf(digits.text, sizeof digits.text, "%" PRIu64, number);
    return text_set_add(&axis->values, digits.text) != NULL;
}

static bool parse_number(const struct sweep_axis *axis, const char *text, uint64_t *number)
{
    return parse_whole(text, number) || (axis->kind == AXIS_TIMES && parse_time(text, 0, number));
}

static bool parse_step(const struct sweep_axis *axis, const char *step, struct range *range)
{
    if (!step) {
        range->factor = axis->kind == AXIS_INDICES ? 1 : 2;
        range->increment = axis->kind == AXIS_INDICES;
        return true;
    }
    if (step[0] == '+') {
        range->factor = 1;
        return parse_number(axis, step + 1, &range->increment) && range->increment > 0;
    }
    return step[0] == 'x' && parse_whole(step + 1, &range->factor) && range->factor > 1;
}

static bool parse_range(const struct sweep_axis *axis, const char *text, struct range *range)
{
    char first[100];

    if ((size_t)snprintf(first, sizeof first, "%s", text) >= sizeof first) {
        return false;
    }
    char *const dots = strstr(first, "..");
    char *step = dots + strlen("..");
    const char *const last = strsep(&step, ":");

    *dots = '\0';

    /* In "1..4us", the 1 would be a picosecond. */
    if (parse_whole(first, &range->first) && range->first > 0 && !parse_whole(last, &range->last)) {
        return false;
    }
    return parse_number(axis, first, &range->first) && parse_number(axis, last, &range->last) &&
           parse_step(axis, step, range);
}

/* Returns false after the last. */
static bool advance(const struct range *range, uint64_t *value)
{
    return !__builtin_mul_overflow(*value, range->factor, value) &&
           !__builtin_add_overflow(*value, range->increment, value) && *value <= range->last;
}

static bool add_range(struct sweep_axis *axis, const char *text, struct error *error)
{
    struct range range = {0};

    if (!parse_range(axis, text, &range)) {
        return FAIL(error, "'%.60s' is no range such as 1K..1M, 1K..1M:x4 or 2..8:+1", text);
    }
    if (range.first > range.last) {
        return FAIL(error, "%s ends below its start", text);
    }
    if (range.first == 0 && range.increment == 0) {
        return FAIL(
            error, "%s cannot multiply from 0; list 0 by itself, or give a step such as :+1", text);
    }
    uint64_t value = range.first;

    do {
        if (axis->values.count >= MOST_VALUES) {
            return FAIL(error, "%s makes over %s values", text, grouped(MOST_VALUES).text);
        }
        if (!axis_add_number(axis, value)) {
            return FAIL(error, "out of memory");
        }
    } while (advance(&range, &value));
    return true;
}

static bool add_item(struct sweep_axis *axis, const char *item, struct error *error)
{
    const bool has_numbers = axis->kind >= AXIS_AMOUNTS;
    uint64_t number = 0;

    if (!item[0]) {
        return FAIL(error, "a value is missing from the list");
    }
    if (has_numbers && strstr(item, "..")) {
        return add_range(axis, item, error);
    }
    if (axis->values.count == MOST_LISTED) {
        return FAIL(error, "the list has over %s values", grouped(MOST_LISTED).text);
    }
    const bool ok = has_numbers && parse_number(axis, item, &number)
                        ? axis_add_number(axis, number)
                        : text_set_add(&axis->values, item) != NULL;

    return ok || FAIL(error, "out of memory");
}

static size_t item_length(const struct sweep_axis *axis, const char *list)
{
    size_t length = strcspn(list, ",");

    if (axis->kind == AXIS_PHRASES || (axis->kind == AXIS_FILES && access(list, F_OK) == 0)) {
        return strlen(list);
    }
    while (axis->kind == AXIS_FILES && memchr(list, ':', length) && list[length] == ',' &&
           isdigit((unsigned char)list[length + 1])) {
        length += 1 + strcspn(list + length + 1, ",");
    }
    return length;
}

static bool has_leading_zero(const char *item)
{
    return item[0] == '0' && isdigit((unsigned char)item[1]);
}

/* As in 4,096, 0,01 and 1,05%. */
static bool may_lie_within_number(const char *list, const char *comma)
{
    const bool follows_lone_zero = comma[-1] == '0' && (comma - 1 == list || comma[-2] == ',');
    const size_t digits = strspn(comma + 1, "0123456789");

    return isdigit((unsigned char)comma[-1]) && has_leading_zero(comma + 1) &&
           (digits == 3 || follows_lone_zero || comma[1 + digits] == '%');
}

/* Not if the first value is padded too, as by `seq -w`. */
static bool check_commas(const struct sweep_axis *axis, const char *list, struct error *error)
{
    if (axis->kind < AXIS_AMOUNTS || has_leading_zero(list)) {
        return true;
    }
    for (const char *comma = strchr(list, ','); comma; comma = strchr(comma + 1, ',')) {
        if (comma > list && may_lie_within_number(list, comma)) {
            return FAIL(error,
                        "a comma in '%.60s' may part two values, or lie within one; write numbers "
                        "as in 4096 or 0.01, and lists without leading zeros",
                        list);
        }
    }
    return true;
}

bool axis_add(struct sweep_axis *axis, const char *list, struct error *error)
{
    bool ok = true;

    if (!check_commas(axis, list, error)) {
        return false;
    }
    do {
        list += strspn(list, axis->kind == AXIS_FILES ? "" : " ");
        const size_t length = item_length(axis, list);
        char *const item = strndup(list, length);

        ok = item ? add_item(axis, item, error) : FAIL(error, "out of memory");
        free(item);
        list += length;
    } while (ok && *list++ == ',');
    return ok;
}

bool axis_list_may_be_one_size(const struct sweep_axis *axis, const char *list)
{
    enum {
        MOST_CHARACTERS = 15
    };
    const size_t length = strlen(list);
    uint64_t number = 0;

    if (axis->kind != AXIS_AMOUNTS || length > MOST_CHARACTERS || !strchr(list, ',')) {
        return false;
    }
    for (size_t at = 0; at < length; at++) {
        const bool ends_group = (length - at) % 4 == 0;

        if (ends_group ? list[at] != ',' : !isdigit((unsigned char)list[at])) {
            return false;
        }
        number = ends_group ? number : 10 * number + (uint64_t)(list[at] - '0');
    }
    return number % KIB == 0;
}

bool axis_is_whole(const struct sweep_axis *axis)
{
    bool is_whole = axis->kind >= AXIS_AMOUNTS;

    for (size_t index = 0; is_whole && index < axis->values.count; index++) {
        is_whole = parse_whole(axis->values.items[index], &(uint64_t){0});
    }
    return is_whole;
}

bool axis_real(const struct sweep_axis *axis, size_t index, double *number)
{
    const char *const text = axis->values.items[index];
    char *end = NULL;

    *number = strtod(text, &end);
    if (*end == '%') {
        *number /= 100;
        end++;
    }
    return axis->kind >= AXIS_AMOUNTS && end != text && *end == '\0';
}

void axis_destroy(struct sweep_axis *axis)
{
    text_set_destroy(&axis->values);
}
