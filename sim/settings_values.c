/* Finds a setting, and turns its value into text and back. */
#include <inttypes.h>
#include <string.h>

#include "net/fault_text.h"
#include "sim/settings_table.h"

static const struct {
    const char *name;
    enum congestion_control bit;
    uint32_t needs;
} congestion_parts[] = {
    {"pfc", CONGESTION_PFC, 0},
    {"ecn", CONGESTION_ECN, 0},
    {"cnp", CONGESTION_CNP, CONGESTION_ECN},
    {"dcqcn", CONGESTION_DCQCN, CONGESTION_ECN | CONGESTION_CNP},
};

/* Cards have their bytes in little-endian order, and so must the machine that simulates them. */
uint64_t setting_get(const struct setting *setting, const struct setting_values *values)
{
    uint64_t value = 0;

    memcpy(&value, (const char *)values + setting->offset, setting->bytes);
    return value;
}

void setting_put(const struct setting *setting, struct setting_values *values, uint64_t value)
{
    memcpy((char *)values + setting->offset, &value, setting->bytes);
}

/* A part of a name, as "mtu" is of "mtu_bytes", is as near as a slip of one letter. */
static size_t distance_to(const char *typed, size_t length, const char *name)
{
    const size_t distance = edit_distance(typed, length, name);

    return distance > 1 && memmem(name, strlen(name), typed, length) ? 1 : distance;
}

static bool is_on_offer(const struct setting *setting, bool is_from_trace)
{
    return setting->name && (is_from_trace || !setting->is_trace_only);
}

static const char *nearest_setting(const char *name, size_t length, bool is_from_trace)
{
    const struct setting *nearest = setting_table;
    size_t least_distance = SIZE_MAX;

    for (const struct setting *each = setting_table; is_on_offer(each, is_from_trace); each++) {
        const size_t distance = distance_to(name, length, each->name);

        if (distance < least_distance) {
            nearest = each;
            least_distance = distance;
        }
    }
    return nearest->name;
}

const struct setting *setting_find(const char *name, size_t length, bool is_from_trace,
                                   struct error *error)
{
    const size_t quoted = min64(length, LONGEST_QUOTE);

    for (const struct setting *each = setting_table; is_on_offer(each, is_from_trace); each++) {
        if (strncmp(each->name, name, length) == 0 && strlen(each->name) == length) {
            return each;
        }
    }
    error_set(error, "there is no setting '%.*s'; the nearest is %s", (int)quoted, name,
              nearest_setting(name, quoted, is_from_trace));
    return NULL;
}

static bool parse_in_range(const struct setting *setting, const char *text, uint64_t *value,
                           struct error *error)
{
    const bool is_time = setting->kind == SETTING_TIME;

    if ((parse_whole(text, value) || (is_time && parse_time(text, 0, value))) &&
        *value >= setting->least && *value <= setting->most &&
        (!setting->is_power_of_two || (*value & (*value - 1)) == 0)) {
        return true;
    }
    return FAIL(error, "%s takes a %s from %" PRIu64 " to %" PRIu64 "%s, not '%.*s'", setting->name,
                setting->is_power_of_two ? "power of two" : "whole number", setting->least,
                setting->most, is_time ? ", or such a time with its unit" : "", LONGEST_QUOTE,
                text);
}

static bool parse_chance(const struct setting *setting, const char *text, uint64_t *value,
                         struct error *error)
{
    uint32_t chance = 0;

    if (!chance_parse(text, &chance)) {
        return FAIL(error, "%s takes a chance, 0 or from 1e-9 to 1, as in 0.01 or 1%%, not '%.*s'",
                    setting->name, LONGEST_QUOTE, text);
    }
    *value = chance;
    return true;
}

static bool parse_choice(const struct setting *setting, const char *text, uint64_t *value,
                         struct error *error)
{
    struct error list = {""};

    for (*value = 0; setting->choices[*value]; ++*value) {
        const struct error before = list;

        if (strcasecmp(text, setting->choices[*value]) == 0) {
            return true;
        }
        error_set(&list, "%s%s %s", before.text, *value > 0 ? "," : "", setting->choices[*value]);
    }
    return FAIL(error, "%s cannot be '%.*s'; it is one of%s", setting->name, LONGEST_QUOTE, text,
                list.text);
}

/* With what it needs, or 0 if there is no such part. */
static uint32_t congestion_named(const char *name, size_t length)
{
    for (size_t index = 0; index < ARRAY_LENGTH(congestion_parts); index++) {
        const char *const known = congestion_parts[index].name;

        if (length == strlen(known) && strncasecmp(name, known, length) == 0) {
            return congestion_parts[index].bit | congestion_parts[index].needs;
        }
    }
    return 0;
}

static bool parse_congestion(const char *text, uint64_t *value, struct error *error)
{
    const char *next = text;

    *value = 0;
    if (strcasecmp(text, "none") == 0) {
        return true;
    }
    do {
        next += strspn(next, " ");
        const size_t length = strcspn(next, ",");
        const uint32_t bits = congestion_named(next, length);

        if (bits == 0) {
            return FAIL(error,
                        "congestion takes none, or any of pfc, ecn, cnp and dcqcn with commas "
                        "between them, not '%.*s'",
                        LONGEST_QUOTE, text);
        }
        *value |= bits;
        next += length;
    } while (*next++ == ',');
    return true;
}

bool setting_parse(const struct setting *setting, const char *text, struct setting_values *values,
                   struct error *error)
{
    uint64_t value = 0;
    bool ok = false;

    switch (setting->kind) {
    case SETTING_NUMBER:
    case SETTING_TIME:
        ok = parse_in_range(setting, text, &value, error);
        break;
    case SETTING_CHANCE:
        ok = parse_chance(setting, text, &value, error);
        break;
    case SETTING_CHOICE:
        ok = parse_choice(setting, text, &value, error);
        break;
    case SETTING_CONGESTION:
        ok = parse_congestion(text, &value, error);
        break;
    case SETTING_ERRATA:
        ok = errata_parse_enacted(text, values->cluster.card.revision, &value, error);
        break;
    }
    if (ok) {
        setting_put(setting, values, value);
    }
    return ok;
}

bool setting_assign(const char *assignment, bool is_from_trace, struct setting_values *values,
                    struct error *error)
{
    const size_t length = strcspn(assignment, "=");

    if (assignment[length] == '\0') {
        return FAIL(error, "'%.*s' is not of the form NAME=VALUE", LONGEST_QUOTE, assignment);
    }
    const struct setting *const setting = setting_find(assignment, length, is_from_trace, error);

    return setting && setting_parse(setting, assignment + length + 1, values, error);
}

static void add_to_list(struct description *list, const char *name)
{
    line_add(list, "%s%s", list->text[0] ? "," : "", name);
}

static struct description list_errata(errata_set set)
{
    struct description list = {""};

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(set, erratum)) {
            add_to_list(&list, errata[erratum].name);
        }
    }
    return set == 0 ? (struct description){"none"} : list;
}

static struct description list_congestion(uint64_t bits)
{
    struct description list = {""};

    for (size_t index = 0; index < ARRAY_LENGTH(congestion_parts); index++) {
        if (bits & congestion_parts[index].bit) {
            add_to_list(&list, congestion_parts[index].name);
        }
    }
    return bits == 0 ? (struct description){"none"} : list;
}

struct description setting_text(const struct setting *setting, const struct setting_values *values)
{
    const uint64_t value = setting_get(setting, values);
    struct description text = {""};

    switch (setting->kind) {
    case SETTING_NUMBER:
    case SETTING_TIME:
        line_add(&text, "%" PRIu64, value);
        break;
    case SETTING_CHANCE:
        line_add(&text, "%s", chance_text((uint32_t)value).text);
        break;
    case SETTING_CHOICE:
        line_add(&text, "%s", setting->choices[value]);
        break;
    case SETTING_CONGESTION:
        return list_congestion(value);
    case SETTING_ERRATA:
        return list_errata(value);
    }
    return text;
}
