/* Arrays that grow. */
#ifndef CORE_ARRAY_H
#define CORE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* A struct type. A zeroed one is empty, and its owner frees `items`. */
#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Appends the item that follows `array`, which is a pointer. Gives false when out of memory. */
#define ARRAY_ADD(array, ...)                                                                      \
    (array_reserve(&(array)->items, &(array)->capacity, (array)->count + 1,                        \
                   sizeof(__typeof__(*(array)->items))) &&                                         \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* `items` is the address of the pointer to them. On failure the array stays as it was. */
bool array_reserve(void *items, size_t *capacity, size_t count, size_t item_bytes);

#endif
