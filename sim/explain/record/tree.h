/* Builds yajl's tree. Its own builder recurses without a limit, and checks no allocation. */
#ifndef SIM_EXPLAIN_RECORD_TREE_H
#define SIM_EXPLAIN_RECORD_TREE_H

#include <yajl/yajl_tree.h>

#include "core/error.h"

/* Of a number it keeps the text and the integer. The root is for yajl_tree_free, or NULL. */
bool record_tree_parse(const char *text, yajl_val *root, struct error *error);

#endif
