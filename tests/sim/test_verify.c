/* `cclosim verify`: what it takes as right, and the causes that it offers for what is not. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/random.h"
#include "sim/element.h"
#include "sim/verify/reduction.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"

/* Three ranks with a block of two for each. */
#define BLOCKS "1,2,3,4,5,6&10,20,30,40,50,60&100,200,300,400,500,600"

/* In float32, the orders give 0 and 1. */
#define CANCELLING "1e8&1&-1e8"

/* More ranks than have every order tried. They make 13.649. */
#define TEN "3.303&-7.1&8.27&-2.9&5.55&-8.81&6.4&1.07&-4.6&12.466"

struct example {
    const char *options;
    const char *inputs; /* the tables, parted by & */
    const char *observed;
    const char *says; /* part of the output */
};

static struct process *start_verify(const struct example *example, const char *more_options)
{
    char inputs[4096] = "";
    size_t used = 0;
    const char *next = example->inputs;

    /* Whole paths would make the command too long for many ranks. */
    assert_int_equal(chdir(scratch_path(".")), 0);
    for (uint32_t rank = 0; *next; rank++) {
        const size_t length = strcspn(next, "&");
        char name[24];

        snprintf(name, sizeof name, "rank%u", rank);
        scratch_bytes(name, next, length);
        used += (size_t)snprintf(inputs + used, sizeof inputs - used, " --input %s", name);
        next += length + (next[length] == '&');
    }
    return process_start(CCLOSIM_PROGRAM, "verify %s%s --observed %s%s", example->options, inputs,
                         scratch_text("observed", example->observed), more_options);
}

static void assert_all_exit(int status, const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct process *const process = start_verify(example, "");

        process_expect_exit(process, status);
        assert_contains(status == 2 ? process_stderr(process) : process_stdout(process),
                        example->says);
        assert_true((status == 2) == (process_stdout(process)[0] == '\0'));
    }
}

static void each_operation_follows_its_definition(void **state)
{
    static const struct example examples[] = {
        {"copy --rank 1", BLOCKS, "10,20,30,40,50,60", "rank 1 is right in all 6 elements"},
        {"combine --rank 1", BLOCKS, "20,40,60,80,100,120", "right"},
        {"sendrecv", BLOCKS, "1,2,3,4,5,6", "rank 2 is right"},
        {"bcast --root 1 --rank 2", BLOCKS, "10,20,30,40,50,60", "right"},
        {"scatter --root 1 --rank 2", BLOCKS, "50,60", "right"},
        {"gather --root 1", "1,2&3,4", "1,2,3,4", "rank 1 is right"},
        {"allgather --ranks 3", "1,2", "1,2,1,2,1,2", "right"},
        {"reduce --root 2 --func max", "1,-5&-2,-4&0,-6", "1,-4", "rank 2 is right"},
        {"allreduce --ranks 3 --count 2", "1,2", "3,6", "right"},
        {"reduce_scatter --rank 1", BLOCKS, "333,444", "right"},
        {"alltoall --rank 2", BLOCKS, "5,6,50,60,500,600", "right"},
        {"allreduce --dtype int32", "2147483647&1", "-2147483648", "right"},
        {"allreduce", "9007199254740992&1", "array([9007199254740993], dtype=int64)", "of int64"},
        {"allgather --wire-dtype float16", "2049&2049", "2049,2048", "right"},
        {"allreduce --wire-dtype float16", "2049&3", "2052", "right"},
        {"allreduce --wire-dtype float16 --func max", "2049&3", "2048", "right"},
        {"allreduce", CANCELLING, "0", "every order of addition"},
        {"allreduce", CANCELLING, "1", "every order of addition"},
        {"allreduce", "inf,nan,inf&1,1,-inf", "inf,nan,nan", "right"},
        {"allreduce --func max", "nan,nan&1,1", "nan,1", "right"},
        {"allreduce --dtype float16", "-4800&-4660&111", "-9352", "only a wider type gives"},
        {"allreduce", "1.000000000e+00", "2.000000000e+00", "compared with every order"},
        {"allreduce --ranks 100", "0.1", "10.00001", "a bound on every order"},
    };

    (void)state;
    assert_all_exit(0, examples, ARRAY_LENGTH(examples));
}

static void what_no_order_gives_is_wrong(void **state)
{
    static const struct example examples[] = {
        {"allreduce", CANCELLING, "0.5", "all lie from 0 to 1"},
        {"allreduce", "1&0.5", "1.5000001", "all give 1.5"},
        {"allreduce --dtype float64", "0.1&0.2", "0.3", "expected 0.30000000000000004"},
        {"allreduce --dtype int64", "9007199254740992&1", "9007199254740992", "wrong in 1 of 1"},
        {"allreduce", "1&2", "nan", "expected 3, observed nan"},
        {"allreduce", "inf&2", "-inf", "expected inf"},
        {"allreduce --func max", "nan&2", "3", "expected nan"},
        {"allreduce --ranks 100", "0.1", "10.001", "a bound on every order"},
        {"allreduce --ranks 100 --dtype float16", "3", "301", "all give 300"},
        {"allgather --wire-dtype float16", "2049&2049", "2048,2048", "the data is only moved"},
    };

    (void)state;
    assert_all_exit(1, examples, ARRAY_LENGTH(examples));
}

static void rounded_text_is_compared_as_printed(void **state)
{
    static const struct example right[] = {
        {"copy", "0.123456,0.03125", "tensor([0.1235, 0.0312])", "precision, which 2 elements"},
        {"copy", "123456.7,0.001234567", "tensor([1.2346e+05, 1.2346e-03])", "printed precision"},
        {"copy", "1234.5678,0.5", "1234.57 0.5", "printed precision"},
        {"allreduce", "tensor([0.1234])&tensor([0.1234])", "tensor([0.2469])",
         "inputs are rounded"},
        {"allreduce", "0.1234&0.1234", "0.2469", "inputs are rounded"},
        {"allreduce --func max", "tensor([0.1234])&tensor([0.1000])", "0.12344321", "printed"},
    };
    static const struct example wrong[] = {
        {"copy", "-50,0.123456", "tensor([-51.0000, 0.1235])", "wrong in 1 of 2"},
        {"copy", "-50.4", "tensor([-50.])", "wrong"},
        {"copy", "0.123456", "tensor([0.1234])", "wrong"},
        {"copy", "100.25,0.0625", "100,0.0625", "wrong"},
        {"copy --dtype float64", "tensor([0.1234])", "tensor([0.1235])", "wrong"},
        {"allreduce", "tensor([0.1234])&tensor([0.1234])", "tensor([0.2470])", "wrong"},
        {"allreduce", "1.25&1.50", "2.76", "wrong"},
        {"allreduce", "0.1234&0.1234", "0.24683", "wrong"},
    };

    (void)state;
    assert_all_exit(0, right, ARRAY_LENGTH(right));
    assert_all_exit(1, wrong, ARRAY_LENGTH(wrong));
}

/* Each has just the one candidate, so each also shows that the others can be absent. */
static void a_cause_is_offered_only_where_it_fits(void **state)
{
    static const struct example examples[] = {
        {"allreduce --dtype int32", "7&30&500", "507", "the contribution of rank 1 is left out"},
        {"allreduce --dtype int32", "7&7&500", "507", "rank 0 or 1 is left out"},
        {"allreduce", "7&30&500", "30", "all ranks but one missed"},
        {"allreduce", "7,9&30,41&500,600", "567,691", "twice: the contribution of rank 1"},
        {"allreduce --ranks 300 --dtype int32", "7", "2107", "6, 7 or 292 more is added again"},
        {"bcast", "7", "0", "nothing written"},
        {"allreduce --func max", "7&30", "37", "the other function: it is the sum"},
        {"allreduce", "1.23457,1&1.23457,1", "2.46915,2", "if the inputs lost digits"},
        {"bcast --rank 1", "1.0009", "1.0009766", "on the wire: to float16, to the nearest"},
        {"bcast --rank 1", "1.0019", "1.0009766", "on the wire: to float16, truncated"},
        {"bcast --rank 1", "1.007", "1.0078125", "on the wire: to bfloat16, to the nearest"},
        {"bcast --rank 1", "1.015", "1.0078125", "on the wire: to bfloat16, truncated"},
        {"allreduce", "0.3&1000.9", "1001.3", "to float16, to the nearest"},
        {"copy --dtype float64", "0.1", "0.10000000149011612", "to float32, to the nearest"},
        {"sendrecv --wire-dtype float16", "1.0009", "1.0009", "no compression"},
        {"copy", "7,30,500", "30,500,500", "the result comes from 1 place later"},
        {"copy", "7,30\n500,9", "7,30\n7,30", "2 places earlier, in the previous row"},
        {"allreduce", "7,30&500,9000", "9007,9030", "rank 1 comes from 1 place later"},
        {"reduce_scatter", BLOCKS, "555,666", "4 places later, in another rank's block"},
        {"allgather", "7,30&500,9", "7,30,7,30", "2 places earlier, in another rank's block"},
        {"alltoall", "7,30&500,9", "7,9", "1 place later, in another rank's block"},
        {"copy --dtype int64", "5", "1099511627781", "bit 40 of the result, as int64"},
        {"copy --dtype float64", "5", "-5", "bit 63 of the result, as float64"},
        {"allreduce", "7&500", "493", "bit 31 of the contribution of rank 0, as float32"},
        {"sendrecv --wire-dtype float16", "3", "3.0517578e-5", "bit 14 of the result, as float16"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        struct process *const process = start_verify(&examples[index], " --json");

        process_expect_exit(process, 1);
        assert_contains(process_stdout(process), examples[index].says);
        yajl_val report = tree_parse(process_stdout(process));

        if (tree_member(report, "candidates", yajl_t_array)->u.array.len != 1) {
            fail_msg("more than one candidate: %s", process_stdout(process));
        }
        yajl_tree_free(report);
    }
}

static void the_report_says_where_and_how_well_causes_fit(void **state)
{
    static const struct example examples[] = {
        {"reduce_scatter --rank 1", "1,2\n3,4\n5,6\n7,8&1,2\n3,4\n5,6\n70,8", "10,12\n1234,16",
         "first wrong element: index 2, row 1, column 0 (all count from 0)\n"
         "  in the input: index 6, row 3, column 0\n"
         "  expected 77, observed 1234\n"
         "  contributions: rank 0 gave 7, rank 1 gave 70\n"
         "  no order of reduction could give the observed value: all give 77\n"
         "\n"
         "no candidate"},
        {"allreduce --func max", "7&31", "7", "rank 1 is left out\n  a flipped bit"},
        {"allreduce", "7,9&30,41", "7,1234", "rank 1 is left out (fits 1 of 2 wrong)"},
        {"copy", "1,2,3,4,5,6,7,8", "0,0,0,0,0,0,0,0",
         "  index 5, row 0, column 5: expected 6, observed 0\n  and 2 more\n"},
    };

    (void)state;
    assert_all_exit(1, examples, ARRAY_LENGTH(examples));
}

static void a_cause_that_fits_most_comes_first(void **state)
{
    static const struct example examples[] = {
        {"allreduce --dtype int32", "3,170,41,700,59", "118,6,340,82,1400",
         "(that a cause fits is no proof):\n  a shifted element: the result comes from 1 place "
         "earlier (fits 4 of 5 wrong, but not the first)\n"},
        {"allreduce --dtype int32", "3,170,41,700,59", "0,6,340,82,1400",
         "(fits 4 of 5 wrong, but not the first)\n  nothing written"},
        {"allreduce --dtype int32", "3,170,41&700,59,9000", "1,170,41",
         "rank 1 is left out (fits 2 of 3 wrong, but not the first)"},
    };

    (void)state;
    assert_all_exit(1, examples, ARRAY_LENGTH(examples));
}

static void many_terms_give_the_true_cause_first(void **state)
{
    static const struct example examples[] = {
        {"allreduce", TEN, "10.346001",
         "):\n  a rank missed: the contribution of rank 0 is left out\n"},
        {"allreduce", TEN, "13.641188", "):\n  a flipped bit: bit 13 of the result, as float32\n"},
        {"allreduce", TEN, "10.346009",
         "(that a cause fits is no proof):\n  a rank missed: the contribution of rank 0 is left "
         "out (only within a bound)\n"},
        {"allreduce", TEN, "13.64904", "wrong in 1 of 1"},
        {"allreduce --wire-dtype float16", TEN, "13.649001", "no compression"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        struct process *const process = start_verify(&examples[index], "");

        process_expect_exit(process, 1);
        assert_contains(process_stdout(process), examples[index].says);
        assert_null(strstr(process_stdout(process), "rounding on the wire"));
    }
}

static void whole_numbers_are_not_rounded_to_an_assumed_type(void **state)
{
    static const struct example refused[] = {
        {"copy", "1\n16777217", "1\n16777216", "rank0, line 2: float32 cannot hold 16777217"},
        {"copy", "1\n16777216", "1\n16777217", "observed, line 2: float32 cannot hold 16777217"},
    };
    static const struct example taken[] = {
        {"copy --dtype float32", "16777217", "16777216", "right"},
        {"copy", "16777217", "array([16777216.], dtype=float32)", "right"},
        {"copy", "array([16777216.], dtype=float32)", "16777217", "right"},
        {"copy", "16777218,3e10,1.2345679e+08", "16777218,3e10,1.2345679e+08", "right"},
    };
    struct process *const run = process_start(CCLOSIM_PROGRAM, "run allreduce --input %s",
                                              scratch_text("wide", "16777217"));

    (void)state;
    process_expect_exit(run, 2);
    assert_contains(process_stderr(run), "line 1: float32 cannot hold 16777217");
    assert_all_exit(2, refused, ARRAY_LENGTH(refused));
    assert_all_exit(0, taken, ARRAY_LENGTH(taken));
}

static void the_json_report_has_its_keys(void **state)
{
    struct process *const wrong =
        start_verify(&(struct example){"allreduce", "1,2\n3,0.1", "2,4\n6,-0.2", ""}, " --json");

    (void)state;
    process_expect_exit(wrong, 1);
    yajl_tree_free(tree_parse(process_stdout(wrong)));
    assert_contains(process_stdout(wrong), "{\"ok\":false,");
    assert_contains(process_stdout(wrong),
                    "\"wrong\":1,\"first_wrong\":3,\"row\":1,\"column\":1,\"expected\":0.2,"
                    "\"observed\":-0.2,\"contributions\":[{\"rank\":0,\"value\":0.1,");
    assert_contains(process_stdout(wrong), "\"any_order\":false,\"method\":\"all-orders\"");
    assert_contains(process_stdout(wrong),
                    "{\"cause\":\"flipped-bit\",\"ranks\":[],\"type\":\"float32\",\"bit\":31,");
    assert_contains(process_stdout(wrong), "\"fits\":1,\"exact_fits\":1,\"fits_first\":true,");

    struct process *const right = start_verify(&(struct example){"copy", "1", "1", ""}, " --json");

    process_expect_exit(right, 0);
    assert_contains(process_stdout(right), "\"wrong\":0,\"first_wrong\":null,");
    assert_contains(process_stdout(right), "\"any_order\":true,");
    assert_contains(process_stdout(right), "\"candidates\":[]");
}

static void bad_requests_say_what_would_fit(void **state)
{
    static const struct example examples[] = {
        {"barrier", "1", "1", "barrier has no result"},
        {"copy", "", "1", "--input is missing"},
        {"copy --rank 2", "1", "1", "--rank 2 is not among the ranks, 0 to 1"},
        {"bcast --root 2", "1", "1", "--root 2 is not among the ranks"},
        {"reduce --root 1 --rank 0", "1", "2", "--rank 0 has no result of reduce: only rank 1 has"},
        {"copy --dtype int32 --wire-dtype float16", "1", "1", "float16 cannot carry int32"},
        {"copy --dtype int32", "1", "1.5", "int32 cannot hold 1.5"},
        {"copy", "1", "[1, ...]", "Print it whole"},
        {"reduce_scatter", "1,2,3,4,5,6", "1,2", "on 2 ranks makes 3 of the input's 6 (1 by 6)"},
        {"reduce_scatter", "1,2,3,4,5,6", "1,2", "--ranks 3 would fit"},
        {"allreduce", "1,2", "1,2,1,2", "that size would fit: gather, allgather"},
        {"allreduce", "1,2", "1,2,3", "is a table cut off"},
    };

    (void)state;
    assert_all_exit(2, examples, ARRAY_LENGTH(examples));
}

enum {
    MOST_TERMS = 24
};

/* Its magnitudes are spread widely enough that the order matters, and float16 may overflow. */
static struct reduction random_sum(uint64_t seed, uint32_t count)
{
    static struct term terms[MOST_TERMS];
    static double partial_sums[MOST_PARTIAL_SUMS];
    const enum cclo_type type = (enum cclo_type)(seed % 3);

    for (uint32_t index = 0; index < count; index++) {
        const uint64_t bits = random_at(seed, index);

        terms[index].value.real =
            type_round(type, ldexp((double)(int64_t)bits, (int)(bits % 8) - 54));
    }
    return (struct reduction){type, CCLO_SUM, format_of(type), terms, count, partial_sums};
}

static double sum_in_random_tree(const struct reduction *reduction, uint64_t seed)
{
    double sums[MOST_TERMS] = {0};

    for (uint32_t index = 0; index < reduction->count; index++) {
        sums[index] = reduction->terms[index].value.real;
    }
    for (uint32_t left = reduction->count; left > 1; left--) {
        const uint64_t taken = random_at(seed, left) % left;
        const uint64_t other = random_at(~seed, left) % (left - 1);
        const double term = sums[taken];

        sums[taken] = sums[left - 1];
        sums[other] = type_round(reduction->type, sums[other] + term);
    }
    return sums[0];
}

static enum fit fit_of(const struct reduction *reduction, double observed)
{
    return reduction_fit(reduction, &(struct observation){{observed, 0}, {observed, observed}});
}

static void every_tree_of_additions_is_right(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        const struct reduction reduction =
            random_sum(seed, 2 + (uint32_t)(seed % (MOST_TERMS - 1)));
        const enum fit fit = fit_of(&reduction, sum_in_random_tree(&reduction, seed));

        assert_true(fit == FIT_ORDER || (fit == FIT_BOUND && reduction.count > MOST_ORDERED_TERMS));
    }
}

/* Four terms add in 15 ways, so 400 random trees meet them all. */
static void nothing_else_is_an_order(void **state)
{
    uint32_t one_step_sums = 0;

    (void)state;
    for (uint64_t seed = 0; seed < 900; seed += 3) {
        const struct reduction reduction = random_sum(seed, 4);
        const double true_sum = sum_rounded_once(&reduction);

        for (int step = -3; step <= 3 && isfinite(true_sum); step++) {
            const double near = half_value((uint16_t)(half_bits(true_sum) + step));
            bool is_given = false;

            for (uint64_t tree = 0; tree < 400 && !is_given; tree++) {
                is_given = sum_in_random_tree(&reduction, tree) == near;
            }
            const enum fit otherwise = step == 0 ? FIT_ONE_STEP : FIT_NONE;

            assert_int_equal(fit_of(&reduction, near), is_given ? FIT_ORDER : otherwise);
            one_step_sums += step == 0 && !is_given;
        }
    }
    assert_true(one_step_sums > 0);
}

/* The short cuts of the search must not make up a sum that eight terms cannot give. */
static void a_gap_between_the_extremes_is_no_order(void **state)
{
    static const struct example right[] = {
        {"allreduce", "1e8&1&-1e8&1&1&1&1&1", "2", "right"},
        {"allreduce", "1e8&1&-1e8&1&1&1&1&1", "6", "right"},
    };
    static const struct example wrong[] = {
        {"allreduce", "1e8&1&-1e8&1&1&1&1&1", "2.5", "all lie from 0 to 9"},
    };

    (void)state;
    assert_all_exit(0, right, ARRAY_LENGTH(right));
    assert_all_exit(1, wrong, ARRAY_LENGTH(wrong));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(each_operation_follows_its_definition),
        PROCESS_TEST(what_no_order_gives_is_wrong),
        PROCESS_TEST(rounded_text_is_compared_as_printed),
        PROCESS_TEST(a_cause_is_offered_only_where_it_fits),
        PROCESS_TEST(the_report_says_where_and_how_well_causes_fit),
        PROCESS_TEST(a_cause_that_fits_most_comes_first),
        PROCESS_TEST(many_terms_give_the_true_cause_first),
        PROCESS_TEST(whole_numbers_are_not_rounded_to_an_assumed_type),
        PROCESS_TEST(the_json_report_has_its_keys),
        PROCESS_TEST(bad_requests_say_what_would_fit),
        cmocka_unit_test(every_tree_of_additions_is_right),
        cmocka_unit_test(nothing_else_is_an_order),
        PROCESS_TEST(a_gap_between_the_extremes_is_no_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
