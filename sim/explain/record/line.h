/* One line of a record, as a JSON object whose values are checked as they are taken. */
#ifndef SIM_EXPLAIN_RECORD_LINE_H
#define SIM_EXPLAIN_RECORD_LINE_H

#include "core/json_tree.h"

/* A function that returns false has left the cause in `error`, with the path and the number. */
struct record_line {
    const char *path;
    uint32_t number;
    struct error *error;
    struct json_tree tree; /* its owner ends with json_tree_destroy */
};

void line_describe(const struct record_line *line, const char *format, ...) PRINTF_LIKE(2);

#define FAIL_LINE(line, ...) (line_describe(line, __VA_ARGS__), false)

/* The tree stays empty unless the text is JSON. */
bool line_parse(struct record_line *line, const char *text);

bool line_has(const struct record_line *line, const char *key);

/* For these the key must be there, and only once. */
bool line_number(const struct record_line *line, const char *key, uint64_t least, uint64_t most,
                 uint64_t *number);
bool line_word(const struct record_line *line, const char *key, uint32_t least, uint32_t most,
               uint32_t *word);
bool line_list(const struct record_line *line, const char *key, size_t least, size_t most,
               const struct json_value **list);

/* The names end in NULL. */
bool line_choice(const struct record_line *line, const char *key, const char *const *names,
                 uint32_t *choice);

/* An item of a list that was found under `key`. Those before it must have been numbers. */
bool line_item(const struct record_line *line, const char *key, const struct json_value *list,
               size_t index, uint32_t most, uint32_t *word);

#endif
