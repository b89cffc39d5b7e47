/* The host program of `cclosim run`. It makes its calls only through libcclo. */
#include "core/machine.h"
#include "core/random.h"
#include "model/path/card_paths.h"
#include "sim/run/thresholds.h"
#include "sim/run/trial.h"

/* A hang, a halt or a lack of memory is the testbed's to report. */
static void note_status(struct trial *trial, const struct host *host, enum cclo_status status)
{
    const uint32_t rank = host->device.rank;

    trial->has_stopped |= status != CCLO_OK;
    if (status == CCLO_NO_MEMORY) { /* or else it is the card that has no room */
        struct error cause;

        error_set(&cause, "%s", cclo_error(trial->players[rank].cclo));
        host->cluster->runtime.out_of_memory |= error_is_lack_of_memory(&cause);
    }
    if (status != CCLO_OK && host->failure == CCLO_OK && !host->cluster->runtime.out_of_memory) {
        outcome_fail(trial->outcome, RUN_ERROR, "rank %u: %s", rank,
                     cclo_error(trial->players[rank].cclo));
    }
}

static bool makes_call(const struct trial *trial, uint32_t step, uint32_t rank)
{
    return trial->job->steps[step].kind == STEP_CALL && part_of(trial, step, rank)->is_taken;
}

static enum cclo_status find_comm(const struct trial *trial, uint32_t index, uint32_t rank)
{
    const struct step *const steps = trial->job->steps;
    const struct player *const player = &trial->players[rank];
    struct part *const part = part_of(trial, index, rank);

    part->comm = cclo_world(player->cclo);
    if (steps[index].comm.count == 0) {
        return CCLO_OK;
    }
    for (uint32_t earlier = player->opened_at; earlier < index; earlier++) {
        if (makes_call(trial, earlier, rank) &&
            is_same_list(&steps[earlier].comm, &steps[index].comm)) {
            part->comm = part_of(trial, earlier, rank)->comm;
            return CCLO_OK;
        }
    }
    return cclo_comm_create(part->comm, steps[index].comm.ranks, steps[index].comm.count,
                            &part->comm);
}

void program_prepare(struct host *host, void *argument)
{
    struct trial *const trial = argument;
    const uint32_t rank = host->device.rank;
    struct player *const player = &trial->players[rank];
    enum cclo_status status = CCLO_OK;

    if (!player->cclo) {
        host->is_killed = false;
        host->heap.page_bytes = trial->job->page_bytes;
        player->opened_at = trial->first_step;
        status = cclo_open_device(&host->device, &trial->job->settings, &player->cclo);
        if (status == CCLO_OK && thresholds_are_given(&trial->job->thresholds)) {
            status = cclo_set_thresholds(player->cclo, &trial->job->thresholds);
        }
    }
    for (uint32_t step = trial->first_step; status == CCLO_OK && step < trial->end_step; step++) {
        if (makes_call(trial, step, rank) && !host->is_killed) {
            status = find_comm(trial, step, rank);
            status = status == CCLO_OK ? create_buffers(trial, step, rank) : status;
        }
    }
    note_status(trial, host, status);
}

/* A single rank is both ends, so neither may block. The recv's timing is the one that stays. */
static enum cclo_status send_to_self(const struct job_call *call, const struct part *part,
                                     const struct cclo_options *options)
{
    struct cclo_request *sending = NULL;
    struct cclo_request *receiving = NULL;
    enum cclo_status status = cclo_send(part->comm, part->source, call->count, 0, call->tag,
                                        &(struct cclo_options){call->compress, &sending});

    if (status == CCLO_OK) {
        status = cclo_recv(part->comm, part->result, call->count, 0, call->tag,
                           &(struct cclo_options){call->compress, &receiving});
    }
    if (status != CCLO_OK || options->request) {
        return status;
    }
    status = cclo_wait(sending);
    return status == CCLO_OK ? cclo_wait(receiving) : status;
}

static enum cclo_status send_or_recv(const struct job_call *call, const struct part *part,
                                     const struct cclo_options *options)
{
    const uint32_t last = cclo_comm_size(part->comm) - 1;

    if (!call->has_peer && last == 0) {
        return send_to_self(call, part, options);
    }
    if (call->has_peer ? call->operation == OP_SEND : part->rank == 0) {
        return cclo_send(part->comm, part->source, call->count, call->has_peer ? call->root : last,
                         call->tag, options);
    }
    return cclo_recv(part->comm, part->result, call->count, call->has_peer ? call->root : 0,
                     call->tag, options);
}

static enum cclo_status make_call(struct cclo *cclo, const struct job_call *call,
                                  const struct part *part, const struct cclo_options *options)
{
    struct cclo_comm *const comm = part->comm;
    struct cclo_buffer *const source = part->source;
    struct cclo_buffer *const result = part->result;
    const uint32_t count = call->count;

    switch (call->operation) {
    case OP_COPY:
        return cclo_copy(cclo, source, result, count, options);
    case OP_COMBINE:
        return cclo_combine(cclo, source, part->second, result, count, call->function, options);
    case OP_SEND:
    case OP_RECV:
        return send_or_recv(call, part, options);
    case OP_BCAST:
        return cclo_bcast(comm, part->rank == call->root ? source : result, count, call->root,
                          options);
    case OP_SCATTER:
        return cclo_scatter(comm, source, result, count, call->root, options);
    case OP_GATHER:
        return cclo_gather(comm, source, result, count, call->root, options);
    case OP_REDUCE:
        return cclo_reduce(comm, source, result, count, call->function, call->root, options);
    case OP_ALLGATHER:
        return cclo_allgather(comm, source, result, count, options);
    case OP_ALLREDUCE:
        return cclo_allreduce(comm, source, result, count, call->function, options);
    case OP_REDUCE_SCATTER:
        return cclo_reduce_scatter(comm, source, result, count, call->function, options);
    case OP_BARRIER:
        return cclo_barrier(comm, options);
    case OP_ALLTOALL:
        return cclo_alltoall(comm, source, result, count, options);
    default:
        return cclo_nop(cclo, options);
    }
}

/* Most delays are short and a few are long, so that ranks come in all orders and some far apart. */
static void dawdle(const struct trial *trial, struct host *host, uint32_t step)
{
    struct random random =
        random_from(random_at(random_at(trial->seed, step), UINT32_MAX) + host->device.rank);
    const uint32_t longest_ns = trial->job->longest_delay_ns >> 2 * random_below(&random, 4);

    if (longest_ns > 0) {
        host_sleep(host, random_below(&random, longest_ns) * PS_PER_NS);
    }
}

/* A card ends one call in a cycle at most, so the time tells which controller had it. */
static void note_ending(const struct host *host, struct cclo *cclo, struct part *part)
{
    part->has_ended = true;
    part->timing = cclo_last_timing(cclo);
    for (uint32_t slot = 0; slot < CONTROLLER_COUNT; slot++) {
        const struct controller *const controller = &host->card->controllers.each[slot];

        if (controller->result.ended == part->timing.ended_ps) {
            part->number = controller->number;
            part->event = controller->request.event;
            FOLLOW(host->cluster, tracker_note_end, &host->card->ports.paths->call_ends[slot]);
        }
    }
}

static enum cclo_status take_call(const struct trial *trial, struct host *host, uint32_t index)
{
    const struct step *const step = &trial->job->steps[index];
    struct cclo *const cclo = trial->players[host->device.rank].cclo;
    struct part *const part = part_of(trial, index, host->device.rank);
    struct cclo_request *request = NULL;
    const struct cclo_options options = {step->call.compress, step->is_killed ? &request : NULL};

    dawdle(trial, host, index);
    if (!step->is_killed) {
        FOLLOW(host->cluster, tracker_note_start, host->cluster->runtime.scheduler.now);
    }
    const enum cclo_status status = make_call(cclo, &step->call, part, &options);

    if (step->is_killed) {
        host_sleep(host, step->duration);
        host_kill(host);
        trial->outcome->each[host->device.rank].was_killed = true;
    } else if (status == CCLO_OK || status == CCLO_CALL_FAILED) {
        note_ending(host, cclo, part);
        part->has_failed = status != CCLO_OK;
    }
    return status;
}

void program_take_steps(struct host *host, void *argument)
{
    struct trial *const trial = argument;
    const uint32_t rank = host->device.rank;
    enum cclo_status status = CCLO_OK;

    for (uint32_t step = trial->first_step;
         status == CCLO_OK && !host->is_killed && step < trial->end_step; step++) {
        if (makes_call(trial, step, rank)) {
            status = take_call(trial, host, step);
        } else if (part_of(trial, step, rank)->is_taken) {
            host_sleep(host, trial->job->steps[step].duration);
        }
    }
    note_status(trial, host, status);
}

void program_finish(struct host *host, void *argument)
{
    const struct trial *const trial = argument;
    struct player *const player = &trial->players[host->device.rank];
    const enum cclo_status status = cclo_close(player->cclo);

    host->cluster->runtime.out_of_memory |= status == CCLO_NO_MEMORY;
    if (status == CCLO_CALL_FAILED && !host->is_killed) {
        outcome_fail(trial->outcome, RUN_ERROR, "rank %u: the closing reset failed",
                     host->device.rank);
    }
    player->cclo = NULL;
}

void program_restart(struct host *host, void *argument)
{
    const struct trial *const trial = argument;

    if (part_of(trial, trial->first_step, host->device.rank)->is_taken) {
        program_finish(host, argument);
    }
}
