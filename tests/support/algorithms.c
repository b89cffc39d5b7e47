#include "tests/support/algorithms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/definition.h"
#include "sim/algorithm/write.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

static const struct chunk_place NOWHERE = {BUFFER_INPUT, -1};

/* The block that is being written. */
struct writer {
    struct algorithm *algorithm;
    struct algorithm_shape shape;
    uint32_t gpu;
    uint32_t channel;
    struct thread_block *block;
};

static struct writer begin(struct algorithm_shape shape, uint32_t chunks, uint32_t scratch)
{
    struct algorithm *const algorithm = calloc(1, sizeof *algorithm);

    assert_non_null(algorithm);
    *algorithm = (struct algorithm){
        .name = strdup("test"),
        .operation = shape.operation,
        .root = has_root(shape.operation) ? shape.root : 0,
        .loop_chunks = chunks,
        .is_in_place = shape.is_in_place || shape.operation == OP_BCAST,
        .settings.most_bytes = 1 << 20,
        .gpu_count = shape.gpus,
        .gpus = calloc(shape.gpus, sizeof *algorithm->gpus),
    };
    assert_non_null(algorithm->gpus);
    for (uint32_t gpu = 0; gpu < shape.gpus; gpu++) {
        uint32_t *const declared = algorithm->gpus[gpu].declared_chunks;

        for (enum chunk_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
            declared[buffer] = buffer == BUFFER_SCRATCH ? scratch : chunks;
            declared[buffer] = algorithm_chunks(algorithm, gpu, buffer);
        }
    }
    return (struct writer){.algorithm = algorithm, .shape = shape};
}

static int32_t add_block(struct writer *writer, int32_t send_peer, int32_t receive_peer)
{
    struct gpu *const gpu = &writer->algorithm->gpus[writer->gpu];
    struct thread_block *const blocks =
        reallocarray(gpu->blocks, gpu->block_count + 1, sizeof *blocks);

    assert_non_null(blocks);
    gpu->blocks = blocks;
    writer->block = &blocks[gpu->block_count];
    *writer->block = (struct thread_block){send_peer, receive_peer, .channel = writer->channel};
    return (int32_t)gpu->block_count++;
}

static struct block_step *add_step(struct writer *writer, enum action action,
                                   struct chunk_place source, struct chunk_place target)
{
    struct thread_block *const block = writer->block;
    struct block_step *const steps =
        reallocarray(block->steps, block->step_count + 1, sizeof *steps);

    assert_non_null(steps);
    block->steps = steps;
    steps[block->step_count] = (struct block_step){
        .action = action,
        .source = action_traits[action].reads_source ? source : NOWHERE,
        .target = action_traits[action].writes_target ? target : NOWHERE,
        .count = action == ACTION_NOP ? 0 : writer->shape.count,
        .awaited_block = NO_BLOCK,
        .awaited_step = -1,
    };
    return &steps[block->step_count++];
}

static void await(struct block_step *step, int32_t block, int32_t position)
{
    step->awaited_block = block;
    step->awaited_step = position;
}

/* This channel's part of a GPU's share of a buffer. A buffer that is one share has only share 0. */
static struct chunk_place part(const struct writer *writer, enum chunk_buffer buffer,
                               uint32_t share)
{
    const struct algorithm_shape *const shape = &writer->shape;
    const uint32_t share_chunks = shape->channels * shape->count;
    const bool is_one_share =
        algorithm_chunks(writer->algorithm, writer->gpu, buffer) == share_chunks;

    return (struct chunk_place){buffer, (int32_t)((is_one_share ? 0 : share) * share_chunks +
                                                  writer->channel * shape->count)};
}

/* From a share of the input to the same of the output. */
static struct block_step *add_share_step(struct writer *writer, enum action action, uint32_t share)
{
    return add_step(writer, action, part(writer, BUFFER_INPUT, share),
                    part(writer, BUFFER_OUTPUT, share));
}

static void write_ring(struct writer *writer)
{
    const enum operation operation = writer->shape.operation;
    const uint32_t gpus = writer->shape.gpus;
    const uint32_t self = writer->gpu;

    for (uint32_t back = 1; operation != OP_ALLGATHER && back < gpus; back++) {
        add_share_step(writer, back == 1 ? ACTION_SEND : ACTION_RECEIVE_REDUCE_SEND,
                       (self + gpus - back) % gpus);
    }
    if (operation == OP_REDUCE_SCATTER) {
        add_share_step(writer, ACTION_RECEIVE_REDUCE_COPY, self);
        return;
    }
    if (operation == OP_ALLGATHER && !writer->shape.is_in_place) {
        add_share_step(writer, ACTION_COPY, self);
    }
    add_share_step(writer,
                   operation == OP_ALLGATHER ? ACTION_SEND : ACTION_RECEIVE_REDUCE_COPY_SEND, self);
    for (uint32_t back = 1; back < gpus; back++) {
        add_share_step(writer, back + 1 < gpus ? ACTION_RECEIVE_COPY_SEND : ACTION_RECEIVE,
                       (self + gpus - back) % gpus);
    }
}

static void write_open_ring(struct writer *writer)
{
    const bool sums = writer->shape.operation == OP_REDUCE;
    const uint32_t gpus = writer->shape.gpus;
    const uint32_t place = (writer->gpu + gpus - writer->shape.root - sums) % gpus;
    enum action action = sums ? ACTION_RECEIVE_REDUCE_SEND : ACTION_RECEIVE_COPY_SEND;

    if (place + 1 == gpus) {
        action = sums ? ACTION_RECEIVE_REDUCE_COPY : ACTION_RECEIVE;
    }
    add_share_step(writer, place == 0 ? ACTION_SEND : action, 0);
}

static struct writer begin_generated(struct algorithm_shape shape, bool has_scratch)
{
    const uint32_t share = shape.channels * shape.count;
    const bool has_shares = shape.operation != OP_REDUCE && shape.operation != OP_BCAST;

    return begin(shape, has_shares ? shape.gpus * share : share,
                 has_scratch ? shape.gpus * share : 0);
}

struct algorithm *ring_algorithm(struct algorithm_shape shape)
{
    struct writer writer = begin_generated(shape, false);

    for (writer.gpu = 0; writer.gpu < shape.gpus; writer.gpu++) {
        for (writer.channel = 0; writer.channel < shape.channels; writer.channel++) {
            add_block(&writer, (int32_t)((writer.gpu + 1) % shape.gpus),
                      (int32_t)((writer.gpu + shape.gpus - 1) % shape.gpus));
            (has_root(shape.operation) ? write_open_ring : write_ring)(&writer);
        }
    }
    return writer.algorithm;
}

static bool flows(const struct algorithm_shape *shape, uint32_t from, uint32_t to)
{
    return !has_root(shape->operation) ||
           shape->root == (spreads_from_root(shape->operation) ? from : to);
}

/* Peers' blocks come just before this one. Each has published the receive that it ends with so far.
 */
static void write_own_share(struct writer *writer, int32_t own_block)
{
    const uint32_t self = writer->gpu;
    const bool sums = has_reduction(writer->shape.operation);
    const int32_t receive_position = !has_root(writer->shape.operation);
    int32_t peer_block = own_block - (int32_t)writer->shape.gpus + 1;

    if (!writer->algorithm->is_in_place) {
        add_share_step(writer, ACTION_COPY, self);
    }
    for (uint32_t peer = 1; sums && peer + 1 < writer->shape.gpus; peer++) {
        await(add_step(writer, ACTION_NOP, NOWHERE, NOWHERE), peer_block++, receive_position);
    }
    for (uint32_t distance = 1; sums && distance < writer->shape.gpus; distance++) {
        struct block_step *const step =
            add_step(writer, ACTION_REDUCE,
                     part(writer, BUFFER_SCRATCH, (self + distance) % writer->shape.gpus),
                     part(writer, BUFFER_OUTPUT, self));

        if (distance == 1) {
            await(step, peer_block, receive_position);
        }
        step->publishes =
            distance + 1 == writer->shape.gpus && writer->shape.operation == OP_ALLREDUCE;
    }
}

static void write_pair(struct writer *writer, uint32_t peer, int32_t own_block)
{
    const struct algorithm_shape *const shape = &writer->shape;
    const bool sums = has_reduction(shape->operation);

    if (flows(shape, writer->gpu, peer)) {
        add_share_step(writer, ACTION_SEND, peer);
    }
    if (flows(shape, peer, writer->gpu)) {
        add_step(writer, ACTION_RECEIVE, NOWHERE,
                 part(writer, sums ? BUFFER_SCRATCH : BUFFER_OUTPUT, peer))
            ->publishes = sums;
    }
    if (shape->operation == OP_ALLREDUCE) {
        await(add_step(writer, ACTION_SEND, part(writer, BUFFER_OUTPUT, writer->gpu), NOWHERE),
              own_block, 2 * (int32_t)shape->gpus - 4 + !shape->is_in_place);
        add_share_step(writer, ACTION_RECEIVE, peer);
    }
}

struct algorithm *all_pairs_algorithm(struct algorithm_shape shape)
{
    struct writer writer = begin_generated(shape, has_reduction(shape.operation));

    for (writer.gpu = 0; writer.gpu < shape.gpus; writer.gpu++) {
        for (writer.channel = 0; writer.channel < shape.channels; writer.channel++) {
            const int32_t own_block = (int32_t)((writer.channel + 1) * shape.gpus - 1);

            for (uint32_t distance = 1; distance < shape.gpus; distance++) {
                const uint32_t peer = (writer.gpu + distance) % shape.gpus;

                add_block(&writer, (int32_t)peer, (int32_t)peer);
                write_pair(&writer, peer, own_block);
            }
            add_block(&writer, NO_PEER, NO_PEER);
            if (flows(&shape, writer.gpu, writer.gpu)) {
                write_own_share(&writer, own_block);
            }
        }
    }
    return writer.algorithm;
}

/* Reads the number after `mark`, if that comes next. */
static int32_t take_marked(char **text, char mark, int32_t usual)
{
    *text += strspn(*text, " ");
    return **text == mark ? (int32_t)strtol(*text + 1, text, 10) : usual;
}

static struct chunk_place take_place(char **text, bool is_used)
{
    static const char letters[] = "ios";

    if (!is_used) {
        return NOWHERE;
    }
    *text += strspn(*text, " ");
    const enum chunk_buffer buffer = (enum chunk_buffer)strcspn(letters, (char[]){**text, '\0'});

    assert_in_range(buffer, 0, BUFFER_COUNT - 1);
    return (struct chunk_place){buffer, take_marked(text, **text, 0)};
}

static void sketch_step(struct writer *writer, char *text)
{
    enum action action = 0;

    text += strspn(text, " ");
    const size_t length = strcspn(text, " ");

    while (action < ACTION_NOP && (strlen(action_traits[action].name) != length ||
                                   strncmp(text, action_traits[action].name, length) != 0)) {
        action++;
    }
    text += length;
    const struct chunk_place source = take_place(&text, action_traits[action].reads_source);
    const struct chunk_place target = take_place(&text, action_traits[action].writes_target);
    struct block_step *const step = add_step(writer, action, source, target);

    step->count = (uint32_t)take_marked(&text, '*', action != ACTION_NOP);
    step->awaited_block = take_marked(&text, '^', NO_BLOCK);
    step->awaited_step = take_marked(&text, '.', -1);
    step->publishes = *text == '!' || strcmp(text, " !") == 0;
    assert_string_equal(text + strspn(text, " !"), "");
}

struct algorithm *sketch_algorithm(struct algorithm_shape shape, uint32_t chunks,
                                   const char *sketch)
{
    struct writer writer = begin(shape, chunks, 4);
    char *const copy = strdup(sketch);
    char *blocks_left = NULL;

    for (char *text = strtok_r(copy, ";", &blocks_left); text;
         text = strtok_r(NULL, ";", &blocks_left)) {
        char *steps_left = NULL;

        writer.gpu = (uint32_t)strtol(text, &text, 10);
        const int32_t send_peer = take_marked(&text, '>', NO_PEER);
        const int32_t receive_peer = take_marked(&text, '<', NO_PEER);

        writer.channel = (uint32_t)take_marked(&text, '@', 0);
        assert_true(*text == ':' && writer.gpu < shape.gpus);
        add_block(&writer, send_peer, receive_peer);
        for (char *step = strtok_r(text + 1, ",", &steps_left); step;
             step = strtok_r(NULL, ",", &steps_left)) {
            sketch_step(&writer, step);
        }
    }
    free(copy);
    return writer.algorithm;
}

char *algorithm_to_xml(const struct algorithm *algorithm)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);

    assert_non_null(out);
    algorithm_write_xml(algorithm, out);
    assert_int_equal(fclose(out), 0);
    return text;
}

const char *save_algorithm(const char *name, struct algorithm *algorithm)
{
    char *const text = algorithm_to_xml(algorithm);
    const char *const path = scratch_text(name, text);

    free(text);
    algorithm_destroy(algorithm);
    return path;
}
