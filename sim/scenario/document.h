/* A YAML file as a tree of bounded size, whose nodes know their lines. */
#ifndef SIM_SCENARIO_DOCUMENT_H
#define SIM_SCENARIO_DOCUMENT_H

#include "core/array.h"
#include "core/error.h"

enum node_kind {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAPPING,
};

/* An alias is the very node that it names. No node contains itself. */
struct node {
    enum node_kind kind;
    uint32_t line;
    size_t weight; /* how many nodes it would hold with its aliases written out */
    char *text;    /* of a scalar */
    ARRAY_OF(const struct node *) children; /* a mapping's keys and values take turns */
};

struct document {
    const char *path;
    const char *subject; /* what errors call it, such as "scenario" */
    struct error *error;
    const struct node *root;
    ARRAY_OF(struct node *) nodes;
};

/* Whether or not it succeeds, end with document_destroy. Later errors go to `error` too. */
bool document_read(const char *path, const char *subject, struct document *document,
                   struct error *error);
void document_destroy(struct document *document);

void document_blame(const struct document *document, uint32_t line, const char *format, ...)
    PRINTF_LIKE(3);

/* Describes an error on a line, and gives false. */
#define FAIL_AT(document, line, ...) (document_blame(document, line, __VA_ARGS__), false)

#endif
