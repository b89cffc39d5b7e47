#include "sim/run/runner.h"

#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "sim/access.h"
#include "sim/run/trial.h"

static bool is_halted(const struct trial *trial)
{
    return trial->testbed->cluster->runtime.is_halted;
}

static bool can_go_on(const struct trial *trial)
{
    return trial->testbed->failure == CCLO_OK && !trial->has_stopped && !is_halted(trial);
}

static void note_out_of_memory(struct trial *trial, bool has_memory)
{
    if (!has_memory) {
        trial->testbed->failure = CCLO_NO_MEMORY;
    }
}

/* A hang outranks what came before it, since nothing after it was done. */
static void note_hang(struct trial *trial)
{
    struct outcome *const outcome = trial->outcome;

    outcome_fail(outcome, RUN_HANG, "nothing can move");
    outcome->status = outcome->status == RUN_WRONG ? RUN_HANG : outcome->status;
    outcome->hang = strdup(trial->testbed->hang);
    note_out_of_memory(trial, outcome->hang != NULL);
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        host_kill(&trial->testbed->hosts[rank]);
    }
}

static void run_phase(struct trial *trial, host_program *program, uint32_t first, uint32_t end)
{
    trial->first_step = first;
    trial->end_step = end;
    if (testbed_run(trial->testbed, program, trial) == CCLO_HANG && !trial->outcome->hang) {
        note_hang(trial);
    }
}

static bool is_own_step(const struct step *step)
{
    return step->kind == STEP_CALL || step->kind == STEP_DELAY;
}

static bool keeps_driver(const struct step *step)
{
    return step->kind != STEP_RESET && step->kind != STEP_REPROGRAM;
}

/* Where the steps of one sort that begin at `first` end. */
static uint32_t end_of(const struct job *job, uint32_t first,
                       bool (*is_of_sort)(const struct step *))
{
    while (first < job->step_count && is_of_sort(&job->steps[first])) {
        first++;
    }
    return first;
}

/* Opens the cards that are not open, and makes the buffers of all calls until the next reset. */
static void prepare(struct trial *trial, uint32_t first)
{
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        if (!trial->players[rank].cclo) {
            host_drop_abandoned_calls(&trial->testbed->hosts[rank]);
        }
    }
    run_phase(trial, program_prepare, first, end_of(trial->job, first, keeps_driver));
}

static void reprogram(struct trial *trial, uint32_t rank)
{
    host_drop_abandoned_calls(&trial->testbed->hosts[rank]);
    if (!is_halted(trial)) {
        access_reprogram(trial->testbed->cluster, rank);
    }
}

static void restart(struct trial *trial, uint32_t step)
{
    run_phase(trial, program_restart, step, step + 1);
    if (trial->job->steps[step].kind != STEP_REPROGRAM || !can_go_on(trial)) {
        return;
    }
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        if (part_of(trial, step, rank)->is_taken) {
            reprogram(trial, rank);
        }
    }
}

static void make_calls(struct trial *trial, uint32_t first, uint32_t end)
{
    run_phase(trial, program_take_steps, first, end);
    for (uint32_t step = first; trial->has_payload && !is_halted(trial) && step < end; step++) {
        if (trial->job->steps[step].kind == STEP_CALL) {
            check_results(trial, step);
        }
    }
}

/* Takes the steps from `first` until the next reset, and returns where it has got to. */
static uint32_t take_stretch(struct trial *trial, uint32_t first)
{
    const uint32_t end = end_of(trial->job, first, keeps_driver);
    uint32_t step = first;

    prepare(trial, first);
    while (step < end && can_go_on(trial)) {
        const uint32_t calls_end = end_of(trial->job, step, is_own_step);

        if (calls_end > step) {
            make_calls(trial, step, calls_end);
            step = calls_end;
        } else {
            note_out_of_memory(trial, observe(trial, step++));
        }
    }
    return step;
}

static void take_steps(struct trial *trial)
{
    const struct job *const job = trial->job;
    uint32_t step = 0;

    do {
        for (; step < job->step_count && !keeps_driver(&job->steps[step]) && can_go_on(trial);
             step++) {
            restart(trial, step);
        }
        step = can_go_on(trial) ? take_stretch(trial, step) : step;
    } while (step < job->step_count && can_go_on(trial));
    for (; step < job->step_count && !is_halted(trial); step++) {
        note_out_of_memory(trial, observe(trial, step));
    }
}

static void check_kernels(struct trial *trial)
{
    if (can_go_on(trial) && testbed_check_kernels(trial->testbed) == CCLO_HANG) {
        note_hang(trial);
    }
}

static void record_kernels(struct trial *trial)
{
    struct kernels *const kernels = trial->testbed->cluster->kernels;

    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const struct finding *const failure = kernels_first_failure(kernels, rank);

        if (failure) {
            outcome_fail(trial->outcome, RUN_ERROR, "%s", finding_describe(failure).text);
        }
        trial->outcome->each[rank].kernel = kernels_take_tally(kernels, rank);
    }
}

static picoseconds time_of_calls(struct trial *trial, uint32_t first_step, uint32_t last_step)
{
    picoseconds first_start = NEVER;
    picoseconds last_end = 0;

    for (uint32_t step = first_step; step <= last_step; step++) {
        for (uint32_t rank = 0; rank < trial->ranks; rank++) {
            const struct part *const part = part_of(trial, step, rank);

            if (trial->job->steps[step].kind == STEP_CALL && part->has_ended) {
                first_start = min64(first_start, part->timing.started_ps);
                last_end = max64(last_end, part->timing.ended_ps);
            }
        }
    }
    return first_start == NEVER ? 0 : last_end - first_start;
}

static void record_last_call(struct trial *trial, uint32_t step)
{
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const struct part *const part = part_of(trial, step, rank);

        trial->outcome->each[rank].cycles = part->has_ended ? part->timing.cycles : 0;
    }
    trial->outcome->time = time_of_calls(trial, step, step);
    trial->outcome->all_calls_time = time_of_calls(trial, 0, step);
    note_out_of_memory(trial, !trial->job->keeps_results || observe_results(trial, step));
}

static void record_calls(struct trial *trial)
{
    uint32_t last = NO_STEP;

    for (uint32_t step = 0; step < trial->job->step_count; step++) {
        if (trial->job->steps[step].kind != STEP_CALL) {
            continue;
        }
        for (uint32_t rank = 0; rank < trial->ranks; rank++) {
            const struct part *const part = part_of(trial, step, rank);

            access_add_timing(trial->testbed->cluster, rank, part->number,
                              part->has_ended ? part->timing.ended_ps : NEVER);
        }
        last = step;
    }
    if (last != NO_STEP) {
        record_last_call(trial, last);
    }
}

static struct packet_counts counted_since(struct packet_counts before, const struct fabric *fabric)
{
    const struct packet_counts now = fabric_counts(fabric);

    return (struct packet_counts){
        .data = now.data - before.data,
        .ack = now.ack - before.ack,
        .dropped = now.dropped - before.dropped,
        .resent = now.resent - before.resent,
        .paused = now.paused - before.paused,
        .marked = now.marked - before.marked,
        .cnp = now.cnp - before.cnp,
    };
}

/* A finding that tells of the trouble has its rank and cycle too, and so makes the better cause. */
static void check_fabric(const struct fabric *fabric, struct outcome *outcome)
{
    struct error cause;

    outcome->trouble = fabric_trouble(fabric, &cause);
    if (outcome->trouble == TROUBLE_NONE) {
        return;
    }
    for (size_t index = 0; index < outcome->findings.kept.count; index++) {
        const struct finding *const finding = &outcome->findings.kept.items[index];

        if (strcmp(finding->what.text, cause.text) == 0) {
            cause = finding_describe(finding);
        }
    }
    outcome_fail(outcome, RUN_ERROR, "%s", cause.text);
}

/* A halt outranks all else, since the hardware cannot be trusted. */
static void note_halt(struct trial *trial)
{
    struct outcome *const outcome = trial->outcome;

    outcome->is_halted = true;
    outcome->status = RUN_ERROR;
    outcome->cause = trial->testbed->cluster->runtime.halt_cause;
}

/* Some findings come only with the closing reset, so this is last. */
static void conclude(struct trial *trial)
{
    struct testbed *const testbed = trial->testbed;
    struct outcome *const outcome = trial->outcome;

    outcome->findings = testbed->findings;
    outcome->errata = testbed->errata;
    testbed->findings = (struct findings){0};
    testbed->errata = 0;
    if (testbed->failure == CCLO_NO_MEMORY) { /* its trace must not read as a success */
        outcome_fail(outcome, RUN_ERROR, "out of memory");
    }
    check_fabric(testbed->cluster->fabric, outcome);
    if (outcome->findings.kept.count > 0 && !trial->job->tolerates_findings) {
        outcome_fail(outcome, RUN_ERROR, "%s", finding_describe(outcome->findings.kept.items).text);
    }
    if (is_halted(trial)) {
        note_halt(trial);
    }
    outcome->digest = access_give_verdict(testbed->cluster, (enum trace_status)outcome->status);
    testbed_recover(testbed);
}

static void run_trial(struct trial *trial, uint32_t run)
{
    struct outcome *const outcome = trial->outcome;
    struct cluster *const cluster = trial->testbed->cluster;
    const struct packet_counts before = fabric_counts(cluster->fabric);

    match_parts(trial);
    fabric_forget_troubles(cluster->fabric);
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        access_begin_program(cluster, rank, (uint64_t)run + 1);
    }
    take_steps(trial);
    check_kernels(trial);
    record_calls(trial);
    outcome->packets = counted_since(before, cluster->fabric);
    outcome->written_bytes = cluster_written_bytes(cluster);
    note_out_of_memory(trial, !trial->testbed->sent || observe_traffic(trial));
    run_phase(trial, program_finish, 0, 0);
    record_kernels(trial);
    conclude(trial);
}

bool run_job(struct testbed *testbed, const struct job *job, uint32_t run, struct outcome *outcome)
{
    const uint32_t ranks = testbed->cluster->ranks;
    const size_t parts = (size_t)job->step_count * ranks + 1;
    struct trial trial = {
        .testbed = testbed,
        .job = job,
        .seed = random_at(job->seed, run),
        .ranks = ranks,
        .has_payload = !testbed->cluster->config.card.no_payload,
        .outcome = outcome,
        .players = calloc(ranks, sizeof(struct player)),
        .parts = calloc(parts, sizeof(struct part)),
        .inputs = calloc(parts, sizeof(const struct input *)),
    };

    *outcome = (struct outcome){.ranks = ranks, .each = calloc(ranks, sizeof *outcome->each)};
    const bool has_memory = trial.players && trial.parts && trial.inputs && outcome->each;

    if (has_memory) {
        run_trial(&trial, run);
    }
    free(trial.players);
    free(trial.parts);
    free(trial.inputs);
    return has_memory && testbed->failure != CCLO_NO_MEMORY;
}
