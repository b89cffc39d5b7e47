#include "sim/algorithm/solver/json_file.h"

#include "sim/algorithm/limits.h"

enum {
    MOST_DEPTH = 16
};

bool json_file_parse(struct json_file *file, const struct algorithm_source *source)
{
    const struct json_rules rules = {MOST_DEPTH, MOST_JSON_VALUES, .takes_any_bytes = true};
    struct json_refusal refusal;

    file->source = source;
    return json_tree_parse(&file->tree, source->text, source->length, rules, &refusal) ||
           REFUSE(source, refusal.line, "%s%s", refusal.is_broken ? "broken JSON: " : "",
                  refusal.cause.text);
}

/* Of several with one key the last counts, as for the solver's own reader. */
const struct json_value *json_find(const struct json_file *file, const struct json_value *object,
                                   const char *key)
{
    const struct json_value *member = NULL;

    return json_look_up(&file->tree, object, key, &member) > 0 ? member : NULL;
}

const struct json_value *json_require(const struct json_file *file, const struct json_value *object,
                                      const char *key, enum json_type type)
{
    static const char *const type_words[] = {
        [JSON_NULL] = "null",
        [JSON_WHOLE] = "a whole number from 0 to 4294967295, in digits alone",
        [JSON_STRING] = "a string",
        [JSON_ARRAY] = "a list",
        [JSON_OBJECT] = "an object",
    };
    const struct json_value *const member = object ? json_find(file, object, key) : NULL;

    if (member && member->type == type) {
        return member;
    }
    if (member) {
        source_complain(file->source, member->line, "\"%s\" must be %s", key, type_words[type]);
    } else if (object) {
        source_complain(file->source, object->line,
                        "expected an object with \"%s\", as MSCCL's solver writes it", key);
    }
    return NULL;
}
