/* Distinct texts, in the order in which they first came. */
#ifndef CORE_TEXT_SET_H
#define CORE_TEXT_SET_H

#include <stddef.h>

/* A zeroed one is empty. */
struct text_set {
    char **items;
    size_t count;
    size_t capacity;
    void *tree; /* of tsearch */
};

/* Gives the set's own copy, which is made if the text is new, or NULL when out of memory. */
const char *text_set_add(struct text_set *set, const char *text);

void text_set_destroy(struct text_set *set);

#endif
