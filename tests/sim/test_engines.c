/* What the choices of engines, plug-ins and waves give each rank, and which are refused. */
#include <stdio.h>
#include <unistd.h>

#include "sim/engines.h"
#include "sim/ranges.h"
#include "tests/support/engines.h"
#include "tests/support/plugins.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    RANKS = 8
};

static struct engines *must_open(struct engine_choices choices)
{
    return engines_must_open(&choices, RANKS);
}

static void assert_refused(struct engine_choices choices, const char *message)
{
    struct error error;

    assert_null(engines_open(&choices, RANKS, &error));
    assert_contains(error.text, message);
}

/* The first letter of each rank's engine. */
static void assert_kinds(const struct engines *engines, const char *letters)
{
    char found[RANKS + 1] = "";

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        found[rank] = engine_names[engines_setup(engines, rank)->kind][0];
    }
    assert_string_equal(found, letters);
}

static struct error on_ranks(const char *path, const char *ranks)
{
    struct error text;

    error_set(&text, "%s:%s", path, ranks);
    return text;
}

static void ranks_are_read_and_described(void **state)
{
    static const char *const lists[][2] = {
        {"5", "rank 5"},      {"0,2,5-7", "ranks 0,2,5-7"}, {"3,1-2,2", "ranks 1-3"},
        {"0-7", "all ranks"}, {NULL, "all ranks"},          {"4-4", "rank 4"},
    };
    static const char *const malformed[] = {"", "1,", ",1", "3-1", "1-", "-1", "1 2", "1K", "a"};
    struct rank_choice set;
    struct error error;

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(lists); index++) {
        assert_true(parse_ranks(lists[index][0], RANKS, &set, &error));
        assert_string_equal(describe_ranks(&set, RANKS).text, lists[index][1]);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(malformed); index++) {
        assert_false(parse_ranks(malformed[index], RANKS, &set, &error));
        assert_contains(error.text, "like 0,2,5-7");
    }
    assert_false(parse_ranks("1-8", RANKS, &set, &error));
    assert_contains(error.text, "the ranks are 0 to 7");
    assert_false(parse_ranks("18446744073709551617", RANKS, &set, &error));
}

static void no_choice_is_the_model(void **state)
{
    struct engines *const engines = must_open((struct engine_choices){0});

    (void)state;
    assert_kinds(engines, "mmmmmmmm");
    assert_kinds(NULL, "mmmmmmmm");
    assert_int_equal(engines_setup(engines, 0)->patience, ENGINE_DEFAULT_PATIENCE);
    engines_must_close(engines);
}

static void a_later_engine_overrides_an_earlier(void **state)
{
    (void)state;
    require_rtl_engine();
    struct engines *const engines = must_open((struct engine_choices){
        .engines = LIST("systemc:7", "rtl", "lockstep:0,5-6", "model:6"), .patience = 77});

    assert_kinds(engines, "lrrrrlmr");
    assert_non_null(engines_setup(engines, 0)->dataplane);
    assert_false(engines_setup(engines, 0)->ignores_cycles);
    assert_int_equal(engines_setup(engines, 6)->patience, 77);
    engines_must_close(engines);
}

static void bad_choices_are_named(void **state)
{
    const char *const wave = scratch_path("refused.vcd");
    struct error error;

    (void)state;
    assert_refused((struct engine_choices){.engines = LIST("rt:1")}, "or lockstep, not 'rt'");
    assert_refused((struct engine_choices){.engines = LIST("rtl:")}, "--engine rtl:: ranks are");
    assert_refused((struct engine_choices){.engines = LIST("rtl:8")}, "the ranks are 0 to 7");
    assert_refused((struct engine_choices){.plugins = LIST("/none/a:b.so")}, "/none/a:b.so");
    assert_refused((struct engine_choices){.wave = wave}, "no rank runs any; add --engine rtl");
    assert_refused((struct engine_choices){.wave_ranks = "1"}, "--wave-ranks needs --wave");
    assert_refused((struct engine_choices){.wave_cycles = "1.."}, "--wave-cycles needs --wave");
    assert_refused((struct engine_choices){.wave = wave, .wave_cycles = "9..1"}, "not '9..1'");
    assert_refused((struct engine_choices){.wave = wave, .wave_ranks = "9"}, "--wave-ranks: the");
    assert_int_not_equal(access(wave, F_OK), 0);

    assert_null(engines_open(&(struct engine_choices){.engines = LIST("rtl:0")},
                             ENGINE_MAX_RANKS + 1, &error));
    assert_contains(error.text, "1,024 ranks at most, and there are 1,025");
}

static void a_reducer_puts_its_ranks_on_rtl(void **state)
{
    const struct error reducer = on_ranks(plugin_path("probe"), "1-2");
    struct engine_choices choices = {.engines = LIST("lockstep:2-3"),
                                     .plugins = LIST(reducer.text)};

    (void)state;
    require_rtl_engine();
    struct engines *engines = must_open(choices);

    assert_kinds(engines, "mrllmmmm");
    assert_string_equal(module_name(engines_setup(engines, 1)->reducer), "probe.so");
    assert_true(engines_setup(engines, 2)->ignores_cycles);
    assert_null(engines_setup(engines, 3)->reducer);
    assert_false(engines_setup(engines, 3)->ignores_cycles);
    engines_must_close(engines);

    choices.exact_cycles = true;
    engines = must_open(choices);
    assert_false(engines_setup(engines, 2)->ignores_cycles);
    engines_must_close(engines);
}

static void plugins_that_clash_are_refused(void **state)
{
    const char *const reducer = plugin_path("probe");

    (void)state;
    assert_refused((struct engine_choices){.engines = LIST("model:3"), .plugins = LIST(reducer)},
                   "needs RTL, and --engine puts rank 3 on the model");
    assert_refused((struct engine_choices){.plugins = LIST(reducer, on_ranks(reducer, "4").text)},
                   "rank 4 can have only one reduction unit");
    assert_refused((struct engine_choices){.plugins = LIST(on_ranks(reducer, "x").text)},
                   "not like 'x'");
}

static void a_kernel_goes_with_the_model(void **state)
{
    const struct error kernel = on_ranks(plugin_path("relay"), "2");
    struct engines *const engines =
        must_open((struct engine_choices){.engines = LIST("model"), .plugins = LIST(kernel.text)});

    (void)state;
    assert_kinds(engines, "mmmmmmmm");
    assert_non_null(engines_kernel(engines, 2));
    assert_null(engines_kernel(engines, 3));
    engines_must_close(engines);
}

static void a_name_may_have_a_colon(void **state)
{
    const char *const link = scratch_path("reducer:3");

    (void)state;
    require_rtl_engine();
    assert_int_equal(symlink(plugin_path("probe"), link), 0);
    struct engines *engines = must_open((struct engine_choices){.plugins = LIST(link)});

    assert_kinds(engines, "rrrrrrrr");
    engines_must_close(engines);
    engines = must_open((struct engine_choices){.plugins = LIST(on_ranks(link, "1").text)});
    assert_kinds(engines, "mrmmmmmm");
    engines_must_close(engines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_read_and_described),
        cmocka_unit_test(no_choice_is_the_model),
        cmocka_unit_test(a_later_engine_overrides_an_earlier),
        cmocka_unit_test(bad_choices_are_named),
        cmocka_unit_test(a_reducer_puts_its_ranks_on_rtl),
        cmocka_unit_test(plugins_that_clash_are_refused),
        cmocka_unit_test(a_kernel_goes_with_the_model),
        cmocka_unit_test(a_name_may_have_a_colon),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
