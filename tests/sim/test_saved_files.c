/* Every reader of text gives the same values, however the file was saved. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/read.h"
#include "sim/calibrate/read.h"
#include "sim/profile/profile.h"
#include "sim/scenario/scenario.h"
#include "sim/scenario/topology_file.h"
#include "sim/table/table.h"
#include "tests/support/accl_log.h"
#include "tests/support/algorithms.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/log/log.h"

static void assert_read(bool ok, const struct error *error)
{
    if (!ok) {
        fail_msg("%s", error->text);
    }
}

static const char *in_capitals(const char *text)
{
    char *const copy = (char *)text_of("%s", text);

    for (char *letter = copy; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    return copy;
}

/* The text is ASCII. */
static const char *save_as_utf16(const char *text, bool is_big_endian, bool has_mark)
{
    const size_t length = strlen(text);
    uint8_t *const bytes = calloc(length + 1, 2);

    assert_non_null(bytes);
    bytes[is_big_endian] = 0xFF;
    bytes[!is_big_endian] = 0xFE;
    for (size_t index = 0; index < length; index++) {
        bytes[2 * (index + 1) + is_big_endian] = (uint8_t)text[index];
    }
    const size_t skipped = has_mark ? 0 : 2;
    const char *const path = scratch_bytes("saved", bytes + skipped, 2 * (length + 1) - skipped);

    free(bytes);
    return path;
}

static void check_each_saving(const char *text, void (*check)(const char *path))
{
    const char *const for_windows = with_all_replaced(text, "\n", "\r\n");
    const char *const texts[] = {
        text,
        text_of("\xEF\xBB\xBF%s", for_windows),
        with_all_replaced(text, "\n", "\r"),
        text_of("\n\n%s", with_all_replaced(text, "\n", "  \r\r\n")),
        text_of("```text\n%s\n```\n", text),
    };

    for (size_t index = 0; index < ARRAY_LENGTH(texts); index++) {
        check(scratch_text("saved", texts[index]));
    }
    for (int way = 0; way < 4; way++) {
        check(save_as_utf16(for_windows, way & 1, way & 2));
    }
}

static void check_scenario(const char *path)
{
    struct scenario scenario;
    struct error error;

    assert_read(scenario_read(path, &scenario, &error), &error);
    const struct step *const steps = scenario.runs[0].job.steps;

    assert_int_equal(scenario.ranks, 3);
    assert_int_equal(scenario.revision, REVISION_A0BA7EA);
    assert_int_equal(scenario.enacted, errata_enactable(REVISION_A0BA7EA));
    assert_int_equal(scenario.network.fabric.topology.kind, TOPOLOGY_LEAF_SPINE);
    assert_int_equal(scenario.network.fabric.nic.mtu, 1024);
    assert_int_equal(steps[0].call.operation, OP_REDUCE_SCATTER);
    assert_int_equal(steps[0].call.count, 2048);
    assert_int_equal(steps[0].call.type, CCLO_INT32);
    assert_int_equal(steps[1].duration, 1500000);
    assert_int_equal(scenario.runs[0].expected.status, RUN_WRONG);
    scenario_destroy(&scenario);
}

static void a_scenario(void **state)
{
    static const char text[] = "cluster: {ranks: 3, revision: a0ba7ea, enact: all}\n"
                               "network:\n"
                               "  topology: leaf-spine\n"
                               "  roce: coyote-v1\n"
                               "  congestion: none\n"
                               "  faults: [drop ack from=any nth=all]\n"
                               "  set: {mtu_bytes: 1k}\n"
                               "runs:\n"
                               "  - calls:\n"
                               "      - {op: reduce-scatter, count: 2k, dtype: int32}\n"
                               "      - delay: 1.5us\n"
                               "    expect: {status: wrong}\n";

    (void)state;
    check_each_saving(text, check_scenario);
    check_scenario(scratch_text("saved", in_capitals(text)));
}

static void errata_in_any_case(void **state)
{
    const char *const names = text_of("%s, %s", errata[0].name, errata[1].name);
    errata_set set = 0;
    struct error error;

    (void)state;
    assert_read(errata_parse(in_capitals(names), &set, &error), &error);
    assert_int_equal(set, erratum_bit(0) | erratum_bit(1));
}

static void check_profile(const char *path)
{
    struct profile profile;
    struct error error;

    assert_read(profile_read(path, &profile, &error), &error);
    assert_int_equal(profile_find(&profile, "cable_delay_ps")->value, 12500);
    assert_int_equal(profile_find(&profile, "clock_period_ps")->basis, BASIS_PUBLISHED);
}

static void a_profile(void **state)
{
    static const char text[] = "base: ideal\n"
                               "cable_delay_ps: 12.5ns\n"
                               "clock_period_ps: {value: 4000, basis: published, source: a}\n";

    (void)state;
    check_each_saving(text, check_profile);
    check_profile(scratch_text("saved", in_capitals(text)));
}

static void check_topology(const char *path)
{
    struct given_topology given;
    struct error error;

    assert_read(topology_file_read(path, &given, &error), &error);
    assert_int_equal(given_topology_ranks(&given, 0), 2);
    assert_int_equal(given.graph->links[1].megabits_per_second, 25000);
    free(given.graph);
}

static void a_topology(void **state)
{
    (void)state;
    check_each_saving("Links:\n  - [r0, s0]\n  - {Ends: [r1, s0], RATE: 25gbe}\n", check_topology);
}

static void check_table(const char *path)
{
    static const double values[] = {1, -2.5, 300, 4};
    struct table table;
    struct error error;

    assert_read(table_read(path, &table, &error), &error);
    assert_int_equal(table.columns, 2);
    assert_int_equal(table.cells.count, ARRAY_LENGTH(values));
    for (size_t index = 0; index < ARRAY_LENGTH(values); index++) {
        assert_true(table.cells.items[index].real == values[index]);
    }
    table_destroy(&table);
}

static void a_table(void **state)
{
    (void)state;
    check_each_saving("1,-2.5\n3e2,4\n", check_table);
    check_each_saving("Rank 0\n\nx;y\n1;-2,5\n;\n3E2;4\n", check_table);
    check_each_saving("Tensor([[1, -2.5],\n [300, 4]])\n", check_table);
}

static void check_measurements(const char *path)
{
    const struct cluster_config base = cluster_default_config(2);
    struct dataset data = {0};
    struct error error;

    assert_read(measurements_read(path, &(struct reading_options){.base = &base}, &data, &error),
                &error);
    assert_int_equal(data.readings.count, 1);
    const struct reading *const reading = data.readings.items;

    assert_int_equal(reading->trial.call.operation, OP_BCAST);
    assert_int_equal(reading->trial.ranks, 4);
    assert_int_equal(reading->trial.call.count, 16);
    assert_true(reading->point.ns == 2400);
    dataset_destroy(&data);
}

static void measurements_in_each_form(void **state)
{
    static const char *const texts[] = {
        "Our card\nop\tranks\tbytes\ttime_us\nbcast\t4\t64\t2.4\n",
        "# By numpy.savetxt\n# op ranks bytes time_us\nbcast 4 64 2.4\n",
        "Test,Param,Cycles,ranks,rank\nbenchmark_bcast/0,4,2400,4,1\n",
        "bcast,4,1,2,64,4194304,4194304,4096,2.400000,0.1,host,eager,rdma\n",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(texts); index++) {
        check_each_saving(texts[index], check_measurements);
        check_measurements(scratch_text("saved", in_capitals(texts[index])));
    }
}

static void check_log(const char *path)
{
    struct logs logs = {0};
    struct error error;

    assert_read(logs_read(&path, 1, &logs, &error), &error);
    assert_int_equal(logs.runs.count, 1);
    assert_int_equal(logs.runs.items[0].of[FACT_COUNT].value, 512);
    assert_int_equal(logs.runs.items[0].of[FACT_COMMIT].value, 0xa0ba7e);
    logs_destroy(&logs);
}

static void a_log(void **state)
{
    (void)state;
    check_each_saving(made_both(first_allreduce(512)), check_log);
}

static void check_algorithm(const char *path)
{
    struct error error;
    struct algorithm *const algorithm = algorithm_read(path, NULL, &error);

    assert_read(algorithm, &error);
    assert_int_equal(algorithm->operation, OP_ALLREDUCE);
    assert_int_equal(algorithm->gpu_count, 4);
    algorithm_destroy(algorithm);
}

static void an_algorithm_in_each_format(void **state)
{
    (void)state;
    check_each_saving(
        scratch_read(SOURCE_DIRECTORY "/examples/algorithms/ring-allreduce.xml", NULL),
        check_algorithm);
    check_each_saving(
        scratch_read(SOURCE_DIRECTORY "/examples/algorithms/exchange-allreduce.json", NULL),
        check_algorithm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scenario), cmocka_unit_test(errata_in_any_case),
        cmocka_unit_test(a_profile),  cmocka_unit_test(a_topology),
        cmocka_unit_test(a_table),    cmocka_unit_test(measurements_in_each_form),
        cmocka_unit_test(a_log),      cmocka_unit_test(an_algorithm_in_each_format),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
