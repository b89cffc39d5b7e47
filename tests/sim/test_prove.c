/* The prover: what it accepts, and what it finds in small algorithms with one fault each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/prove.h"
#include "tests/support/algorithms.h"
#include "tests/support/test.h"

#define PAIR(name)          SHAPE(name, .gpus = 2)
#define PAIR_IN_PLACE(name) SHAPE(name, .gpus = 2, .is_in_place = true)
#define ALONE               SHAPE(ALLREDUCE, .gpus = 1)

struct example {
    struct algorithm_shape shape;
    uint32_t chunks;
    const char *sketch;
    const char *finding; /* how one of them begins: kind, site and sentence */
};

/* Frees the algorithm. Gives all findings, a line each, until the next call. */
static const char *prove(struct algorithm *algorithm, struct proof *summary)
{
    static char text[16384];
    struct proof proof;
    struct error error;
    size_t used = 0;

    assert_true(algorithm_prove(algorithm, &proof, &error));
    text[0] = '\0';
    for (size_t index = 0; index < proof.flaws.count; index++) {
        const struct flaw *const flaw = &proof.flaws.items[index];

        used += (size_t)snprintf(text + used, sizeof text - used, "%s: %s: %s\n",
                                 flaw_kind_names[flaw->kind],
                                 site_phrase(algorithm, &flaw->site).text, flaw->sentence);
    }
    *summary = proof;
    summary->flaws.items = NULL;
    proof_destroy(&proof);
    algorithm_destroy(algorithm);
    return text;
}

static struct proof assert_right(struct algorithm *algorithm)
{
    struct proof proof;

    assert_string_equal(prove(algorithm, &proof), "");
    assert_int_equal(proof.verdict, ALGORITHM_RIGHT);
    return proof;
}

static void assert_examples(const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct algorithm *const algorithm =
            sketch_algorithm(example->shape, example->chunks, example->sketch);
        struct proof proof;

        if (example->finding) {
            assert_contains(prove(algorithm, &proof), example->finding);
            assert_int_equal(proof.verdict, ALGORITHM_WRONG);
        } else {
            assert_right(algorithm);
        }
    }
}

static void rings_and_all_pairs_are_right(void **state)
{
    (void)state;
    for (enum operation operation = OP_BCAST; operation <= OP_ALLTOALL; operation++) {
        for (uint32_t variant = 0; operation != OP_BARRIER && variant < 8; variant++) {
            const struct algorithm_shape shape = {
                operation,           2 + variant / 2,
                1 + variant % 3,     3 - variant % 3,
                .root = variant / 3, .is_in_place = variant % 2 && operation != OP_ALLTOALL};

            assert_false(assert_right(all_pairs_algorithm(shape)).overwrites_input &&
                         !shape.is_in_place);
            if (operation != OP_ALLTOALL && operation != OP_GATHER && operation != OP_SCATTER) {
                assert_right(ring_algorithm(shape));
            }
        }
    }
}

static void what_does_not_exist_is_found(void **state)
{
    const struct example examples[] = {
        {PAIR(BCAST), 1, "0 >2: s i0; 1 <0: r i0",
         "bad-peer: GPU 0, thread block 0: send=\"2\" is not among the GPUs, 0 to 1"},
        {PAIR(BCAST), 1, "0 >1: s i0; 1 <1: r i0", "recv=\"1\" is this GPU itself"},
        {PAIR(BCAST), 1, "0: s i0; 1 <0: r i0",
         "bad-peer: GPU 0, thread block 0, step 0, chunk i[0]"},
        {PAIR(BCAST), 1, "0 >1: s i0; 1: r i0",
         "it receives, but its thread block has recv=\"-1\""},
        {ALONE, 3, "0: cpy i1 o0 *3",
         "out-of-range: GPU 0, thread block 0, step 0, chunk i[3]: it reads i[1] to i[3], but this "
         "GPU's input has 3 chunks"},
        {ALONE, 1, "0: cpy i0 s-1", "chunk s[-1]: it writes s[-1], but this GPU's scratch has 4"},
        {ALONE, 1, "0: cpy i2147483647 o0 *2147483647", "it reads i[2147483647] to i[4294967293]"},
        {ALONE, 1, "0: cpy i0 o0 *0", "cnt is 0"},
        {PAIR(REDUCE), 1, "1: cpy i0 o0", "this GPU's output has 0 chunks"},
        {ALONE, 1, "0: cpy i0 o0 ^1.0",
         "never-published: GPU 0, thread block 0, step 0, chunk i[0]"},
    };

    (void)state;
    assert_examples(examples, ARRAY_LENGTH(examples));
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        struct algorithm *const algorithm =
            sketch_algorithm(examples[index].shape, examples[index].chunks, examples[index].sketch);
        struct error error;

        assert_false(algorithm_is_runnable(algorithm, &error));
        assert_contains(error.text, "thread block 0");
        algorithm_destroy(algorithm);
    }
}

static void a_dependency_is_met_by_the_first_step_to_publish_as_much(void **state)
{
    const struct example examples[] = {
        {ALONE, 1, "0: cpy i0 s0 !; 0: cpy s0 o0 ^0.0", NULL},
        {ALONE, 1, "0: cpy i0 s1, cpy i0 s0 !; 0: cpy s0 o0 ^0.0", NULL},
        {ALONE, 1, "0: cpy i0 s1 !, cpy i0 s0 !; 0: cpy s0 o0 ^0.0", "race"},
        {ALONE, 1, "0: cpy i0 s0 !; 0: nop ^0.0, cpy s0 o0 ^0.0", NULL},
        {ALONE, 1, "0: cpy i0 s0 !, cpy s0 o0 ^0.0", NULL},
        {ALONE, 1, "0: cpy i0 s0; 0: cpy s0 o0 ^0.0",
         "has hasdep=\"0\", and no later one publishes"},
        {ALONE, 1, "0: cpy i0 s0, nop !; 0: cpy s0 o0 ^0.1", "is a nop"},
        {ALONE, 1, "0: cpy i0 s0 !; 0: cpy s0 o0 ^0.1", "has 1 step, numbered from 0"},
        {ALONE, 1, "0: cpy i0 s0 !; 0: cpy s0 o0 ^0.-1", "never-published"},
    };

    (void)state;
    assert_examples(examples, ARRAY_LENGTH(examples));
}

static void sends_must_meet_their_receives(void **state)
{
    const struct example examples[] = {
        {PAIR(BCAST), 1, "0 >1 @900: s i0; 1 <0 @900: r i0", NULL},
        {PAIR(BCAST), 1, "0 >1: s i0; 0 >1: cpy i0 s0; 1 <0: r i0", NULL},
        {PAIR(BCAST), 1, "0 >1: s i0, s i0; 1 <0: r i0",
         "unmatched-send: GPU 0, thread block 0, step 1, chunk i[0]: it sends message 2 to GPU 1 "
         "on "
         "channel 0, where that GPU receives 1 message"},
        {PAIR(BCAST), 1, "0 >1: s i0; 1 <0 @1: r i0",
         "unmatched-receive: GPU 1, thread block 0, step 0, chunk i[0]"},
        {PAIR(BCAST), 2, "0 >1: s i0 *2; 1 <0: r i0, r i1",
         "count-mismatch: GPU 1, thread block 0, step 0, chunk i[0]: it receives 1 chunk, but its "
         "message has 2"},
        {PAIR(BCAST), 2, "0 >1: s i0; 0 >1: s i1; 1 <0: r i0, r i1",
         "shared-connection: GPU 0, thread block 1, step 0, chunk i[1]: it sends on"},
        {PAIR(BCAST), 2, "0 >1: s i0, s i1; 1 <0: r i0; 1 <0: r i1",
         "it receives from the connection"},
    };

    (void)state;
    assert_examples(examples, ARRAY_LENGTH(examples));
}

static void a_cycle_is_shown(void **state)
{
    const struct example examples[] = {
        {PAIR(ALLREDUCE), 1, "0 >1 <1: rrc i0 o0, s i0; 1 >0 <0: rrc i0 o0, s i0",
         "cycle: GPU 0, thread block 0, step 0, chunk i[0]: a cycle of waiting through 2 thread "
         "blocks: it waits for a message from GPU 1, thread block 0, step 1 (s, line 0), which "
         "comes "
         "after step 0 (line 0); that waits for a message from GPU 0, thread block 0, step 1"},
        {ALONE, 1, "0: cpy i0 o0 ^0.0 !", "through 1 thread block: it waits for its dependency on"},
        {ALONE, 1, "0: nop ^1.0; 0: cpy i0 o0 ^2.0 !; 0: cpy i0 s0 ^1.0 !",
         "cycle: GPU 0, thread block 1, step 0"},
    };

    (void)state;
    assert_examples(examples, ARRAY_LENGTH(examples));
}

static void accesses_must_be_ordered(void **state)
{
    static const char swap[] = "0 >1: s i0; 0 <1: rrc i0 o0; 1 >0: s i0; 1 <0: rrc i0 o0";
    const struct example examples[] = {
        {PAIR(ALLREDUCE), 1, swap, NULL},
        {PAIR_IN_PLACE(ALLREDUCE), 1, swap, "reads it as i[0], the same chunk in place"},
        {PAIR_IN_PLACE(ALLREDUCE), 1, "0 >1: s i0; 0 <1: r i0; 1 >0 <0: rrcs i0 i0", NULL},
        {ALONE, 1, "0: cpy i0 o0; 0: cpy i0 o0",
         "race: GPU 0, thread block 1, step 0, chunk o[0]: it writes this chunk, and GPU 0, thread "
         "block 0, step 0 (cpy, line 0) writes it, but no dependency or message orders the two"},
        {ALONE, 3, "0: cpy i0 o0 *3; 0: cpy o2 s0",
         "race: GPU 0, thread block 1, step 0, chunk o[2]"},
        {ALONE, 1, "0: cpy i0 s0; 0: cpy i0 o0 !; 0: cpy o0 i0 ^1.0",
         "thread block 0, step 0 (cpy"},
        {PAIR_IN_PLACE(ALLGATHER), 2,
         "0: cpy i0 o0; 0 >1 <1: s o0, r o1; 1: cpy i0 o1; 1 >0 <0: s i0, r o0", NULL},
        {PAIR_IN_PLACE(ALLGATHER), 2, "0 >1 <1: s i0, r o1; 1 >0: s i0; 1 <0: r o1", "race: GPU 1"},
        {ALONE, 2, "0: cpy i0 s0 *2, cpy s0 s1 *2, cpy s1 o0 *2",
         "overlap: GPU 0, thread block 0, step 1, chunk s[1]"},
        /* Without FIFO room GPU 1's writes of s[0] would come in turn, but room orders nothing. */
        {PAIR(BCAST), 1, "0 >1: s i0, s i0 !; 0 >1 @1: s i0 ^0.1; 1 <0: r i0, r s0; 1 <0 @1: r s0",
         "race: GPU 1"},
    };

    (void)state;
    assert_examples(examples, ARRAY_LENGTH(examples));
}

/* A token goes round 40 GPUs, each of which has read a chunk before and writes it afterwards. */
static struct algorithm *relay(uint32_t hasty_gpu)
{
    char sketch[8192];
    size_t used = 0;

    for (uint32_t gpu = 0; gpu < 40; gpu++) {
        const uint32_t next = (gpu + 1) % 40;
        const uint32_t previous = (gpu + 39) % 40;
        const char *const second_round = gpu == hasty_gpu ? "cpy o0 i0, rcs s2" : "rcs i0";

        used += (size_t)snprintf(sketch + used, sizeof sketch - used,
                                 "%u >%u <%u: cpy i0 s1, %s s0; %u >%u <%u @1: %s;", gpu, next,
                                 previous, gpu == 0 ? "s i0, r" : "rcs", gpu, next, previous,
                                 gpu == 0 ? "s s0 ^0.2, r i0" : second_round);
    }
    struct algorithm *const algorithm = sketch_algorithm(SHAPE(NOP, .gpus = 40), 1, sketch);

    algorithm->gpus[0].blocks[0].steps[2].publishes = true;
    return algorithm;
}

static void long_paths_order_accesses_too(void **state)
{
    struct proof proof;

    (void)state;
    assert_string_equal(prove(relay(0), &proof), "");
    assert_int_equal(proof.verdict, ALGORITHM_UNSPECIFIED);
    assert_contains(prove(relay(23), &proof), "race: GPU 23");
    assert_int_equal(proof.flaw_counts[FLAW_RACE], 1);
}

static void contributions_are_counted(void **state)
{
    const struct example examples[] = {
        {ALONE, 1, "0: cpy s2 o0",
         "unwritten-read: GPU 0, thread block 0, step 0, chunk s[2]: it reads this chunk"},
        {ALONE, 1, "0: re i0 o0", "unwritten-read: GPU 0, thread block 0, step 0, chunk o[0]"},
        {ALONE, 1, "0: cpy i0 o0, cpy s0 s1", "unwritten-read"},
        {PAIR(BCAST), 1, "0 <1: r s0; 1 >0: s i0", "unwritten-read: GPU 1"},
        {ALONE, 2, "0: cpy i0 o0",
         "wrong-output: GPU 0, chunk o[1]: it should end as the sum of i[1] of all GPUs. No step "
         "writes it"},
        {PAIR(REDUCE), 1, "0: cpy i0 o0", "missing: that of GPU 1. This step writes it last"},
        {PAIR(REDUCE), 1, "0 <1: rrc i0 o0, re i0 o0; 1 >0: s i0",
         "wrong-output: GPU 0, thread block 0, step 1, chunk o[0]: it should end as the sum of "
         "i[0] "
         "of all GPUs; doubled: that of GPU 0 (2 times)"},
        {PAIR(REDUCE), 1, "0: cpy i0 o0, re o0 o0",
         "missing: that of GPU 1; doubled: that of GPU 0"},
        {PAIR(REDUCE), 2, "0 <1: rrc i0 o0, rrc i1 o1; 1 >0: s i0, s i0",
         "chunk o[1]: it should end as the sum of i[1] of all GPUs; missing: that of GPU 1; "
         "foreign: "
         "i[0] of GPU 1"},
        {PAIR(REDUCE), 2, "0 <1: rrc i0 o1, rrc i1 o0; 1 >0: s i0, s i1", "of GPU 1 and 1 more"},
        {PAIR(GATHER), 2, "0: cpy i0 o0, cpy i0 o1",
         "it should end as i[0] of GPU 1; missing: that of GPU 1; foreign: that of GPU 0"},
    };

    (void)state;
    assert_examples(examples, ARRAY_LENGTH(examples));
}

/* 2 to the power of 32 copies of one contribution must not count as none. */
static void endless_doubling_is_wrong(void **state)
{
    char sketch[1024] = "0: cpy i0 o0, cpy i0 s0";
    size_t used = strlen(sketch);
    struct proof proof;

    (void)state;
    for (int doubling = 0; doubling < 64; doubling++) {
        used += (size_t)snprintf(sketch + used, sizeof sketch - used, ", re s0 s0");
    }
    snprintf(sketch + used, sizeof sketch - used, ", re s0 o0");
    assert_contains(prove(sketch_algorithm(ALONE, 1, sketch), &proof), "more than 1,048,576");
}

static void many_alike_are_counted(void **state)
{
    struct proof proof;

    (void)state;
    prove(sketch_algorithm(PAIR(ALLREDUCE), 500, ""), &proof);
    assert_int_equal(proof.flaws.count, MOST_FLAWS_OF_A_KIND);
    assert_int_equal(proof.flaw_counts[FLAW_WRONG_OUTPUT], 1000);
}

static void both_placements_are_proved_if_both_are_offered(void **state)
{
    struct algorithm *const algorithm =
        sketch_algorithm(PAIR_IN_PLACE(ALLREDUCE), 1, "0 >1 <1: s i0, r i0; 1 >0 <0: rrcs i0 i0");
    struct proof proof;

    (void)state;
    algorithm->is_also_out_of_place = true;
    assert_contains(prove(algorithm, &proof), "No step writes it");
    assert_true(proof.is_wrong_only_out_of_place && proof.overwrites_input);
}

static void the_least_fifo_depth_counts_chunks(void **state)
{
    static const struct {
        const char *sketch;
        uint32_t depth;
    } examples[] = {
        {"0 >1 <1: s i0 *3, r o0 *3; 1 >0 <0: rrcs i0 o0 *3", 1},
        {"0 >1: s i0 *3; 0 <1: r o0 *3; 1 >0 <0: rrcs i0 o0 *3", 0},
        {"0 >1 <1: s i0 *3, rrc i0 o0 *3; 1 >0 <0: s i0 *3, rrc i0 o0 *3", 3},
        {"0 >1: s i0 *3 !; 0 <1: rrc i0 o0 *3 ^0.0; 1 >0 <0: s i0 *3, rrc i0 o0 *3", 3},
        {"0 >1 <1: s i0 *3, rrc i0 o0 *3; 1 >0 <0: rrc i0 o0 *3, s i0 *3", 0},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        assert_int_equal(assert_right(sketch_algorithm(PAIR(ALLREDUCE), 3, examples[index].sketch))
                             .least_fifo_depth,
                         examples[index].depth);
    }
}

/* No step of these is spare, so none can go unnoticed. */
static void every_dropped_step_is_found(void **state)
{
    const struct algorithm_shape shape = SHAPE(ALLREDUCE, .gpus = 4, .channels = 1, .count = 2);

    (void)state;
    for (uint32_t block = 0; block < shape.gpus; block++) {
        for (uint32_t position = 0; position < (block == 3 ? 6 : 4); position++) {
            struct algorithm *const algorithm = all_pairs_algorithm(shape);
            struct proof proof;

            algorithm->gpus[2].blocks[block].steps[position] =
                (struct block_step){ACTION_NOP, .awaited_block = NO_BLOCK};
            prove(algorithm, &proof);
            assert_int_equal(proof.verdict, ALGORITHM_WRONG);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rings_and_all_pairs_are_right),
        cmocka_unit_test(what_does_not_exist_is_found),
        cmocka_unit_test(a_dependency_is_met_by_the_first_step_to_publish_as_much),
        cmocka_unit_test(sends_must_meet_their_receives),
        cmocka_unit_test(a_cycle_is_shown),
        cmocka_unit_test(accesses_must_be_ordered),
        cmocka_unit_test(long_paths_order_accesses_too),
        cmocka_unit_test(contributions_are_counted),
        cmocka_unit_test(endless_doubling_is_wrong),
        cmocka_unit_test(many_alike_are_counted),
        cmocka_unit_test(both_placements_are_proved_if_both_are_offered),
        cmocka_unit_test(the_least_fifo_depth_counts_chunks),
        cmocka_unit_test(every_dropped_step_is_found),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
