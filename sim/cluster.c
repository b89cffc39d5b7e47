#include "sim/cluster.h"

#include <stdlib.h>

#include "core/random.h"
#include "host/device.h"
#include "sim/algorithm/loaded.h"
#include "sim/engines.h"
#include "sim/kernel/kernels.h"
#include "sim/monitor/monitors.h"
#include "sim/settings.h"
#include "traces/path/tracker.h"

struct cluster_config cluster_default_config(uint32_t ranks)
{
    struct cluster_config config = {
        .ranks = ranks,
        .card = card_default_config(),
        .fabric = fabric_default_config(),
    };

    settings_use_profile(&config, PROFILE_DEFAULT);
    return config;
}

void cluster_fit_world(struct cluster_config *config)
{
    const struct cclo_settings usual = cclo_complete_settings((struct cclo_settings){0});

    config->card.exchange_bytes = device_exchange_bytes_needed(&usual, config->ranks);
}

static void slow_memory(struct memory_timing *memory, uint32_t factor)
{
    memory->latency_cycles *= factor;
    memory->bytes_per_cycle = max32(memory->bytes_per_cycle / factor, 1);
}

static void slow_card(struct card_timing *timing, uint32_t factor)
{
    struct firmware_timing *const firmware = &timing->firmware;

    slow_memory(&timing->host_memory, factor);
    slow_memory(&timing->card_memory, factor);
    firmware->start_call *= factor;
    firmware->end_call *= factor;
    firmware->enable_packets *= factor;
    firmware->issue_move *= factor;
    firmware->offer_address *= factor;
    firmware->take_notification *= factor;
}

/* Of several faults that slow one rank, the worst counts. */
static uint32_t slowness_of(const struct fault_config *faults, uint32_t rank)
{
    uint32_t factor = 1;

    for (const struct fault *fault = faults->script; fault < faults->script + faults->count;
         fault++) {
        if (fault->action == FAULT_SLOW_RANK && (fault->from == rank || fault->from == ANY_RANK)) {
            factor = max32(factor, fault->factor);
        }
    }
    return factor;
}

static struct card_config card_config_of(const struct cluster_config *config, uint32_t rank)
{
    const struct engine_setup *const setup = engines_setup(config->engines, rank);
    const struct loaded_options *const firmware =
        firmwares_of(engines_firmwares(config->engines), rank);
    struct card_config card = config->card;

    slow_card(&card.timing, slowness_of(&config->fabric.faults, rank));
    if (config->algorithm) {
        card.firmware_options = config->algorithm->mapping;
        card.timing.firmware.jitter_seed = random_at(config->fabric.seed, rank);
    }
    if (setup->kind != ENGINE_MODEL) {
        card.create_dataplane = engine_create;
        card.dataplane_options = setup;
    }
    if (firmware) {
        card.create_firmware = loaded_firmware_create;
        card.firmware_options = firmware;
    }
    return card;
}

static bool add_kernel(struct cluster *cluster, uint32_t rank)
{
    const struct engine_setup *const engine = engines_setup(cluster->config.engines, rank);
    const struct kernel_setup setup = {
        .module = engines_kernel(cluster->config.engines, rank),
        .wave = engine->wave,
        .patience = engine->patience,
    };

    if (!setup.module) {
        return true;
    }
    if (!cluster->kernels) {
        cluster->kernels = kernels_create(cluster);
    }
    return cluster->kernels && kernels_add(cluster->kernels, rank, &setup);
}

/* The order here breaks ties in time: the fabric, then the cards by rank, then their kernels. */
static bool build(struct cluster *cluster, const struct cluster_config *config,
                  struct card_observer *observer)
{
    struct runtime *const runtime = &cluster->runtime;

    if (!runtime_init(runtime)) {
        return false;
    }
    cluster->fabric = fabric_create(runtime, &config->fabric, config->ranks);
    cluster->monitors = monitors_create(cluster);
    cluster->digest = XXH3_createState();
    if (!cluster->fabric || !cluster->monitors || !cluster->digest) {
        return false;
    }
    XXH3_64bits_reset(cluster->digest);
    for (uint32_t rank = 0; rank < config->ranks; rank++) {
        const struct card_config card = card_config_of(config, rank);
        const struct card_slot slot = {
            .runtime = runtime,
            .nic = fabric_nic(cluster->fabric, rank),
            .observer = observer,
            .watcher = monitors_watcher(cluster->monitors),
        };

        cluster->cards[rank] = card_create(&card, &slot);
        if (!cluster->cards[rank]) {
            return false;
        }
    }
    for (uint32_t rank = 0; rank < config->ranks; rank++) {
        if (!add_kernel(cluster, rank)) {
            return false;
        }
    }
    return true;
}

struct cluster *cluster_create(const struct cluster_config *config, struct card_observer *observer)
{
    assert(config->ranks >= 1 && config->ranks <= MAX_RANKS);
    struct cluster *const cluster =
        calloc(1, sizeof *cluster + config->ranks * sizeof(struct card *));

    if (!cluster) {
        return NULL;
    }
    cluster->config = *config;
    cluster->ranks = config->ranks;
    if (!build(cluster, config, observer)) {
        cluster_destroy(cluster);
        return NULL;
    }
    return cluster;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster) {
        return;
    }
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        card_destroy(cluster->cards[rank]);
    }
    kernels_destroy(cluster->kernels);
    monitors_destroy(cluster->monitors);
    XXH3_freeState(cluster->digest);
    fabric_destroy(cluster->fabric);
    if (cluster->paths) {
        tracker_destroy(cluster->paths);
        free(cluster->paths);
    }
    runtime_destroy(&cluster->runtime);
    free(cluster);
}

cycle cluster_cycle(const struct cluster *cluster)
{
    return clock_now(&cluster->cards[0]->ports.clock);
}

uint64_t cluster_written_bytes(const struct cluster *cluster)
{
    uint64_t bytes = 0;

    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        bytes += card_memory(cluster->cards[rank], true)->written_bytes;
        bytes += card_memory(cluster->cards[rank], false)->written_bytes;
    }
    return bytes;
}
