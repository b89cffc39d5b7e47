#include "tests/support/ranks.h"

#include "host/internal.h"
#include "tests/support/test.h"

void assert_ok(const struct rank *rank, enum cclo_status status)
{
    if (status != CCLO_OK) {
        fail_msg("rank %u: %s", rank->number, cclo_error(rank->cclo));
    }
}

static void open_card(struct rank *rank, struct cclo_settings settings)
{
    assert_ok(rank, cclo_open_device(&rank->host->device, &settings, &rank->cclo));
    rank->world = cclo_world(rank->cclo);
}

void reopen(struct rank *rank)
{
    const struct cclo_settings settings = rank->cclo->settings;

    cclo_close(rank->cclo);
    open_card(rank, settings);
}

static void open_rank(struct host *host, void *argument)
{
    struct ranks *const ranks = argument;
    struct rank *const rank = &ranks->each[host->device.rank];

    *rank = (struct rank){.host = host, .number = host->device.rank};
    open_card(rank, ranks->settings);
}

void ranks_open(struct ranks *ranks, uint32_t count, struct cclo_settings settings)
{
    struct cluster_config config = cluster_default_config(count);

    config.card.kernel_loopback = true;
    ranks_open_on(ranks, testbed_create(&config, true), settings);
}

void ranks_open_on(struct ranks *ranks, struct testbed *testbed, struct cclo_settings settings)
{
    *ranks = (struct ranks){.testbed = testbed, .settings = settings};
    assert_int_equal(testbed_run(ranks->testbed, open_rank, ranks), CCLO_OK);
}

static void run_rank(struct host *host, void *argument)
{
    struct ranks *const ranks = argument;
    struct rank *const rank = &ranks->each[host->device.rank];

    rank->argument = ranks->argument;
    ranks->program(rank);
}

enum cclo_status ranks_run(struct ranks *ranks, void (*program)(struct rank *rank))
{
    ranks->program = program;
    return testbed_run(ranks->testbed, run_rank, ranks);
}

static void close_rank(struct rank *rank)
{
    cclo_close(rank->cclo);
}

void ranks_close(struct ranks *ranks)
{
    ranks_run(ranks, close_rank);
    testbed_destroy(ranks->testbed);
}

void assert_ended_clean(const struct testbed *testbed, enum cclo_status status)
{
    if (status != CCLO_OK) {
        fail_msg("%s", testbed->hang ? testbed->hang : testbed->cluster->runtime.halt_cause.text);
    }
    if (testbed->findings.total > 0) {
        fail_msg("%s", finding_describe(testbed->findings.kept.items).text);
    }
}

void assert_runs(uint32_t count, struct cclo_settings settings, void (*program)(struct rank *rank),
                 const void *argument)
{
    struct ranks ranks;

    ranks_open(&ranks, count, settings);
    ranks.argument = argument;
    assert_ended_clean(ranks.testbed, ranks_run(&ranks, program));
    ranks_close(&ranks);
}

struct cclo_buffer *ramp(const struct rank *rank, uint32_t count, int32_t first)
{
    struct cclo_buffer *buffer = NULL;

    assert_ok(rank, cclo_buffer_create(rank->cclo, CCLO_INT32, count, CCLO_CARD_MEMORY, &buffer));
    for (uint32_t index = 0; index < count; index++) {
        const int32_t value = first + (int32_t)index;

        assert_ok(rank, cclo_buffer_write(buffer, index, &value, 1));
    }
    return buffer;
}

void assert_ramp(const struct cclo_buffer *buffer, uint32_t count, int32_t first, int32_t step)
{
    for (uint32_t index = 0; index < count; index++) {
        int32_t value = 0;

        assert_int_equal(cclo_buffer_read(buffer, index, &value, 1), CCLO_OK);
        assert_int_equal(value, first + (int32_t)index * step);
    }
}
