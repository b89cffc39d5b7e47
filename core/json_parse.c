#include "core/json_parse.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
};

/* All that the parser holds, which is a handful of blocks, and the way out when it gets no more. */
struct heap {
    struct block *blocks;
    jmp_buf escape;
};

/* For NULL, the end of the list. */
static struct block **link_to(struct heap *heap, const void *bytes)
{
    struct block **link = &heap->blocks;

    while (*link && (*link)->bytes != bytes) {
        link = &(*link)->next;
    }
    return link;
}

static void *resize(void *context, void *bytes, size_t size)
{
    struct heap *const heap = context;
    struct block **const link = link_to(heap, bytes);
    struct block *const next = *link ? (*link)->next : NULL;
    struct block *const block = realloc(*link, sizeof *block + size);

    if (!block) {
        longjmp(heap->escape, 1);
    }
    block->next = next;
    *link = block;
    return block->bytes;
}

static void *allocate(void *heap, size_t size)
{
    return resize(heap, NULL, size);
}

static void release(void *heap, void *bytes)
{
    struct block **const link = link_to(heap, bytes);
    struct block *const block = *link;

    if (block) {
        *link = block->next;
        free(block);
    }
}

static enum json_ending parse_on(struct heap *heap, struct json_parse *parse, const void *text,
                                 size_t length)
{
    yajl_alloc_funcs functions = {allocate, resize, release, heap};

    parse->parser = yajl_alloc(parse->callbacks, &functions, parse->context);
    yajl_config(parse->parser, yajl_dont_validate_strings, parse->takes_any_bytes);
    yajl_status status = yajl_parse(parse->parser, text, length);

    parse->offset = length;
    if (status == yajl_status_ok) {
        status = yajl_complete_parse(parse->parser);
    } else {
        parse->offset = min64(yajl_get_bytes_consumed(parse->parser), length);
    }
    if (status != yajl_status_error) {
        return status == yajl_status_ok ? JSON_PARSED : JSON_STOPPED;
    }
    const char *const cause = (const char *)yajl_get_error(parse->parser, 0, NULL, 0);

    error_set(&parse->cause, "%.*s", (int)strcspn(cause, "\n"), cause);
    return JSON_BROKEN;
}

static enum json_ending parse_or_escape(struct heap *heap, struct json_parse *parse,
                                        const void *text, size_t length)
{
    if (setjmp(heap->escape)) {
        return JSON_OUT_OF_MEMORY;
    }
    return parse_on(heap, parse, text, length);
}

enum json_ending json_parse(struct json_parse *parse, const void *text, size_t length)
{
    struct heap heap = {0};
    const enum json_ending ending = parse_or_escape(&heap, parse, text, length);

    while (heap.blocks) {
        release(&heap, heap.blocks->bytes);
    }
    parse->parser = NULL;
    return ending;
}
