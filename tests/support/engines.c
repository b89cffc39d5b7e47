#include "tests/support/engines.h"

#include "sim/settings.h"
#include "tests/support/jobs.h"
#include "tests/support/test.h"

struct engines *engines_must_open(const struct engine_choices *choices, uint32_t ranks)
{
    struct error error;
    struct engines *const engines = engines_open(choices, ranks, &error);

    if (!engines) {
        fail_msg("%s", error.text);
    }
    return engines;
}

void engines_must_close(struct engines *engines)
{
    struct error error;

    assert_true(engines_close(engines, &error));
}

void bench_hash(struct bench *bench, const void *bytes, size_t count)
{
    bench->hash = XXH3_64bits_withSeed(bytes, count, bench->hash);
}

static void hash_event(struct tracer *tracer, const struct trace_event *event)
{
    struct bench *const bench = CONTAINER_OF(tracer, struct bench, tracer);
    const uint64_t head[] = {event->kind, event->rank, event->time, event->cause};

    bench_hash(bench, head, sizeof head);
    bench_hash(bench, event->fields, trace_schemas[event->kind].field_count * sizeof(uint64_t));
    bench_hash(bench, event->data, event->data_bytes);
}

void bench_open(struct bench *bench, struct cluster_config config, const char *engine,
                const char *plugin)
{
    const struct engine_choices choices = {
        .engines = (const char *[]){engine, NULL},
        .plugins = (const char *[]){plugin, NULL},
    };

    *bench = (struct bench){.tracer.record = hash_event};
    bench->engines = engines_must_open(&choices, config.ranks);
    config.engines = bench->engines;
    bench->testbed = testbed_create(&config, false);
    assert_non_null(bench->testbed);
    bench->testbed->cluster->runtime.tracer = &bench->tracer;
}

void bench_close(struct bench *bench)
{
    testbed_destroy(bench->testbed);
    engines_must_close(bench->engines);
}

static struct memory_timing random_memory(struct random *random)
{
    static const uint32_t latencies[] = {0, 1, 2, 50, 250, 1500};
    static const uint32_t rates[] = {3, 16, 56, 64, 128, 4096};
    struct memory_timing timing;

    timing.latency_cycles = PICK(random, latencies);
    timing.bytes_per_cycle = PICK(random, rates);
    return timing;
}

void randomize_timing(struct cluster_config *config, struct random *random)
{
    static const uint32_t mtus[] = {256, 1024, 4096, 4096};
    static const uint32_t windows[] = {1, 2, 16, 16};
    static const uint32_t queues[] = {4096, 5000, 16384};
    static const char *const rates[] = {"link_megabits_per_second=10000",
                                        "link_megabits_per_second=100000",
                                        "link_megabits_per_second=400000"};
    struct error error;

    if (random_below(random, 4) == 0) {
        settings_use_profile(config, PROFILE_IDEAL);
    }
    if (random_below(random, 4) > 0) {
        config->card.timing.host_memory = random_memory(random);
        config->card.timing.card_memory = random_memory(random);
    }
    config->fabric.nic.mtu = PICK(random, mtus);
    config->fabric.nic.window = PICK(random, windows);
    config->fabric.nic.send_bytes = PICK(random, queues);
    assert_true(settings_assign(config, PICK(random, rates), &error));
}
