/* The proof against the cards: right algorithms are changed at random, proved, and run. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/prove.h"
#include "tests/support/algorithm_jobs.h"
#include "tests/support/algorithms.h"
#include "tests/support/test.h"

enum {
    TIMINGS = 8,
    MOST_PICKS = 100,
};

struct spot {
    struct algorithm *algorithm;
    struct gpu *gpu;
    struct thread_block *block;
    struct block_step *step;
    int32_t block_id;
    int32_t position;
};

/* Returns false if there is nothing of its kind at that spot. */
typedef bool mutation(struct spot spot, struct random *random);

static struct spot random_spot(struct algorithm *algorithm, struct random *random)
{
    for (;;) {
        struct gpu *const gpu = &algorithm->gpus[random_below(random, algorithm->gpu_count)];
        const uint32_t id = random_below(random, gpu->block_count);

        if (gpu->block_count > 0 && gpu->blocks[id].step_count > 0) {
            struct thread_block *const block = &gpu->blocks[id];
            const uint32_t position = random_below(random, block->step_count);

            return (struct spot){algorithm,        gpu, block, &block->steps[position], (int32_t)id,
                                 (int32_t)position};
        }
    }
}

static bool mutate(struct algorithm *algorithm, mutation *change, struct random *random)
{
    for (uint32_t pick = 0; pick < MOST_PICKS; pick++) {
        if (change(random_spot(algorithm, random), random)) {
            return true;
        }
    }
    return false;
}

/* Harmful, as a rule. */

/* What awaited the step then awaits the one before it. */
static bool drop_step(struct spot spot, struct random *random)
{
    (void)random;
    spot.block->step_count--;
    memmove(spot.step, spot.step + 1,
            (spot.block->step_count - (uint32_t)spot.position) * sizeof *spot.step);
    for (uint32_t id = 0; id < spot.gpu->block_count; id++) {
        for (uint32_t index = 0; index < spot.gpu->blocks[id].step_count; index++) {
            struct block_step *const step = &spot.gpu->blocks[id].steps[index];

            step->awaited_step -= step->awaited_block == spot.block_id &&
                                  step->awaited_step >= spot.position && step->awaited_step > 0;
        }
    }
    return true;
}

static bool drop_dependency(struct spot spot, struct random *random)
{
    const bool has_one = spot.step->awaited_block != NO_BLOCK;

    (void)random;
    spot.step->awaited_block = NO_BLOCK;
    return has_one;
}

static bool shift_offset(struct spot spot, struct random *random)
{
    const struct action_traits *const traits = &action_traits[spot.step->action];
    const bool shifts_source = random_below(random, 2);

    if (!(shifts_source ? traits->reads_source : traits->writes_target)) {
        return false;
    }
    (shifts_source ? &spot.step->source : &spot.step->target)->offset +=
        random_below(random, 2) ? 1 : -1;
    return true;
}

static bool swap_peer(struct spot spot, struct random *random)
{
    struct thread_block *const other =
        &spot.gpu->blocks[random_below(random, spot.gpu->block_count)];
    const bool swaps_sends = random_below(random, 2);
    int32_t *const ours = swaps_sends ? &spot.block->send_peer : &spot.block->receive_peer;
    int32_t *const theirs = swaps_sends ? &other->send_peer : &other->receive_peer;
    const int32_t peer = *ours;

    *ours =
        other == spot.block ? (int32_t)random_below(random, spot.algorithm->gpu_count) : *theirs;
    if (other != spot.block) {
        *theirs = peer;
    }
    return *ours != peer;
}

static bool swap_steps(struct spot spot, struct random *random)
{
    const struct block_step step = *spot.step;

    (void)random;
    if (spot.position == 0) {
        return false;
    }
    spot.step[0] = spot.step[-1];
    spot.step[-1] = step;
    return true;
}

static bool change_action(struct spot spot, struct random *random)
{
    const enum action before = spot.step->action;

    spot.step->action = (enum action)random_below(random, ACTION_COUNT);
    return spot.step->action != before;
}

/* Harmless. */

static bool repeat_dependency(struct spot spot, struct random *random)
{
    const struct block_step *const earlier =
        &spot.block->steps[random_below(random, (uint32_t)spot.position)];

    if (spot.step->awaited_block != NO_BLOCK || earlier->awaited_block == NO_BLOCK) {
        return false;
    }
    spot.step->awaited_block = earlier->awaited_block;
    spot.step->awaited_step = earlier->awaited_step;
    return true;
}

static bool await_own_block(struct spot spot, struct random *random)
{
    (void)random;
    if (spot.step->awaited_block != NO_BLOCK || spot.position == 0 ||
        spot.step[-1].action == ACTION_NOP) {
        return false;
    }
    spot.step[-1].publishes = true;
    spot.step->awaited_block = spot.block_id;
    spot.step->awaited_step = spot.position - 1;
    return true;
}

static bool renumber_channels(struct spot spot, struct random *random)
{
    const uint32_t mask = 1 + random_below(random, 31);

    for (struct gpu *gpu = spot.algorithm->gpus;
         gpu < spot.algorithm->gpus + spot.algorithm->gpu_count; gpu++) {
        for (uint32_t id = 0; id < gpu->block_count; id++) {
            gpu->blocks[id].channel ^= mask;
        }
    }
    return true;
}

static bool reverse_blocks(struct spot spot, struct random *random)
{
    struct thread_block *const blocks = spot.gpu->blocks;
    const uint32_t last = spot.gpu->block_count - 1;

    (void)random;
    for (uint32_t id = 0; id < last - id && id < last; id++) {
        const struct thread_block block = blocks[id];

        blocks[id] = blocks[last - id];
        blocks[last - id] = block;
    }
    for (uint32_t id = 0; id <= last; id++) {
        for (uint32_t index = 0; index < blocks[id].step_count; index++) {
            int32_t *const awaited = &blocks[id].steps[index].awaited_block;

            *awaited = *awaited == NO_BLOCK ? NO_BLOCK : (int32_t)last - *awaited;
        }
    }
    return last > 0;
}

/* Trials. */

struct trial {
    bool is_accepted;
    bool is_runnable;
    uint32_t failed_timings;
};

/* Frees the algorithm. One that is accepted must run right. */
static struct trial try(struct algorithm *algorithm, uint64_t seed)
{
    struct proof proof;
    struct error error;

    assert_true(algorithm_prove(algorithm, &proof, &error));
    struct trial trial = {.is_accepted = proof.verdict == ALGORITHM_RIGHT,
                          .is_runnable = algorithm_is_runnable(algorithm, &error)};

    proof_destroy(&proof);
    if (!trial.is_runnable) {
        assert_false(trial.is_accepted);
        algorithm_destroy(algorithm);
        return trial;
    }
    struct loaded_algorithm *const loaded = load_for_test(algorithm);

    for (uint32_t timing = 0; timing < TIMINGS && trial.failed_timings == 0; timing++) {
        const struct test_job job = algorithm_job(loaded, seed * TIMINGS + timing);
        const struct verdict verdict = run_test_job(&job);

        trial.failed_timings += verdict.status != RUN_OK;
        if (trial.is_accepted && verdict.status != RUN_OK) {
            print_job(&job);
            fail_msg("accepted, but: %s\n%s", verdict.cause, algorithm_to_xml(algorithm));
        }
    }
    algorithm_unload(loaded);
    return trial;
}

struct score {
    uint32_t accepted;
    uint32_t rejected;
    uint32_t rejected_and_run;
    uint32_t failed; /* of those */
};

static struct score try_mutation(mutation *change, uint64_t seeds)
{
    struct score score = {0};

    for (uint64_t seed = 1; seed <= seeds; seed++) {
        struct random random = random_from(seed);
        struct algorithm *const algorithm = random_algorithm(&random);

        if (!mutate(algorithm, change, &random)) {
            algorithm_destroy(algorithm);
            continue;
        }
        const struct trial trial = try(algorithm, seed);

        score.accepted += trial.is_accepted;
        score.rejected += !trial.is_accepted;
        score.rejected_and_run += !trial.is_accepted && trial.is_runnable;
        score.failed += trial.failed_timings > 0;
    }
    return score;
}

struct named_mutation {
    const char *name;
    mutation *change;
};

/* Most that are rejected must fail on the cards, or a right run would show little. */
static void whatever_is_accepted_runs_right(void **state)
{
    static const struct named_mutation mutations[] = {
        {"a dropped step", drop_step},      {"a dropped dependency", drop_dependency},
        {"a shifted offset", shift_offset}, {"a swapped peer", swap_peer},
        {"swapped steps", swap_steps},      {"another action", change_action},
    };
    uint32_t accepted = 0;

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(mutations); index++) {
        const struct score score = try_mutation(mutations[index].change, seeds_to_try(200));

        print_message("%s: %u accepted, %u rejected; of those %u could run, and %u failed\n",
                      mutations[index].name, score.accepted, score.rejected, score.rejected_and_run,
                      score.failed);
        assert_true(2 * score.failed > score.rejected_and_run);
        accepted += score.accepted;
    }
    assert_true(accepted > 0);
}

static void harmless_changes_are_accepted(void **state)
{
    static const struct named_mutation mutations[] = {
        {"a repeated dependency", repeat_dependency},
        {"a dependency on the step before", await_own_block},
        {"renumbered channels", renumber_channels},
        {"renumbered blocks", reverse_blocks},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(mutations); index++) {
        const struct score score = try_mutation(mutations[index].change, seeds_to_try(30));

        print_message("%s: %u accepted\n", mutations[index].name, score.accepted);
        assert_int_equal(score.rejected, 0);
        assert_true(score.accepted > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_is_accepted_runs_right),
        cmocka_unit_test(harmless_changes_are_accepted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
