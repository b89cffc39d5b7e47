/* Faulty firmware on a cluster in the program's own process. */
#include <signal.h>
#include <stdlib.h>

#include "core/util.h"
#include "host/cclo.h"
#include "tests/support/firmware.h"

enum {
    COUNT = 16
};

static volatile sig_atomic_t own_signals;

static void count_signal(int signal)
{
    (void)signal;
    own_signals++;
}

static enum cclo_status copy(struct cclo *cclo, void *raises)
{
    struct cclo_buffer *buffer = NULL;

    if (*(const bool *)raises) {
        raise(SIGTRAP);
    }
    assert_int_equal(cclo_buffer_create(cclo, CCLO_INT32, COUNT, CCLO_CARD_MEMORY, &buffer), 0);
    assert_int_equal(cclo_buffer_write(buffer, 0, (int32_t[COUNT]){0}, COUNT), CCLO_OK);
    return cclo_copy(cclo, buffer, buffer, COUNT, NULL);
}

/* Rank 1 has the fault. */
static void assert_run(const char *fault, const char *option, bool raises, enum cclo_status status,
                       const char *words)
{
    const char *const options[] = {"--firmware=" FAULTY ":1", option, NULL};
    struct cclo_cluster *cluster = NULL;

    setenv("FAULT", fault, true);
    setenv("CCLOSIM_PLUGIN_SECONDS", "0.2", true);
    assert_int_equal(cclo_cluster_create(2, options, &cluster), CCLO_OK);
    assert_int_equal(cclo_cluster_run(cluster, NULL, copy, &raises), status);
    assert_contains(
        status == CCLO_OK ? cclo_cluster_warnings(cluster) : cclo_cluster_error(cluster), words);
    cclo_cluster_destroy(cluster);
}

static void native_faults_halt_only_the_cluster(void **state)
{
    (void)state;
    assert_run("crash", NULL, false, CCLO_HALTED, "rank 1, cycle ");
    assert_run("exit", NULL, false, CCLO_HALTED, "stopped in copy: its native code aborted");
    assert_run("overflow", NULL, false, CCLO_HALTED, "overflowed its stack");
    assert_run("loop", NULL, false, CCLO_HALTED, "has not returned for 0.2 s");
}

static void the_program_keeps_its_handlers(void **state)
{
    (void)state;
    signal(SIGTRAP, count_signal);
    assert_run("crash", NULL, true, CCLO_HALTED, "its native code crashed");
    assert_int_equal(own_signals, 2);
    assert_true(signal(SIGTRAP, SIG_DFL) == count_signal);
    assert_true(signal(SIGVTALRM, SIG_DFL) == SIG_DFL);
}

static void it_takes_the_options_for_firmware(void **state)
{
    (void)state;
    assert_run("delay", "--patience=1000", false, CCLO_HANG, "raise --patience");
    assert_run("race", NULL, false, CCLO_OK, "here it was held back");
    assert_run("race", "--fail-on-findings", false, CCLO_CALL_FAILED, "here it was held back");
    assert_run("race", "--no-interlock", false, CCLO_OK, "unwritten-read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_faults_halt_only_the_cluster),
        cmocka_unit_test(the_program_keeps_its_handlers),
        cmocka_unit_test(it_takes_the_options_for_firmware),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
