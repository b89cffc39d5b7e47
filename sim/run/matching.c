/* Works out, before a run, who takes each step and which ranks' parts make one call. */
#include "core/random.h"
#include "sim/run/trial.h"

#define NOT_LISTED UINT32_MAX

static uint32_t position_in(const struct rank_list *list, uint32_t rank)
{
    for (uint32_t position = 0; position < list->count; position++) {
        if (list->ranks[position] == rank) {
            return position;
        }
    }
    return list->count == 0 ? rank : NOT_LISTED;
}

static uint32_t comm_size(const struct trial *trial, const struct step *step)
{
    return step->comm.count > 0 ? step->comm.count : trial->ranks;
}

static uint32_t world_rank(const struct step *step, uint32_t rank)
{
    return step->comm.count > 0 ? step->comm.ranks[rank] : rank;
}

static void cast(struct trial *trial, uint32_t index, uint32_t rank)
{
    const struct step *const step = &trial->job->steps[index];
    struct part *const part = part_of(trial, index, rank);
    const bool is_pair =
        step->kind == STEP_CALL && step->call.operation == OP_SENDRECV && !step->call.has_peer;

    part->rank = position_in(&step->comm, rank);
    part->meeting = NO_STEP;
    part->is_taken = part->rank != NOT_LISTED && position_in(&step->ranks, rank) != NOT_LISTED &&
                     (!is_pair || part->rank == 0 || part->rank + 1 == comm_size(trial, step));
}

static bool is_unmatched(const struct trial *trial, uint32_t step, uint32_t rank)
{
    const struct part *const part = part_of(trial, step, rank);

    return trial->job->steps[step].kind == STEP_CALL && part->is_taken && part->meeting == NO_STEP;
}

/* Whether two calls of one communicator meet. `caller` is the rank there that makes the first. */
static bool meets(const struct job_call *first, uint32_t caller, const struct job_call *second)
{
    if (first->has_peer) {
        return second->has_peer && second->operation != first->operation && second->root == caller;
    }
    return is_collective(first->operation) && is_collective(second->operation);
}

/* The rank's first step from `first` on that meets the caller's part in `first`, or NO_STEP. */
static uint32_t find_counterpart(const struct trial *trial, uint32_t first, uint32_t caller,
                                 uint32_t rank)
{
    const struct step *const steps = trial->job->steps;

    for (uint32_t index = first; index < trial->job->step_count; index++) {
        if (is_unmatched(trial, index, rank) &&
            is_same_list(&steps[first].comm, &steps[index].comm) &&
            meets(&steps[first].call, caller, &steps[index].call)) {
            return index;
        }
    }
    return NO_STEP;
}

static void join(struct trial *trial, uint32_t meeting, uint32_t step, uint32_t rank)
{
    struct part *const part = part_of(trial, step, rank);
    const struct job_call *const call = &trial->job->steps[step].call;

    part->meeting = meeting;
    if (call->operation != OP_RECV) {
        trial->inputs[(size_t)meeting * trial->ranks + part->rank] = &call->input;
    }
}

/* The send is the meeting, since the input is its own. */
static void match_pair(struct trial *trial, uint32_t index, uint32_t rank)
{
    const struct step *const step = &trial->job->steps[index];
    const uint32_t peer = world_rank(step, step->call.root);
    const uint32_t other = find_counterpart(trial, index, part_of(trial, index, rank)->rank, peer);
    const uint32_t meeting = step->call.operation == OP_RECV && other != NO_STEP ? other : index;

    join(trial, meeting, index, rank);
    if (other != NO_STEP) {
        join(trial, meeting, other, peer);
    }
}

static void match_collective(struct trial *trial, uint32_t index)
{
    const struct step *const step = &trial->job->steps[index];

    for (uint32_t member = 0; member < comm_size(trial, step); member++) {
        const uint32_t rank = world_rank(step, member);
        const uint32_t own = find_counterpart(trial, index, member, rank);

        if (own != NO_STEP) {
            join(trial, index, own, rank);
        }
    }
}

static void match_part(struct trial *trial, uint32_t index, uint32_t rank)
{
    const struct job_call *const call = &trial->job->steps[index].call;

    if (call->has_peer) {
        match_pair(trial, index, rank);
    } else if (is_collective(call->operation)) {
        match_collective(trial, index);
    } else {
        join(trial, index, index, rank);
    }
}

void match_parts(struct trial *trial)
{
    for (uint32_t index = 0; index < trial->job->step_count; index++) {
        for (uint32_t rank = 0; rank < trial->ranks; rank++) {
            cast(trial, index, rank);
        }
    }
    for (uint32_t index = 0; index < trial->job->step_count; index++) {
        for (uint32_t rank = 0; rank < trial->ranks; rank++) {
            if (is_unmatched(trial, index, rank)) {
                match_part(trial, index, rank);
            }
        }
    }
}

struct reference reference_of(const struct trial *trial, uint32_t step, uint32_t rank)
{
    const uint32_t meeting = part_of(trial, step, rank)->meeting;
    const uint32_t ranks = comm_size(trial, &trial->job->steps[step]);

    return (struct reference){
        .call = job_call_under(trial->job->steps[step].call,
                               trial->testbed->cluster->config.algorithm, ranks),
        .ranks = ranks,
        .seed = random_at(trial->seed, meeting),
        .inputs = &trial->inputs[(size_t)meeting * trial->ranks],
    };
}

struct shape shape_at(const struct trial *trial, uint32_t step, uint32_t rank)
{
    const struct step *const taken = &trial->job->steps[step];

    return shape_of(&taken->call, part_of(trial, step, rank)->rank, comm_size(trial, taken));
}
