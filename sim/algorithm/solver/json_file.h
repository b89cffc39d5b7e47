/* A file of the solver's, as JSON. */
#ifndef SIM_ALGORITHM_SOLVER_JSON_FILE_H
#define SIM_ALGORITHM_SOLVER_JSON_FILE_H

#include "core/json_tree.h"
#include "sim/algorithm/source.h"

struct json_file {
    const struct algorithm_source *source;
    struct json_tree tree;
};

/* Destroy its tree also after a failure. */
bool json_file_parse(struct json_file *file, const struct algorithm_source *source);

/* NULL if it is absent, or if `object` is none. */
const struct json_value *json_find(const struct json_file *file, const struct json_value *object,
                                   const char *key);

/* The same, but refuses the file if the member is absent or of another type. Passes NULL on. */
const struct json_value *json_require(const struct json_file *file, const struct json_value *object,
                                      const char *key, enum json_type type);

#endif
