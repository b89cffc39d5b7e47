#include "sim/cli/report/report.h"

#include <stdio.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/report/counters.h"
#include "sim/cli/report/engine.h"
#include "sim/cli/report/path.h"
#include "traces/describe.h"

enum {
    MOST_RESULTS_SHOWN = 8 /* ranks, and elements of each */
};

bool report_run_is_ok(const struct report *report, uint32_t run)
{
    const struct outcome *const outcome = &report->runs[run];

    return scenario_run_is_met(plan_run(report->plan, run), outcome) &&
           !strictness_fails(&report->plan->strictness, outcome->errata, outcome->findings.total);
}

bool report_is_ok(const struct report *report)
{
    for (uint32_t run = 0; run < report->run_count; run++) {
        if (!report_run_is_ok(report, run)) {
            return false;
        }
    }
    return true;
}

static struct error describe_call(const struct job_call *call)
{
    struct error text;

    if (job_call_has_data(call)) {
        error_set(&text, "%s of %s %s%s", job_call_name(call), grouped(call->count).text,
                  cclo_type_name(call->type), call->compress ? " (float16 on the wire)" : "");
    } else {
        error_set(&text, "%s", job_call_name(call));
    }
    return text;
}

struct error report_heading(const struct run_plan *plan, uint32_t run)
{
    const uint32_t ranks = plan->cluster.ranks;
    struct short_text number = {""};
    struct error heading;

    if (plan->scenario_path) {
        error_set(&heading, "run %u%s", run + 1, plan_run(plan, run)->name ? ", " : "");
        return heading;
    }
    if (plan_run_count(plan) > 1) {
        snprintf(number.text, sizeof number.text, ", run %u", run + 1);
    }
    error_set(&heading, "%s on %u rank%s%s", describe_call(plan_call(plan)).text, ranks,
              plural(ranks), number.text);
    return heading;
}

static void print_heading(const struct report *report, uint32_t run)
{
    const char *const name = plan_run(report->plan, run)->name;

    printf("%s", report_heading(report->plan, run).text);
    cli_print_plainly(name ? name : "");
}

static void print_verdict(const struct report *report, uint32_t run)
{
    const struct outcome *const outcome = &report->runs[run];
    const bool is_met = report_run_is_ok(report, run);
    uint64_t wrong = 0;
    uint32_t killed = 0;

    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        wrong += outcome->each[rank].wrong;
        killed += outcome->each[rank].was_killed;
    }
    printf(": %s", status_names[outcome->status]);
    if (wrong > 0) {
        printf(outcome->status == RUN_WRONG ? " in %s element%s" : ", with %s element%s wrong",
               grouped(wrong).text, plural(wrong));
    }
    if (killed > 0) {
        printf(", with %u rank%s killed", killed, plural(killed));
    }
    if (is_met != (outcome->status == RUN_OK)) {
        printf(is_met ? ", as expected" : ", but not as expected");
    }
    printf(report->plan->cluster.card.no_payload ? ", with no payload to check\n" : "\n");
}

static void print_results(const struct run_plan *plan, const struct outcome *outcome)
{
    for (uint32_t rank = 0; rank < min32(outcome->ranks, MOST_RESULTS_SHOWN); rank++) {
        const struct rank_outcome *const own = &outcome->each[rank];
        const uint32_t shown = clip(own->result_count, MOST_RESULTS_SHOWN);

        if (shown == 0) {
            continue;
        }
        printf("  rank %-4u", rank);
        for (uint32_t index = 0; index < shown; index++) {
            printf("%s%s", index ? " " : "",
                   element_text(plan_call(plan)->type, own->result, index).text);
        }
        printf(own->result_count > shown ? " ...\n" : "\n");
    }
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
    printf("  time     %s ns", grouped(outcome->time / PS_PER_NS).text);
    if (outcome->all_calls_time > outcome->time) {
        printf(" for the last call, %s ns for all",
               grouped(outcome->all_calls_time / PS_PER_NS).text);
    }
    printf(outcome->hang ? ", on the ranks where it ended\n" : "\n");
    printf("  cycles   %s", grouped(fewest).text);
    if (most > fewest) {
        printf(" to %s", grouped(most).text);
    }
    printf(" on a rank\n");
}

static void print_kernels(const struct outcome *outcome)
{
    uint32_t count = 0;

    for (uint32_t rank = 0; rank < outcome->ranks; rank++) {
        const struct kernel_tally *const tally = &outcome->each[rank].kernel;

        if (tally->name && count++ < MOST_RESULTS_SHOWN) {
            printf("  kernel   ");
            cli_print_plainly(tally->name);
            printf(" on rank %u: %s\n", rank, kernel_tally_describe(tally).text);
        }
    }
    if (count > MOST_RESULTS_SHOWN) {
        printf("  kernel   and %u more, which --json lists\n", count - MOST_RESULTS_SHOWN);
    }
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
                   message->destination, repeats, message_type_name(message->type), plural(repeats),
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
    if (report->plan->scenario.title) {
        cli_print_plainly(report->plan->scenario.title);
        putchar('\n');
    }
    for (uint32_t run = 0; run < report->run_count; run++) {
        const struct outcome *const outcome = &report->runs[run];

        print_heading(report, run);
        print_verdict(report, run);
        print_results(report->plan, outcome);
        print_times(outcome);
        print_packet_counts(&outcome->packets);
        print_kernels(outcome);
        printf("  digest   %s\n", hex_digest(outcome->digest).text);
        print_engines(report->plan->engines, outcome->ranks, outcome->is_halted);
        if (run + 1 == report->run_count) {
            print_algorithm(report->plan->algorithm);
            print_plugins(report->plan->engines, outcome->ranks, report->run_count > 1);
        }
        if (report->paths) {
            print_critical_path(&report->paths[run]);
        }
        if (report->tallies) {
            print_counters(&report->tallies[run]);
        }
        for (uint32_t rank = 0; outcome->traffic.sent && rank < outcome->ranks; rank++) {
            print_traffic(outcome, rank);
        }
    }
}
