#include "sim/local/testbed.h"

#include <stdlib.h>

#include "core/text.h"
#include "core/text_stream.h"
#include "model/path/card_paths.h"
#include "sim/access.h"
#include "sim/hang.h"
#include "sim/kernel/kernels.h"

static struct testbed *testbed_of(struct card_observer *observer)
{
    return CONTAINER_OF(observer, struct testbed, observer);
}

static void keep_finding(struct card_observer *observer, uint32_t card, cycle when,
                         enum monitor monitor, const char *text)
{
    struct testbed *const testbed = testbed_of(observer);
    const struct finding finding = finding_of(monitor, card, when, text);

    if (!findings_add(&testbed->findings, &finding)) {
        testbed->cluster->runtime.out_of_memory = true;
    }
}

static void keep_erratum(struct card_observer *observer, uint32_t card, enum erratum erratum)
{
    (void)card;
    testbed_of(observer)->errata |= erratum_bit(erratum);
}

static void log_message(struct card_observer *observer, uint32_t card, const struct header *header)
{
    struct testbed *const testbed = testbed_of(observer);
    struct sent_log *const log = &testbed->sent[card];

    if (log->count == log->capacity) {
        const size_t capacity = max64(2 * log->capacity, 16);
        struct sent_message *const messages = realloc(log->messages, capacity * sizeof *messages);

        if (!messages) {
            testbed->cluster->runtime.out_of_memory = true;
            return;
        }
        log->messages = messages;
        log->capacity = capacity;
    }
    log->messages[log->count++] =
        (struct sent_message){header->session, header->type, header_data_bytes(header)};
}

static void wake_host(struct card_observer *observer, uint32_t card, uint32_t controller)
{
    (void)controller;
    host_call_ended(&testbed_of(observer)->hosts[card]);
}

static void pass_barrier(struct timer *timer)
{
    access_note_barrier(CONTAINER_OF(timer, struct testbed, barrier)->cluster);
}

struct testbed *testbed_create(const struct cluster_config *config, bool logs_messages)
{
    struct testbed *const testbed = calloc(1, sizeof *testbed);

    if (!testbed) {
        return NULL;
    }
    testbed->observer = (struct card_observer){
        .found = keep_finding,
        .predicted = keep_erratum,
        .sent = logs_messages ? log_message : NULL,
        .call_ended = wake_host,
    };
    testbed->cluster = cluster_create(config, &testbed->observer);
    testbed->hosts = calloc(config->ranks, sizeof *testbed->hosts);
    testbed->sent = logs_messages ? calloc(config->ranks, sizeof *testbed->sent) : NULL;
    bool ok = testbed->cluster && testbed->hosts && (testbed->sent || !logs_messages) &&
              scheduler_add(&testbed->cluster->runtime.scheduler, &testbed->barrier, pass_barrier);

    for (uint32_t rank = 0; ok && rank < config->ranks; rank++) {
        ok = host_init(&testbed->hosts[rank], testbed->cluster, rank);
    }
    if (!ok) {
        testbed_destroy(testbed);
        return NULL;
    }
    return testbed;
}

void testbed_destroy(struct testbed *testbed)
{
    if (!testbed) {
        return;
    }
    for (uint32_t rank = 0; testbed->cluster && rank < testbed->cluster->ranks; rank++) {
        if (testbed->hosts) {
            host_destroy(&testbed->hosts[rank]);
        }
        if (testbed->sent) {
            free(testbed->sent[rank].messages);
        }
    }
    cluster_destroy(testbed->cluster);
    free(testbed->hosts);
    free(testbed->sent);
    free(testbed->hang);
    free(testbed->findings.kept.items);
    free(testbed);
}

static bool has_waiting_host(const struct testbed *testbed)
{
    for (uint32_t rank = 0; rank < testbed->cluster->ranks; rank++) {
        if (!testbed->hosts[rank].coroutine.finished) {
            return true;
        }
    }
    return false;
}

static enum cclo_status explain_hang(struct testbed *testbed)
{
    bool gone[MAX_RANKS];
    size_t length = 0;
    FILE *const out = text_stream_open(&testbed->hang, &length);

    if (!out) {
        return CCLO_NO_MEMORY;
    }
    fprintf(out, "hang at cycle %s: nothing can move\n",
            grouped(cluster_cycle(testbed->cluster)).text);
    for (uint32_t rank = 0; rank < testbed->cluster->ranks; rank++) {
        gone[rank] = testbed->hosts[rank].is_killed;
    }
    hang_explain(testbed->cluster, gone, out);
    if (fclose(out) != 0) {
        return CCLO_NO_MEMORY;
    }
    access_note_stall(testbed->cluster, testbed->hang);
    return CCLO_HANG;
}

/*
 * Counted from the programs' ends and not from the latest event, which may be a step in which
 * nothing happened. That keeps the time the same however many idle cycles a card skips.
 */
static picoseconds end_of_barrier(const struct testbed *testbed)
{
    const struct clock *const clock = &testbed->cluster->cards[0]->ports.clock;
    picoseconds end = clock->scheduler->now;

    for (uint32_t rank = 0; rank < testbed->cluster->ranks; rank++) {
        end = max64(end, testbed->hosts[rank].ended_at + HOST_BARRIER_TIME);
    }
    return round_up(end, clock->period);
}

/* Each host goes on from the last of them. */
static void follow_barrier(struct path_tracker *tracker, struct testbed *testbed, picoseconds end)
{
    const struct cluster *const cluster = testbed->cluster;
    struct stamp last = {0};

    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        struct stamp *const host = &cluster->cards[rank]->ports.paths->host;

        tracker_catch_up(tracker, host, testbed->hosts[rank].ended_at, ACTIVITY_LATE_HOST,
                         CAUSE_HOST_DELAY);
        stamp_join(&last, host);
    }
    tracker_catch_up(tracker, &last, end, ACTIVITY_HOST_BARRIER, CAUSE_HOST_BARRIER);
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        cluster->cards[rank]->ports.paths->host = last;
    }
}

enum cclo_status testbed_run(struct testbed *testbed, host_program *program, void *argument)
{
    struct cluster *const cluster = testbed->cluster;
    const picoseconds start = end_of_barrier(testbed);

    FOLLOW(cluster, follow_barrier, testbed, start);
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        host_launch(&testbed->hosts[rank], program, argument, start);
    }
    if (testbed->failure == CCLO_OK) {
        scheduler_set(&cluster->runtime.scheduler, &testbed->barrier, start);
        runtime_run(&cluster->runtime, UINT64_MAX);
        if (cluster->runtime.out_of_memory) {
            testbed->failure = CCLO_NO_MEMORY;
        } else if (cluster->runtime.is_halted) {
            testbed->failure = CCLO_HALTED;
        } else if (has_waiting_host(testbed)) {
            testbed->failure = explain_hang(testbed);
        }
    }
    for (uint32_t rank = 0; testbed->failure != CCLO_OK && rank < cluster->ranks; rank++) {
        host_fail(&testbed->hosts[rank], testbed->failure);
    }
    return testbed->failure;
}

enum cclo_status testbed_check_kernels(struct testbed *testbed)
{
    const struct kernels *const kernels = testbed->cluster->kernels;

    for (uint32_t rank = 0; testbed->failure == CCLO_OK && rank < testbed->cluster->ranks; rank++) {
        if (kernels_is_stuck(kernels, rank) || kernels_is_pushed_back(kernels, rank)) {
            testbed->failure = explain_hang(testbed);
        }
    }
    return testbed->failure;
}

void testbed_recover(struct testbed *testbed)
{
    if (testbed->failure != CCLO_HANG) {
        return;
    }
    testbed->failure = CCLO_OK;
    free(testbed->hang);
    testbed->hang = NULL;
    for (uint32_t rank = 0; rank < testbed->cluster->ranks; rank++) {
        testbed->hosts[rank].failure = CCLO_OK;
    }
}
