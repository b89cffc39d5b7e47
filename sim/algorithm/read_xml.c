/* The runtimes' XML. An attribute that has an obvious value may be absent, as in older files. */
#include <expat.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/algorithm/limits.h"
#include "sim/algorithm/names.h"
#include "sim/algorithm/xml_element.h"
#include "sim/algorithm/xml_form.h"
#include "sim/xml.h"

struct numbered_block {
    uint32_t id;
    struct thread_block block;
};

struct reader {
    const struct algorithm_source *source;
    struct algorithm *algorithm;
    XML_Parser parser;
    uint32_t depth;
    bool has_failed;
    bool has_misnumbered_step;
    bool has_unknown_attribute;
    uint32_t gpu_room;
    struct gpu *gpu;                        /* the open one */
    ARRAY_OF(struct numbered_block) blocks; /* of that GPU, in the file's order */
    ARRAY_OF(struct block_step) steps;      /* of the open block */
};

static uint32_t current_line(const struct reader *reader)
{
    return (uint32_t)XML_GetCurrentLineNumber(reader->parser);
}

static bool lacks_memory(const struct reader *reader)
{
    return REFUSE(reader->source, current_line(reader), "out of memory");
}

/* Keeps the first. */
static void note_defect(struct file_defect *known, const char *what, uint32_t line)
{
    if (what && (!known->what || line < known->line)) {
        *known = (struct file_defect){what, line};
    }
}

static void read_settings(struct xml_element *element, struct runtime_settings *settings)
{
    static const char *const later[] = {"outofplace", "minBytes", "maxBytes", NULL};

    if (xml_attribute(element, "proto")) {
        settings->protocol = xml_choice(element, "proto", gpu_protocol_names, GPU_PROTOCOL_COUNT);
    }
    settings->channel_count = (uint32_t)xml_number_or(element, "nchannels", 0, INT32_MAX, 0);
    settings->thread_count = (uint32_t)xml_number_or(element, "nthreads", 0, INT32_MAX, 0);
    settings->least_bytes = (uint64_t)xml_number_or(element, "minBytes", 0, INT64_MAX, 0);
    settings->most_bytes =
        (uint64_t)xml_number_or(element, "maxBytes", 0, INT64_MAX, USUAL_MOST_BYTES);
    note_defect(&settings->absent_later_attribute, xml_first_absent(element, later), element->line);
}

static bool open_algo(struct reader *reader, struct xml_element *element)
{
    struct algorithm *const algorithm = reader->algorithm;
    const char *const name = xml_attribute(element, "name");
    const char *const coll = xml_attribute(element, "coll");

    algorithm->line = element->line;
    algorithm->operation = coll ? coll_operation(coll) : OP_NOP;
    if (algorithm->operation == OP_NOP && coll && coll[0] && strcasecmp(coll, "custom") != 0) {
        return REFUSE(reader->source, element->line, "coll=\"%.40s\" is none of %s, nor custom",
                      coll, COLL_NAMES);
    }
    algorithm->settings.has_later_spelling = coll && strcmp(coll, "reducescatter") == 0;
    if (coll && strcmp(coll, coll_name(algorithm->operation,
                                       algorithm->settings.has_later_spelling)) != 0) {
        element->unloadable_form = "this spelling of coll";
    }
    algorithm->is_in_place = xml_number_or(element, "inplace", 0, 1, 0);
    algorithm->is_also_out_of_place =
        xml_number_or(element, "outofplace", 0, 1, 0) && algorithm->is_in_place;
    algorithm->loop_chunks =
        (uint32_t)xml_number_or(element, "nchunksperloop", 0, MOST_BUFFER_CHUNKS, 0);
    read_settings(element, &algorithm->settings);

    /* Without ngpus, the GPUs are counted in the end. */
    const bool is_counted = xml_attribute(element, "ngpus") != NULL;
    const uint32_t room = (uint32_t)xml_number_or(element, "ngpus", 1, MOST_GPUS, MOST_GPUS);

    algorithm->name = strdup(name ? name : "");
    algorithm->gpus = calloc(room, sizeof *algorithm->gpus);
    algorithm->gpu_count = is_counted ? room : 0;
    reader->gpu_room = room;
    return !element->has_failed && ((algorithm->name && algorithm->gpus) || lacks_memory(reader));
}

static bool close_algo(struct reader *reader)
{
    struct algorithm *const algorithm = reader->algorithm;
    uint32_t most_chunks = 0;

    for (uint32_t id = 0; id < max32(algorithm->gpu_count, 1); id++) {
        const struct gpu *const gpu = &algorithm->gpus[id];

        if (gpu->line == 0) {
            return REFUSE(reader->source, algorithm->line, "there is no <gpu> with id=\"%u\"", id);
        }
        for (int buffer = BUFFER_INPUT; buffer <= BUFFER_OUTPUT; buffer++) {
            if (gpu->declared_chunks[buffer] != UNDECLARED_CHUNKS) {
                most_chunks = max32(most_chunks, gpu->declared_chunks[buffer]);
            }
        }
    }
    if (algorithm->loop_chunks == 0) {
        algorithm->loop_chunks = most_chunks;
    }
    return true;
}

static bool open_gpu(struct reader *reader, struct xml_element *element)
{
    static const char *const sizes[BUFFER_COUNT] = {"i_chunks", "o_chunks", "s_chunks"};
    struct algorithm *const algorithm = reader->algorithm;
    const uint32_t id = (uint32_t)xml_number(element, "id", 0, reader->gpu_room - 1);

    reader->gpu = &algorithm->gpus[id];
    if (!element->has_failed && reader->gpu->line != 0) {
        return REFUSE(reader->source, element->line, "GPU %u is already described in line %u", id,
                      reader->gpu->line);
    }
    algorithm->gpu_count = max32(algorithm->gpu_count, id + 1);
    reader->gpu->line = element->line;
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        reader->gpu->declared_chunks[buffer] =
            (uint32_t)xml_number_or(element, sizes[buffer], 0, MOST_BUFFER_CHUNKS,
                                    buffer == BUFFER_SCRATCH ? 0 : UNDECLARED_CHUNKS);
    }
    return !element->has_failed;
}

/* Moves the blocks to their places. */
static bool close_gpu(struct reader *reader)
{
    struct gpu *const gpu = reader->gpu;

    gpu->blocks = calloc(reader->blocks.count + 1, sizeof *gpu->blocks);
    if (!gpu->blocks) {
        return lacks_memory(reader);
    }
    gpu->block_count = (uint32_t)reader->blocks.count;
    for (uint32_t index = 0; index < gpu->block_count; index++) {
        struct numbered_block *const read = &reader->blocks.items[index];

        if (read->id >= gpu->block_count) {
            return REFUSE(reader->source, read->block.line,
                          "<tb> has id=\"%u\", but the ids of this GPU's thread blocks must run "
                          "from 0 to %u with no gap",
                          read->id, gpu->block_count - 1);
        }
        if (gpu->blocks[read->id].line != 0) {
            return REFUSE(reader->source, read->block.line,
                          "thread block %u is already described in line %u", read->id,
                          gpu->blocks[read->id].line);
        }
        gpu->blocks[read->id] = read->block;
        read->block.steps = NULL;
    }
    reader->blocks.count = 0;
    return true;
}

static int32_t read_signed(struct xml_element *element, const char *name, int32_t usual)
{
    return (int32_t)xml_number_or(element, name, INT32_MIN, INT32_MAX, usual);
}

static bool open_block(struct reader *reader, struct xml_element *element)
{
    struct numbered_block read = {.block.line = element->line};

    read.id = (uint32_t)xml_number(element, "id", 0, INT32_MAX);
    read.block.send_peer = read_signed(element, "send", NO_PEER);
    read.block.receive_peer = read_signed(element, "recv", NO_PEER);

    /* Early files give a block without peers no channel. */
    const bool is_local = read.block.send_peer == NO_PEER && read.block.receive_peer == NO_PEER;
    const int64_t channel = xml_number_or(element, "chan", is_local ? -1 : 0, INT32_MAX - 1, 0);

    read.block.channel = channel < 0 ? 0 : (uint32_t)channel;
    if (channel < 0) {
        element->unloadable_form = "chan=\"-1\"";
    }
    return !element->has_failed && (ARRAY_ADD(&reader->blocks, read) || lacks_memory(reader));
}

static bool close_block(struct reader *reader)
{
    struct thread_block *const block = &reader->blocks.items[reader->blocks.count - 1].block;
    const size_t bytes = reader->steps.count * sizeof *block->steps;

    if (bytes == 0) {
        return true;
    }
    block->steps = malloc(bytes);
    if (!block->steps) {
        return lacks_memory(reader);
    }
    memcpy(block->steps, reader->steps.items, bytes);
    block->step_count = (uint32_t)reader->steps.count;
    reader->steps.count = 0;
    return true;
}

static enum action read_action(struct xml_element *element)
{
    const char *names[ACTION_COUNT];

    for (int action = 0; action < ACTION_COUNT; action++) {
        names[action] = action_traits[action].name;
    }
    return xml_choice(element, "type", names, ACTION_COUNT);
}

/* An operand that is not used may hold anything. */
static struct chunk_place read_operand(struct xml_element *element, const char *buffer,
                                       const char *offset, bool is_used)
{
    struct chunk_place place = {BUFFER_INPUT, -1};

    if (is_used) {
        place.buffer = xml_choice(element, buffer, chunk_buffer_letters, BUFFER_COUNT);
        place.offset = (int32_t)xml_number(element, offset, INT32_MIN, INT32_MAX);
        return place;
    }
    const char *const letter = xml_attribute(element, buffer);

    if (letter && (strlen(letter) != 1 || !strchr("ios", letter[0]))) {
        element->unloadable_form = "a buffer other than i, o and s, even where it is not used";
    }
    return place;
}

static bool check_step_number(struct reader *reader, struct xml_element *element)
{
    const int32_t position = (int32_t)reader->steps.count;
    const int32_t number = read_signed(element, "s", position);

    if (element->has_failed || number == position || reader->has_misnumbered_step) {
        return !element->has_failed;
    }
    reader->has_misnumbered_step = true;
    return source_note(reader->source, reader->algorithm, element->line,
                       "this step has s=\"%d\", but is step %d of its thread block. Like the "
                       "runtimes, cclosim numbers steps by counting, also for deps",
                       number, position);
}

static bool open_step(struct reader *reader, struct xml_element *element)
{
    struct block_step step = {.action = read_action(element), .line = element->line};
    const struct action_traits *const traits = &action_traits[step.action];
    const int32_t awaited_block = read_signed(element, "depid", NO_BLOCK);

    step.source = read_operand(element, "srcbuf", "srcoff", traits->reads_source);
    step.target = read_operand(element, "dstbuf", "dstoff", traits->writes_target);
    if (step.action != ACTION_NOP) {
        step.count = (uint32_t)xml_number_or(element, "cnt", 0, MOST_BUFFER_CHUNKS, 1);
    }
    step.awaited_block = awaited_block < 0 ? NO_BLOCK : awaited_block;
    step.awaited_step =
        awaited_block < 0 ? -1 : (int32_t)xml_number(element, "deps", INT32_MIN, INT32_MAX);
    step.publishes = xml_number_or(element, "hasdep", 0, 1, 0) && step.action != ACTION_NOP;
    return check_step_number(reader, element) &&
           (ARRAY_ADD(&reader->steps, step) || lacks_memory(reader));
}

/* Each lies within the one before. */
static const struct level {
    const char *name;
    bool (*open)(struct reader *reader, struct xml_element *element);
    bool (*close)(struct reader *reader);
    const char *needed_by_loaders[11];
} levels[] = {
    {"algo",
     open_algo,
     close_algo,
     {"name", "proto", "ngpus", "nchannels", "nchunksperloop", "coll", "inplace"}},
    {"gpu", open_gpu, close_gpu, {"id", "i_chunks", "o_chunks", "s_chunks"}},
    {"tb", open_block, close_block, {"id", "send", "recv", "chan"}},
    {"step",
     open_step,
     NULL,
     {"s", "type", "srcbuf", "srcoff", "dstbuf", "dstoff", "cnt", "depid", "deps", "hasdep"}},
};

/* The value that an absent attribute stands for may not be what a misspelt one was to give. */
static bool note_absent_attribute(struct reader *reader, const struct level *level,
                                  const struct xml_element *element)
{
    const char *const absent = xml_first_absent(element, level->needed_by_loaders);

    note_defect(&reader->algorithm->settings.absent_attribute, absent, element->line);

    /* <algo> has optional attributes, and those of other tools. */
    if (!absent || level == levels || reader->has_unknown_attribute) {
        return true;
    }
    const char *const unknown = xml_first_unknown(element, level->needed_by_loaders);

    reader->has_unknown_attribute = unknown != NULL;
    return !unknown || source_note(reader->source, reader->algorithm, element->line,
                                   "<%s> lacks the attribute %s, and has %.40s, which is ignored. "
                                   "Is it misspelt?",
                                   level->name, absent, unknown);
}

static bool open_element(struct reader *reader, struct xml_element *element)
{
    if (reader->depth == ARRAY_LENGTH(levels)) {
        return REFUSE(reader->source, element->line,
                      "found <%.40s> within a <step>, which holds nothing: is a / missing?",
                      element->name);
    }
    const struct level *const level = &levels[reader->depth++];

    if (strcmp(element->name, level->name) != 0) {
        return REFUSE(reader->source, element->line,
                      "found <%.40s> where an MSCCL algorithm has <%s>", element->name,
                      level->name);
    }
    const bool ok = level->open(reader, element) && note_absent_attribute(reader, level, element);

    note_defect(&reader->algorithm->settings.unloadable_form, element->unloadable_form,
                element->line);
    return ok;
}

static void stop(struct reader *reader)
{
    reader->has_failed = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct reader *const reader = context;
    struct xml_element element = {reader->source, name, attributes, .line = current_line(reader)};

    if (!reader->has_failed && !open_element(reader, &element)) {
        stop(reader);
    }
}

static void on_end(void *context, const char *name)
{
    struct reader *const reader = context;

    (void)name;
    if (reader->has_failed) {
        return;
    }
    const struct level *const level = &levels[--reader->depth];

    if (level->close && !level->close(reader)) {
        stop(reader);
    }
}

/* Entities can be declared only there, so none is ever expanded or fetched. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset)
{
    struct reader *const reader = context;

    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    source_complain(reader->source, current_line(reader),
                    "a DOCTYPE is refused, because its entities could expand without bound. "
                    "MSCCL's files have none");
    stop(reader);
}

static bool parse(struct reader *reader)
{
    const struct algorithm_source *const source = reader->source;

    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(reader->parser, on_doctype);
    if (XML_Parse(reader->parser, source->text, (int)source->length, XML_TRUE) == XML_STATUS_OK ||
        reader->has_failed) {
        return !reader->has_failed;
    }
    const enum XML_Error cause = XML_GetErrorCode(reader->parser);

    if (cause == XML_ERROR_NO_MEMORY) {
        return lacks_memory(reader);
    }
    if (cause == XML_ERROR_NO_ELEMENTS && reader->depth > 0) {
        return REFUSE(source, current_line(reader), "broken XML: the file ends within <%s>",
                      levels[reader->depth - 1].name);
    }
    return REFUSE(source, current_line(reader), "broken XML: %s", XML_ErrorString(cause));
}

bool source_read_xml(const struct algorithm_source *source, struct algorithm *algorithm)
{
    /* Not what the file declares: UTF-16 has been converted, and editors leave that line stale. */
    const char *const encoding = xml_is_utf8(source->text, source->length) ? "UTF-8" : "ISO-8859-1";
    struct reader reader = {source, algorithm, .parser = XML_ParserCreate(encoding)};

    if (!reader.parser) {
        return REFUSE(source, 1, "out of memory");
    }
    const bool ok = parse(&reader);

    if (ok) {
        const struct file_defect form = find_unloadable_form(source->text);

        note_defect(&algorithm->settings.unloadable_form, form.what, form.line);
    }
    for (size_t index = 0; index < reader.blocks.count; index++) {
        free(reader.blocks.items[index].block.steps);
    }
    free(reader.blocks.items);
    free(reader.steps.items);
    XML_ParserFree(reader.parser);
    return ok;
}
