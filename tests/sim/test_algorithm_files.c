/* Reading and writing MSCCL's XML, and reading and lowering its solver's JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/prove.h"
#include "sim/algorithm/read.h"
#include "sim/algorithm/runtimes.h"
#include "tests/support/algorithms.h"
#include "tests/support/test.h"

#define ALGO(gpus)       "<algo ngpus='1' nchunksperloop='1' coll='allreduce'>\n" gpus "</algo>"
#define GPU(blocks)      ALGO("<gpu id='0'>\n" blocks "</gpu>")
#define STEP(attributes) GPU("<tb id='0'>\n<step " attributes "/></tb>")
#define COPY             "type='cpy' srcbuf='i' srcoff='0' dstbuf='o' dstoff='0' "

static struct algorithm *parse(const char *text, const struct algorithm_hints *hints)
{
    struct error error = {""};
    struct algorithm *const algorithm = algorithm_parse("f", text, strlen(text), hints, &error);

    assert_string_equal(error.text, "");
    return algorithm;
}

static void assert_refused(const char *text, const struct algorithm_hints *hints, const char *says)
{
    struct error error;

    assert_null(algorithm_parse("f", text, strlen(text), hints, &error));
    assert_contains(error.text, says);
}

/* Gives the least FIFO depth. */
static uint32_t assert_right(const struct algorithm *algorithm)
{
    struct proof proof;
    struct error error;

    assert_true(algorithm_prove(algorithm, &proof, &error));
    assert_string_equal(proof.flaws.count ? proof.flaws.items[0].sentence : "", "");
    assert_int_equal(proof.verdict, ALGORITHM_RIGHT);
    return proof.least_fifo_depth;
}

static void what_is_written_reads_back_with_its_root(void **state)
{
    (void)state;
    for (enum operation operation = OP_BCAST; operation <= OP_ALLTOALL; operation++) {
        if (operation == OP_BARRIER) {
            continue;
        }
        struct algorithm *const first =
            all_pairs_algorithm((struct algorithm_shape){operation, 4, 2, 3, .root = 2});

        free(first->name);
        first->name = strdup("<a> & \"b\"\n\xC3\xA9");
        char *const text = algorithm_to_xml(first);
        struct algorithm *const second = parse(text, NULL);
        char *const again = algorithm_to_xml(second);

        assert_string_equal(again, text);
        assert_string_equal(second->name, first->name);
        assert_int_equal(second->root, first->root);
        assert_int_equal(second->gpus[0].blocks[0].line, 3);
        assert_right(second);
        free(text);
        free(again);
        algorithm_destroy(first);
        algorithm_destroy(second);
    }
}

static void files_are_read_as_people_have_them(void **state)
{
    static const char *const texts[] = {
        STEP(COPY),
        "\xEF\xBB\xBF<?xml version='1.0' encoding='UTF-16'?>\r\n<!-- a -->\r\n" STEP(COPY),
        "<!-- caf\xE9 -->" STEP(COPY),
        GPU("<tb id='1' chan='-1'/><tb id='0'><step type='nop' srcbuf='?' cnt='-1'/><step " COPY
            "/></tb>"),
        "<algo coll='AllReduce'><gpu id='0' i_chunks='1' o_chunks='0' x='y'/></algo>",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(texts); index++) {
        struct algorithm *const algorithm = parse(texts[index], NULL);

        algorithm->is_in_place = algorithm->gpus[0].block_count == 0;
        assert_right(algorithm);
        algorithm_destroy(algorithm);
    }
}

static void utf16_is_read(void **state)
{
    static const char text[] = STEP(COPY);
    char wide[2 * sizeof text] = "\xFF\xFE";
    struct error error;

    (void)state;
    for (size_t index = 0; text[index]; index++) {
        wide[2 + 2 * index] = text[index];
    }
    struct algorithm *const algorithm = algorithm_parse("f", wide, sizeof wide, NULL, &error);

    assert_non_null(algorithm);
    assert_int_equal(algorithm->gpus[0].blocks[0].steps[0].line, 4);
    algorithm_destroy(algorithm);
}

static void bad_xml_is_refused_with_its_line(void **state)
{
    static const char *const examples[][2] = {
        {"", "f:1: the file is empty"},
        {"hello", "f:1: this is no algorithm"},
        {"<algo ngpus='1'>\n<gpu id='0'>\n", "f:3: broken XML: the file ends within <gpu>"},
        {GPU("</tb>"), "f:3: broken XML: mismatched tag"},
        {"\n<!DOCTYPE a [<!ENTITY b 'c'><!ENTITY d '&b;&b;'>]><algo name='&d;'/>",
         "f:2: a DOCTYPE"},
        {"<algo name='&d;'/>", "undefined entity"},
        {"<system/>", "found <system> where an MSCCL algorithm has <algo>"},
        {GPU("<tb id='0'><step " COPY "><step>"), "f:3: found <step> within a <step>"},
        {"<algo ngpus='2000000000'/>", "ngpus=\"2000000000\", which must be a whole number from 1"},
        {"<algo ngpus='2'><gpu id='0'/></algo>", "there is no <gpu> with id=\"1\""},
        {"<algo coll='allreduse'/>", "coll=\"allreduse\" is none of allreduce,"},
        {"<algo/>", "there is no <gpu>"},
        {"<algo coll='allreduce'><gpu id='0'/></algo>", "nchunksperloop must be at least 1"},
        {"<algo coll='alltoall' nchunksperloop='3'><gpu id='0'/><gpu id='1'/></algo>",
         "not divide"},
        {ALGO("<gpu id='0' s_chunks='99999999999999999999'/>"), "f:2: <gpu> has s_chunks="},
        {ALGO("<gpu id='0'/>\n<gpu id='0'/>"), "f:3: GPU 0 is already described in line 2"},
        {ALGO("<gpu id='1'/>"), "id=\"1\", which must be a whole number from 0 to 0"},
        {GPU("<tb id='0'/>\n<tb id='2'/>"), "f:4: <tb> has id=\"2\", but the ids"},
        {GPU("<tb id='0'/>\n<tb id='0'><step " COPY "/></tb>"), "f:4: thread block 0 is already"},
        {STEP("type='ra'"), "f:4: <step> has type=\"ra\", which must be one of s, r, rcs"},
        {STEP("type='s' srcbuf='i'"), "f:4: <step> lacks the attribute srcoff"},
        {STEP(COPY "cnt='4000000000'"), "cnt=\"4000000000\""},
        {STEP(COPY "cnt='1.5'"), "cnt=\"1.5\""},
        {STEP(COPY "cnt='010'"), "without a leading 0"},
        {STEP(COPY "depid='0'"), "lacks the attribute deps"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        assert_refused(examples[index][0], NULL, examples[index][1]);
    }
}

static void absurd_products_are_refused(void **state)
{
    struct algorithm *const wide = ring_algorithm(SHAPE(BCAST, 64, 1, .count = 1 << 20));
    struct algorithm *const busy = ring_algorithm(SHAPE(ALLREDUCE, 4, 4, .count = 1 << 16));

    (void)state;
    for (uint32_t gpu = 0; gpu < busy->gpu_count; gpu++) {
        for (uint32_t step = 0; step < 4 * 7; step++) {
            busy->gpus[gpu].blocks[step / 7].steps[step % 7].count = 1 << 20;
        }
    }
    char *const texts[] = {algorithm_to_xml(wide), algorithm_to_xml(busy)};

    assert_refused(texts[0], NULL, "f:82: the GPUs' buffers hold more than the limit");
    assert_refused(texts[1], NULL, "the steps move more than the limit");
    free(texts[0]);
    free(texts[1]);
    algorithm_destroy(wide);
    algorithm_destroy(busy);
}

static void hints_fill_in_what_a_file_leaves_open(void **state)
{
    static const char custom[] =
        "<algo coll='custom' nchunksperloop='2'><gpu id='0'/><gpu id='1'/></algo>";
    struct algorithm_hints hints = {OP_GATHER, .has_root = true, .root = 1};
    struct algorithm *const algorithm = parse(custom, &hints);

    (void)state;
    assert_true(algorithm->operation == OP_GATHER && algorithm->root == 1);
    assert_int_equal(algorithm->gpus[0].declared_chunks[BUFFER_INPUT], 1);
    assert_refused(STEP(COPY), &hints, "f:1: this algorithm is for allreduce, not for gather");
    hints.root = 2;
    assert_refused(custom, &hints, "root 2 is not among the GPUs");
    algorithm_destroy(algorithm);
}

static struct algorithm *lower(struct algorithm_shape shape, const char *steps)
{
    char *const text = solver_json(shape, steps);
    struct algorithm *const algorithm = parse(text, NULL);

    free(text);
    return algorithm;
}

/* Gives the runtimes that could not run it. */
static uint32_t assert_lowered_safely(struct algorithm_shape shape, const char *steps)
{
    struct algorithm *const algorithm = lower(shape, steps);
    struct objections objections;

    assert_int_equal(algorithm->operation, shape.operation);
    assert_int_equal(algorithm->root, shape.root);
    assert_int_equal(assert_right(algorithm), 0);
    assert_true(find_objections(algorithm, 0, &objections));
    algorithm->is_in_place = shape.operation != OP_ALLTOALL;
    assert_right(algorithm);
    free(objections.list.items);
    algorithm_destroy(algorithm);
    return objections.unfit_runtimes;
}

static void each_of_the_solvers_collectives_is_recognised(void **state)
{
    (void)state;
    assert_lowered_safely(SHAPE(BCAST, 3, .count = 2, .root = 1), "0:1>0 1:1>2; 0:0>2 1:2>0");
    assert_lowered_safely(SHAPE(SCATTER, 3, .count = 1, .root = 2), "0:2>1 1:2>1; 0:1>0");
    assert_lowered_safely(SHAPE(GATHER, 3, .count = 1, .root = 1), "0:0>2; 0:2>1 2:2>1");
    assert_lowered_safely(SHAPE(REDUCE, 3, .count = 1, .root = 2), "0:0>1; 0:1>2");
    assert_lowered_safely(SHAPE(ALLGATHER, 2, .count = 2), "0:0>1 1:0>1 2:1>0 3:1>0");
    assert_lowered_safely(SHAPE(ALLTOALL, 2, .count = 1), "2:0>1 1:1>0");
    assert_lowered_safely(SHAPE(REDUCE_SCATTER, 3, .count = 1),
                          "0:1>2 1:2>0 2:0>1; 0:2>0 1:0>1 2:1>2");
    assert_lowered_safely(SHAPE(ALLREDUCE, 3, .count = 1), "0:0>1 0:0>2 0:1>0 0:2>0 0:1>2 0:2>1");
}

static struct proof proof_from_reading(const char *steps)
{
    char *const json = solver_json(SHAPE(ALLGATHER, 2, .count = 1), steps);
    struct proof proof = {0};

    algorithm_destroy(parse(json, &(struct algorithm_hints){.right_proof = &proof}));
    free(json);
    return proof;
}

static void lowering_hands_on_only_a_proof_of_rightness(void **state)
{
    (void)state;
    assert_int_equal(proof_from_reading("0:0>1 1:1>0").verdict, ALGORITHM_RIGHT);
    assert_false(proof_from_reading("0:0>1").has_followed_data);
}

static void an_exchange_is_explained_and_goes_through_scratch(void **state)
{
    static const char steps[] = "0:0>1 0:1>0 0:2>3 0:3>2; 0:0>2 0:2>1 0:1>3 0:3>0";
    const struct algorithm_shape shape = SHAPE(ALLREDUCE, 4, .count = 1);
    struct algorithm *const algorithm = lower(shape, steps);
    const struct algorithm_note *const notes = algorithm->notes.items;

    (void)state;
    assert_int_equal(algorithm->notes.count, 3);
    assert_string_equal(notes[0].text, "in step 1, GPUs 0, 1, 2, 3 each send and receive the same "
                                       "chunk; for example, GPUs 0 and 1 swap address 0");
    assert_contains(notes[1].text, "GPU 0 sends address 0 to GPU 2, and receives it from GPU 3");
    assert_int_equal(notes[1].line, 6);
    assert_contains(notes[2].text, "\"receive and send on the same buffer index\"");
    assert_int_equal(algorithm->gpus[0].declared_chunks[BUFFER_SCRATCH], 2);
    assert_int_equal(assert_lowered_safely(shape, steps), 0);
    algorithm_destroy(algorithm);
}

/* Every rank sends every address to every other: all in one step, or an address to a step. */
static uint32_t lower_flat_allreduce(uint32_t ranks, uint32_t addresses, const char *joint)
{
    char *steps = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&steps, &length);

    for (uint32_t address = 0; address < addresses; address++) {
        for (uint32_t pair = 0; pair < ranks * ranks; pair++) {
            if (pair / ranks != pair % ranks) {
                fprintf(out, "%u:%u>%u ", address, pair / ranks, pair % ranks);
            }
        }
        fputs(joint, out);
    }
    assert_int_equal(fclose(out), 0);
    const uint32_t unfit =
        assert_lowered_safely(SHAPE(ALLREDUCE, ranks, .count = addresses), steps);

    free(steps);
    return unfit;
}

static void large_solutions_are_fitted_to_the_runtimes(void **state)
{
    (void)state;
    assert_int_equal(lower_flat_allreduce(3, 200, ""), 0);
    assert_int_equal(lower_flat_allreduce(3, 100, ";"), 0);
    assert_int_equal(lower_flat_allreduce(40, 1, ""), 0);
    assert_int_equal(lower_flat_allreduce(2, 1100, ";"), (1U << RUNTIME_COUNT) - 1);
}

static void sums_are_kept_from_being_fused_wrongly(void **state)
{
    (void)state;
    assert_int_equal(
        assert_lowered_safely(SHAPE(REDUCE_SCATTER, 3, .count = 1),
                              "1:2>1 0:1>0 2:1>2 0:2>0 0:1>2 1:1>2 0:1>2; 1:0>1; 2:0>2") &
            1U << RUNTIME_MSCCL,
        0);
}

static void in_place_a_buffer_goes_by_either_name(void **state)
{
    static const enum operation operations[] = {OP_BCAST, OP_REDUCE};
    static const char *const sketches[] = {"0 <1: r i0; 1 >0: s o0", "0 >1: s o0; 1 <0: rrc i0 i0"};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(operations); index++) {
        const struct algorithm_shape shape = {operations[index], 2, .root = 1, .is_in_place = true};
        struct algorithm *const sketched = sketch_algorithm(shape, 1, sketches[index]);

        sketched->gpus[0].declared_chunks[BUFFER_OUTPUT] = 1;
        char *const text = algorithm_to_xml(sketched);
        struct algorithm *const algorithm = parse(text, NULL);

        assert_int_equal(algorithm->root, 1);
        assert_true(tidy_for_runtimes(algorithm));
        assert_right(algorithm);
        free(text);
        algorithm_destroy(sketched);
        algorithm_destroy(algorithm);
    }
}

static void assert_finding(struct algorithm_shape shape, const char *steps, const char *expected)
{
    struct algorithm *const algorithm = lower(shape, steps);
    struct proof proof;
    struct error error;

    assert_true(algorithm_prove(algorithm, &proof, &error));
    assert_int_equal(proof.verdict, ALGORITHM_WRONG);
    const struct flaw *const flaw = &proof.flaws.items[0];

    error_set(&error, "%u: %s: %s", flaw->site.line, site_phrase(algorithm, &flaw->site).text,
              flaw->sentence);
    assert_contains(error.text, expected);
    proof_destroy(&proof);
    algorithm_destroy(algorithm);
}

static void a_wrong_solution_is_found_in_its_own_terms(void **state)
{
    (void)state;
    assert_finding(SHAPE(ALLREDUCE, 2, .count = 2), "0:0>1 1:0>1 0:1>0; 1:1>0",
                   "5: rank 0, step 2, address 1: it should end as the sum of address 1 of all "
                   "ranks; doubled: that of rank 0 (2 times)");
    assert_finding(SHAPE(REDUCE, 3, .count = 2), "0:1>0 1:1>0 0:2>0",
                   "3: rank 0, step 1, address 1: it should end as the sum of address 1 of all "
                   "ranks; missing: that of rank 2");
    assert_finding(
        SHAPE(BCAST, 3, .count = 1), "0:0>1 0:1>2",
        "3: rank 1, step 1, address 0: it sends this address to rank 2, but holds nothing");
    assert_finding(SHAPE(BCAST, 2, .count = 1), "",
                   "rank 1, address 0: it should end as address 0");
}

static void assert_changed_json_refused(const char *old, const char *new, const char *says)
{
    char *const text = solver_json(SHAPE(ALLREDUCE, 2, .count = 1), "0:0>1 0:1>0");
    const char *const place = strstr(text, old);
    char changed[1024];

    assert_non_null(place);
    snprintf(changed, sizeof changed, "%.*s%s%s", (int)(place - text), text, new,
             place + strlen(old));
    assert_refused(changed, NULL, says);
    free(text);
}

static void bad_json_is_refused_with_its_line(void **state)
{
    static const char *const examples[][3] = {
        {"[0,1,0]", "[0,1,0", "f:3: broken JSON"},
        {"]}]}", "", "f:4: broken JSON"},
        {"[0,1,0]", "[0,1]", "f:3: a send of step 1 is not three whole numbers"},
        {"[0,1,0]", "[-1,1,0]", "not three whole numbers"},
        {"[0,1,0]", "[0,1,2]",
         "f:3: the send [0, 1, 2] of step 1 must be between two of the ranks"},
        {"[0,1,0]", "[[[[[[[[[[[[[[[[[[[[", "nested more than 16 deep"},
        {"\"steps\"", "\"stops\"", "expected an object with \"steps\""},
        {"\"algorithm\"", "\"topology\"", "the solver's \"topology\", not an algorithm"},
        {"\"nodes\": 2", "\"nodes\": 2000000000", "\"nodes\" is 2000000000, but must be from 1"},
        {"\"chunks\": 1", "\"chunks\": 1e99", "\"chunks\" must be a whole number"},
        {"\"chunks\": 1", "\"chunks\": 1000000",
         "\"input_map\" does not give rank 0 the addresses"},
        {"\"addr\": 0", "\"addr\": 4000000000", "passes the limit"},
        {"\"1\": [0]", "\"0\": [0]", "\"input_map\" must give each of its ranks"},
        {"[1], \"post\": [0, 1]", "[1], \"post\": [1]", "the collective \"Test\" make none of"},
        {"\"pre\": [1]", "\"pre\": [2]", "must list ranks, 0 to 1"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        assert_changed_json_refused(examples[index][0], examples[index][1], examples[index][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_with_its_root),
        cmocka_unit_test(files_are_read_as_people_have_them),
        cmocka_unit_test(utf16_is_read),
        cmocka_unit_test(bad_xml_is_refused_with_its_line),
        cmocka_unit_test(absurd_products_are_refused),
        cmocka_unit_test(hints_fill_in_what_a_file_leaves_open),
        cmocka_unit_test(each_of_the_solvers_collectives_is_recognised),
        cmocka_unit_test(lowering_hands_on_only_a_proof_of_rightness),
        cmocka_unit_test(an_exchange_is_explained_and_goes_through_scratch),
        cmocka_unit_test(large_solutions_are_fitted_to_the_runtimes),
        cmocka_unit_test(sums_are_kept_from_being_fused_wrongly),
        cmocka_unit_test(in_place_a_buffer_goes_by_either_name),
        cmocka_unit_test(a_wrong_solution_is_found_in_its_own_terms),
        cmocka_unit_test(bad_json_is_refused_with_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
