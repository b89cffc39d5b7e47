/* Reads which addresses each rank starts with and must end with, and checks the maps against it. */
#include <stdlib.h>

#include "core/text.h"
#include "sim/algorithm/limits.h"
#include "sim/algorithm/names.h"
#include "sim/algorithm/solver/solver_collective.h"

struct reader {
    const struct json_file *file;
    const struct json_value *object;
    uint32_t division; /* instance.chunks: how many addresses each of the collective's stands for */
    struct solver_collective collective;
};

static bool refuse_collective(const struct reader *reader)
{
    const struct json_value *const name = json_find(reader->file, reader->object, "name");

    return REFUSE(reader->file->source, reader->object->line,
                  "the chunks of the collective \"%.60s\" make none of " COLL_NAMES,
                  name && name->type == JSON_STRING ? json_text(&reader->file->tree, name) : "");
}

static const struct json_value *require_count(const struct json_file *file,
                                              const struct json_value *object, const char *key,
                                              uint32_t most)
{
    const struct json_value *const count = json_require(file, object, key, JSON_WHOLE);

    if (count && (count->number == 0 || count->number > most)) {
        source_complain(file->source, count->line, "\"%s\" is %u, but must be from 1 to %u", key,
                        count->number, most);
        return NULL;
    }
    return count;
}

static bool read_sizes(struct reader *reader)
{
    const struct json_file *const file = reader->file;
    const struct json_value *const root = json_root(&file->tree);

    reader->object = json_require(file, root, "collective", JSON_OBJECT);
    const struct json_value *const nodes = require_count(file, reader->object, "nodes", MOST_GPUS);
    const struct json_value *const instance =
        nodes ? json_require(file, root, "instance", JSON_OBJECT) : NULL;
    const struct json_value *const division =
        require_count(file, instance, "chunks", MOST_BUFFER_CHUNKS);

    if (!nodes || !division) {
        return false;
    }
    reader->division = division->number;
    reader->collective.rank_count = nodes->number;
    reader->collective.ranks = calloc(nodes->number, sizeof *reader->collective.ranks);
    return reader->collective.ranks || REFUSE(file->source, nodes->line, "out of memory");
}

static bool add_holders(struct reader *reader, const struct json_value *ranks,
                        enum chunk_buffer buffer, uint32_t address)
{
    const struct algorithm_source *const source = reader->file->source;
    const struct solver_collective *const collective = &reader->collective;

    FOR_EACH_ELEMENT (rank, ranks) {
        if (rank->type != JSON_WHOLE || rank->number >= collective->rank_count) {
            return REFUSE(source, rank->line, "\"pre\" and \"post\" must list ranks, 0 to %u",
                          collective->rank_count - 1);
        }
        if (!ARRAY_ADD(&collective->ranks[rank->number][buffer], address)) {
            return REFUSE(source, rank->line, "out of memory");
        }
    }
    return true;
}

static bool read_chunk(struct reader *reader, const struct json_value *chunk)
{
    const struct json_file *const file = reader->file;
    const struct json_value *const pre = json_require(file, chunk, "pre", JSON_ARRAY);
    const struct json_value *const post = json_require(file, chunk, "post", JSON_ARRAY);
    const struct json_value *const address = json_require(file, chunk, "addr", JSON_WHOLE);

    if (!pre || !post || !address) {
        return false;
    }
    if (((uint64_t)address->number + 1) * reader->division > MOST_HELD_CHUNKS) {
        return REFUSE(file->source, address->line,
                      "address %u, with instance.chunks %u, passes the limit of %s addresses",
                      address->number, reader->division, grouped(MOST_HELD_CHUNKS).text);
    }
    if (pre->number != 1) {
        return refuse_collective(reader);
    }
    return add_holders(reader, pre, BUFFER_INPUT, address->number) &&
           add_holders(reader, post, BUFFER_OUTPUT, address->number);
}

static bool read_chunks(struct reader *reader)
{
    const struct json_value *const chunks =
        json_require(reader->file, reader->object, "chunks", JSON_ARRAY);

    if (!chunks) {
        return false;
    }
    FOR_EACH_ELEMENT (chunk, chunks) {
        if (!read_chunk(reader, chunk)) {
            return false;
        }
    }
    return true;
}

static bool identify(struct reader *reader, struct algorithm *algorithm)
{
    const struct algorithm_source *const source = reader->file->source;
    const struct json_value *const name = json_find(reader->file, reader->object, "runtime_name");
    enum operation likeliest = source->hints.operation;

    if (name && name->type == JSON_STRING && !is_collective(likeliest)) {
        likeliest = coll_operation(json_text(&reader->file->tree, name));
    }
    algorithm->gpus = calloc(reader->collective.rank_count, sizeof *algorithm->gpus);
    if (!algorithm->gpus) {
        return REFUSE(source, reader->object->line, "out of memory");
    }
    algorithm->gpu_count = reader->collective.rank_count;
    if (!identify_collective(&reader->collective, likeliest, algorithm)) {
        return refuse_collective(reader);
    }
    const uint64_t loop_chunks = (uint64_t)algorithm->loop_chunks * reader->division;

    if (loop_chunks > MOST_BUFFER_CHUNKS) {
        return REFUSE(source, reader->object->line,
                      "with instance.chunks %u, a buffer has %s chunks, past the limit of %s",
                      reader->division, grouped(loop_chunks).text,
                      grouped(MOST_BUFFER_CHUNKS).text);
    }
    algorithm->loop_chunks = (uint32_t)loop_chunks;
    return true;
}

static bool read_addresses(const struct reader *reader, const struct json_value *list,
                           enum chunk_buffer buffer, struct gpu *gpu)
{
    uint32_t count = 0;

    gpu->addresses[buffer] = calloc(list->number + 1, sizeof(uint32_t));
    if (!gpu->addresses[buffer]) {
        return REFUSE(reader->file->source, list->line, "out of memory");
    }
    FOR_EACH_ELEMENT (address, list) {
        if (address->type != JSON_WHOLE) {
            return REFUSE(reader->file->source, address->line, "an address must be a whole number");
        }
        gpu->addresses[buffer][count++] = address->number;
    }
    qsort(gpu->addresses[buffer], count, sizeof(uint32_t), compare_addresses);
    gpu->declared_chunks[buffer] = count;
    gpu->line = list->line;
    return true;
}

static bool agrees_with_chunks(const struct reader *reader, uint32_t rank, enum chunk_buffer buffer,
                               const struct gpu *gpu)
{
    const address_list *const undivided = &reader->collective.ranks[rank][buffer];
    const uint32_t division = reader->division;
    bool agrees = gpu->declared_chunks[buffer] == undivided->count * division;

    for (uint32_t index = 0; agrees && index < gpu->declared_chunks[buffer]; index++) {
        agrees = gpu->addresses[buffer][index] ==
                 undivided->items[index / division] * division + index % division;
    }
    return agrees;
}

static bool read_map(const struct reader *reader, const char *key, enum chunk_buffer buffer,
                     struct algorithm *algorithm)
{
    const struct json_file *const file = reader->file;
    const struct json_value *const map =
        json_require(file, json_root(&file->tree), key, JSON_OBJECT);

    if (!map) {
        return false;
    }
    for (const struct json_value *name = map + 1; name < json_next(map);
         name = json_next(name + 1)) {
        uint64_t rank = 0;

        if (!parse_whole(json_text(&file->tree, name), &rank) || rank >= algorithm->gpu_count ||
            name[1].type != JSON_ARRAY || algorithm->gpus[rank].addresses[buffer]) {
            return REFUSE(file->source, name->line,
                          "\"%s\" must give each of its ranks, 0 to %u, one list of addresses", key,
                          algorithm->gpu_count - 1);
        }
        if (!read_addresses(reader, name + 1, buffer, &algorithm->gpus[rank])) {
            return false;
        }
    }
    for (uint32_t rank = 0; rank < algorithm->gpu_count; rank++) {
        if (!agrees_with_chunks(reader, rank, buffer, &algorithm->gpus[rank])) {
            return REFUSE(file->source, map->line,
                          "\"%s\" does not give rank %u the addresses that follow from the "
                          "collective's chunks, with instance.chunks %u",
                          key, rank, reader->division);
        }
    }
    return true;
}

bool read_solver_collective(const struct json_file *file, struct algorithm *algorithm)
{
    struct reader reader = {.file = file};
    const bool ok = read_sizes(&reader) && read_chunks(&reader) && identify(&reader, algorithm) &&
                    read_map(&reader, "input_map", BUFFER_INPUT, algorithm) &&
                    read_map(&reader, "output_map", BUFFER_OUTPUT, algorithm);

    for (uint32_t rank = 0; reader.collective.ranks && rank < reader.collective.rank_count;
         rank++) {
        free(reader.collective.ranks[rank][BUFFER_INPUT].items);
        free(reader.collective.ranks[rank][BUFFER_OUTPUT].items);
    }
    free(reader.collective.ranks);
    return ok;
}
