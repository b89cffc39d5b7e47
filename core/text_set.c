#include "core/text_set.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"

static int compare_texts(const void *first, const void *second)
{
    return strcmp(first, second);
}

const char *text_set_add(struct text_set *set, const char *text)
{
    char *const *const known = tfind(text, &set->tree, compare_texts);

    if (known) {
        return *known;
    }
    char *const copy = strdup(text);

    if (!copy || !array_reserve(&set->items, &set->capacity, set->count + 1, sizeof copy) ||
        !tsearch(copy, &set->tree, compare_texts)) {
        free(copy);
        return NULL;
    }
    set->items[set->count++] = copy;
    return copy;
}

void text_set_destroy(struct text_set *set)
{
    tdestroy(set->tree, free);
    free(set->items);
}
