/* The kernel streams of `cclo_emu`, in the four ways that ACCL's tests of HLS kernels use them. */
#include "tests/support/process_server.h"
#include "tests/support/socket_kernel.h"

enum {
    RANKS = 3,
    MOST_COUNT = 2500,
};

/* One word; a ragged one; a ragged word over an rx buffer; and ten buffers, in several bursts. */
static const uint32_t counts[] = {16, 5, 257, MOST_COUNT};

/* A stream is always eager, so a send from memory to one must stay within the eager limit. */
static const struct cclo_settings settings = {.rx_buffer_bytes = KIB, .max_eager_bytes = 32 * KIB};

struct rig {
    uint32_t port;
    struct process *emus[RANKS];
    struct socket_card *cards[RANKS];
    struct cclo_buffer *streams[RANKS]; /* of int32 */
    struct socket_kernel kernels[RANKS];
};

static struct rig rig_start(const char *options)
{
    struct rig rig = {.port = ports_reserve()};

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        rig.emus[rank] = emu_start(rig.port, rank, RANKS, options);
        rig.cards[rank] = socket_card_open(rig.port, rank, RANKS, &settings);
        socket_card_check(rig.cards[rank], cclo_buffer_stream(rig.cards[rank]->cclo, CCLO_INT32,
                                                              &rig.streams[rank]));
    }
    return rig;
}

static void rig_stop(struct rig *rig)
{
    for (uint32_t rank = RANKS; rank-- > 0;) {
        socket_card_close(rig->cards[rank]);
        process_stop(rig->emus[rank], 0);
    }
}

static void attach_kernels(struct rig *rig, uint32_t stream)
{
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        rig->kernels[rank] = socket_kernel_attach(rig->cards[rank], rig->port, stream);
    }
}

static void detach_kernels(struct rig *rig)
{
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        socket_kernel_detach(&rig->kernels[rank]);
    }
}

static uint32_t next_of(uint32_t rank)
{
    return (rank + 1) % RANKS;
}

static uint32_t previous_of(uint32_t rank)
{
    return (rank + RANKS - 1) % RANKS;
}

/* Where a rank's ramp starts, so that no two ranks have an element in common. */
static int32_t first_of(uint32_t rank)
{
    return (int32_t)(rank * MOST_COUNT);
}

static void push_ramp(struct socket_kernel *kernel, int32_t first, uint32_t count)
{
    int32_t values[MOST_COUNT];

    for (uint32_t index = 0; index < count; index++) {
        values[index] = first + (int32_t)index;
    }
    socket_kernel_push(kernel, values, count * sizeof *values);
}

static void assert_pulls_ramp(struct socket_kernel *kernel, int32_t first, int32_t step,
                              uint32_t count)
{
    int32_t values[MOST_COUNT];

    socket_kernel_pull(kernel, values, count * sizeof *values);
    for (uint32_t index = 0; index < count; index++) {
        assert_int_equal(values[index], first + step * (int32_t)index);
    }
}

static void fill_incremented(float *values, uint32_t rank, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        values[index] = (float)(first_of(rank) + (int32_t)index) + 1;
    }
}

/* Each kernel adds 1 to its floats, and makes the call that puts them on the next's stream. */
static void vadd_put(struct rig *rig, uint32_t stream, uint32_t count)
{
    const size_t bytes = count * sizeof(float);
    float sent[MOST_COUNT];
    float received[MOST_COUNT];

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct call_words put = socket_card_words(rig->cards[rank], OP_SEND);

        put.count = count;
        put.root = next_of(rank);
        put.tag = stream;
        put.buffer_flags = STREAM_OP0 | STREAM_RESULT;
        put.op0 = (uintptr_t)sent; /* a kernel passes its own pointer, which must not be used */
        fill_incremented(sent, rank, count);
        socket_kernel_push(&rig->kernels[rank], sent, bytes);
        socket_kernel_call(&rig->kernels[rank], &put);
        assert_false(socket_poll(&rig->cards[rank]->link, 0));
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        fill_incremented(sent, previous_of(rank), count);
        socket_kernel_pull(&rig->kernels[rank], received, bytes);
        assert_memory_equal(received, sent, bytes);
    }
}

/* The hosts reduce from stream to stream. Here the calls come before the data. */
static void reduce_stream(struct rig *rig, uint32_t stream, uint32_t count)
{
    struct cclo_request *requests[RANKS];
    int32_t sum_of_firsts = 0;

    (void)stream;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct socket_card *const card = rig->cards[rank];
        const struct cclo_options started = {.request = &requests[rank]};

        socket_card_check(card, cclo_reduce(card->world, rig->streams[rank], rig->streams[rank],
                                            count, CCLO_SUM, 0, &started));
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        push_ramp(&rig->kernels[rank], first_of(rank), count);
        sum_of_firsts += first_of(rank);
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        socket_card_check(rig->cards[rank], cclo_wait(requests[rank]));
    }
    assert_pulls_ramp(&rig->kernels[0], sum_of_firsts, RANKS, count);
}

/* The tag of a recv to a stream is that stream's id. */
static void return_through_kernel(struct rig *rig, uint32_t rank, uint32_t tag, uint32_t count)
{
    struct socket_card *const card = rig->cards[rank];
    struct cclo_buffer *const stream = rig->streams[rank];
    int32_t values[MOST_COUNT];

    socket_card_check(card, cclo_recv(card->world, stream, count, previous_of(rank), tag, NULL));
    socket_kernel_pull(&rig->kernels[rank], values, count * sizeof *values);
    socket_kernel_push(&rig->kernels[rank], values, count * sizeof *values);
    socket_card_check(card, cclo_send(card->world, stream, count, previous_of(rank), tag, NULL));
}

/* Each rank's buffer goes to the next rank, through its kernel, and back. */
static void loopback(struct rig *rig, uint32_t stream, uint32_t count)
{
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct socket_card *const card = rig->cards[rank];
        const struct cclo_buffer *const source = socket_card_ramp(card, first_of(rank), count);
        struct cclo_buffer *const result = socket_card_ramp(card, -MOST_COUNT, count);

        socket_card_check(card, cclo_send(card->world, source, count, next_of(rank), stream, NULL));
        return_through_kernel(rig, next_of(rank), stream, count);
        socket_card_check(card, cclo_recv(card->world, result, count, next_of(rank), stream, NULL));
        assert_holds_ramp(result, first_of(rank), count);
    }
}

/* Each host puts what its kernel sends on that same kernel's stream. */
static void loopback_local_result(struct rig *rig, uint32_t stream, uint32_t count)
{
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct socket_card *const card = rig->cards[rank];

        push_ramp(&rig->kernels[rank], first_of(rank), count);
        socket_card_check(
            card, cclo_stream_put(card->world, rig->streams[rank], count, rank, stream, NULL));
        assert_pulls_ramp(&rig->kernels[rank], first_of(rank), 1, count);
    }
}

typedef void kernel_case(struct rig *rig, uint32_t stream, uint32_t count);

static void run_case(struct rig *rig, kernel_case *run, uint32_t stream)
{
    attach_kernels(rig, stream);
    for (size_t index = 0; index < ARRAY_LENGTH(counts); index++) {
        run(rig, stream, counts[index]);
    }
    detach_kernels(rig);
}

static void run_case_alone(kernel_case *run, uint32_t stream)
{
    struct rig rig = rig_start("--comms cyt_rdma");

    run_case(&rig, run, stream);
    rig_stop(&rig);
}

static void a_kernel_puts_to_the_next_kernel(void **state)
{
    (void)state;
    run_case_alone(vadd_put, 9);
}

static void kernels_feed_a_reduce(void **state)
{
    (void)state;
    run_case_alone(reduce_stream, 0);
}

static void a_message_returns_through_a_kernel(void **state)
{
    (void)state;
    run_case_alone(loopback, MAX_STREAM_ID);
}

static void a_put_to_self_returns_to_the_kernel(void **state)
{
    (void)state;
    run_case_alone(loopback_local_result, 9);
}

static void kernels_come_and_go_on_the_same_cards(void **state)
{
    struct rig rig = rig_start("--comms tcp");

    (void)state;
    run_case(&rig, vadd_put, 9);
    run_case(&rig, reduce_stream, 0);
    run_case(&rig, loopback, 70);
    run_case(&rig, loopback_local_result, 9);
    rig_stop(&rig);
}

static void a_bad_stream_message_is_dropped(void **state)
{
    struct rig rig = rig_start("");

    (void)state;
    attach_kernels(&rig, 9);
    socket_send(&rig.kernels[1].to_card, "0", ZMQ_SNDMORE);
    socket_send(&rig.kernels[1].to_card, "{\"data\":[1,2,300]}", 0);
    process_await_stderr(rig.emus[1], "rank 1 drops a message on its kernel stream: 'data' must");
    loopback_local_result(&rig, 9, 16);
    detach_kernels(&rig);
    rig_stop(&rig);
}

static void with_loopback_the_output_is_the_input(void **state)
{
    const uint32_t count = 257;
    struct rig rig = rig_start("-b");
    struct socket_card *const card = rig.cards[0];
    struct socket_card *const peer = rig.cards[1];
    const struct cclo_buffer *const source = socket_card_ramp(card, 500, count);
    struct cclo_buffer *const result = socket_card_ramp(peer, 0, count);

    (void)state;
    socket_card_check(card, cclo_stream_put(card->world, source, count, 1, 9, NULL));
    socket_card_check(peer, cclo_copy(peer->cclo, rig.streams[1], result, count, NULL));
    assert_holds_ramp(result, 500, count);
    rig_stop(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_kernel_puts_to_the_next_kernel),
        PROCESS_TEST(kernels_feed_a_reduce),
        PROCESS_TEST(a_message_returns_through_a_kernel),
        PROCESS_TEST(a_put_to_self_returns_to_the_kernel),
        PROCESS_TEST(kernels_come_and_go_on_the_same_cards),
        PROCESS_TEST(a_bad_stream_message_is_dropped),
        PROCESS_TEST(with_loopback_the_output_is_the_input),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
