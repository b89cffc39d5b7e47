/* The messages that the firmware sends, as they follow from ACCL's algorithms. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/run/runner.h"
#include "tests/support/test.h"

struct example {
    enum operation operation;
    uint32_t ranks;
    uint32_t root;
    uint32_t count; /* of int32 */
    uint32_t segment_bytes;

    /* For each rank, destination:kind and bytes. Kinds: eager, write, address, done. */
    const char *sent;
};

/* Four rx buffers of 128 bytes, and an eager limit of 512. */
static const struct example examples[] = {
    {OP_SENDRECV, 3, 0, 40, 128, "2:e128 2:e32 | | "},
    {OP_SENDRECV, 2, 0, 40, 64, "1:e64 1:e64 1:e32 | "},
    {OP_SENDRECV, 2, 0, 129, 128, "1:w516 1:d0 | 0:a0 "},
    {OP_BCAST, 3, 1, 33, 128, "| 0:e128 0:e4 2:e128 2:e4 | "},
    {OP_BCAST, 3, 0, 200, 128, "1:w800 1:d0 2:w800 2:d0 | 0:a0 | 0:a0 "},
    {OP_BCAST, 4, 1, 200, 128, "3:a0 | 2:w800 2:d0 3:w800 3:d0 | 1:a0 | 0:w800 0:d0 1:a0 "},
    {OP_SCATTER, 3, 0, 2, 128, "1:e8 2:e8 | | "},
    {OP_GATHER, 3, 0, 2, 128, "| 2:e8 | 0:e8 0:e8 "},
    {OP_GATHER, 3, 1, 200, 128, "1:w800 1:d0 | 0:a0 2:a0 | 1:w800 1:d0 "},
    {OP_ALLGATHER, 3, 0, 2, 128, "1:e8 1:e8 | 2:e8 2:e8 | 0:e8 0:e8 "},
    {OP_ALLGATHER, 2, 0, 200, 128, "1:a0 1:w800 1:d0 | 0:a0 0:w800 0:d0 "},
    {OP_ALLGATHER, 1, 0, 2, 128, ""},
    {OP_REDUCE, 3, 0, 40, 128, "| 2:e128 2:e32 | 0:e128 0:e32 "},
    {OP_REDUCE, 3, 2, 200, 128, "2:w800 2:d0 | 2:w800 2:d0 | 0:a0 1:a0 "},
    {OP_REDUCE, 5, 0, 9000, 128,
     "1:a0 2:a0 4:a0 | 0:w36000 0:d0 | 0:w36000 0:d0 3:a0 | 2:w36000 2:d0 | 0:w36000 0:d0 "},
    {OP_REDUCE_SCATTER, 2, 0, 3, 128, "1:e12 | 0:e12 "},
    {OP_ALLREDUCE, 2, 0, 5, 128, "1:e12 1:e8 | 0:e8 0:e12 "},
    {OP_ALLREDUCE, 2, 0, 200, 128, "1:a0 1:w800 1:d0 | 0:w800 0:d0 0:a0 "},
    {OP_BARRIER, 3, 0, 0, 128, "1:a0 2:a0 | 0:a0 | 0:a0 "},
    {OP_ALLTOALL, 2, 0, 1, 128, "1:a0 1:w4 1:d0 | 0:a0 0:w4 0:d0 "},

    /* Here ACCL's messages would overrun a buffer, be cut within a beat, or be empty. */
    {OP_SCATTER, 2, 0, 40, 4096, "1:e128 1:e32 | "},
    {OP_SCATTER, 2, 0, 40, 100, "1:e100 1:e60 | "},
    {OP_ALLREDUCE, 3, 0, 1, 128, "1:e4 1:e4 | 2:e4 | 0:e4 "},
};

static char *describe_traffic(const struct outcome *outcome)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);

    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        const struct sent_log *const log = &outcome->traffic.sent[rank];

        fprintf(out, "%s", rank > 0 ? "| " : "");
        for (size_t index = 0; index < log->count; index++) {
            const struct sent_message *const message = &log->messages[index];

            fprintf(out, "%u:%c%u ", message->destination, "ewad"[message->type], message -> bytes);
        }
    }
    fclose(out);
    return text;
}

static void assert_numbers_count_eager_messages(const struct outcome *outcome)
{
    const uint32_t ranks = outcome->ranks;

    for (uint32_t rank = 0; rank < ranks; rank++) {
        const struct sent_log *const log = &outcome->traffic.sent[rank];

        for (uint32_t peer = 0; peer < ranks; peer++) {
            uint32_t eager = 0;

            for (size_t index = 0; index < log->count; index++) {
                eager += log->messages[index].destination == peer &&
                         log->messages[index].type == MESSAGE_EAGER;
            }
            assert_int_equal(outcome->traffic.outbound[rank * ranks + peer], eager);
            assert_int_equal(outcome->traffic.inbound[peer * ranks + rank], eager);
        }
    }
}

static void assert_sends(const struct example *example)
{
    const struct cluster_config config = cluster_default_config(example->ranks);
    const struct job_call call = {.operation = example->operation,
                                  .root = example->root,
                                  .count = example->count,
                                  .type = CCLO_INT32};
    const struct job job = {.settings = {4, 128, 512, example->segment_bytes, 0},
                            .steps = &(struct step){.call = call},
                            .step_count = 1};
    struct testbed *const testbed = testbed_create(&config, true);

    /* A second run on the same cards must send just the same. */
    for (uint32_t run = 0; run < 2; run++) {
        struct outcome outcome;

        assert_true(run_job(testbed, &job, run, &outcome));
        assert_string_equal(outcome.cause.text, "");
        char *const sent = describe_traffic(&outcome);

        assert_string_equal(sent, example->sent);
        assert_numbers_count_eager_messages(&outcome);
        free(sent);
        outcome_destroy(&outcome);
    }
    testbed_destroy(testbed);
}

static void each_algorithm_sends_its_messages(void **state)
{
    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        assert_sends(&examples[index]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_algorithm_sends_its_messages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
