/*
 * usage: cclosim_peer_calls allreduce RANKS COUNT
 *        cclosim_peer_calls payload|no-payload RANKS COUNT DESTINATION...
 *
 * Our side of a comparison, without set-up and check: a ring allreduce on a star, or a flow from
 * each rank on a fat tree. It makes the calls twice, and prints what the second time took, and how
 * many elements are then right.
 */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "sim/local/testbed.h"
#include "tests/bench/measure.h"
#include "tests/bench/peers/values.h"

enum {
    FIRST_DESTINATION = 4
};

struct member {
    struct cclo *cclo;
    struct cclo_buffer *input;
    struct cclo_buffer *result;
    uint32_t to;
    uint32_t from;
};

struct work {
    struct member *members;
    float *values; /* the ranks take turns, so they can share it */
    uint64_t right;
    struct cclo_settings settings;
    uint32_t ranks;
    uint32_t count;
    bool is_allreduce;
};

static void require(const struct member *member, enum cclo_status status)
{
    if (status != CCLO_OK) {
        give_up(cclo_error(member->cclo));
    }
}

static void open_card(struct host *host, void *argument)
{
    const struct work *const work = argument;
    struct member *const self = &work->members[host->device.rank];
    const uint32_t count = work->count;

    require(self, cclo_open_device(&host->device, &work->settings, &self->cclo));
    require(self,
            cclo_buffer_create(self->cclo, CCLO_FLOAT32, count, CCLO_CARD_MEMORY, &self->input));
    require(self,
            cclo_buffer_create(self->cclo, CCLO_FLOAT32, count, CCLO_CARD_MEMORY, &self->result));
}

static void fill_input(struct host *host, void *argument)
{
    const struct work *const work = argument;
    const struct member *const self = &work->members[host->device.rank];

    for (uint32_t index = 0; index < work->count; index++) {
        work->values[index] = input_value(host->device.rank, index);
    }
    require(self, cclo_buffer_write(self->input, 0, work->values, work->count));
}

static void make_calls(struct host *host, void *argument)
{
    const struct work *const work = argument;
    const struct member *const self = &work->members[host->device.rank];
    struct cclo_comm *const world = cclo_world(self->cclo);

    if (work->is_allreduce) {
        require(self,
                cclo_allreduce(world, self->input, self->result, work->count, CCLO_SUM, NULL));
    } else {
        struct cclo_request *arrival = NULL;

        require(self, cclo_recv(world, self->result, work->count, self->from, 0,
                                &(struct cclo_options){.request = &arrival}));
        require(self, cclo_send(world, self->input, work->count, self->to, 0, NULL));
        require(self, cclo_wait(arrival));
    }
}

static void count_right(struct host *host, void *argument)
{
    struct work *const work = argument;
    const struct member *const self = &work->members[host->device.rank];

    require(self, cclo_buffer_read(self->result, 0, work->values, work->count));
    for (uint32_t index = 0; index < work->count; index++) {
        work->right += work->values[index] == (work->is_allreduce ? sum_value(work->ranks, index)
                                                                  : input_value(self->from, index));
    }
}

static void close_card(struct host *host, void *argument)
{
    const struct work *const work = argument;

    cclo_close(work->members[host->device.rank].cclo);
}

static void time_calls(struct testbed *testbed, struct work *work)
{
    const struct cluster *const cluster = testbed->cluster;
    const uint64_t packets = fabric_counts(cluster->fabric).data;
    const struct scheduler before = cluster->runtime.scheduler;
    const clock_t start = clock();

    testbed_run(testbed, make_calls, work);
    printf("\"seconds\": %f, \"packets\": %" PRIu64 ", \"events\": %" PRIu64
           ", \"picoseconds\": %" PRIu64,
           (double)(clock() - start) / CLOCKS_PER_SEC,
           fabric_counts(cluster->fabric).data - packets,
           cluster->runtime.scheduler.events - before.events,
           cluster->runtime.scheduler.now - before.now);
}

static void run_and_report(struct testbed *testbed, struct work *work, bool has_payload)
{
    testbed_run(testbed, open_card, work);
    if (has_payload) {
        testbed_run(testbed, fill_input, work);
    }
    testbed_run(testbed, make_calls, work);
    printf("{");
    time_calls(testbed, work);
    if (has_payload) {
        testbed_run(testbed, count_right, work);
    }
    printf(", \"right\": %" PRIu64 "}\n", work->right);
    testbed_run(testbed, close_card, work);
}

static uint32_t number(const char *text, uint32_t least, uint32_t most)
{
    char *end = NULL;
    const unsigned long value = strtoul(text, &end, 10);

    if (*end || value < least || value > most) {
        give_up("an argument is out of range");
    }
    return (uint32_t)value;
}

static void plan_flows(struct work *work, char **destinations)
{
    for (uint32_t rank = 0; rank < work->ranks; rank++) {
        work->members[rank].to = number(destinations[rank], 0, work->ranks - 1);
        work->members[work->members[rank].to].from = rank;
    }
}

int main(int argc, char **argv)
{
    if (argc < FIRST_DESTINATION) {
        give_up("give the work, the ranks and the count");
    }
    struct work work = {.is_allreduce = strcmp(argv[1], "allreduce") == 0,
                        .ranks = number(argv[2], 2, MAX_RANKS),
                        .count = number(argv[3], 1, 64 * MIB)};
    struct cluster_config config = cluster_default_config(work.ranks);

    cluster_fit_world(&config);
    work.members = calloc(work.ranks, sizeof *work.members);
    work.values = calloc(work.count, sizeof *work.values);
    if (!work.members || !work.values) {
        give_up("out of memory");
    }
    if (work.is_allreduce) {
        work.settings.rx_buffer_bytes = MIB;
    } else {
        if (argc != FIRST_DESTINATION + (int)work.ranks) {
            give_up("give a destination for each rank");
        }
        plan_flows(&work, argv + FIRST_DESTINATION);
        config.fabric.topology.kind = TOPOLOGY_FAT_TREE;
        config.card.no_payload = strcmp(argv[1], "no-payload") == 0;
    }
    struct testbed *const testbed = testbed_create(&config, false);

    if (!testbed) {
        give_up("out of memory");
    }
    run_and_report(testbed, &work, !config.card.no_payload);
    testbed_destroy(testbed);
    free(work.members);
    free(work.values);
    return 0;
}
