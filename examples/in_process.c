/* A host program on libcclo, with four ranks and their simulated cards all in this process. */
#include <stdio.h>

#include "host/cclo.h"
#include "sim/local/testbed.h"

enum {
    RANKS = 4
};

static enum cclo_status sum_over_ranks(struct cclo *cclo, int32_t *value)
{
    struct cclo_buffer *buffer = NULL;
    enum cclo_status status = cclo_buffer_create(cclo, CCLO_INT32, 1, CCLO_CARD_MEMORY, &buffer);

    if (status == CCLO_OK) {
        status = cclo_buffer_write(buffer, 0, value, 1);
    }
    if (status == CCLO_OK) {
        status = cclo_allreduce(cclo_world(cclo), buffer, buffer, 1, CCLO_SUM, NULL);
    }
    return status == CCLO_OK ? cclo_buffer_read(buffer, 0, value, 1) : status;
}

static void rank_main(struct host *host, void *argument)
{
    bool *const has_failed = argument;
    const uint32_t rank = host->device.rank;
    int32_t value = (int32_t)rank + 1;
    struct cclo *cclo = NULL;

    if (cclo_open_device(&host->device, NULL, &cclo) == CCLO_OK &&
        sum_over_ranks(cclo, &value) == CCLO_OK) {
        printf("rank %u: the sum is %d, after %u cycles\n", rank, value,
               cclo_last_timing(cclo).cycles);
    } else {
        fprintf(stderr, "rank %u: %s\n", rank, cclo_error(cclo));
        *has_failed = true;
    }
    cclo_close(cclo);
}

int main(void)
{
    const struct cluster_config config = cluster_default_config(RANKS);
    struct testbed *const testbed = testbed_create(&config, false);
    bool has_failed = !testbed;

    if (testbed && testbed_run(testbed, rank_main, &has_failed) == CCLO_HANG) {
        fputs(testbed->hang, stderr);
    }
    testbed_destroy(testbed);
    return has_failed;
}
