#include "tests/support/accl_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/test.h"
#include "traces/log/log.h"

static ARRAY_OF(char *) texts;
static char *new_text;
static size_t new_length;

static FILE *begin_text(void)
{
    FILE *const out = open_memstream(&new_text, &new_length);

    assert_non_null(out);
    return out;
}

static const char *end_text(FILE *out)
{
    assert_int_equal(fclose(out), 0);
    assert_true(ARRAY_ADD(&texts, new_text));
    return new_text;
}

const char *text_of(const char *format, ...)
{
    FILE *const out = begin_text();
    va_list arguments;

    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    return end_text(out);
}

const char *with_all_replaced(const char *text, const char *part, const char *by)
{
    FILE *const out = begin_text();

    assert_contains(text, part);
    for (const char *at = strstr(text, part); at; at = strstr(text, part)) {
        fprintf(out, "%.*s%s", (int)(at - text), text, by);
        text = at + strlen(part);
    }
    fputs(text, out);
    return end_text(out);
}

const char *with_last_replaced(const char *text, const char *part, const char *by)
{
    const char *last = text;

    assert_contains(text, part);
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part)) {
        last = at;
    }
    return text_of("%.*s%s%s", (int)(last - text), text, by, last + strlen(part));
}

const char *text_before(const char *text, const char *part)
{
    assert_contains(text, part);
    return text_of("%.*s", (int)(strstr(text, part) - text), text);
}

struct made_log first_allreduce(uint32_t count)
{
    /* Each 16 elements go round the ring as two messages of 8. */
    return (struct made_log){.ranks = 2,
                             .test = OP_ALLREDUCE,
                             .count = count,
                             .repetitions = 1,
                             .commit = "a0ba7e",
                             .inbound = count / 8,
                             .outbound = count / 8,
                             .rx_length = 32};
}

struct made_log second_allreduce(uint32_t count)
{
    struct made_log log = first_allreduce(count);

    log.second = 100;
    log.is_wrong = true;
    log.factor = 1;
    log.inbound = 0;
    log.outbound = 1;
    log.rx_length = 0;
    return log;
}

static const struct {
    const char *start;
    const char *debug;
} tests[] = {
    [OP_SEND] = {"send recv test", "Rank 0 passed barrier after send recv test!"},
    [OP_BCAST] = {"bcast test with root 0 ", "Getting broadcast data from 0..."},
    [OP_SCATTER] = {"scatter test with root 0 ", "Scatter data from 0..."},
    [OP_GATHER] = {"gather test with root 0", "Gather data from 0..."},
    [OP_REDUCE] = {"reduce test with root 0 and reduce function 0", "Reduce data to 0..."},
    [OP_ALLGATHER] = {"allgather test", "Gathering data..."},
    [OP_ALLREDUCE] = {"allreduce test and reduce function 0", "Reducing data..."},
    [OP_BARRIER] = {"barrier test", NULL},
};

static uint64_t address_of(const struct made_log *log)
{
    return UINT64_C(0x7f0000000000) + (log->second * 16 + log->rank) * (4 * GIB);
}

static bool prints_result(const struct made_log *log, uint32_t operation)
{
    if (operation == OP_GATHER || operation == OP_REDUCE) {
        return log->rank == 0;
    }
    return operation == OP_BCAST ? log->rank != 0 : operation != OP_BARRIER;
}

static void write_result(FILE *out, const struct made_log *log, uint32_t operation)
{
    const bool gathers = operation == OP_GATHER || operation == OP_ALLGATHER;
    const bool reduces = operation == OP_REDUCE || operation == OP_ALLREDUCE;
    const uint32_t elements = log->count * (gathers ? log->ranks : 1);
    const uint32_t first = operation == OP_SCATTER ? log->rank * log->count : 0;
    const int decimals = gathers || reduces ? 6 : 0;
    uint32_t errors = 0;

    for (uint32_t index = 0; log->is_wrong && index < elements; index++) {
        const uint32_t right = first + index * (reduces ? log->ranks : 1);
        const uint32_t value = index * log->factor;

        if (value != right) {
            fprintf(out, "%uth item is incorrect! (%.*f != %.*f)\n", index % log->count + 1,
                    decimals, (double)value, decimals, (double)right);
            errors++;
        }
    }
    if (errors > 0) {
        fprintf(out, "%u errors!\n", errors);
    } else {
        fputs("Test is successful!\n", out);
    }
}

const char *made_stdout(struct made_log log)
{
    FILE *const out = begin_text();

    fprintf(out, "Arguments: './t' '-d' '-f' '-r' '-z' '%d' '-y' '%u' '-c' '%u' '-l' 'my ips' ",
            !log.is_on_card, log.test, log.count);
    fprintf(out, "'-p' '%d' '-n' '%u' \n", !log.is_eager, log.repetitions);
    fprintf(out, "count:%u rxbuf_size:4194304 seg_size:4194304 num_rxbufmem:2\n", log.count);
    fprintf(out, "[process %u] rank %u size %u somewhere\n", log.rank, log.rank, log.ranks);
    fprintf(out, "Local Queue: local: QPN 0x000001, PSN 0x000abc, VADDR %016" PRIx64 ",\n",
            address_of(&log) + 12 * MIB);
    fprintf(out, "%s Protocol\nhw nop time [ns]:940\n", log.is_eager ? "Eager" : "Rendezvous");
    for (uint32_t position = 0; position < (log.test ? 1 : MOST_TESTS); position++) {
        const uint32_t operation = log.test ? log.test : all_tests[position];

        fprintf(out, "Start %s...\n", tests[operation].start);
        for (uint32_t repetition = 0; repetition < log.repetitions; repetition++) {
            fprintf(out, "Repetition %u\nhost measured durationUs:80.5\n", repetition);
            if (prints_result(&log, operation)) {
                write_result(out, &log, operation);
            }
        }
    }
    fprintf(out, "\nACCL base functionality test %s!\n\n",
            log.is_wrong ? "failed" : "completed successfully");
    return end_text(out);
}

/* As in the driver, a stream that has printed a freed buffer goes on in hex. */
static void write_buffer(FILE *out, const struct made_log *log, uint32_t bytes, bool is_offloaded,
                         bool is_in_hex)
{
    fprintf(out,
            is_in_hex ? "CoyoteBuffer contructor called! page_size:%x, buffer_size:%x,n_pages:1\n"
                      : "CoyoteBuffer contructor called! page_size:%u, buffer_size:%u,n_pages:1\n",
            1U << 21, bytes);
    fprintf(out, "Allocated buffer: %" PRIx64 ", Size: %u\n", address_of(log), bytes);
    if (is_offloaded) {
        fprintf(out, "calling offload: %" PRIx64 ", size: %u\n", address_of(log), bytes);
    }
}

static uint32_t rx_buffers_of(const struct made_log *log)
{
    return log->ranks + (log->is_eager ? 2 : 0);
}

static uint32_t rx_bytes_of(const struct made_log *log)
{
    return log->is_eager ? 4 * MIB : 64;
}

static void write_communicator(FILE *out, const struct made_log *log)
{
    fprintf(out, "local rank: %u \t number of ranks: %u\n", log->rank, log->ranks);
    for (uint32_t peer = 0; peer < log->ranks; peer++) {
        fprintf(out,
                "> rank %u (ip 192.0.2.%u:5005 ; session %u ; max segment size 4194304) : "
                "<- inbound seq number %u, -> outbound seq number %u\n",
                peer, peer, peer, peer == log->rank ? 0 : log->inbound,
                peer == log->rank ? 0 : log->outbound);
    }
}

static void write_rx_buffers(FILE *out, const struct made_log *log)
{
    const uint32_t buffers = rx_buffers_of(log);

    for (uint32_t index = 0; index < buffers; index++) {
        const bool is_used = log->rx_length > 0 && index < log->inbound;

        fprintf(out,
                "Spare RX Buffer %u:\t address: 0x1000 \t status: ENQUEUED \t occupancy: %u/%u \t "
                "MPI tag: %x \t seq: %u \t src: %d\n",
                index, is_used ? log->rx_length : 0, rx_bytes_of(log), is_used ? TAG_ANY : 0,
                is_used ? index + (log->inbound - 1 - index) / buffers * buffers : 0,
                is_used && log->rank == 0);
    }
}

static void write_set_up(FILE *out, const struct made_log *log)
{
    const struct made_log fresh = {
        .ranks = log->ranks, .rank = log->rank, .is_eager = log->is_eager};
    const uint32_t spare_bytes = log->is_eager ? 8 * MIB : 4 * MIB;

    fprintf(out, "PID: %u\n[Mon Jun 03 09:%02u:%02u 2024 GMT]\n", 100 + log->second + log->rank,
            log->second / 60, log->second % 60);
    fprintf(out, "CCLO source commit (first 24b): %s\n", log->commit);
    for (uint32_t index = 0; index < rx_buffers_of(log) + SPARE_COUNT; index++) {
        write_buffer(out, log, index < rx_buffers_of(log) ? rx_bytes_of(log) : spare_bytes, true,
                     false);
    }
    fprintf(out, "Set max eager size: %u\nSet max rendezvous reduce size: %u\nAccelerator ready!\n",
            rx_bytes_of(log), spare_bytes);
    write_communicator(out, &fresh);
    fprintf(out, "Rank %u passed last barrier before test!\n", log->rank);
    write_rx_buffers(out, &fresh);
}

const char *made_stderr(struct made_log log)
{
    FILE *const out = begin_text();

    write_set_up(out, &log);
    for (uint32_t position = 0; position < (log.test ? 1 : MOST_TESTS); position++) {
        const uint32_t operation = log.test ? log.test : all_tests[position];

        if (operation == OP_BARRIER) {
            break;
        }
        if (operation == OP_SCATTER) {
            write_buffer(out, &log, 4 * log.count * log.ranks, log.is_on_card, position > 0);
        }
        write_buffer(out, &log, 4 * log.count, log.is_on_card, position > 0);
        for (uint32_t repetition = 0; repetition < log.repetitions; repetition++) {
            fprintf(out, "%s\n", tests[operation].debug);
        }
        write_communicator(out, &log);
        write_rx_buffers(out, &log);
    }
    fputs("Removing CCLO object at 0\n", out);
    return end_text(out);
}

const char *made_both(struct made_log log)
{
    return text_of("%s%s", made_stdout(log), made_stderr(log));
}
