#include "tests/support/kernel_rig.h"

#include "sim/access.h"
#include "sim/kernel/kernels.h"
#include "tests/support/engines.h"
#include "tests/support/plugins.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

struct kernel_rig rig;

void open_rig_on(const char *engine, const char *plugin, uint32_t ranks)
{
    const struct engine_choices choices = {
        .engines = (const char *[]){engine, NULL},
        .plugins = (const char *[]){plugin_path(plugin), NULL},
        .patience = PATIENCE,
    };
    struct cluster_config config = cluster_default_config(ranks);
    struct error error;

    rig.engines = engines_must_open(&choices, ranks);
    config.engines = rig.engines;
    config.card.kernel_loopback = true; /* which a kernel turns off */
    struct testbed *const testbed = testbed_create(&config, false);

    rig.cluster = testbed->cluster;
    rig.trace = recording_start(rig.cluster, scratch_path("rig.trace"), HOSTS_LOCAL, &error);
    ranks_open_on(&rig.ranks, testbed, (struct cclo_settings){.max_eager_bytes = 32 * KIB});
}

void open_puppets(uint32_t ranks)
{
    open_rig_on("model", "puppet_kernel", ranks);
}

void close_rig(void)
{
    struct error error;

    access_give_verdict(rig.cluster, rig.ranks.testbed->hang ? TRACE_STATUS_HANG : TRACE_STATUS_OK);
    rig.cluster->runtime.tracer = NULL;
    assert_true(trace_writer_close(rig.trace, &error));
    ranks_close(&rig.ranks);
    engines_must_close(rig.engines);
    cclosim_expecting(0, "replay %s", scratch_path("rig.trace"));
}

enum cclo_status run_to_end(void (*program)(struct rank *rank))
{
    ranks_run(&rig.ranks, program);
    return testbed_check_kernels(rig.ranks.testbed);
}

void assert_runs_clean(void (*program)(struct rank *rank))
{
    assert_ended_clean(rig.ranks.testbed, run_to_end(program));
}

void assert_tally(uint32_t rank, const char *expected)
{
    const struct kernel_tally tally = kernels_take_tally(rig.cluster->kernels, rank);

    assert_string_equal(kernel_tally_describe(&tally).text, expected);
}

void assert_has_found(const char *part)
{
    const struct findings *const findings = &rig.ranks.testbed->findings;

    assert_true(findings->kept.count > 0);
    assert_contains(findings->kept.items[findings->kept.count - 1].what.text, part);
}

void start_recv_by_kernel(struct rank *rank)
{
    if (rank->number == 1) {
        struct kernel_beat recv = request_for(rank, OP_RECV, KERNEL_RECV_COUNT, 0);

        rig.received = ramp(rank, KERNEL_RECV_COUNT, 0);
        put_address(recv.words + 13, rig.received);
        tell_puppet(rank, CALL, recv);
    }
}
