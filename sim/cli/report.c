#include "sim/cli/report.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/text.h"
#include "sim/cli/json.h"

static const char *const message_names[] = {
    [MESSAGE_EAGER] = "eager",
    [MESSAGE_WRITE] = "write",
    [MESSAGE_ADDRESS] = "address",
    [MESSAGE_DONE] = "done",
};

bool report_is_ok(const struct report *report)
{
    for (uint32_t run = 0; run < report->run_count; run++) {
        if (report->runs[run].status != RUN_OK) {
            return false;
        }
    }
    return true;
}

static struct short_text digest_of(const struct outcome *outcome)
{
    struct short_text digest;

    snprintf(digest.text, sizeof digest.text, "%016" PRIx64, outcome->digest);
    return digest;
}

static void print_heading(const struct report *report)
{
    const struct job_call *const call = &report->job->steps[0].call;
    const uint32_t ranks = report->runs[0].ranks;

    printf("%s", job_call_name(call));
    if (job_call_has_data(call)) {
        printf(" of %s %s%s", grouped(call->count).text, cclo_type_name(call->type),
               call->compress ? " (float16 on the wire)" : "");
    }
    printf(" on %u rank%s", ranks, plural(ranks));
}

static void print_verdict(const struct report *report, const struct outcome *outcome)
{
    uint64_t wrong = 0;

    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        wrong += outcome->each[rank].wrong;
    }
    printf(": %s", status_names[outcome->status]);
    if (wrong > 0) {
        printf(" in %s element%s", grouped(wrong).text, plural(wrong));
    }
    printf(report->has_payload ? "\n" : ", with no payload to check\n");
}

static void print_times(const struct outcome *outcome)
{
    uint32_t fewest = UINT32_MAX;
    uint32_t most = 0;

    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        if (outcome->each[rank].cycles > 0) {
            fewest = min32(fewest, outcome->each[rank].cycles);
            most = max32(most, outcome->each[rank].cycles);
        }
    }
    if (most == 0) {
        return;
    }
    printf("  time     %s ns\n", grouped(outcome->time / PS_PER_NS).text);
    printf("  cycles   %s", grouped(fewest).text);
    if (most > fewest) {
        printf(" to %s", grouped(most).text);
    }
    printf(" on a rank\n");
}

static bool is_same_message(const struct sent_message *a, const struct sent_message *b)
{
    return a->destination == b->destination && a->type == b->type && a->bytes == b->bytes;
}

static void print_traffic(const struct outcome *outcome, uint32_t rank)
{
    const struct sent_log *const log = &outcome->traffic.sent[rank];
    const size_t row = (size_t)rank * outcome->ranks;

    for (size_t index = 0, repeats = 1; index < log->count; index++, repeats++) {
        const struct sent_message *const message = &log->messages[index];

        if (index + 1 == log->count || !is_same_message(message, message + 1)) {
            printf("  rank %u to rank %u: %zu %s message%s of %s bytes\n", rank,
                   message->destination, repeats, message_names[message->type], plural(repeats),
                   grouped(message->bytes).text);
            repeats = 0;
        }
    }
    for (uint32_t peer = 0; peer < outcome->ranks; peer++) {
        const uint32_t inbound = outcome->traffic.inbound[row + peer];
        const uint32_t outbound = outcome->traffic.outbound[row + peer];

        if (inbound > 0 || outbound > 0) {
            printf("  rank %u with rank %u: inbound sequence number %u, outbound %u\n", rank, peer,
                   inbound, outbound);
        }
    }
}

void report_print_text(const struct report *report)
{
    for (uint32_t run = 0; run < report->run_count; run++) {
        const struct outcome *const outcome = &report->runs[run];

        print_heading(report);
        if (report->run_count > 1) {
            printf(", run %u", run + 1);
        }
        print_verdict(report, outcome);
        print_times(outcome);
        printf("  packets  %s data, %s ack\n", grouped(outcome->packets.data).text,
               grouped(outcome->packets.ack).text);
        printf("  digest   %s\n", digest_of(outcome).text);
        for (uint32_t rank = 0; outcome->traffic.sent && rank < outcome->ranks; rank++) {
            print_traffic(outcome, rank);
        }
    }
}

static void write_sent(yajl_gen json, const struct outcome *outcome)
{
    json_array(json, "sent");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        const struct sent_log *const log = &outcome->traffic.sent[rank];

        json_array(json, NULL);
        for (size_t index = 0; index < log->count; index++) {
            json_array(json, NULL);
            json_number(json, NULL, log->messages[index].destination);
            json_string(json, NULL, message_names[log->messages[index].type]);
            json_number(json, NULL, log->messages[index].bytes);
            yajl_gen_array_close(json);
        }
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_sequences(yajl_gen json, const char *key, const uint32_t *numbers, uint32_t ranks)
{
    json_array(json, key);
    for (size_t rank = 0; rank < ranks; rank++) {
        json_array(json, NULL);
        for (size_t peer = 0; peer < ranks; peer++) {
            json_number(json, NULL, numbers[rank * ranks + peer]);
        }
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_packets(yajl_gen json, const struct packet_counts *packets)
{
    json_object(json, "packets");
    json_number(json, "data", packets->data);
    json_number(json, "ack", packets->ack);

    /* The fabric is lossless, and its switch neither pauses nor marks. */
    json_number(json, "dropped", 0);
    json_number(json, "resent", 0);
    json_number(json, "paused", 0);
    json_number(json, "marked", 0);
    yajl_gen_map_close(json);
}

static void write_outcome(yajl_gen json, const struct outcome *outcome, const char *hang)
{
    json_string(json, "status", status_names[outcome->status]);
    if (outcome->status != RUN_OK) {
        json_string(json, "cause", outcome->status == RUN_HANG ? hang : outcome->cause.text);
    }
    json_array(json, "wrong");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        json_number(json, NULL, outcome->each[rank].wrong);
    }
    yajl_gen_array_close(json);
    json_number(json, "time_ns", outcome->time / PS_PER_NS);
    json_array(json, "cycles");
    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        json_number(json, NULL, outcome->each[rank].cycles);
    }
    yajl_gen_array_close(json);
    json_string(json, "digest", digest_of(outcome).text);
    write_packets(json, &outcome->packets);
    json_number(json, "written_bytes", outcome->written_bytes);
    if (outcome->traffic.sent) {
        write_sent(json, outcome);
        write_sequences(json, "inbound_seq", outcome->traffic.inbound, outcome->ranks);
        write_sequences(json, "outbound_seq", outcome->traffic.outbound, outcome->ranks);
    }
}

void report_print_json(const struct report *report)
{
    yajl_gen json = json_begin();

    json_boolean(json, "ok", report_is_ok(report));
    write_outcome(json, &report->runs[report->run_count - 1], report->hang);
    if (report->run_count > 1) {
        json_array(json, "runs");
        for (uint32_t run = 0; run < report->run_count; run++) {
            json_object(json, NULL);
            json_boolean(json, "ok", report->runs[run].status == RUN_OK);
            write_outcome(json, &report->runs[run], report->hang);
            yajl_gen_map_close(json);
        }
        yajl_gen_array_close(json);
    }
    json_end(json);
}
