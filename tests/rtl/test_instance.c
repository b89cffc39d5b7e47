/*
 * Runs one design in its three forms: Verilated, Verilated as SystemC, and written in SystemC.
 * SystemC and the guard are global, so each case gets a process: this program, given the case's
 * name and the plug-in's.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rtl/module/guard.h"
#include "rtl/module/recorder.h"
#include "rtl/wave.h"
#include "tests/support/plugins.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/waveform.h"

#define PERIOD UINT64_C(4000)

enum {
    RANK = 5,
    RANKS = 8,
};

/* What a probe does when it finds this in the first operand's tdest. */
enum order {
    BEHAVE,
    FINISH,
    STOP,
    FATAL,
    ASSERT,
    OSCILLATE,
    DISPLAY,
    CRASH,
    SPIN,
    EXIT,
};

struct rig {
    struct module *module;
    struct runtime runtime;
    struct wave *wave;
    struct reducer_pins pins[RANKS];
    struct instance *instances[RANKS];
};

static const char *plugin;

static bool is_hand_written(void)
{
    return strcmp(plugin, "systemc_probe") == 0;
}

static struct instance *add_instance(struct rig *rig, const struct module *module, uint32_t rank)
{
    const struct instance_setup setup = {
        .runtime = &rig->runtime,
        .rank = rank,
        .period = PERIOD,
        .pins = &rig->pins[rank],
        .wave = rank == RANK ? rig->wave : NULL,
    };

    rig->pins[rank].reset_n = 1;
    rig->instances[rank] = instance_create(module, &setup);
    return rig->instances[rank];
}

static void rig_begin(struct rig *rig, struct wave *wave)
{
    *rig = (struct rig){.module = plugin_load(plugin), .wave = wave};
    assert_true(runtime_init(&rig->runtime));
    assert_non_null(add_instance(rig, rig->module, RANK));
}

static void rig_end(struct rig *rig)
{
    struct error error;

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        instance_destroy(rig->instances[rank]);
    }
    assert_true(wave_close(rig->wave, &error));
    runtime_destroy(&rig->runtime);
    module_unload(rig->module);
}

static uint32_t result_word(const struct reducer_pins *pins, size_t index)
{
    uint32_t word = 0;

    memcpy(&word, pins->result.data + index * sizeof word, sizeof word);
    return word;
}

static uint32_t edges_of(const struct reducer_pins *pins)
{
    return result_word(pins, 0);
}

static uint32_t sum_of(const struct reducer_pins *pins)
{
    return result_word(pins, 1);
}

static void add_and_tick(struct rig *rig, uint32_t rank, uint8_t addend, cycle next)
{
    rig->pins[rank].operands[0].data[0] = addend;
    instance_settle(rig->instances[rank]);
    instance_tick(rig->instances[rank], next);
}

static void settles_without_an_edge(void)
{
    struct rig rig;
    struct reducer_pins *const pins = &rig.pins[RANK];

    rig_begin(&rig, NULL);
    for (unsigned byte = 0; byte < AXIS_BYTES; byte++) {
        pins->operands[0].data[byte] = (uint8_t)(255 - byte);
        pins->operands[1].data[byte] = (uint8_t)(3 * byte);
    }
    pins->operands[0].valid = pins->operands[1].valid = pins->result.ready = 1;
    pins->result.last = 1;
    instance_settle(rig.instances[RANK]);
    for (unsigned byte = 8; byte < AXIS_BYTES; byte++) {
        assert_int_equal(pins->result.data[byte], (255 - byte) ^ 3 * byte);
    }
    assert_true(pins->result.valid && pins->operands[0].ready && !pins->operands[1].ready);
    assert_int_equal(pins->result.keep, UINT64_MAX);
    assert_int_equal(pins->result.last, 0);

    pins->operands[1].valid = 0;
    instance_settle(rig.instances[RANK]);
    assert_false(pins->result.valid);
    assert_int_equal(edges_of(pins), 0);
    assert_false(rig.runtime.is_halted);
    rig_end(&rig);
}

static void makes_one_edge_for_each_tick(void)
{
    struct rig rig;
    struct reducer_pins *const pins = &rig.pins[RANK];

    rig_begin(&rig, NULL);
    add_and_tick(&rig, RANK, 3, 0);
    add_and_tick(&rig, RANK, 4, 1);
    instance_tick(rig.instances[RANK], 2);
    instance_tick(rig.instances[RANK], 1000000);
    assert_int_equal(edges_of(pins), 4);
    assert_int_equal(sum_of(pins), 3 + 3 * 4);

    pins->reset_n = 0;
    add_and_tick(&rig, RANK, 1, 1000001);
    assert_int_equal(sum_of(pins), 0);
    assert_false(rig.runtime.is_halted);
    rig_end(&rig);
}

/* Every other instance comes from another module. */
static void keeps_instances_apart(void)
{
    struct module *const other =
        plugin_load(strcmp(plugin, "probe_sc") == 0 ? "systemc_probe" : "probe");
    struct rig rig;

    rig_begin(&rig, NULL);
    for (uint32_t rank = 0; rank < RANK; rank++) {
        assert_non_null(add_instance(&rig, rank % 2 ? rig.module : other, rank));
    }
    for (cycle now = 0; now < RANK; now++) {
        for (uint32_t rank = (uint32_t)now + 1; rank <= RANK; rank++) {
            add_and_tick(&rig, rank, (uint8_t)(10 + rank), now + 1);
        }
    }
    for (uint32_t rank = 0; rank <= RANK; rank++) {
        assert_int_equal(edges_of(&rig.pins[rank]), rank);
        assert_int_equal(sum_of(&rig.pins[rank]), rank * (10 + rank));
    }
    assert_false(rig.runtime.is_halted);
    rig_end(&rig);
    module_unload(other);
}

static void allows_a_second_cluster_only_without_systemc(void)
{
    struct rig first;
    struct rig second = {0};

    rig_begin(&first, NULL);
    const bool is_systemc = module_is_systemc(first.module);

    assert_true(runtime_init(&second.runtime));
    assert_int_equal(add_instance(&second, first.module, 0) == NULL, is_systemc);
    if (is_systemc) {
        assert_contains(second.runtime.halt_cause.text, "second cluster needs a process");
    }
    add_and_tick(&first, RANK, 1, 1);
    assert_int_equal(edges_of(&first.pins[RANK]), 1);
    rig_end(&second);
    rig_end(&first);
}

static void give_order(struct rig *rig, enum order order)
{
    add_and_tick(rig, RANK, 0, 1234);
    rig->pins[RANK].operands[0].dest = (uint8_t)order;
    add_and_tick(rig, RANK, 0, 1235);
}

static void assert_halts(enum order order, const char *cause)
{
    struct rig rig;

    rig_begin(&rig, NULL);
    assert_non_null(add_instance(&rig, rig.module, 0));
    give_order(&rig, order);
    assert_true(rig.runtime.is_halted);
    assert_contains(rig.runtime.halt_cause.text, "rank 5, cycle 1,234: the reducer ");
    assert_contains(rig.runtime.halt_cause.text, plugin);
    assert_contains(rig.runtime.halt_cause.text, cause);

    rig.pins[RANK].operands[0].dest = BEHAVE;
    add_and_tick(&rig, RANK, 0, 1236);
    assert_int_equal(edges_of(&rig.pins[RANK]), 1);
    add_and_tick(&rig, 0, 0, 1236);
    rig_end(&rig);
}

static void halts_on_finish(void)
{
    assert_halts(FINISH, is_hand_written() ? "sc_stop" : "$finish");
}

static void halts_on_stop(void)
{
    assert_halts(STOP, is_hand_written() ? "thrown" : "$stop");
}

static void halts_on_a_fatal_error(void)
{
    assert_halts(FATAL, "out of luck");
}

static void halts_on_a_failed_assertion(void)
{
    assert_halts(ASSERT, "ssertion failed");
}

static void halts_on_logic_that_never_settles(void)
{
    assert_halts(OSCILLATE, "did not converge");
}

static void survives_a_crash(void)
{
    guard_enable(0);
    assert_halts(CRASH, "crashed (SIGSEGV)");
}

static void survives_an_endless_loop(void)
{
    guard_enable(1);
    assert_halts(SPIN, "endless loop");
}

static void survives_exit(void)
{
    guard_enable(0);
    assert_halts(EXIT, "called exit");
}

/* The parent looks at the output. */
static void prints_to_stderr(void)
{
    struct rig rig;

    rig_begin(&rig, NULL);
    give_order(&rig, DISPLAY);
    assert_false(rig.runtime.is_halted);
    rig_end(&rig);
}

static uint64_t number_at(const struct waveform *waveform, const char *name, picoseconds time)
{
    char path[100];

    snprintf(path, sizeof path, "rank5.reducer.%s", name);
    const char *const bits = waveform_at(waveform, path, time);
    const size_t length = strlen(bits);

    assert_true(length > 0);
    return strtoull(bits + (length > 32 ? length - 32 : 0), NULL, 2);
}

static void assert_shows(const struct waveform *waveform, cycle number, uint32_t edges,
                         uint32_t addend)
{
    const picoseconds start = number * PERIOD;
    const bool has_verilog = !is_hand_written();

    assert_int_equal(number_at(waveform, "cycle", start), number);
    assert_int_equal(number_at(waveform, "ap_clk", start), 1);
    assert_int_equal(number_at(waveform, "ap_clk", start + PERIOD / 2 - 1), 1);
    assert_int_equal(number_at(waveform, "ap_clk", start + PERIOD / 2), 0);
    assert_int_equal(number_at(waveform,
                               has_verilog ? "s_axis_arith_op0_TDATA" : "m_axis_arith_op0_tdata",
                               start),
                     addend);
    assert_int_equal(number_at(waveform,
                               has_verilog ? "m_axis_arith_res_tdata" : "s_axis_arith_res_tdata",
                               start),
                     edges);
    if (has_verilog) {
        assert_int_equal(number_at(waveform, "probe.state_q.edges", start), edges);
        assert_int_equal(number_at(waveform, "probe.ap_clk", start), 1);
        assert_int_equal(number_at(waveform, "probe.ap_clk", start + PERIOD / 2), 0);
    }
}

/* The design has two edges in cycle 0, and works in cycles 100, 101 and 50,000. Time ends later. */
static struct waveform record(cycle first, cycle last)
{
    const char *const path = scratch_path("wave.vcd");
    struct error error;
    struct rig rig;

    rig_begin(&rig, wave_open(path, (struct wave_window){first, last}, &error));
    assert_non_null(rig.wave);
    add_and_tick(&rig, RANK, 9, 0);
    add_and_tick(&rig, RANK, 1, 100);
    add_and_tick(&rig, RANK, 2, 101);
    add_and_tick(&rig, RANK, 3, 50000);
    rig.pins[RANK].operands[0].data[0] = 4;
    instance_settle(rig.instances[RANK]);
    scheduler_advance(&rig.runtime.scheduler, 50020 * PERIOD);
    assert_int_equal(edges_of(&rig.pins[RANK]), 4);
    rig_end(&rig);
    return waveform_read(path);
}

static void records_each_cycle_as_it_settled(void)
{
    const cycle half = RECORDER_MOST_IDLE_CYCLES / 2;
    struct waveform waveform = record(0, NEVER);

    assert_shows(&waveform, 0, 1, 1);
    assert_shows(&waveform, 99, 1, 1);
    assert_shows(&waveform, 100, 2, 2);
    assert_shows(&waveform, 101, 3, 3);
    assert_shows(&waveform, 101 + half, 3, 3);
    assert_int_equal(number_at(&waveform, "cycle", 30000 * PERIOD), 101 + half);
    assert_shows(&waveform, 50000 - half, 3, 3);
    assert_shows(&waveform, 50000, 4, 4);
    assert_shows(&waveform, 50020, 4, 4);
    waveform_free(&waveform);
}

static void assert_records_only(cycle first, cycle last, uint32_t edges)
{
    struct waveform waveform = record(first, last);

    assert_shows(&waveform, first, edges, edges);
    assert_int_equal(waveform.times.items[0], first * PERIOD);
    assert_int_equal(number_at(&waveform, "cycle", NEVER), last);
    waveform_free(&waveform);
}

static void records_a_window_that_opens_in_a_rest(void)
{
    assert_records_only(90, 100, 1);
}

static void records_a_window_after_the_last_edge(void)
{
    assert_records_only(50010, 50015, 4);
}

#define CASE(function)                                                                             \
    {                                                                                              \
        .name = #function, .run = (function)                                                       \
    }

static const struct test_case {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(settles_without_an_edge),
    CASE(makes_one_edge_for_each_tick),
    CASE(keeps_instances_apart),
    CASE(allows_a_second_cluster_only_without_systemc),
    CASE(halts_on_finish),
    CASE(halts_on_stop),
    CASE(halts_on_a_fatal_error),
    CASE(halts_on_a_failed_assertion),
    CASE(halts_on_logic_that_never_settles),
    CASE(survives_a_crash),
    CASE(survives_an_endless_loop),
    CASE(survives_exit),
    CASE(prints_to_stderr),
    CASE(records_each_cycle_as_it_settled),
    CASE(records_a_window_that_opens_in_a_rest),
    CASE(records_a_window_after_the_last_edge),
};

static void run_here(void **state)
{
    const struct test_case *const test = *state;

    test->run();
}

static void run_in_a_child(void **state)
{
    const struct test_case *const test = *state;

    plugin_path(plugin);
    struct process *const child = process_start("/proc/self/exe", "%s %s", test->name, plugin);

    process_expect_exit(child, 0);
    assert_contains(process_stdout(child), "[       OK ]");
    assert_lacks(process_stdout(child), "SystemC");
    assert_lacks(process_stderr(child), "Accellera");
    assert_lacks(process_stderr(child), "Info:");
    assert_lacks(process_stderr(child), "'X'");
    if (test->run == prints_to_stderr) {
        assert_lacks(process_stdout(child), "displayed");
        assert_lacks(process_stdout(child), "written");
        assert_contains(process_stderr(child), "displayed at 4940000");
        assert_contains(process_stderr(child), "written to the standard output");
    }
}

int main(int argc, char **argv)
{
    static const char *const plugins[] = {"probe", "probe_sc", "systemc_probe"};
    const bool is_child = argc == 3;
    struct CMUnitTest tests[ARRAY_LENGTH(cases)];
    int failures = 0;

    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        tests[index] = (struct CMUnitTest){
            .name = cases[index].name,
            .test_func = is_child ? run_here : run_in_a_child,
            .teardown_func = process_teardown,
            .initial_state = (void *)&cases[index],
        };
    }
    if (is_child) {
        plugin = argv[2];
        cmocka_set_test_filter(argv[1]);
        return cmocka_run_group_tests(tests, NULL, NULL);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(plugins); index++) {
        plugin = plugins[index];
        print_message("with %s:\n", plugin);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
