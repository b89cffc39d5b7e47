/*
 * How memory and CPU time grow with the cluster and its traffic. Each figure is of a float32
 * allreduce on a fat tree, in a process of its own, and covers all that `cclosim run` does.
 */
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/text.h"
#include "sim/run/runner.h"
#include "tests/bench/measure.h"

enum {
    ROUNDS = 5
};

struct allreduce {
    uint32_t ranks;
    uint32_t bytes;
    bool is_eager_ring; /* by rx buffers of 1 MiB; otherwise all settings are the driver's */
    bool no_payload;
};

struct usage {
    uint64_t resident_bytes; /* both are peaks */
    uint64_t address_bytes;
    uint64_t written_bytes;
    uint64_t packets;
    double cpu_seconds;
};

static uint64_t status_bytes(const char *key)
{
    FILE *const file = fopen("/proc/self/status", "r");
    char line[256];
    uint64_t kibibytes = 0;

    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            kibibytes = strtoull(line + strlen(key), NULL, 10);
        }
    }
    if (!file || fclose(file) != 0 || kibibytes == 0) {
        give_up("cannot read the size of this process");
    }
    return kibibytes * KIB;
}

static struct usage simulate(const struct allreduce *work)
{
    struct cluster_config config = cluster_default_config(work->ranks);
    const struct job_call call = {
        .operation = OP_ALLREDUCE, .count = work->bytes / 4, .type = CCLO_FLOAT32};
    const struct job job = {.settings = {.rx_buffer_bytes = work->is_eager_ring ? MIB : 0},
                            .steps = &(struct step){.call = call},
                            .step_count = 1};
    struct outcome outcome;

    config.fabric.topology.kind = TOPOLOGY_FAT_TREE;
    config.card.no_payload = work->no_payload;
    cluster_fit_world(&config);
    struct testbed *const testbed = testbed_create(&config, false);

    if (!testbed || !run_job(testbed, &job, 0, &outcome) || outcome.status != RUN_OK) {
        give_up("the allreduce failed");
    }
    const struct usage usage = {.resident_bytes = status_bytes("VmHWM:"),
                                .address_bytes = status_bytes("VmPeak:"),
                                .written_bytes = outcome.written_bytes,
                                .packets = outcome.packets.data};

    outcome_destroy(&outcome);
    testbed_destroy(testbed);
    return usage;
}

static struct usage usage_of(const struct allreduce *work)
{
    struct usage usage;
    struct rusage child;
    int ends[2];

    fflush(stdout);
    const pid_t pid = pipe(ends) == 0 ? fork() : -1;

    if (pid == 0) {
        usage = simulate(work);
        _exit(write(ends[1], &usage, sizeof usage) != sizeof usage);
    }
    if (pid < 0 || close(ends[1]) != 0 || read(ends[0], &usage, sizeof usage) != sizeof usage ||
        wait4(pid, NULL, 0, &child) != pid) {
        give_up("a simulation gave no figures");
    }
    close(ends[0]);
    usage.cpu_seconds = (double)(child.ru_utime.tv_sec + child.ru_stime.tv_sec) +
                        (double)(child.ru_utime.tv_usec + child.ru_stime.tv_usec) * 1e-6;
    return usage;
}

static void print_name(const struct allreduce *work)
{
    printf("  %5s ranks, %-18s%-12s", grouped(work->ranks).text,
           work->is_eager_ring ? "eager ring," : "default protocol,",
           work->no_payload ? "no payload" : "real data");
}

static void bench_memory(const struct allreduce *work)
{
    const struct usage usage = usage_of(work);

    print_name(work);
    printf("%5.0f MiB resident, %5.0f MiB of addresses, %5.1f s",
           (double)usage.resident_bytes / MIB, (double)usage.address_bytes / MIB,
           usage.cpu_seconds);
    if (!work->no_payload) {
        printf("; %.2f times the %.0f MiB written",
               (double)usage.resident_bytes / (double)usage.written_bytes,
               (double)usage.written_bytes / MIB);
    }
    putchar('\n');
}

/* The two take turns. */
static void bench_growth(const struct allreduce *small, const struct allreduce *large)
{
    double ratios[ROUNDS];
    struct usage before;
    struct usage after;

    for (uint32_t round = 0; round < ROUNDS; round++) {
        before = usage_of(small);
        after = usage_of(large);
        ratios[round] = after.cpu_seconds / before.cpu_seconds;
    }
    print_name(large);
    printf("%s KiB, against %s KiB on %s ranks: %.2f times the %s packets, %.1f times the CPU\n",
           grouped(large->bytes / KIB).text, grouped(small->bytes / KIB).text,
           grouped(small->ranks).text, (double)after.packets / (double)before.packets,
           grouped(before.packets).text, median(ratios, ROUNDS));
}

static void bench_peaks(void)
{
    static const struct allreduce peaks[] = {
        {1024, MIB, .is_eager_ring = true},
        {1024, MIB, .is_eager_ring = false},
        {4096, MIB, .is_eager_ring = true, .no_payload = true},
        {4096, MIB, .is_eager_ring = false, .no_payload = true},
    };

    printf("\nPeak memory of a 1 MiB allreduce on a fat tree\n");
    for (size_t index = 0; index < ARRAY_LENGTH(peaks); index++) {
        bench_memory(&peaks[index]);
    }
}

/* In a ring whose blocks are one packet, n ranks send 2n(n - 1). */
static void bench_tenfold(void)
{
    static const struct allreduce pairs[][2] = {
        {{16, 4 * MIB, .no_payload = false}, {16, 40 * MIB, .no_payload = false}},
        {{16, 16 * MIB, .no_payload = true}, {16, 160 * MIB, .no_payload = true}},
        {{25, MIB, .no_payload = false}, {241, MIB, .no_payload = false}},
        {{103, MIB, .no_payload = true}, {1021, MIB, .no_payload = true}},
        {{81, 324 * KIB, true, .no_payload = false}, {255, 1020 * KIB, true, .no_payload = false}},
        {{81, 324 * KIB, true, .no_payload = true}, {255, 1020 * KIB, true, .no_payload = true}},
    };

    printf("\nTen times the packets, medians of %d\n", ROUNDS);
    for (size_t index = 0; index < ARRAY_LENGTH(pairs); index++) {
        bench_growth(&pairs[index][0], &pairs[index][1]);
    }
}

int main(int argc, char **argv)
{
    const bool wants_memory = argc == 1 || strcmp(argv[1], "memory") == 0;
    const bool wants_growth = argc == 1 || strcmp(argv[1], "growth") == 0;

    if (argc > 2 || (!wants_memory && !wants_growth)) {
        give_up("usage: cclosim_scale_bench [memory | growth]");
    }
    if (wants_memory) {
        bench_peaks();
    }
    if (wants_growth) {
        bench_tenfold();
    }
    return 0;
}
