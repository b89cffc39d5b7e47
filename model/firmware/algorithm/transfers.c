/* The moves of a step. Chunks that follow each other in memory share one. */
#include "model/firmware/algorithm/execution.h"
#include "model/firmware/processor.h"

enum {
    LONGEST_MOVE = 128 * MIB, /* in elements, so that it has less than 4 GiB */

    /* Moves run in order, so blocks share the card, and their peers' links, by taking short turns.
     */
    TURN_BYTES = 16 * KIB,
};

/* What becomes of one chunk. */
struct piece {
    struct endpoint from;
    struct endpoint addend;
    struct endpoint to;
    bool reduces;
};

typedef struct piece piece_maker(const struct execution *execution, uint32_t block, uint32_t chunk);

static struct piece piece_at(struct piece piece, uint64_t elements)
{
    return (struct piece){at(piece.from, elements), at(piece.addend, elements),
                          at(piece.to, elements), piece.reduces};
}

static bool is_same_place(struct endpoint a, struct endpoint b)
{
    return a.kind == b.kind && a.host == b.host && a.compressed == b.compressed &&
           a.address == b.address;
}

static bool is_same_piece(struct piece a, struct piece b)
{
    return is_same_place(a.from, b.from) && is_same_place(a.to, b.to) &&
           (!a.reduces || is_same_place(a.addend, b.addend));
}

/* Issues one move, from that many elements into the chunks. Returns how many it takes. */
static uint32_t issue_next(const struct execution *execution, piece_maker *make, uint32_t block,
                           uint64_t done, uint32_t most)
{
    const uint32_t slice = execution->slice_count;
    uint32_t chunk = (uint32_t)(done / slice);
    const struct piece piece = piece_at(make(execution, block, chunk), done % slice);
    uint64_t count = slice - done % slice;

    while (count < most && is_same_piece(piece_at(piece, count), make(execution, block, ++chunk))) {
        count += slice;
    }
    if (piece.reduces) {
        fw_reduce(execution->call, piece.from, piece.addend, piece.to, clip(count, most));
    } else {
        fw_copy(execution->call, piece.from, piece.to, clip(count, most));
    }
    return clip(count, most);
}

/* Copies of the input. */

static void copy_chunks(const struct execution *execution, piece_maker *make, uint32_t first,
                        uint32_t end)
{
    const uint64_t total = (uint64_t)end * execution->slice_count;

    for (uint64_t done = (uint64_t)first * execution->slice_count; done < total;) {
        done += issue_next(execution, make, 0, done, clip(total - done, LONGEST_MOVE));
    }
}

static struct piece input_to_copy(const struct execution *execution, uint32_t block, uint32_t chunk)
{
    (void)block;
    return (struct piece){.from = callers_input(execution, chunk),
                          .to = chunk_in(execution, REGION_INPUT_COPY, chunk)};
}

static struct piece input_to_output(const struct execution *execution, uint32_t block,
                                    uint32_t chunk)
{
    const struct chunk_place place = {BUFFER_OUTPUT, (int32_t)chunk};

    (void)block;
    return (struct piece){.from = where_to_read(execution, place),
                          .to = where_to_write(execution, place)};
}

static bool is_passed_on(const struct execution *execution, uint32_t chunk)
{
    const struct piece piece = input_to_output(execution, 0, chunk);

    return execution->gpu_mapping->output_writers[chunk] == 0 &&
           !is_same_place(piece.from, piece.to);
}

static bool writes_result(const struct execution *execution)
{
    const uint32_t chunks =
        algorithm_chunks(algorithm_of(execution), execution->call->self, BUFFER_OUTPUT);
    bool writes = execution->gpu_mapping->changes_output;

    for (uint32_t chunk = 0; !writes && chunk < chunks; chunk++) {
        writes = is_passed_on(execution, chunk);
    }
    return writes;
}

void transfers_secure_input(struct execution *execution)
{
    execution->has_copied_input = false;
    if (is_call_in_place(execution) && writes_result(execution)) {
        copy_chunks(execution, input_to_copy, 0,
                    input_chunks_of(algorithm_of(execution), execution->call->self));
        moves_await_all(execution->call);
        execution->has_copied_input = true;
    }
}

void transfers_pass_on_input(struct execution *execution)
{
    const uint32_t chunks =
        algorithm_chunks(algorithm_of(execution), execution->call->self, BUFFER_OUTPUT);

    for (uint32_t first = 0, end = 0; first < chunks; first = ++end) {
        while (end < chunks && is_passed_on(execution, end)) {
            end++;
        }
        copy_chunks(execution, input_to_output, first, end);
    }
}

/* Steps. */

static const struct step_mapping *current_mapping(const struct execution *execution, uint32_t block)
{
    return &execution->gpu_mapping->blocks[block].steps[execution->blocks[block].position];
}

/* What the step makes of its nth chunk, but not where that goes. */
static struct piece value_of(const struct execution *execution, uint32_t block, uint32_t chunk)
{
    const struct block_step *const step = current_step(execution, block);
    const struct action_traits *const traits = &action_traits[step->action];
    const struct endpoint message =
        chunk_in(execution, REGION_INBOX, execution->blocks[block].own_slot + chunk);

    if (!traits->reads_source) {
        return (struct piece){.from = message};
    }
    return (struct piece){
        .from = where_to_read(execution, place_after(step->source, chunk)),
        .addend = traits->reads_target ? where_to_read(execution, place_after(step->target, chunk))
                                       : message,
        .reduces = traits->receives || traits->reads_target,
    };
}

static struct endpoint target_of(const struct execution *execution, uint32_t block, uint32_t chunk)
{
    return where_to_write(execution, place_after(current_step(execution, block)->target, chunk));
}

static struct piece stored_piece(const struct execution *execution, uint32_t block, uint32_t chunk)
{
    struct piece piece = value_of(execution, block, chunk);

    piece.to = target_of(execution, block, chunk);
    return piece;
}

static struct piece sent_piece(const struct execution *execution, uint32_t block, uint32_t chunk)
{
    const struct connection *const connection = execution->gpu_mapping->blocks[block].outbound;
    const struct home home = current_mapping(execution, block)->landing;
    const enum region region = lands_only_in_inbox(execution) ? REGION_INBOX : home.region;
    const uint64_t first =
        region == REGION_INBOX ? execution->blocks[block].peers_slot : home.chunk;
    struct piece piece = action_traits[current_step(execution, block)->action].writes_target
                             ? (struct piece){.from = target_of(execution, block, chunk)}
                             : value_of(execution, block, chunk);

    piece.to = at(execution->grants[connection->pair->outbound].starts[region],
                  offset_in(execution, region, first + chunk));
    piece.to.tag = connection->channel;
    return piece;
}

static bool take_turn(struct execution *execution, uint32_t block, piece_maker *make)
{
    struct block_state *const state = &execution->blocks[block];
    const uint64_t total = (uint64_t)current_step(execution, block)->count * execution->slice_count;
    const uint32_t most = execution->unfinished_blocks > 1
                              ? TURN_BYTES / execution->call->element_bytes
                              : LONGEST_MOVE;

    state->issued +=
        issue_next(execution, make, block, state->issued, clip(total - state->issued, most));
    state->last_move = execution->call->processor->issued_moves;
    return state->issued == total;
}

static void note_written(struct execution *execution, const struct block_step *step)
{
    for (uint32_t chunk = 0; chunk < step->count; chunk++) {
        uint32_t input = 0;

        if (input_chunk_at(algorithm_of(execution), execution->call->self,
                           place_after(step->target, chunk), &input)) {
            execution->is_input_written[input] = true;
        }
    }
}

bool transfers_store(struct execution *execution, uint32_t block)
{
    const bool is_there =
        current_mapping(execution, block)->receives_at_home && !lands_only_in_inbox(execution);

    if (!is_there && !take_turn(execution, block, stored_piece)) {
        return false;
    }
    note_written(execution, current_step(execution, block));
    return true;
}

bool transfers_send(struct execution *execution, uint32_t block)
{
    return take_turn(execution, block, sent_piece);
}
