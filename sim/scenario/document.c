#include "sim/scenario/document.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "core/text.h"
#include "core/text_file.h"

enum {
    MOST_FILE_BYTES = 16 * MIB,
    MOST_NODES = 1000000,
    MOST_LEVELS = 16,
    MOST_ANCHORS = 256,
    TEXT_BYTES_PER_NODE = 32, /* long text weighs as much as many nodes */
};

struct anchor {
    char *name;
    const struct node *node;
};

struct builder {
    struct document *document;
    struct node *open[MOST_LEVELS];
    uint32_t levels;
    struct anchor anchors[MOST_ANCHORS];
    uint32_t anchor_count;
    size_t weight;
    uint32_t line; /* of the event in hand */
};

void document_blame(const struct document *document, uint32_t line, const char *format, ...)
{
    struct error cause;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&cause, format, arguments);
    va_end(arguments);
    for (char *next = cause.text; *next; next++) {
        if ((unsigned char)*next < ' ') {
            *next = '?'; /* it quotes the file, and must stay one line of text */
        }
    }
    error_set(document->error, "%s:%u: %s", document->path, line, cause.text);
}

#define REFUSE(builder, ...) FAIL_AT((builder)->document, (builder)->line, __VA_ARGS__)

static bool attach(struct builder *builder, const struct node *node)
{
    builder->weight += node->weight;
    if (builder->weight > MOST_NODES) {
        return REFUSE(builder, "with its aliases written out, the file has over %s keys and values",
                      grouped(MOST_NODES).text);
    }
    if (builder->levels == 0) {
        builder->document->root = node;
        return true;
    }
    for (uint32_t level = 0; level < builder->levels; level++) {
        builder->open[level]->weight += node->weight;
    }
    return ARRAY_ADD(&builder->open[builder->levels - 1]->children, node) ||
           REFUSE(builder, "out of memory");
}

static bool add_anchor(struct builder *builder, const char *name, const struct node *node)
{
    if (builder->anchor_count == MOST_ANCHORS) {
        return REFUSE(builder, "a file may have at most %d anchors", MOST_ANCHORS);
    }
    struct anchor *const anchor = &builder->anchors[builder->anchor_count++];

    *anchor = (struct anchor){strdup(name), node};
    return anchor->name || REFUSE(builder, "out of memory");
}

static bool add_alias(struct builder *builder, const char *name)
{
    const struct node *node = NULL;

    for (uint32_t index = 0; index < builder->anchor_count; index++) {
        if (strcmp(builder->anchors[index].name, name) == 0) {
            node = builder->anchors[index].node;
        }
    }
    if (!node) {
        return REFUSE(builder, "no anchor &%.40s comes before this alias", name);
    }
    for (uint32_t level = 0; level < builder->levels; level++) {
        if (builder->open[level] == node) {
            return REFUSE(builder, "the alias *%.40s lies within what it names", name);
        }
    }
    return attach(builder, node);
}

static struct node *add_node(struct builder *builder, enum node_kind kind, size_t weight,
                             const yaml_char_t *anchor, const yaml_char_t *tag)
{
    if (tag) {
        document_blame(builder->document, builder->line,
                       "a %s uses no YAML tags; put text that starts with ! in quotes",
                       builder->document->subject);
        return NULL;
    }
    struct node *const node = malloc(sizeof *node);

    if (!node || !ARRAY_ADD(&builder->document->nodes, node)) {
        free(node);
        document_blame(builder->document, builder->line, "out of memory");
        return NULL;
    }
    *node = (struct node){.kind = kind, .line = builder->line, .weight = weight};
    const bool ok =
        attach(builder, node) && (!anchor || add_anchor(builder, (const char *)anchor, node));

    return ok ? node : NULL;
}

static bool add_scalar(struct builder *builder, const yaml_event_t *event)
{
    const char *const text = (const char *)event->data.scalar.value;
    const size_t length = event->data.scalar.length;

    if (strlen(text) != length) {
        return REFUSE(builder, "text cannot hold a zero byte");
    }
    struct node *const node = add_node(builder, NODE_SCALAR, 1 + length / TEXT_BYTES_PER_NODE,
                                       event->data.scalar.anchor, event->data.scalar.tag);

    if (!node) {
        return false;
    }
    node->text = strdup(text);
    return node->text || REFUSE(builder, "out of memory");
}

static bool open_node(struct builder *builder, enum node_kind kind, const yaml_char_t *anchor,
                      const yaml_char_t *tag)
{
    if (builder->levels == MOST_LEVELS) {
        return REFUSE(builder, "lists and mappings are nested more than %d deep", MOST_LEVELS);
    }
    struct node *const node = add_node(builder, kind, 1, anchor, tag);

    builder->open[builder->levels++] = node;
    return node != NULL;
}

static bool take_event(struct builder *builder, const yaml_event_t *event)
{
    builder->line = (uint32_t)event->start_mark.line + 1;
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        return !builder->document->root ||
               REFUSE(builder, "a second document starts here, and a file holds one %s",
                      builder->document->subject);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, (const char *)event->data.alias.anchor);
    case YAML_SCALAR_EVENT:
        return add_scalar(builder, event);
    case YAML_SEQUENCE_START_EVENT:
        return open_node(builder, NODE_LIST, event->data.sequence_start.anchor,
                         event->data.sequence_start.tag);
    case YAML_MAPPING_START_EVENT:
        return open_node(builder, NODE_MAPPING, event->data.mapping_start.anchor,
                         event->data.mapping_start.tag);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        builder->levels -= builder->levels > 0;
        return true;
    default:
        return true;
    }
}

static uint32_t line_of(const struct contents *text, size_t offset)
{
    return (uint32_t)line_at(text->bytes, text->bytes + min64(offset, text->length));
}

/* The usual causes of bad syntax that are hard to see. */
static const char *syntax_advice(const char *text)
{
    if (strstr(text, "```")) {
        return "; take out the Markdown fences, and the text around them";
    }
    if (strstr(text, "\u00A0")) {
        return "; the file has no-break spaces, which are no spaces to YAML";
    }
    return strchr(text, '\t') ? "; indent with spaces, not tabs" : "";
}

static bool refuse_syntax(const struct document *document, const yaml_parser_t *parser,
                          const struct contents *text)
{
    const char *const problem = parser->problem ? parser->problem : "out of memory";
    const uint32_t line = (uint32_t)parser->problem_mark.line + 1;

    if (parser->error == YAML_READER_ERROR) {
        return FAIL_AT(document, line_of(text, parser->problem_offset),
                       "%s; save the file as UTF-8 text", problem);
    }
    if (!parser->context) {
        return FAIL_AT(document, line, "not valid YAML: %s%s", problem, syntax_advice(text->bytes));
    }
    return FAIL_AT(document, line, "not valid YAML: %s, %s from line %zu%s", problem,
                   parser->context, parser->context_mark.line + 1, syntax_advice(text->bytes));
}

static bool parse(struct document *document, const struct contents *text)
{
    struct builder builder = {.document = document};
    yaml_parser_t parser;
    bool ok = true;

    if (!yaml_parser_initialize(&parser)) {
        return FAIL(document->error, "out of memory");
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text->bytes, text->length);
    for (bool has_ended = false; ok && !has_ended;) {
        yaml_event_t event;

        ok = yaml_parser_parse(&parser, &event) ? take_event(&builder, &event)
                                                : refuse_syntax(document, &parser, text);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    for (uint32_t index = 0; index < builder.anchor_count; index++) {
        free(builder.anchors[index].name);
    }
    return ok &&
           (document->root || FAIL_AT(document, 1, "the file holds no %s", document->subject));
}

/* libyaml would compare each with all the others, before it gives any event. */
static bool refuse_tag_directives(const struct document *document, const struct contents *text)
{
    const char *const directive = strstr(text->bytes, "\n%TAG");

    return !directive || FAIL_AT(document, line_of(text, (size_t)(directive - text->bytes) + 1),
                                 "a %s uses no YAML tags", document->subject);
}

bool document_read(const char *path, const char *subject, struct document *document,
                   struct error *error)
{
    struct contents text;

    *document = (struct document){.path = path, .subject = subject, .error = error};
    const bool ok = text_read(path, MOST_FILE_BYTES, &text, error) &&
                    text_unwrap(path, &text, error) && refuse_tag_directives(document, &text) &&
                    parse(document, &text);

    free(text.bytes);
    return ok;
}

void document_destroy(struct document *document)
{
    for (size_t index = 0; index < document->nodes.count; index++) {
        free(document->nodes.items[index]->text);
        free(document->nodes.items[index]->children.items);
        free(document->nodes.items[index]);
    }
    free(document->nodes.items);
}
