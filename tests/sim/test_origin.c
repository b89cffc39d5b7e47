/* `cclosim explain` on traces, from outside. Faults that no erratum has are edited into a trace. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "sim/origin/origin.h"
#include "tests/support/process_server.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "traces/reader.h"
#include "traces/writer.h"

#define SECOND_RUN SOURCE_DIRECTORY "/examples/second-run.yaml"
#define OLD_CARDS  " --revision a0ba7ea --enact "

enum {
    SCRAMBLES = 100
};

static const char *record(const char *arguments, int status)
{
    const char *const path = scratch_path("run.trace");

    process_expect_exit(process_start(CCLOSIM_PROGRAM, "run %s --trace %s", arguments, path),
                        status);
    return path;
}

static const char *record_wrong_calls(const char *calls)
{
    char text[1024];

    snprintf(text, sizeof text, "runs:\n  - calls: [%s]\n", calls);
    return record(scratch_text("calls.yaml", text), 1);
}

static struct process *run_explain(const char *path, const char *options, int status)
{
    struct process *const process = process_start(CCLOSIM_PROGRAM, "explain %s %s", path, options);

    process_expect_exit(process, status);
    return process;
}

static const char *explain(const char *path, const char *options, int status)
{
    return process_stdout(run_explain(path, options, status));
}

static yajl_val explain_as_json(const char *path, const char *options)
{
    char all[128];

    snprintf(all, sizeof all, "%s --json", options);
    return tree_parse(explain(path, all, 0));
}

/* `causes` are their names, each followed by a space. */
static void assert_causes(yajl_val report, const char *causes)
{
    yajl_val list = tree_member(report, "causes", yajl_t_array);
    char names[256] = "";

    for (size_t index = 0; index < list->u.array.len; index++) {
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s ",
                 list->u.array.values[index]->u.string);
    }
    assert_string_equal(names, causes);
}

struct blame {
    int64_t rank;
    const char *move;
    const char *why;
    const char *causes;
};

static void assert_blames(const char *path, const char *options, struct blame blame)
{
    yajl_val report = explain_as_json(path, options);
    yajl_val move = tree_member(report, "first_bad_move", yajl_t_object);

    tree_member(report, "reproduced", yajl_t_true);
    assert_int_equal(tree_number(move, "rank"), blame.rank);
    assert_contains(tree_string(move, "text"), blame.move);
    assert_contains(tree_string(report, "why"), blame.why);
    assert_causes(report, blame.causes);
    yajl_tree_free(report);
}

static void the_second_run_goes_back_to_a_write_to_the_wrong_memory(void **state)
{
    const char *const path = record(SECOND_RUN, 0);
    const struct blame blame = {1, "goes to rank 0's host 0x3004", "had offered card 0x3000",
                                "flat-reduce-writes-host-spare "};
    const char *const text = explain(path, "", 0);

    (void)state;
    assert_contains(text, "Run 2, rank 0");
    assert_contains(text, "element 1 of allreduce's result is 1, and should be 2");
    assert_contains(text, "card 0x3004: nothing has written it");
    assert_contains(text, "unwritten-read");
    assert_contains(text, "way round: keep the buffers in card memory");
    assert_blames(path, "", blame);
    assert_blames(path, "--rank 1", blame); /* through a message whose overrun does no harm */
    assert_contains(explain(path, "--run 1", 0), "Nothing is wrong");
    assert_contains(explain(path, "--run 3 --element 511", 0), "Nothing goes astray");
}

static void a_read_of_the_wrong_memory_is_the_readers_fault(void **state)
{
    (void)state;
    assert_blames(
        record("allreduce --placement src-host" OLD_CARDS "host-flags-become-stream-flags", 1), "",
        (struct blame){0, "goes to rank 1's card", "the data is in card memory",
                       "host-flags-become-stream-flags "});
}

static void of_several_bad_moves_the_earliest_is_named(void **state)
{
    const char *const path =
        record("allreduce --ranks 3 --count 16K --placement dst-host" OLD_CARDS "all", 1);

    (void)state;
    assert_blames(path, "",
                  (struct blame){1, "goes to rank 0's host", "had offered card",
                                 "flat-reduce-writes-host-spare host-flags-become-stream-flags "});
}

static void an_earlier_calls_data_is_only_the_victim(void **state)
{
    const char *const path =
        record(scratch_text("stale.yaml",
                            "cluster: {revision: a0ba7ea, enact: flat-reduce-writes-host-spare}\n"
                            "runs:\n  - calls: [reduce, {op: reduce, placement: host}]\n"),
               1);

    (void)state;
    assert_contains(explain(path, "", 0), "it still holds an earlier call's data");
    assert_blames(path, "",
                  (struct blame){1, "goes to rank 0's host", "had offered card",
                                 "flat-reduce-writes-host-spare "});
}

static void an_overrun_into_the_next_rx_buffer_is_found(void **state)
{
    const char *const path =
        record("scatter --ranks 3 --count 4K --max-eager-bytes 32K --rx-buffer-bytes 1K "
               "--max-segment-bytes 8K --enact eager-overruns-rx-buffer",
               1);

    (void)state;
    assert_blames(path, "",
                  (struct blame){0, "a message for rank 1", "8,192 bytes overruns rx buffer 0",
                                 "eager-overruns-rx-buffer "});
    assert_contains(explain(path, "--rank 1 --element 0", 0), "Nothing goes astray");
}

static void a_message_of_another_call_is_found(void **state)
{
    (void)state;
    assert_blames(record_wrong_calls("{op: send, ranks: 0, to: 1, tag: any, count: 16}, "
                                     "{op: bcast, count: 16}, "
                                     "{op: recv, ranks: 1, from: 0, tag: any, count: 16}"),
                  "", (struct blame){1, "rank 0's message", "sent for another call", ""});
}

static void calls_that_do_not_match_are_named(void **state)
{
    (void)state;
    assert_blames(record(SOURCE_DIRECTORY "/examples/mismatched-calls.yaml", 0), "",
                  (struct blame){1, "the max of", "rank 1's is allreduce of 16 int32 by max", ""});
    assert_blames(
        record_wrong_calls("{op: scatter, ranks: 0, count: 16}, {op: bcast, ranks: 1, count: 16}"),
        "",
        (struct blame){0, "a message for rank 1",
                       "taken, where element 0 is wanted; the calls do not match", ""});
    assert_blames(
        record_wrong_calls("{op: bcast, ranks: 0, count: 2K}, {op: bcast, ranks: 1, count: 4K}"),
        "", (struct blame){0, "goes to rank 1's card", "writes only 8,192 bytes", ""});
}

static void a_hang_gives_its_recorded_explanation(void **state)
{
    const char *const path = record(SOURCE_DIRECTORY "/examples/hang-after-alltoall.yaml", 0);
    const char *const text = explain(path, "", 0);
    yajl_val report = explain_as_json(path, "");

    (void)state;
    assert_contains(text, "rank 0 waits in allreduce for rank 1");
    assert_contains(text, "sequence-gap");
    tree_member(report, "reproduced", yajl_t_true);
    tree_member(report, "first_bad_move", yajl_t_null);
    assert_causes(report, "rendezvous-advances-sequence ");
    yajl_tree_free(report);
}

static void a_failed_run_is_not_called_right(void **state)
{
    const char *const text = explain(
        record_wrong_calls("{op: bcast, ranks: 0, count: 32}, {op: bcast, ranks: 1, count: 16}"),
        "", 1);

    (void)state;
    assert_contains(text, "has the verdict \"error\"");
    assert_contains(text, "call-mismatch");
}

static void an_outside_program_is_judged_first(void **state)
{
    const char *const path = scratch_path("served.trace");
    char options[512];
    struct cclo_request *requests[2];

    (void)state;
    snprintf(options, sizeof options, "--trace %s", path);
    struct served served = served_start(2, options);

    served_begin_program(&served, NULL);
    struct socket_card *const root = served.cards[0];
    struct socket_card *const other = served.cards[1];

    socket_card_check(root,
                      cclo_send(root->world, socket_card_ramp(root, 100, 8), 8, 1, TAG_ANY, NULL));
    socket_card_check(root, cclo_bcast(root->world, socket_card_ramp(root, 200, 8), 8, 0,
                                       &(struct cclo_options){.request = &requests[0]}));
    socket_card_check(other, cclo_bcast(other->world, socket_card_ramp(other, 0, 8), 8, 0,
                                        &(struct cclo_options){.request = &requests[1]}));
    socket_card_check(root, cclo_wait(requests[0]));
    socket_card_check(other, cclo_wait(requests[1]));
    served_stop(&served, 0);
    assert_contains(explain(path, "", 0), "is 100, and should be 200");
    assert_blames(path, "", (struct blame){1, "rank 0's message", "sent for another call", ""});
}

typedef void editor(struct trace_event *event, void *context);

static const char *edited(const char *path, editor *edit, void *context)
{
    const char *const copy = scratch_path("edited.trace");
    struct error error;
    struct trace_reader *const reader = trace_reader_open(path, &error);
    struct trace_writer *const writer =
        trace_writer_create(copy, trace_reader_header(reader), &error);
    struct tracer *const tracer = trace_writer_tracer(writer);

    for (const struct trace_event *next = trace_reader_next(reader); next;
         next = trace_reader_next(reader)) {
        struct trace_event event = *next;

        edit(&event, context);
        tracer->record(tracer, &event);
    }
    assert_true(trace_writer_close(writer, &error));
    trace_reader_close(reader);
    return copy;
}

enum mistake {
    RESULT_IN_HOST_MEMORY,
    RESULT_FAR_AWAY,
    RESULT_OVER_INPUT,
    OPERAND_TWICE,
    OPERAND_LEFT_OUT,
    OPERAND_FROM_KERNEL,
    WRITE_FAR_AWAY,
    WRONG_VALUE,
};

static void spoil_move(struct trace_move *move, enum mistake fault)
{
    if (fault == RESULT_IN_HOST_MEMORY) {
        move->result = TRACE_HOST_MEMORY;
    } else if (fault == RESULT_FAR_AWAY) {
        move->result_address += GIB;
    } else if (fault == OPERAND_TWICE) {
        move->op1_address = move->op0_address;
    } else if (fault == OPERAND_LEFT_OUT) {
        move->op1 = TRACE_NOWHERE;
    } else if (fault == OPERAND_FROM_KERNEL) {
        move->op1 = TRACE_KERNEL;
    }
}

struct spoiler {
    enum mistake fault;
    struct trace_event call; /* the root's */
};

/* For a reduce of two ranks by rendezvous: rank 1 writes, and rank 0 adds. */
static void spoil(struct trace_event *event, void *context)
{
    struct spoiler *const spoiler = context;
    const enum mistake fault = spoiler->fault;
    const bool is_root = event->rank == 0;
    const bool is_done = event->kind == TRACE_NOTIFICATION && is_root;

    if (event->kind == TRACE_CALL && is_root && event->call.operation == OP_REDUCE) {
        spoiler->call = *event;
    } else if (event->kind == TRACE_MOVE && is_root) {
        spoil_move(&event->move, fault);
    } else if (is_done && fault == WRITE_FAR_AWAY) {
        event->message.address += GIB;
    } else if (is_done && fault == RESULT_OVER_INPUT) {
        event->message.count = GIB;
    } else if (event->kind == TRACE_READ_MEMORY && is_root && fault == WRONG_VALUE) {
        event->kind = TRACE_WRONG;
        event->cause = spoiler->call.id;
        event->wrong = (struct trace_wrong){0, spoiler->call.call.result, 4, 0, 1};
        event->data = "is odd";
        event->data_bytes = 6;
    }
}

static const char *spoilt_reduce(enum mistake fault)
{
    return edited(record("reduce", 0), spoil, &(struct spoiler){.fault = fault});
}

static void a_result_that_went_elsewhere_is_found(void **state)
{
    (void)state;
    assert_blames(spoilt_reduce(RESULT_IN_HOST_MEMORY), "--element 5",
                  (struct blame){0, "goes to host", "the data is wanted in card memory", ""});
    assert_blames(spoilt_reduce(WRITE_FAR_AWAY), "--element 5",
                  (struct blame){1, "goes to rank 0's", "to rank 0's card 0x400", ""});
    assert_contains(explain(spoilt_reduce(RESULT_FAR_AWAY), "--element 5", 0),
                    "no move of this call wrote this element");
}

static void an_overwritten_input_is_found(void **state)
{
    (void)state;
    assert_blames(spoilt_reduce(RESULT_OVER_INPUT), "--element 5",
                  (struct blame){1, "goes to rank 0's", "whose data is still needed", ""});
}

static void each_rank_must_contribute_once(void **state)
{
    (void)state;
    assert_blames(spoilt_reduce(OPERAND_TWICE), "--element 5",
                  (struct blame){0, "the sum of", "rank 0's input is counted once too often", ""});
    assert_contains(explain(spoilt_reduce(OPERAND_LEFT_OUT), "--element 5", 0),
                    "rank 1's input never reaches this element");
    assert_contains(explain(spoilt_reduce(OPERAND_FROM_KERNEL), "--element 5", 0),
                    "Nothing goes astray as far as the trail can be followed");
}

static void a_wrong_value_with_a_right_trail_is_not_explained(void **state)
{
    const char *const path = spoilt_reduce(WRONG_VALUE);
    yajl_val report = tree_parse(explain(path, "--json", 1));

    (void)state;
    assert_contains(explain(path, "", 1), "the fault is in the values");
    tree_member(report, "reproduced", yajl_t_false);
    tree_member(report, "first_bad_move", yajl_t_null);
    yajl_tree_free(report);
}

static void no_right_element_goes_astray(void **state)
{
    static const char *const operations[] = {
        "copy",   "combine",   "sendrecv",  "bcast",          "scatter",  "gather",
        "reduce", "allgather", "allreduce", "reduce_scatter", "alltoall",
    };
    static const char *const ways[] = {
        "--ranks 3 --max-eager-bytes 1M --rx-buffer-bytes 256 --placement mixed",
        "--ranks 4 --wire-dtype float16 --max-segment-bytes 128",
        "--ranks 6 --dtype int64 --spare-bytes 4K --placement src-host",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(operations) * ARRAY_LENGTH(ways); index++) {
        const size_t operation = index / ARRAY_LENGTH(ways);
        const char *const way = ways[index % ARRAY_LENGTH(ways)];
        char text[256];

        if (operation < 2 && strstr(way, "wire")) {
            continue;
        }
        snprintf(text, sizeof text, "%s --count 1001 %s", operations[operation], way);
        const char *const path = record(text, 0);

        snprintf(text, sizeof text, "--element %u", (unsigned)(random_at(1, index) % 1001));
        assert_contains(explain(path, text, 0), "just what the operation wants");
    }
}

static void a_long_ring_is_folded_but_not_in_json(void **state)
{
    const char *const path = record("reduce --ranks 64 --count 8", 0);
    yajl_val report = explain_as_json(path, "--element 7");

    (void)state;
    assert_contains(explain(path, "--element 7", 0), "... 120 steps, none astray");
    assert_int_equal(tree_member(report, "trail", yajl_t_array)->u.array.len, 2 * 64);
    tree_member(report, "reproduced", yajl_t_false);
    yajl_tree_free(report);
}

static void bad_choices_are_refused(void **state)
{
    const char *const path = record("reduce --count 8", 0);

    (void)state;
    assert_contains(process_stderr(run_explain(path, "--run 2", 2)), "has no run 2");
    assert_contains(process_stderr(run_explain(path, "--rank 2", 2)), "--rank 2");
    assert_contains(process_stderr(run_explain(path, "--rank 1", 2)), "ended with a result");
    assert_contains(process_stderr(run_explain(path, "--call 1", 2)), "ended with a result");
    assert_contains(process_stderr(run_explain(path, "--element 8", 2)), "--element 8");
}

static void scramble(struct trace_event *event, void *context)
{
    struct random *const random = context;
    const uint32_t fields = trace_schemas[event->kind].field_count;

    if (fields > 0 && event->kind != TRACE_WRITE_WORD && random_below(random, 8) == 0) {
        const uint64_t value = random_next(random);

        event->fields[random_below(random, fields)] = value >> random_below(random, 64);
    }
    if (event->cause > 1 && random_below(random, 32) == 0) {
        event->cause--;
    }
}

/* Returns whether the element could be followed. */
static bool follow_scrambled(const char *path, uint64_t seed)
{
    struct random random = random_from(seed);
    const char *const copy = edited(path, scramble, &random);
    const struct origin_choice choice = {UNCHOSEN, UNCHOSEN, UNCHOSEN, random_below(&random, 200)};
    struct error error;
    struct trace_reader *const reader = trace_reader_open(copy, &error);
    struct origin origin;
    const bool ok = origin_find(copy, trace_reader_header(reader), NULL, &choice, &origin, &error);

    for (size_t index = 1; index < origin.trail.leads.count; index++) {
        assert_true(origin.trail.leads.items[index].parent < index);
    }
    origin_destroy(&origin);
    trace_reader_close(reader);
    return ok;
}

static void fields_may_hold_anything(void **state)
{
    static const char *const runs[] = {
        "allreduce --ranks 4 --count 256 --max-segment-bytes 64",
        "allreduce --ranks 6 --count 2K --spare-bytes 4K",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(runs); index++) {
        const char *const path = record(runs[index], 0);
        uint32_t followed = 0;

        for (uint64_t seed = 0; seed < SCRAMBLES; seed++) {
            followed += follow_scrambled(path, seed);
        }
        assert_true(followed > SCRAMBLES / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(the_second_run_goes_back_to_a_write_to_the_wrong_memory),
        PROCESS_TEST(a_read_of_the_wrong_memory_is_the_readers_fault),
        PROCESS_TEST(of_several_bad_moves_the_earliest_is_named),
        PROCESS_TEST(an_earlier_calls_data_is_only_the_victim),
        PROCESS_TEST(an_overrun_into_the_next_rx_buffer_is_found),
        PROCESS_TEST(a_message_of_another_call_is_found),
        PROCESS_TEST(calls_that_do_not_match_are_named),
        PROCESS_TEST(a_hang_gives_its_recorded_explanation),
        PROCESS_TEST(a_failed_run_is_not_called_right),
        PROCESS_TEST(an_outside_program_is_judged_first),
        PROCESS_TEST(a_result_that_went_elsewhere_is_found),
        PROCESS_TEST(an_overwritten_input_is_found),
        PROCESS_TEST(each_rank_must_contribute_once),
        PROCESS_TEST(a_wrong_value_with_a_right_trail_is_not_explained),
        PROCESS_TEST(no_right_element_goes_astray),
        PROCESS_TEST(a_long_ring_is_folded_but_not_in_json),
        PROCESS_TEST(bad_choices_are_refused),
        PROCESS_TEST(fields_may_hold_anything),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
