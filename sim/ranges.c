#include "sim/ranges.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

enum {
    LONGEST_CYCLE = 64,
    LONGEST_LIST = 60, /* that is shown; a longer one gives way to a count */
};

bool parse_cycle(const char *text, cycle *number)
{
    struct short_text digits = {""};
    size_t length = 0;

    if (!strchr(text, ',')) {
        return parse_size(text, number);
    }
    for (const char *next = text; *next && length + 1 < sizeof digits.text; next++) {
        if (*next != ',') {
            digits.text[length++] = *next;
        }
    }
    /* Commas anywhere else may mean a list or a fraction. */
    return parse_size(digits.text, number) && strcmp(grouped(*number).text, text) == 0;
}

bool parse_cycles(const char *text, cycle *first, cycle *last)
{
    const char *const dots = strstr(text, "..");
    char start[LONGEST_CYCLE];

    if (!dots) {
        return parse_cycle(text, first) && parse_cycle(text, last);
    }
    snprintf(start, sizeof start, "%.*s", (int)(dots - text), text);
    return (dots == text || parse_cycle(start, first)) &&
           (dots[2] == '\0' || parse_cycle(dots + 2, last)) && *first <= *last;
}

/* These two move `next` past what they read. */
static bool take_rank(const char **next, uint64_t *rank)
{
    char *end = NULL;

    if (!isdigit((unsigned char)**next)) {
        return false;
    }
    *rank = strtoull(*next, &end, 10);
    *next = end;
    return true;
}

static bool take_span(const char **next, uint64_t *first, uint64_t *last)
{
    if (!take_rank(next, first)) {
        return false;
    }
    if (**next != '-') {
        *last = *first;
        return true;
    }
    (*next)++;
    return take_rank(next, last) && *first <= *last;
}

static void add_span(struct rank_choice *set, uint64_t first, uint64_t last)
{
    for (uint64_t rank = first; rank <= last; rank++) {
        set->has[rank] = true;
    }
}

bool parse_ranks(const char *text, uint32_t ranks, struct rank_choice *set, struct error *error)
{
    const char *next = text;

    *set = (struct rank_choice){0};
    if (!text) {
        add_span(set, 0, ranks - 1);
        return true;
    }
    do {
        uint64_t first = 0;
        uint64_t last = 0;

        if (!take_span(&next, &first, &last) || (*next != ',' && *next != '\0')) {
            return FAIL(error, "ranks are listed like 0,2,5-7, not like '%s'", text);
        }
        if (last >= ranks) {
            return FAIL(error, "the ranks are 0 to %u, and '%s' goes beyond them", ranks - 1, text);
        }
        add_span(set, first, last);
    } while (*next++ == ',');
    return true;
}

void write_ranks(const struct rank_choice *set, uint32_t ranks, FILE *out)
{
    const char *separator = "";

    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (set->has[rank] && (rank == 0 || !set->has[rank - 1])) {
            fprintf(out, "%s%u", separator, rank);
            separator = ",";
        } else if (set->has[rank] && (rank + 1 == ranks || !set->has[rank + 1])) {
            fprintf(out, "-%u", rank);
        }
    }
}

struct error describe_ranks(const struct rank_choice *set, uint32_t ranks)
{
    struct error list = {""};
    FILE *const out = fmemopen(list.text, sizeof list.text - 1, "w");
    struct error description = {"all ranks"};
    uint32_t count = 0;

    for (uint32_t rank = 0; rank < ranks; rank++) {
        count += set->has[rank];
    }
    if (out) {
        write_ranks(set, ranks, out);
        fclose(out);
    }
    if (count < ranks && (!list.text[0] || strlen(list.text) >= LONGEST_LIST)) {
        error_set(&description, "%u ranks", count);
    } else if (count < ranks) {
        error_set(&description, "rank%s %s", plural(count), list.text);
    }
    return description;
}
