#include "model/algorithm/mapping.h"

#include <stdlib.h>

#include "core/array.h"
#include "core/util.h"
#include "model/algorithm/connections.h"

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *const a = left;
    const struct pair *const b = right;

    return a->receiver != b->receiver ? compare32(a->receiver, b->receiver)
                                      : compare32(a->sender, b->sender);
}

static struct pair pair_of(const struct connection *connection)
{
    return (struct pair){.receiver = connection->receiver, .sender = connection->sender};
}

static int compare_connections(const void *left, const void *right)
{
    const struct connection *const a = left;
    const struct connection *const b = right;
    const struct pair pairs[] = {pair_of(a), pair_of(b)};
    const int order = compare_pairs(&pairs[0], &pairs[1]);

    return order != 0 ? order : compare32(a->channel, b->channel);
}

const struct pair *mapping_pair(const struct mapping *mapping, uint32_t sender, uint32_t receiver)
{
    const struct pair key = {.receiver = receiver, .sender = sender};

    return bsearch(&key, mapping->pairs, mapping->pair_count, sizeof key, compare_pairs);
}

const struct connection *mapping_connection(const struct mapping *mapping, uint32_t sender,
                                            uint32_t receiver, uint32_t channel)
{
    const struct connection key = {.receiver = receiver, .sender = sender, .channel = channel};

    return bsearch(&key, mapping->connections, mapping->connection_count, sizeof key,
                   compare_connections);
}

/* Who writes what. */

static uint32_t scratch_end(struct chunk_place place, uint32_t count, bool is_used)
{
    return is_used && place.buffer == BUFFER_SCRATCH ? (uint32_t)place.offset + count : 0;
}

static uint32_t used_scratch_chunks(const struct gpu *gpu)
{
    uint32_t chunks = 0;

    for (uint32_t block = 0; block < gpu->block_count; block++) {
        for (uint32_t index = 0; index < gpu->blocks[block].step_count; index++) {
            const struct block_step *const step = &gpu->blocks[block].steps[index];
            const struct action_traits *const traits = &action_traits[step->action];

            chunks = max32(chunks, scratch_end(step->source, step->count, traits->reads_source));
            chunks = max32(chunks, scratch_end(step->target, step->count, traits->writes_target));
        }
    }
    return chunks;
}

/* NULL for a home that peers never write. */
static uint8_t *writers_of(const struct gpu_mapping *gpu, struct home home)
{
    if (home.region == REGION_INPUT_COPY) {
        return NULL;
    }
    return &(home.region == REGION_OUTPUT ? gpu->output_writers : gpu->scratch_writers)[home.chunk];
}

/* A call of bcast has one buffer, whatever the algorithm thinks. */
static bool keeps_bcast_buffer(const struct algorithm *algorithm, const struct block_step *step)
{
    return algorithm->operation == OP_BCAST && step->action == ACTION_COPY &&
           step->source.buffer == BUFFER_INPUT && step->source.offset == step->target.offset;
}

static void count_writer(struct mapping *mapping, uint32_t id, const struct block_step *step)
{
    struct gpu_mapping *const gpu = &mapping->gpus[id];

    for (uint32_t chunk = 0; action_traits[step->action].writes_target && chunk < step->count;
         chunk++) {
        const struct home home = home_of(mapping->algorithm, id, place_after(step->target, chunk));
        uint8_t *const writers = writers_of(gpu, home);

        gpu->changes_output |=
            home.region == REGION_OUTPUT && !keeps_bcast_buffer(mapping->algorithm, step);
        if (writers && *writers < 2) {
            ++*writers;
        }
    }
}

static bool survey_block(struct mapping *mapping, uint32_t id, uint32_t index)
{
    const struct thread_block *const block = &mapping->algorithm->gpus[id].blocks[index];
    struct step_mapping *const steps = calloc(block->step_count + 1, sizeof *steps);

    mapping->gpus[id].blocks[index].steps = steps;
    for (uint32_t position = 0; position < block->step_count; position++) {
        count_writer(mapping, id, &block->steps[position]);
    }
    return steps != NULL;
}

static bool survey_gpu(struct mapping *mapping, uint32_t id)
{
    const struct algorithm *const algorithm = mapping->algorithm;
    const uint32_t block_count = algorithm->gpus[id].block_count;
    struct gpu_mapping *const gpu = &mapping->gpus[id];

    gpu->scratch_chunks = used_scratch_chunks(&algorithm->gpus[id]);
    gpu->blocks = calloc(block_count + 1, sizeof *gpu->blocks);
    gpu->output_writers = calloc(algorithm_chunks(algorithm, id, BUFFER_OUTPUT) + 1, 1);
    gpu->scratch_writers = calloc(gpu->scratch_chunks + 1, 1);
    bool ok = gpu->blocks && gpu->output_writers && gpu->scratch_writers;

    for (uint32_t block = 0; ok && block < block_count; block++) {
        ok = survey_block(mapping, id, block);
    }
    return ok;
}

/* Where messages land. */

static bool can_land_at_home(const struct mapping *mapping, uint32_t id,
                             const struct block_step *receive)
{
    if (action_traits[receive->action].reads_source) {
        return false;
    }
    const struct home first = home_of(mapping->algorithm, id, receive->target);

    for (uint32_t chunk = 0; chunk < receive->count; chunk++) {
        const struct home home =
            home_of(mapping->algorithm, id, place_after(receive->target, chunk));
        const uint8_t *const writers = writers_of(&mapping->gpus[id], home);

        if (home.region != first.region || !writers || *writers != 1) {
            return false;
        }
    }
    return true;
}

/* For a connection with one block at each end. Returns the regions used. */
static uint32_t choose_landings(struct mapping *mapping, const struct connection_end *from,
                                const struct connection_end *to)
{
    struct step_mapping *const sends = mapping->gpus[from->sender].blocks[from->id].steps;
    struct step_mapping *const receives = mapping->gpus[to->receiver].blocks[to->id].steps;
    const struct block_step *const steps = to->block->steps;
    uint32_t receive = next_transfer(to, 0);
    uint32_t regions = 0;
    bool are_in_step = true;

    for (uint32_t send = next_transfer(from, 0); is_transfer(from, send);
         send = next_transfer(from, send + 1)) {
        are_in_step &=
            is_transfer(to, receive) && steps[receive].count == from->block->steps[send].count;
        if (are_in_step && can_land_at_home(mapping, to->receiver, &steps[receive])) {
            sends[send].landing = home_of(mapping->algorithm, to->receiver, steps[receive].target);
            receives[receive].receives_at_home = true;
        }
        regions |= 1U << sends[send].landing.region;
        receive = next_transfer(to, receive + 1);
    }
    return regions;
}

/* Pairs come in order, so this is the latest one or a new one. */
static struct pair *join_pair(struct mapping *mapping, const struct connection *connection)
{
    const struct pair key = pair_of(connection);
    struct pair *const next = &mapping->pairs[mapping->pair_count];
    struct gpu_mapping *const receiver = &mapping->gpus[key.receiver];

    if (mapping->pair_count > 0 && compare_pairs(next - 1, &key) == 0) {
        return next - 1;
    }
    mapping->pair_count++;
    *next = key;
    next->outbound = mapping->gpus[key.sender].outbound_pair_count++;
    if (receiver->inbound_pair_count++ == 0) {
        receiver->inbound_pairs = next;
    }
    return next;
}

static uint64_t transferred_chunks(const struct connection_end *end)
{
    uint64_t chunks = 0;

    for (uint32_t position = next_transfer(end, 0); is_transfer(end, position);
         position = next_transfer(end, position + 1)) {
        chunks += end->block->steps[position].count;
    }
    return chunks;
}

/* Takes all ends of one connection. A right algorithm has one of each kind. */
static void connect_ends(struct mapping *mapping, const struct connection_end *ends, size_t count)
{
    struct connection *const connection = &mapping->connections[mapping->connection_count++];
    struct gpu_mapping *const sender = &mapping->gpus[ends->sender];
    struct gpu_mapping *const receiver = &mapping->gpus[ends->receiver];
    uint64_t sent_chunks = 0;

    *connection = (struct connection){
        .receiver = ends->receiver,
        .sender = ends->sender,
        .channel = ends->channel,
        .inbound = receiver->inbound_count++,
        .outbound = sender->outbound_count++,
        .first_slot = receiver->inbox_chunks,
    };
    struct pair *const pair = join_pair(mapping, connection);

    connection->pair = pair;
    for (const struct connection_end *end = ends; end < ends + count; end++) {
        if (end->receives) {
            receiver->blocks[end->id].inbound = connection;
            connection->received_chunks += transferred_chunks(end);
        } else {
            sender->blocks[end->id].outbound = connection;
            sent_chunks += transferred_chunks(end);
        }
    }
    receiver->inbox_chunks += max64(sent_chunks, connection->received_chunks);
    if (count == 2 && ends[0].receives != ends[1].receives) {
        pair->regions |= choose_landings(mapping, &ends[0], &ends[1]);
    } else if (sent_chunks > 0) {
        pair->regions |= 1U << REGION_INBOX;
    }
}

static bool connect_all(struct mapping *mapping, const connection_ends *ends)
{
    mapping->pairs = calloc(ends->count + 1, sizeof *mapping->pairs);
    mapping->connections = calloc(ends->count + 1, sizeof *mapping->connections);
    if (!mapping->pairs || !mapping->connections) {
        return false;
    }
    for (size_t first = 0, count = 0; first < ends->count; first += count) {
        count = count_connection_ends(ends, first);
        connect_ends(mapping, &ends->items[first], count);
    }
    return true;
}

static uint64_t most_spare_chunks(const struct mapping *mapping)
{
    uint64_t most = 0;

    for (uint32_t id = 0; id < mapping->algorithm->gpu_count; id++) {
        most = max64(most, max64(mapping->gpus[id].inbox_chunks, mapping->gpus[id].scratch_chunks));
        most = max64(most, algorithm_chunks(mapping->algorithm, id, BUFFER_INPUT));
    }
    return most;
}

struct mapping *mapping_create(const struct algorithm *algorithm)
{
    struct mapping *const mapping = calloc(1, sizeof *mapping);
    connection_ends ends = {0};

    if (!mapping) {
        return NULL;
    }
    mapping->algorithm = algorithm;
    mapping->gpus = calloc(algorithm->gpu_count, sizeof *mapping->gpus);
    bool ok = mapping->gpus != NULL;

    for (uint32_t id = 0; ok && id < algorithm->gpu_count; id++) {
        ok = survey_gpu(mapping, id);
    }
    ok = ok && list_connection_ends(algorithm, BY_RECEIVER, &ends) && connect_all(mapping, &ends);
    free(ends.items);
    if (!ok) {
        mapping_destroy(mapping);
        return NULL;
    }
    mapping->spare_chunks = most_spare_chunks(mapping);
    return mapping;
}

void mapping_destroy(struct mapping *mapping)
{
    if (!mapping) {
        return;
    }
    for (uint32_t id = 0; mapping->gpus && id < mapping->algorithm->gpu_count; id++) {
        struct gpu_mapping *const gpu = &mapping->gpus[id];

        for (uint32_t block = 0; gpu->blocks && block < mapping->algorithm->gpus[id].block_count;
             block++) {
            free(gpu->blocks[block].steps);
        }
        free(gpu->blocks);
        free(gpu->output_writers);
        free(gpu->scratch_writers);
    }
    free(mapping->gpus);
    free(mapping->pairs);
    free(mapping->connections);
    free(mapping);
}
