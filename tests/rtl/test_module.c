/* Loading modules, and matching their ports to the pins. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rtl/module/binding.h"
#include "tests/support/plugins.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

static void assert_refused(const char *path, const char *cause)
{
    struct error error;

    assert_null(module_load(path, &error));
    assert_contains(error.text, path);
    assert_contains(error.text, cause);
}

static void refuses_what_is_no_shared_object(void **state)
{
    (void)state;
    assert_refused(scratch_path("missing.so"), "No such file");
    assert_refused(SOURCE_DIRECTORY, "not a file");
    assert_refused(scratch_text("empty.so", ""), "cclosim_add_plugin");
    assert_refused(scratch_text("design.sv", "module design; endmodule\n"), "cclosim_add_plugin");
    assert_refused("libc.so.6", "No such file");
}

static void refuses_other_shared_objects(void **state)
{
    (void)state;
    assert_refused(plugin_path("no_design"), "has no cclosim_design");
    assert_refused(plugin_path("other_version"), "version 2 of the plug-in interface");
}

static void refuses_a_module_that_is_cut_short(void **state)
{
    size_t length = 0;
    const char *const bytes = scratch_read(plugin_path("probe"), &length);

    (void)state;
    assert_refused(scratch_bytes("cut.so", bytes, length / 4), "cut short");
}

static void takes_a_bare_name_from_the_current_folder(void **state)
{
    size_t length = 0;
    const char *const bytes = scratch_read(plugin_path("probe"), &length);
    struct error error;

    (void)state;
    scratch_bytes("mine.so", bytes, length);
    assert_int_equal(chdir(scratch_path(".")), 0);
    struct module *const module = module_load("mine.so", &error);

    assert_int_equal(chdir("/"), 0);
    assert_non_null(module);
    assert_string_equal(module_name(module), "mine.so");
    assert_int_equal(module_kind_of(module), MODULE_REDUCER);
    assert_false(module_is_systemc(module));
    module_unload(module);
}

static void loads_the_built_in_engines_or_says_what_to_install(void **state)
{
    (void)state;
    for (int as_systemc = 0; as_systemc <= 1; as_systemc++) {
        struct error error;
        struct module *const module = module_load_builtin(as_systemc, &error);

        if (module) {
            assert_int_equal(module_kind_of(module), MODULE_DATAPLANE);
            assert_int_equal(module_is_systemc(module), as_systemc);
        } else {
            assert_contains(error.text, as_systemc ? "verilator, libsystemc-dev" : "verilator");
        }
        module_unload(module);
    }
}

struct ports {
    enum module_kind kind;
    struct design_port list[200];
    size_t count;
};

#define INPUT(name, bits, member)  {#name, bits, false, false},
#define OUTPUT(name, bits, member) {#name, bits, true, false},
#define CLOCK_AND_RESET            INPUT(ap_clk, 1, ) INPUT(ap_rst_n, 1, )

static struct ports counted(struct ports ports)
{
    while (ports.list[ports.count].name) {
        ports.count++;
    }
    return ports;
}

#define PORTS(of_kind, ...) counted((struct ports){.kind = of_kind, .list = {__VA_ARGS__}})

static struct ports whole_reducer(void)
{
    return PORTS(MODULE_REDUCER, CLOCK_AND_RESET REDUCER_PORTS(INPUT, OUTPUT));
}

static struct design_port *port_named(struct ports *ports, const char *name)
{
    size_t index = 0;

    while (strcmp(ports->list[index].name, name) != 0) {
        index++;
        assert_true(index < ports->count);
    }
    return &ports->list[index];
}

static struct ports without(struct ports ports, const char *name)
{
    struct design_port *const port = port_named(&ports, name);

    *port = ports.list[--ports.count];
    return ports;
}

/* Returns the name of the port that the pin gets, "none", or the error. */
static struct error bound_to(struct ports ports, const char *pin)
{
    const struct design_class design = {
        .kind = "design", .ports = ports.list, .port_count = ports.count};
    struct bindings bindings;
    struct error answer = {"there is no such pin"};

    if (bindings_find(&bindings, ports.kind, &design, &answer)) {
        for (size_t index = 0; index < bindings.count; index++) {
            const size_t port = bindings.ports[index];

            if (strcmp(bindings.pins[index].name, pin) == 0) {
                error_set(&answer, "%s", port == NO_PORT ? "none" : ports.list[port].name);
            }
        }
    }
    bindings_free(&bindings);
    return answer;
}

#define assert_bound(ports, pin, port) assert_string_equal(bound_to(ports, pin).text, port)
#define assert_misfit(ports, cause)    assert_contains(bound_to(ports, "ap_rst_n").text, cause)

static void only_sideband_ports_may_be_missing(void **state)
{
    const struct ports reducer = whole_reducer();

    (void)state;
    assert_bound(without(reducer, "s_axis_arith_res_tkeep"), "s_axis_arith_res_tkeep", "none");
    assert_bound(without(reducer, "m_axis_arith_op1_tdest"), "m_axis_arith_op1_tdest", "none");
    assert_misfit(without(reducer, "ap_clk"), "needs the input ap_clk, of 1 bit");
    assert_misfit(without(reducer, "m_axis_arith_op1_tready"), "output m_axis_arith_op1_tready");
    assert_misfit(without(reducer, "s_axis_arith_res_tdata"), "s_axis_arith_res_tdata, of 512");
}

static void names_a_port_of_the_wrong_width(void **state)
{
    struct ports reducer = whole_reducer();
    struct design_port *const dest = port_named(&reducer, "m_axis_arith_op0_tdest");

    (void)state;
    dest->bits = 7;
    assert_misfit(reducer, "m_axis_arith_op0_tdest has 7 bits, and must have 8");
    dest->bits = 32;
    assert_misfit(reducer, "has 32 bits");
    dest->is_container = true;
    assert_bound(reducer, dest->name, dest->name);
    port_named(&reducer, "m_axis_arith_op0_tkeep")->is_container = true;
    port_named(&reducer, "m_axis_arith_op0_tkeep")->bits = 32;
    assert_misfit(reducer, "m_axis_arith_op0_tkeep has 32 bits, and must have 64");
}

static void names_a_port_of_the_wrong_direction(void **state)
{
    struct ports reducer = whole_reducer();

    (void)state;
    port_named(&reducer, "s_axis_arith_res_tlast")->is_output = false;
    assert_misfit(reducer, "s_axis_arith_res_tlast is an input, and must be an output");
}

static void refuses_two_ports_for_one_pin(void **state)
{
    struct ports reducer = whole_reducer();

    (void)state;
    reducer.list[reducer.count++] = (struct design_port){"s_axis_arith_op0_TLAST", 1, false, false};
    assert_misfit(reducer, "m_axis_arith_op0_tlast and s_axis_arith_op0_TLAST both stand for");
}

static void tells_a_kernels_streams_apart_by_direction(void **state)
{
    const struct ports mirrored =
        PORTS(MODULE_KERNEL, CLOCK_AND_RESET AXIS_PORTS(INPUT, OUTPUT, s_axis_krnl, 512, )
                                 AXIS_PORTS(OUTPUT, INPUT, m_axis_krnl, 512, ));

    (void)state;
    assert_bound(mirrored, "m_axis_krnl_tdata", "s_axis_krnl_tdata");
    assert_bound(mirrored, "m_axis_krnl_tready", "s_axis_krnl_tready");
    assert_bound(mirrored, "s_axis_krnl_tdata", "m_axis_krnl_tdata");
}

static void a_kernel_has_a_stream_whole_or_not_at_all(void **state)
{
    const struct ports sink =
        PORTS(MODULE_KERNEL, CLOCK_AND_RESET AXIS_PORTS(INPUT, OUTPUT, s_axis_krnl, 512, ));

    (void)state;
    assert_bound(sink, "m_axis_krnl_tdata", "s_axis_krnl_tdata");
    assert_bound(sink, "s_axis_krnl_tdata", "none");
    assert_bound(sink, "ap_idle", "none");
    assert_misfit(without(sink, "s_axis_krnl_tvalid"), "needs the input m_axis_krnl_tvalid");
    assert_misfit(without(sink, "ap_rst_n"), "needs the input ap_rst_n");
}

static void a_kernel_needs_some_stream(void **state)
{
    (void)state;
    assert_misfit(PORTS(MODULE_KERNEL, CLOCK_AND_RESET), "none of a kernel's streams");
    assert_misfit(
        PORTS(MODULE_KERNEL, CLOCK_AND_RESET AXIS_PORTS(OUTPUT, INPUT, s_axis_call, 32, )),
        "nothing is wired to s_axis_call_tvalid (nearest: s_axis_call_req_tvalid)");
    assert_misfit(
        PORTS(MODULE_KERNEL, CLOCK_AND_RESET AXIS_PORTS(INPUT, OUTPUT, data_from_cclo, 512, )),
        "data_from_cclo_tvalid (nearest: m_axis_krnl_tvalid)");
    assert_misfit(PORTS(MODULE_KERNEL, CLOCK_AND_RESET INPUT(krnl_valid, 1, )),
                  "nothing is wired to krnl_valid (nearest: m_axis_krnl_tvalid)");
}

static struct error warning_for(struct ports ports)
{
    const struct design_class design = {.ports = ports.list, .port_count = ports.count};
    struct bindings bindings;
    struct error error;

    assert_true(bindings_find(&bindings, ports.kind, &design, &error));
    bindings_free(&bindings);
    return bindings.warning;
}

#define SINK_WITH(...)                                                                             \
    PORTS(MODULE_KERNEL, CLOCK_AND_RESET AXIS_PORTS(INPUT, OUTPUT, m_axis_krnl, 512, ) __VA_ARGS__)

static void warns_of_ports_that_seem_misspelt(void **state)
{
    struct ports reducer = whole_reducer();

    (void)state;
    port_named(&reducer, "m_axis_arith_op1_tdest")->name = "s_axis_arith_op1_TDST";
    assert_string_equal(warning_for(reducer).text, "nothing is wired to s_axis_arith_op1_TDST "
                                                   "(nearest: m_axis_arith_op1_tdest)");
    assert_contains(warning_for(SINK_WITH(AXIS_PORTS(OUTPUT, INPUT, call_req, 32, ))).text,
                    "call_req_tvalid (nearest: s_axis_call_req_tvalid)");
    assert_contains(warning_for(SINK_WITH(INPUT(cclo_configred, 1, ))).text,
                    "(nearest: cclo_configured)");
}

static void says_nothing_of_ports_that_hls_adds(void **state)
{
    const struct ports kernel = SINK_WITH(INPUT(ap_start, 1, ) OUTPUT(ap_done, 1, ) INPUT(
        m_axis_krnl_TSTRB, 64, ) INPUT(m_axis_krnl_TUSER, 1, ) INPUT(m_axis_krnl_TID, 1, ));

    (void)state;
    assert_string_equal(warning_for(kernel).text, "");
}

static void a_data_plane_has_no_mirrored_names(void **state)
{
    struct ports plane = PORTS(MODULE_DATAPLANE, CLOCK_AND_RESET DATAPLANE_PORTS(INPUT, OUTPUT));

    (void)state;
    assert_bound(plane, "s_axis_move_tdata", "s_axis_move_tdata");
    port_named(&plane, "s_axis_move_tdata")->name = "m_axis_move_tdata";
    assert_misfit(plane, "needs the input s_axis_move_tdata");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_what_is_no_shared_object),
        cmocka_unit_test(refuses_other_shared_objects),
        cmocka_unit_test(refuses_a_module_that_is_cut_short),
        cmocka_unit_test(takes_a_bare_name_from_the_current_folder),
        cmocka_unit_test(loads_the_built_in_engines_or_says_what_to_install),
        cmocka_unit_test(only_sideband_ports_may_be_missing),
        cmocka_unit_test(names_a_port_of_the_wrong_width),
        cmocka_unit_test(names_a_port_of_the_wrong_direction),
        cmocka_unit_test(refuses_two_ports_for_one_pin),
        cmocka_unit_test(tells_a_kernels_streams_apart_by_direction),
        cmocka_unit_test(a_kernel_has_a_stream_whole_or_not_at_all),
        cmocka_unit_test(a_kernel_needs_some_stream),
        cmocka_unit_test(warns_of_ports_that_seem_misspelt),
        cmocka_unit_test(says_nothing_of_ports_that_hls_adds),
        cmocka_unit_test(a_data_plane_has_no_mirrored_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
