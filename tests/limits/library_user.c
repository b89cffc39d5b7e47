/*
 * Makes a few calls of each sort through libcclo, and prints how that went: "right", "wrong", "no
 * memory", or any other status with its cause. With an argument it opens a card of a server, and
 * without one it has a cluster of its own.
 */
#include <stdio.h>

#include <cclo.h>

enum {
    COUNT = 1024
};

static enum cclo_status sum_twice(struct cclo *cclo, struct cclo_buffer *buffer)
{
    struct cclo_comm *alone = NULL;
    struct cclo_request *request = NULL;
    const uint32_t rank = cclo_comm_rank(cclo_world(cclo));
    enum cclo_status status = cclo_comm_create(cclo_world(cclo), &rank, 1, &alone);

    if (status == CCLO_OK) {
        status = cclo_allreduce(alone, buffer, buffer, COUNT, CCLO_SUM,
                                &(struct cclo_options){.request = &request});
    }
    if (status == CCLO_OK) {
        status = cclo_wait(request);
    }
    return status == CCLO_OK
               ? cclo_allreduce(cclo_world(cclo), buffer, buffer, COUNT, CCLO_SUM, NULL)
               : status;
}

static enum cclo_status rank_main(struct cclo *cclo, void *is_wrong)
{
    int32_t values[COUNT] = {[COUNT - 1] = 1};
    struct cclo_buffer *buffer = NULL;
    enum cclo_status status =
        cclo_buffer_create(cclo, CCLO_INT32, COUNT, CCLO_CARD_MEMORY, &buffer);

    if (status == CCLO_OK) {
        status = cclo_buffer_write(buffer, 0, values, COUNT);
    }
    if (status == CCLO_OK) {
        status = sum_twice(cclo, buffer);
    }
    if (status == CCLO_OK) {
        values[COUNT - 1] = 0;
        status = cclo_buffer_read(buffer, 0, values, COUNT);
    }
    if (status == CCLO_OK && values[COUNT - 1] != (int32_t)cclo_comm_size(cclo_world(cclo))) {
        *(bool *)is_wrong = true;
    }
    return status;
}

static void tell(enum cclo_status status, bool is_wrong, const char *cause)
{
    if (is_wrong || status == CCLO_OK) {
        puts(is_wrong ? "wrong" : "right");
    } else if (status == CCLO_NO_MEMORY) {
        puts("no memory");
    } else {
        printf("%s: %s\n", cclo_status_text(status), cause);
    }
}

int main(int argc, char **argv)
{
    struct cclo_cluster *cluster = NULL;
    struct cclo *cclo = NULL;
    bool is_wrong = false;

    (void)argv;
    if (argc > 1) {
        enum cclo_status status = cclo_open(NULL, &cclo);

        status = status == CCLO_OK ? rank_main(cclo, &is_wrong) : status;
        tell(status, is_wrong, cclo_error(cclo));
        cclo_close(cclo);
    } else {
        enum cclo_status status = cclo_cluster_create(3, NULL, &cluster);

        if (status == CCLO_OK) {
            status = cclo_cluster_run(cluster, NULL, rank_main, &is_wrong);
        }
        tell(status, is_wrong, cclo_cluster_error(cluster));
        cclo_cluster_destroy(cluster);
    }
    return 0;
}
