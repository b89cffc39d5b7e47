/*
 * The figures of docs/performance.md. Speeds are the median of five, and what a speed is compared
 * with is measured in the same run.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/text.h"
#include "sim/engines.h"
#include "sim/run/runner.h"
#include "tests/bench/measure.h"

enum {
    REPEATS = 5
};

#define TRANSFER_BYTES (64 * MIB)

static double cpu_seconds(void)
{
    struct timespec time;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct rank {
    struct cclo *cclo;
    struct cclo_buffer *source;
    struct cclo_buffer *result;
};

/* A float32 allreduce, or a send from rank 0 to rank 1, that can be timed on its own. */
struct workload {
    enum operation operation;
    uint32_t ranks;
    uint32_t count;
    struct cclo_settings settings;
    bool no_payload;
    const struct engines *engines;

    struct testbed *testbed;
    struct rank *each;
};

static void must(const struct rank *rank, enum cclo_status status)
{
    if (status != CCLO_OK) {
        give_up(cclo_error(rank->cclo));
    }
}

static void prepare(struct host *host, void *argument)
{
    enum {
        CHUNK = 1024
    };
    const struct workload *const work = argument;
    struct rank *const rank = &work->each[host->device.rank];
    float values[CHUNK];

    must(rank, cclo_open_device(&host->device, &work->settings, &rank->cclo));
    must(rank, cclo_buffer_create(rank->cclo, CCLO_FLOAT32, work->count, CCLO_CARD_MEMORY,
                                  &rank->source));
    must(rank, cclo_buffer_create(rank->cclo, CCLO_FLOAT32, work->count, CCLO_CARD_MEMORY,
                                  &rank->result));
    for (uint32_t index = 0; index < CHUNK; index++) {
        values[index] = (float)index;
    }
    for (uint32_t done = 0; !work->no_payload && done < work->count; done += CHUNK) {
        must(rank, cclo_buffer_write(rank->source, done, values, CHUNK));
    }
}

static void call(struct host *host, void *argument)
{
    const struct workload *const work = argument;
    const struct rank *const rank = &work->each[host->device.rank];
    struct cclo_comm *const world = cclo_world(rank->cclo);

    if (work->operation == OP_ALLREDUCE) {
        must(rank, cclo_allreduce(world, rank->source, rank->result, work->count, CCLO_SUM, NULL));
    } else if (host->device.rank == 0) {
        must(rank, cclo_send(world, rank->source, work->count, 1, 0, NULL));
    } else {
        must(rank, cclo_recv(world, rank->result, work->count, 0, 0, NULL));
    }
}

static void finish(struct host *host, void *argument)
{
    const struct workload *const work = argument;

    cclo_close(work->each[host->device.rank].cclo);
}

/* Includes one call, so that the timed ones find their pages touched. */
static void begin(struct workload *work)
{
    struct cluster_config config = cluster_default_config(work->ranks);

    config.card.no_payload = work->no_payload;
    config.engines = work->engines;
    work->testbed = testbed_create(&config, false);
    work->each = calloc(work->ranks, sizeof *work->each);
    if (!work->testbed || !work->each) {
        give_up("out of memory");
    }
    testbed_run(work->testbed, prepare, work);
    testbed_run(work->testbed, call, work);
}

static double time_call(struct workload *work)
{
    const double start = cpu_seconds();

    testbed_run(work->testbed, call, work);
    return cpu_seconds() - start;
}

static void end(struct workload *work)
{
    testbed_run(work->testbed, finish, work);
    testbed_destroy(work->testbed);
    free(work->each);
}

static void bench_packets(const char *name, struct workload work)
{
    double seconds[REPEATS];

    begin(&work);
    const uint64_t packets = fabric_counts(work.testbed->cluster->fabric).data;

    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        seconds[repeat] = time_call(&work);
    }
    end(&work);
    printf("  %-52s%10s packets/s (%s in %.3f s)\n", name,
           grouped((uint64_t)((double)packets / median(seconds, REPEATS))).text,
           grouped(packets).text, median(seconds, REPEATS));
}

static void bench_payload(struct workload work)
{
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    uint8_t *const from = malloc(TRANSFER_BYTES);
    uint8_t *const to = malloc(TRANSFER_BYTES);
    double simulated[REPEATS];
    double copied[REPEATS];

    if (!from || !to) {
        give_up("out of memory");
    }
    memset(from, 1, TRANSFER_BYTES);
    copy(to, from, TRANSFER_BYTES);
    begin(&work);
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        const double start = cpu_seconds();

        copy(to, from, TRANSFER_BYTES);
        copied[repeat] = cpu_seconds() - start;
        simulated[repeat] = time_call(&work);
    }
    end(&work);
    free(from);
    free(to);
    printf("  64 MiB send/recv %6.2f GB/s, memcpy %6.2f GB/s: %.0f%%\n",
           TRANSFER_BYTES / median(simulated, REPEATS) / 1e9,
           TRANSFER_BYTES / median(copied, REPEATS) / 1e9,
           100 * median(copied, REPEATS) / median(simulated, REPEATS));
}

/* Prints the cluster's cycles a second, and returns the CPU seconds of one call. */
static double bench_engine(struct workload work, const char *engine, double model_seconds)
{
    const struct engine_choices choices = {.engines = (const char *[]){engine, NULL}};
    double seconds[REPEATS];
    struct error error;
    struct engines *const engines = engines_open(&choices, work.ranks, &error);

    if (!engines) {
        printf("  %-10s%s\n", engine, error.text);
        return 0;
    }
    work.engines = engines;
    begin(&work);
    const cycle start = cluster_cycle(work.testbed->cluster);

    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        seconds[repeat] = time_call(&work);
    }
    const cycle cycles = (cluster_cycle(work.testbed->cluster) - start) / REPEATS;
    const double typical = median(seconds, REPEATS);

    end(&work);
    engines_close(engines, &error);
    printf("  %-10s%12s cycles/s (%s in %.4f s), %.0f times the model's time\n", engine,
           grouped((uint64_t)((double)cycles / typical)).text, grouped(cycles).text, typical,
           model_seconds > 0 ? typical / model_seconds : 1);
    return typical;
}

static void bench_engines(struct workload work)
{
    static const char *const others[] = {"rtl:0", "rtl", "lockstep", "systemc"};
    const double model_seconds = bench_engine(work, "model", 0);

    for (size_t index = 0; index < ARRAY_LENGTH(others); index++) {
        bench_engine(work, others[index], model_seconds);
    }
}

static double time_reduction(const struct alu *alu, enum alu_id id)
{
    enum {
        ROUNDS = 2000
    };
    static uint8_t op0[BURST_BYTES];
    static const uint8_t op1[BURST_BYTES];
    double seconds[REPEATS];

    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        const double start = cpu_seconds();

        for (uint32_t round = 0; round < ROUNDS; round++) {
            alu->reduce[id](op0, op1, BURST_BYTES);
        }
        seconds[repeat] = (cpu_seconds() - start) / ROUNDS;
    }
    return median(seconds, REPEATS);
}

static void bench_arithmetic(const struct alu *alu)
{
    if (alu) {
        printf("  %-10sfloat32 %6.1f GB/s, float16 %6.1f GB/s%s\n", alu->name,
               BURST_BYTES / time_reduction(alu, ALU_ADD_FLOAT32) / 1e9,
               BURST_BYTES / time_reduction(alu, ALU_ADD_FLOAT16) / 1e9,
               alu == alu_in_use() ? " (in use)" : "");
    }
}

int main(void)
{
    const struct cclo_settings ring = {.rx_buffer_bytes = MIB};
    struct workload transfer = {.operation = OP_SEND, .ranks = 2, .count = TRANSFER_BYTES / 4};
    struct workload allreduce = {
        .operation = OP_ALLREDUCE, .ranks = 256, .count = MIB / 4, .settings = ring};

    printf("Payload bytes per CPU second\n");
    bench_payload(transfer);
    printf("Data packets per CPU second\n");
    bench_packets("64 MiB send/recv", transfer);
    bench_packets("1 MiB eager ring allreduce on 256 ranks", allreduce);
    transfer.no_payload = true;
    allreduce.no_payload = true;
    bench_packets("64 MiB send/recv, no payload", transfer);
    bench_packets("1 MiB eager ring allreduce on 256 ranks, no payload", allreduce);
    printf("Sums of one 4 KiB burst\n");
    bench_arithmetic(alu_portable());
    bench_arithmetic(alu_avx2());
    bench_arithmetic(alu_avx512());
    printf("Simulated cycles per CPU second, in a 1 MiB eager ring allreduce on 8 ranks\n");
    bench_engines((struct workload){
        .operation = OP_ALLREDUCE, .ranks = 8, .count = MIB / 4, .settings = ring});
    return 0;
}
