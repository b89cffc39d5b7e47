#include "sim/run/runner.h"

#include <stdlib.h>

#include "core/random.h"
#include "sim/run/trial.h"

struct reference reference_of(const struct trial *trial, uint32_t call)
{
    return (struct reference){trial->job->steps[call].call, trial->ranks,
                              random_at(trial->seed, call)};
}

static bool run_phase(struct trial *trial, host_program *program)
{
    if (testbed_run(trial->testbed, program, trial) == CCLO_HANG) {
        outcome_fail(trial->outcome, RUN_HANG, "nothing can move");
    }
    return trial->testbed->failure == CCLO_OK && trial->outcome->status == RUN_OK;
}

static bool make_calls(struct trial *trial)
{
    const uint32_t count = trial->job->step_count;
    const uint32_t at_once = 1;

    for (trial->first_call = 0; trial->first_call < count; trial->first_call += at_once) {
        trial->end_call = trial->first_call + at_once;
        if (!run_phase(trial, program_make_calls)) {
            return false;
        }
    }
    return true;
}

static void record_times(struct trial *trial)
{
    const uint32_t calls = trial->job->step_count;
    picoseconds first_start = NEVER;
    picoseconds last_end = 0;

    for (size_t index = 0; index < (size_t)calls * trial->ranks; index++) {
        const struct part *const part = &trial->parts[index];
        const picoseconds ended = part->has_ended ? part->timing.ended_ps : NEVER;

        XXH3_64bits_update(trial->digest, &ended, sizeof ended);
    }
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const struct part *const part = part_of(trial, calls - 1, rank);

        if (part->has_ended) {
            first_start = min64(first_start, part->timing.started_ps);
            last_end = max64(last_end, part->timing.ended_ps);
            trial->outcome->each[rank].cycles = part->timing.cycles;
        }
    }
    trial->outcome->time = first_start == NEVER ? 0 : last_end - first_start;
}

/* Orders a log by destination, and keeps the order of sending within each. */
static bool sort_by_destination(struct sent_log *log, uint32_t ranks)
{
    size_t *const starts = calloc((size_t)ranks + 1, sizeof *starts);
    struct sent_message *const sorted = calloc(log->count + 1, sizeof *sorted);

    if (!starts || !sorted) {
        free(starts);
        free(sorted);
        return false;
    }
    for (size_t index = 0; index < log->count; index++) {
        starts[log->messages[index].destination + 1]++;
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        starts[rank + 1] += starts[rank];
    }
    for (size_t index = 0; index < log->count; index++) {
        sorted[starts[log->messages[index].destination]++] = log->messages[index];
    }
    free(starts);
    free(log->messages);
    *log = (struct sent_log){sorted, log->count, log->count};
    return true;
}

static bool record_traffic(struct trial *trial)
{
    struct traffic *const traffic = &trial->outcome->traffic;
    const size_t ranks = trial->ranks;

    traffic->sent = calloc(ranks, sizeof *traffic->sent);
    traffic->inbound = calloc(ranks * ranks, sizeof *traffic->inbound);
    traffic->outbound = calloc(ranks * ranks, sizeof *traffic->outbound);
    if (!traffic->sent || !traffic->inbound || !traffic->outbound) {
        return false;
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const struct cclo_comm *const world =
            trial->libraries[rank] ? cclo_world(trial->libraries[rank]) : NULL;

        traffic->sent[rank] = trial->testbed->sent[rank];
        trial->testbed->sent[rank] = (struct sent_log){0};
        if (!sort_by_destination(&traffic->sent[rank], trial->ranks)) {
            return false;
        }
        for (uint32_t peer = 0; world && peer < ranks; peer++) {
            cclo_comm_sequence(world, peer, &traffic->inbound[rank * ranks + peer],
                               &traffic->outbound[rank * ranks + peer]);
        }
    }
    return true;
}

static struct packet_counts counted_since(struct packet_counts before, const struct fabric *fabric)
{
    const struct packet_counts now = fabric_counts(fabric);

    return (struct packet_counts){
        .data = now.data - before.data,
        .ack = now.ack - before.ack,
    };
}

static bool run_trial(struct trial *trial)
{
    struct outcome *const outcome = trial->outcome;
    const struct cluster *const cluster = trial->testbed->cluster;
    const struct packet_counts before = fabric_counts(cluster->fabric);

    XXH3_64bits_reset(trial->digest);
    if (run_phase(trial, program_prepare) && make_calls(trial)) {
        for (uint32_t call = 0; trial->has_payload && call < trial->job->step_count; call++) {
            check_results(trial, call);
        }
        check_cards(trial);
    }
    record_times(trial);
    outcome->digest = XXH3_64bits_digest(trial->digest);
    outcome->packets = counted_since(before, cluster->fabric);
    outcome->written_bytes = cluster_written_bytes(cluster);
    const bool has_traffic = !trial->testbed->sent || record_traffic(trial);

    run_phase(trial, program_finish);
    return has_traffic && trial->testbed->failure != CCLO_NO_MEMORY;
}

bool run_job(struct testbed *testbed, const struct job *job, uint32_t run, struct outcome *outcome)
{
    const uint32_t ranks = testbed->cluster->ranks;
    struct trial trial = {
        .testbed = testbed,
        .job = job,
        .seed = random_at(job->seed, run),
        .ranks = ranks,
        .has_payload = !testbed->cluster->cards[0]->ports.memories.no_payload,
        .outcome = outcome,
        .digest = XXH3_createState(),
        .libraries = calloc(ranks, sizeof(struct cclo *)),
        .parts = calloc((size_t)job->step_count * ranks, sizeof(struct part)),
    };

    *outcome = (struct outcome){.ranks = ranks, .each = calloc(ranks, sizeof *outcome->each)};
    const bool ok =
        trial.digest && trial.libraries && trial.parts && outcome->each && run_trial(&trial);

    XXH3_freeState(trial.digest);
    free(trial.libraries);
    free(trial.parts);
    return ok;
}
