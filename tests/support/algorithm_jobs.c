#include "tests/support/algorithm_jobs.h"

#include <stdlib.h>

#include "sim/settings.h"
#include "tests/support/algorithms.h"
#include "tests/support/test.h"

static struct algorithm *lowered_exchange(void)
{
    struct error error;
    struct algorithm *const algorithm = algorithm_read(
        SOURCE_DIRECTORY "/examples/algorithms/exchange-allreduce.json", NULL, &error);

    assert_non_null(algorithm);
    return algorithm;
}

struct algorithm *random_algorithm(struct random *random)
{
    static const enum operation operations[] = {
        OP_ALLREDUCE, OP_ALLREDUCE, OP_ALLGATHER, OP_REDUCE_SCATTER, OP_REDUCE,
        OP_BCAST,     OP_ALLTOALL,  OP_GATHER,    OP_SCATTER,
    };
    struct algorithm_shape shape = {0};

    if (random_below(random, 8) == 0) {
        return lowered_exchange();
    }
    shape.operation = PICK(random, operations);
    shape.gpus = 2 + random_below(random, 4);
    shape.channels = 1 + random_below(random, 2);
    shape.count = 1 + random_below(random, 3);
    shape.root = random_below(random, shape.gpus);
    shape.is_in_place = random_below(random, 2) && shape.operation != OP_ALLTOALL;
    const bool has_ring = shape.operation != OP_ALLTOALL && shape.operation != OP_GATHER &&
                          shape.operation != OP_SCATTER;

    return has_ring && random_below(random, 2) ? ring_algorithm(shape) : all_pairs_algorithm(shape);
}

struct loaded_algorithm *load_for_test(struct algorithm *algorithm)
{
    struct loaded_algorithm *const loaded = calloc(1, sizeof *loaded);

    assert_non_null(loaded);
    loaded->algorithm = algorithm;
    loaded->mapping = mapping_create(algorithm);
    assert_non_null(loaded->mapping);
    return loaded;
}

static void vary_timing(struct random *random, struct test_job *job)
{
    static const uint32_t jitters[] = {0, 100, 3000, 3000, 30000};
    static const uint32_t delays_ns[] = {0, 2000, 50000};
    struct cluster_config *const cluster = &job->cluster;

    if (random_below(random, 3) == 0) {
        settings_use_profile(cluster, PROFILE_IDEAL);
    }
    /* Then a message can be there and back before a write to memory has landed. */
    if (random_below(random, 3) == 0) {
        cluster->card.timing.host_memory.latency_cycles = random_below(random, 3000);
        cluster->card.timing.card_memory.latency_cycles = random_below(random, 3000);
    }
    if (random_below(random, 4) == 0) {
        cluster->fabric.nic.window = 1;
        cluster->fabric.nic.send_bytes = BURST_BYTES;
    }
    if (random_below(random, 4) == 0) {
        cluster->fabric.faults.chances[FAULT_DELAY] = CERTAIN / 10;
        cluster->fabric.faults.chances[FAULT_DROP] = CERTAIN / 100;
    }
    cluster->fabric.seed = job->seed;
    cluster->card.timing.firmware.block_jitter = PICK(random, jitters);
    job->longest_delay_ns = PICK(random, delays_ns);
}

struct test_job algorithm_job(const struct loaded_algorithm *loaded, uint64_t seed)
{
    static const uint32_t chunk_sizes[] = {1, 3, 3, 16, 16, 17, 100, 100, 100, 2500};
    const struct algorithm *const algorithm = loaded->algorithm;
    struct random random = random_from(seed);
    struct test_job job = {.seed = seed, .call_count = 1};
    struct job_call *const call = &job.calls[0];
    const uint32_t chunk = PICK(&random, chunk_sizes);
    const uint32_t slices = 1 + random_below(&random, 3);

    job.cluster = cluster_default_config(algorithm->gpu_count);
    job.cluster.algorithm = loaded;
    call->operation = algorithm->operation;
    call->root = algorithm->root;
    call->count = chunk * algorithm_count_chunks(algorithm);
    call->function = random_below(&random, 4) == 0 ? CCLO_MAX : CCLO_SUM;
    call->compress = random_below(&random, 6) == 0;
    call->type =
        call->compress ? CCLO_FLOAT32 : (enum cclo_type)random_below(&random, CCLO_INT64 + 1);
    call->placement = (enum placement)random_below(&random, PLACE_MIXED + 1);
    const uint64_t spare_bytes =
        divide_up(chunk, slices) * loaded->mapping->spare_chunks * cclo_type_bytes(call->type);

    job.settings = cclo_complete_settings((struct cclo_settings){
        .rx_buffers = 1,
        .rx_buffer_bytes = BEAT_BYTES,
        .spare_bytes = max32((uint32_t)spare_bytes, 2 * BEAT_BYTES),
    });
    vary_timing(&random, &job);
    return job;
}
