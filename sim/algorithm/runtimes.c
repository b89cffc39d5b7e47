#include "sim/algorithm/runtimes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sim/algorithm/names.h"

enum {
    MOST_CHANNELS = 128, /* of any runtime */
    MOST_ELEMENTS =
        4095, /* that a loader keeps: the algo, every gpu, and its own blocks and steps */
    WARP_THREADS = 32,
};

const char *const gpu_runtime_names[RUNTIME_COUNT + 1] = {"msccl", "rccl", "azure", NULL};

static const struct runtime_limits {
    uint32_t steps;
    uint32_t blocks;
    uint32_t channels;
} runtime_limits[RUNTIME_COUNT] = {
    [RUNTIME_MSCCL] = {256, 216, 32},
    [RUNTIME_RCCL] = {64, 64, MOST_CHANNELS},
    [RUNTIME_AZURE] = {64, 1024, 32},
};

/* How many messages a connection holds, by default. */
static const uint32_t fifo_depths[GPU_PROTOCOL_COUNT] = {2, 8, 8};

enum cause {
    CAUSE_FORM,
    CAUSE_ATTRIBUTE,
    CAUSE_COLLECTIVE,
    CAUSE_SETTINGS,
    CAUSE_NAME,
    CAUSE_SIZES,
    CAUSE_BLOCKS,
    CAUSE_ELEMENTS,
    CAUSE_CHANNEL,
    CAUSE_CROWDED_CHANNEL,
    CAUSE_STEPS,
    CAUSE_COUNT,
    CAUSE_LAST_DEPENDENCY,
    CAUSE_UNDECLARED_CHANNEL, /* from here on they are misreadings */
    CAUSE_CHANNEL_COUNT,
    CAUSE_NO_BYTES,
    CAUSE_OFFSET,
    CAUSE_AWAITED_BLOCK,
    CAUSE_IDLE_NOP,
    CAUSE_FUSION,
    CAUSE_FIFO,
};

/* Of one runtime. */
struct review {
    const struct algorithm *algorithm;
    enum gpu_runtime runtime;
    struct objections *objections;
    uint32_t known_causes;
    bool lacks_memory;
};

static enum objection_kind kind_of(enum cause cause)
{
    if (cause == CAUSE_FIFO) {
        return OBJECTION_SHALLOW_FIFO;
    }
    return cause < CAUSE_UNDECLARED_CHANNEL ? OBJECTION_REFUSAL : OBJECTION_MISREADING;
}

static void object(struct review *review, enum cause cause, uint32_t line, const char *format, ...)
    PRINTF_LIKE(4);

static void object(struct review *review, enum cause cause, uint32_t line, const char *format, ...)
{
    struct objections *const objections = review->objections;
    va_list arguments;

    if (review->known_causes & 1U << cause) {
        return;
    }
    struct objection objection = {kind_of(cause), 1U << review->runtime, .line = line};

    review->known_causes |= 1U << cause;
    objections->unfit_runtimes |= cause == CAUSE_FIFO ? 0 : objection.runtimes;
    va_start(arguments, format);
    vsnprintf(objection.text, sizeof objection.text, format, arguments);
    va_end(arguments);
    for (size_t index = 0; index < objections->list.count; index++) {
        struct objection *const known = &objections->list.items[index];

        if (known->line == line && strcmp(known->text, objection.text) == 0) {
            known->runtimes |= objection.runtimes;
            return;
        }
    }
    review->lacks_memory |= !ARRAY_ADD(&objections->list, objection);
}

static void review_collective(struct review *review)
{
    const struct algorithm *const algorithm = review->algorithm;
    const enum operation operation = algorithm->operation;
    const bool is_later = review->runtime != RUNTIME_MSCCL;
    const char *const name = coll_name(operation, algorithm->settings.has_later_spelling);

    if (strcmp(name, coll_name(operation, is_later)) != 0) {
        object(review, CAUSE_COLLECTIVE, algorithm->line, "coll=\"%s\" must be spelt \"%s\"", name,
               coll_name(operation, is_later));
    } else if (is_later ? operation == OP_NOP : operation == OP_GATHER || operation == OP_SCATTER) {
        object(review, CAUSE_COLLECTIVE, algorithm->line, "coll=\"%s\" is unknown", name);
    } else if (!is_later && operation == OP_ALLTOALL && algorithm->is_in_place) {
        object(review, CAUSE_COLLECTIVE, algorithm->line, "an alltoall cannot be in place");
    }
}

static void review_heading(struct review *review)
{
    const struct algorithm *const algorithm = review->algorithm;
    const struct runtime_settings *const settings = &algorithm->settings;
    const bool is_later = review->runtime != RUNTIME_MSCCL;
    struct file_defect absent = settings->absent_attribute;

    if (!absent.what && is_later) {
        absent = settings->absent_later_attribute;
    }
    if (absent.what) {
        object(review, CAUSE_ATTRIBUTE, absent.line, "the attribute %s is missing", absent.what);
    }
    if (!is_later && settings->least_bytes > settings->most_bytes) {
        object(review, CAUSE_SETTINGS, algorithm->line, "minBytes is above maxBytes");
    }
    if (!is_later && settings->most_bytes == 0) {
        object(review, CAUSE_NO_BYTES, algorithm->line,
               "maxBytes=\"0\" fits no call there, and means no bound only to the others");
    }
    if (!is_later && settings->thread_count % WARP_THREADS != 0) {
        object(review, CAUSE_SETTINGS, algorithm->line, "nthreads is no multiple of %d",
               WARP_THREADS);
    }
    if (settings->channel_count > runtime_limits[review->runtime].channels) {
        object(review, CAUSE_CHANNEL_COUNT, algorithm->line,
               "nchannels=\"%u\" is past the limit of %u", settings->channel_count,
               runtime_limits[review->runtime].channels);
    }
    if (settings->unloadable_form.what) {
        object(review, CAUSE_FORM, settings->unloadable_form.line, "their parser does not take %s",
               settings->unloadable_form.what);
    }
    if (algorithm->name && strlen(algorithm->name) > RUNTIME_MOST_NAME_BYTES) {
        object(review, CAUSE_NAME, algorithm->line, "the name is longer than %d bytes",
               RUNTIME_MOST_NAME_BYTES);
    }
    review_collective(review);
}

bool is_fused_wrongly(const struct block_step *first, const struct block_step *second)
{
    return first->action == ACTION_REDUCE && second->action == ACTION_REDUCE && !first->publishes &&
           second->awaited_block == NO_BLOCK && first->source.buffer == second->source.buffer &&
           first->target.buffer == second->target.buffer &&
           first->target.offset == second->target.offset && first->count != second->count;
}

static void review_step(struct review *review, const struct block_step *step,
                        const struct block_step *previous)
{
    const struct action_traits *const traits = &action_traits[step->action];
    const bool is_nop = step->action == ACTION_NOP;

    if (!is_nop && step->count > RUNTIME_MOST_COUNT) {
        object(review, CAUSE_COUNT, step->line, "a step has cnt=\"%u\", and the limit is %d",
               step->count, RUNTIME_MOST_COUNT);
    }
    if ((traits->reads_source && step->source.offset > INT16_MAX) ||
        (traits->writes_target && step->target.offset > INT16_MAX)) {
        object(review, CAUSE_OFFSET, step->line, "an offset above %d does not fit in 16 bits",
               INT16_MAX);
    }
    if (step->awaited_block > INT8_MAX) {
        object(review, CAUSE_AWAITED_BLOCK, step->line, "a depid above %d does not fit in 8 bits",
               INT8_MAX);
    }
    if (is_nop && step->awaited_block == NO_BLOCK) {
        object(review, CAUSE_IDLE_NOP, step->line,
               "a nop without a dependency is not counted, so later steps publish other numbers");
    }
    if (previous && previous->action == ACTION_NOP && previous->awaited_block != NO_BLOCK &&
        !is_nop && step->awaited_block == NO_BLOCK) {
        object(review, CAUSE_LAST_DEPENDENCY, step->line,
               "the step after a nop must have a dependency too");
    }
    if (previous && is_fused_wrongly(previous, step)) {
        object(review, CAUSE_FUSION, step->line,
               "two re steps into one chunk are fused, although their cnt differs");
    }
}

static void review_block(struct review *review, const struct thread_block *block)
{
    const struct runtime_limits *const limits = &runtime_limits[review->runtime];
    const uint32_t channel_count = review->algorithm->settings.channel_count;

    if (block->step_count > limits->steps) {
        object(review, CAUSE_STEPS, block->line, "a thread block has %u steps, and the limit is %u",
               block->step_count, limits->steps);
    }
    if (block->channel >= limits->channels) {
        object(review, CAUSE_CHANNEL, block->line, "chan=\"%u\" is past the limit of %u channels",
               block->channel, limits->channels);
    } else if (block->channel >= channel_count && channel_count > 0) {
        object(review, CAUSE_UNDECLARED_CHANNEL, block->line,
               "chan=\"%u\" is not set up, with nchannels=\"%u\"", block->channel, channel_count);
    }
    for (uint32_t position = 0; position < block->step_count; position++) {
        review_step(review, &block->steps[position],
                    position > 0 ? &block->steps[position - 1] : NULL);
    }
}

static void review_channels(struct review *review, const struct gpu *gpu)
{
    uint32_t senders[MOST_CHANNELS] = {0};
    uint32_t receivers[MOST_CHANNELS] = {0};

    for (uint32_t id = 0; id < gpu->block_count; id++) {
        const struct thread_block *const block = &gpu->blocks[id];

        if (block->channel >= MOST_CHANNELS) {
            continue;
        }
        senders[block->channel] += block->send_peer != NO_PEER;
        receivers[block->channel] += block->receive_peer != NO_PEER;
        if (max32(senders[block->channel], receivers[block->channel]) >
            RUNTIME_MOST_BLOCKS_PER_CHANNEL) {
            object(review, CAUSE_CROWDED_CHANNEL, block->line,
                   "more than %d thread blocks of a GPU send, or receive, on channel %u",
                   RUNTIME_MOST_BLOCKS_PER_CHANNEL, block->channel);
        }
    }
}

static void review_sizes(struct review *review, uint32_t id)
{
    const struct algorithm *const algorithm = review->algorithm;
    const struct gpu *const gpu = &algorithm->gpus[id];
    const bool is_share[BUFFER_SCRATCH] = {algorithm->operation == OP_ALLGATHER,
                                           algorithm->operation == OP_REDUCE_SCATTER};

    for (int buffer = BUFFER_INPUT; buffer <= BUFFER_OUTPUT; buffer++) {
        const uint32_t declared = gpu->declared_chunks[buffer];
        const uint32_t due = algorithm->loop_chunks / (is_share[buffer] ? algorithm->gpu_count : 1);

        if (declared != 0 && declared != due) {
            object(review, CAUSE_SIZES, gpu->line, "%s_chunks=\"%u\" must be 0 or %u",
                   chunk_buffer_letters[buffer], declared, due);
        }
    }
}

static void review_gpu(struct review *review, uint32_t id)
{
    const struct gpu *const gpu = &review->algorithm->gpus[id];
    const uint32_t most_blocks = runtime_limits[review->runtime].blocks;
    uint32_t elements = 1 + review->algorithm->gpu_count + gpu->block_count;

    if (review->runtime == RUNTIME_MSCCL) {
        review_sizes(review, id);
    }
    if (gpu->block_count > most_blocks) {
        object(review, CAUSE_BLOCKS, gpu->line, "GPU %u has %u thread blocks, and the limit is %u",
               id, gpu->block_count, most_blocks);
    }
    for (uint32_t block = 0; block < gpu->block_count; block++) {
        review_block(review, &gpu->blocks[block]);
        elements += gpu->blocks[block].step_count;
    }
    if (elements > MOST_ELEMENTS) {
        object(review, CAUSE_ELEMENTS, gpu->line,
               "GPU %u has to load %u XML elements, and the limit is %d", id, elements,
               MOST_ELEMENTS);
    }
    review_channels(review, gpu);
}

bool find_objections(const struct algorithm *algorithm, uint32_t runtime_fifo_depth,
                     struct objections *objections)
{
    const enum gpu_protocol protocol = algorithm->settings.protocol;
    bool ok = true;

    *objections = (struct objections){0};
    for (enum gpu_runtime runtime = 0; ok && runtime < RUNTIME_COUNT; runtime++) {
        struct review review = {algorithm, runtime, .objections = objections};

        review_heading(&review);
        for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
            review_gpu(&review, id);
        }
        if (runtime_fifo_depth > fifo_depths[protocol]) {
            object(
                &review, CAUSE_FIFO, algorithm->line,
                "it needs room for %u chunks on a connection, and with proto=\"%s\" a FIFO holds "
                "%u messages, which is too few once each chunk fills a message",
                runtime_fifo_depth, gpu_protocol_names[protocol], fifo_depths[protocol]);
        }
        ok = !review.lacks_memory;
    }
    return ok;
}
