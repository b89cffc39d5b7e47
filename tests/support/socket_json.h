/* Reads and writes the JSON of replies and reports. What is not as expected fails the test. */
#ifndef TESTS_SUPPORT_SOCKET_JSON_H
#define TESTS_SUPPORT_SOCKET_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <yajl/yajl_tree.h>

/* The text must be one object and nothing else. Free it with yajl_tree_free. */
yajl_val tree_parse(const char *text);

bool tree_has(yajl_val object, const char *key);
yajl_val tree_member(yajl_val object, const char *key, yajl_type type);
int64_t tree_number(yajl_val object, const char *key);
const char *tree_string(yajl_val object, const char *key);

/* Returns "[1,2,3]", for the caller to free. */
char *bytes_to_json(const void *bytes, size_t count);

/* Reads the one array in an object, which a tree would be too slow for. Returns its length. */
size_t bytes_from_json(const char *text, void *bytes, size_t capacity);

#endif
