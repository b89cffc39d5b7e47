#include "sim/algorithm/xml_element.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *xml_attribute(const struct xml_element *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2) {
        if (pair[0][0] == name[0] && strcmp(pair[0], name) == 0) {
            return pair[1];
        }
    }
    return NULL;
}

const char *xml_first_absent(const struct xml_element *element, const char *const *names)
{
    while (*names && xml_attribute(element, *names)) {
        names++;
    }
    return *names;
}

const char *xml_first_unknown(const struct xml_element *element, const char *const *names)
{
    for (const char **pair = element->attributes; *pair; pair += 2) {
        const char *const *name = names;

        while (*name && strcmp(*name, pair[0]) != 0) {
            name++;
        }
        if (!*name) {
            return pair[0];
        }
    }
    return NULL;
}

static void refuse_attribute(struct xml_element *element, const char *name, const char *expected)
{
    const char *const value = xml_attribute(element, name);

    if (element->has_failed) {
        return;
    }
    element->has_failed = true;
    if (value) {
        source_complain(element->source, element->line, "<%s> has %s=\"%.40s\", which must be %s",
                        element->name, name, value, expected);
    } else {
        source_complain(element->source, element->line, "<%s> lacks the attribute %s",
                        element->name, name);
    }
}

/* The runtimes take a leading 0 for octal, so a number that this would change is ambiguous. */
static bool parse_integer(const char *text, int64_t *number)
{
    char *end = NULL;

    errno = 0;
    *number = strtoll(text, &end, 0);
    return errno == 0 && end != text && end[strspn(end, " ")] == '\0' &&
           (strpbrk(text, "xX") || *number == strtoll(text, NULL, 10));
}

int64_t xml_number(struct xml_element *element, const char *name, int64_t least, int64_t most)
{
    const char *const value = xml_attribute(element, name);
    int64_t number = 0;
    char expected[100];

    if (value && parse_integer(value, &number) && number >= least && number <= most) {
        return number;
    }
    snprintf(expected, sizeof expected, "a whole number from %" PRId64 " to %" PRId64 "%s", least,
             most, value && value[0] == '0' ? ", without a leading 0" : "");
    refuse_attribute(element, name, expected);
    return least;
}

int64_t xml_number_or(struct xml_element *element, const char *name, int64_t least, int64_t most,
                      int64_t usual)
{
    return xml_attribute(element, name) ? xml_number(element, name, least, most) : usual;
}

uint32_t xml_choice(struct xml_element *element, const char *name, const char *const *choices,
                    uint32_t count)
{
    const char *const value = xml_attribute(element, name);
    char expected[100] = "one of";

    for (uint32_t index = 0; value && index < count; index++) {
        if (strcasecmp(value, choices[index]) != 0) {
            continue;
        }
        if (strcmp(value, choices[index]) != 0) {
            element->unloadable_form = "a value whose letters are in the wrong case";
        }
        return index;
    }
    for (uint32_t index = 0; index < count; index++) {
        const size_t used = strlen(expected);

        snprintf(expected + used, sizeof expected - used, "%s %s", index ? "," : "",
                 choices[index]);
    }
    refuse_attribute(element, name, expected);
    return 0;
}
