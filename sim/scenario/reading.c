#include "sim/scenario/reading.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

enum {
    MOST_LISTED = 2000000,
    MOST_STEPS_OF_A_RUN = 100000,
    MOST_PARTS_OF_A_RUN = 4000000, /* the runner keeps one for each step and rank */
};

void *reading_keep(struct reading *reading, struct field field, const void *items, size_t count,
                   size_t item_bytes)
{
    void *const copy = scenario_allocate(reading->scenario, count, item_bytes);

    if (!copy) {
        document_blame(field.document, field.node->line, "out of memory");
    } else if (count > 0) {
        memcpy(copy, items, count * item_bytes);
    }
    return copy;
}

bool reading_list_more(struct reading *reading, struct field field, size_t count)
{
    reading->listed += count;
    return reading->listed <= MOST_LISTED ||
           FAIL_FIELD(field, "a scenario may list at most %s ranks and expected values in all",
                      grouped(MOST_LISTED).text);
}

bool reading_add_step(struct reading *reading, struct field field, const struct step *step)
{
    const uint32_t ranks = reading->scenario->ranks;
    const uint32_t most = min32(MOST_STEPS_OF_A_RUN, MOST_PARTS_OF_A_RUN / ranks);

    if (reading->steps.count == most) {
        return FAIL_FIELD(field, "a run on %u rank%s may have at most %s steps", ranks,
                          plural(ranks), grouped(most).text);
    }
    return ARRAY_ADD(&reading->steps, *step) || FAIL_FIELD(field, "out of memory");
}

/* "3" or "0-3". */
static bool parse_range(const struct node *node, uint64_t *first, uint64_t *last)
{
    char *end = NULL;

    if (node->kind != NODE_SCALAR || !isdigit((unsigned char)node->text[0])) {
        return false;
    }
    *first = strtoull(node->text, &end, 10);
    *last = end[0] == '-' && isdigit((unsigned char)end[1]) ? strtoull(end + 1, &end, 10) : *first;
    return *end == '\0' && *first <= *last;
}

bool read_list(struct reading *reading, struct field field, uint32_t limit, struct rank_list *list)
{
    *list = (struct rank_list){0};
    if (!field.node || field_is(field, "all")) {
        return true;
    }
    uint32_t numbers[MAX_RANKS];
    bool is_listed[MAX_RANKS] = {false};

    for (size_t index = 0; index < field_count(field); index++) {
        const struct field item = field_item(field, index);
        uint64_t first = 0;
        uint64_t last = 0;

        if (!parse_range(item.node, &first, &last)) {
            return field_refuse(item, "a number, a range such as 0-3, a [list] of these, or all");
        }
        if (last >= limit) {
            return FAIL_FIELD(item, "%s has %.40s, but there are only 0 to %u", field.name,
                              item.node->text, limit - 1);
        }
        for (uint32_t number = (uint32_t)first; number <= last; number++) {
            if (is_listed[number]) {
                return FAIL_FIELD(item, "%s has %u twice", field.name, number);
            }
            is_listed[number] = true;
            numbers[list->count++] = number;
        }
    }
    if (list->count == 0) {
        return FAIL_FIELD(field, "%s is an empty list", field.name);
    }
    list->ranks = reading_keep(reading, field, numbers, list->count, sizeof numbers[0]);
    return list->ranks && reading_list_more(reading, field, list->count);
}
