/* `cclosim export`, from outside. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/registers.h"
#include "tests/support/random_events.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "tests/support/traced.h"

static const char *exported(const char *trace, const char *options)
{
    return process_stdout(cclosim_expecting(0, "export %s %s", trace, options));
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;

    for (; *text; text++) {
        count += *text == *part && strncmp(text, part, strlen(part)) == 0;
    }
    return count;
}

static size_t events_of_kind(const char *trace, const char *kind)
{
    return count_of(process_stdout(cclosim_expecting(0, "show %s --kind %s", trace, kind)), "\n") -
           1;
}

static double real_of(yajl_val entry, const char *key)
{
    return tree_member(entry, key, yajl_t_number)->u.number.d;
}

/* A track's slices are written in their order. */
static void assert_slices_do_not_overlap(const char *text)
{
    yajl_val timeline = tree_parse(text);
    yajl_val entries = tree_member(timeline, "traceEvents", yajl_t_array);
    double ends[4][100] = {{0}};

    for (size_t index = 0; index < entries->u.array.len; index++) {
        yajl_val entry = entries->u.array.values[index];

        if (strcmp(tree_string(entry, "ph"), "X") == 0) {
            double *const end = &ends[tree_number(entry, "pid")][tree_number(entry, "tid") % 100];

            assert_true(real_of(entry, "ts") >= *end);
            *end = real_of(entry, "ts") + real_of(entry, "dur");
        }
    }
    yajl_tree_free(timeline);
}

static void a_timeline_has_every_call_move_and_arrow(void **state)
{
    const char *const trace = traced_second_run();
    const char *const text = exported(trace, "");
    const size_t landings = events_of_kind(trace, "rx-fill,notification");

    (void)state;
    assert_slices_do_not_overlap(text);
    assert_int_equal(count_of(text, "\"cat\":\"call\""), events_of_kind(trace, "call-end"));
    assert_int_equal(count_of(text, "\"cat\":\"move\""), events_of_kind(trace, "move-end"));
    assert_int_equal(count_of(text, "\"ph\":\"s\""), landings);
    assert_int_equal(count_of(text, "\"ph\":\"f\""), landings);
    assert_contains(text, "{\"name\":\"rank 1\"}");
    assert_contains(text, "{\"sequence number\":64}");
    assert_contains(text, "{\"in use\":1}");
    assert_contains(text, "\"ph\":\"i\",\"name\":\"reset\"");
    assert_contains(text, "\"ph\":\"i\",\"name\":\"stray-write\"");
    assert_contains(text, "\"ph\":\"i\",\"name\":\"flat-reduce-writes-host-spare\"");
    assert_lacks(text, "never ended");
}

static void filters_keep_what_was_under_way(void **state)
{
    const char *const trace = traced_second_run();
    const char *const middle = exported(trace, "--rank 1 --cycle 20000..22000");
    const char *const second = exported(trace, "--run 2");

    (void)state;
    assert_int_equal(count_of(middle, "\"cat\":\"call\""), 1);
    assert_contains(middle, "allreduce ends after");
    assert_lacks(middle, "\"pid\":1");
    assert_lacks(middle, "\"ph\":\"f\"");
    assert_int_equal(count_of(second, "\"name\":\"allreduce\""), 2);
    assert_contains(strstr(second, "{\"sequence number\":64}"), "{\"sequence number\":0}");
}

static void a_call_that_never_ends_still_shows(void **state)
{
    const struct trace_event events[] = {
        {.kind = TRACE_CALL, .call = {.operation = OP_RECV}},
        {.time = 8000, .rank = NO_RANK, .kind = TRACE_STALL, .data = "\"\\\xff", .data_bytes = 3},
    };
    const char *const text = exported(traced_events("a.trace", events, 2), "");

    (void)state;
    assert_slices_do_not_overlap(text);
    assert_contains(text, "\"name\":\"recv (never ended)\"");
}

static void json_lines_have_one_event_each(void **state)
{
    const char *const path = scratch_path("out.jsonl");
    yajl_val report = tree_parse(process_stdout(cclosim_expecting(
        0, "export %s --run 2 --rank 1 --json -o %s", traced_second_run(), path)));
    char *rest = NULL;
    int64_t count = 0;

    (void)state;
    for (const char *line = strtok_r(scratch_read(path, NULL), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        yajl_val event = tree_parse(line);

        assert_int_equal(tree_number(event, "rank"), 1);
        yajl_tree_free(event);
        count++;
    }
    assert_true(count > 100);
    assert_int_equal(count, tree_number(report, "event_count"));
    assert_string_equal(tree_string(report, "format"), "jsonl");
    yajl_tree_free(report);
}

static void pictures_come_with_their_script_and_data(void **state)
{
    const char *const trace = traced_second_run();

    (void)state;
    cclosim_expecting(0, "export %s -o %s", trace, scratch_path("p.png"));
    assert_memory_equal(scratch_read(scratch_path("p.png"), NULL), "\x89PNG", 4);
    assert_contains(scratch_read(scratch_path("p.png.gp"), NULL), "\"./p.png.dat\"");
    assert_contains(exported(trace, "--format svg"), "run 2: wrong");
    assert_contains(exported(trace, "--format text"), "inbound from rank 1");

    /* The host zeroes the number, and the card never moves it again in run 2. */
    cclosim_expecting(0, "export %s --run 2 --rank 0 -o %s", trace, scratch_path("q.gp"));
    const char *const data = strstr(scratch_read(scratch_path("q.gp.dat"), NULL), "inbound");

    assert_int_equal(count_of(data, " 64\n"), 1);
    assert_int_equal(count_of(data, " 0\n"), 2);
}

static void names_stay_text(void **state)
{
    static const char name[] = "<|`:>pwned`'\"\\1\n@a_b^{c}$&";
    const char *const trace = scratch_path(name);
    char *const directory = getcwd(NULL, 0);

    (void)state;
    assert_int_equal(rename(traced_second_run(), trace), 0);
    assert_int_equal(chdir(scratch_path("")), 0);
    cclosim_expecting(0, "export %s -o %s.svg", name, name);
    struct process *const gnuplot = process_start("/usr/bin/env", "gnuplot ./%s.svg.gp", name);

    process_expect_exit(gnuplot, 0);
    assert_contains(process_stdout(gnuplot), "&lt;|`:>pwned`'\"\\1 | @a_b^{c}$&amp;");
    assert_string_equal(process_stderr(gnuplot), "");
    assert_int_not_equal(access("pwned", F_OK), 0);
    assert_int_equal(chdir(directory), 0);
    free(directory);
}

static void a_large_picture_says_what_it_leaves_out(void **state)
{
    const char *const wide = traced_run("a.trace", "bcast --ranks 12 --count 4");
    const char *const lengthy =
        traced_run("b.trace", "sendrecv --count 160K --rx-buffer-bytes 64 --max-eager-bytes 1M");
    const char *const script = scratch_path("large.gp");
    const char *const note = process_stderr(cclosim_expecting(0, "export %s -o %s", wide, script));

    (void)state;
    assert_contains(note, "only 4 of 12 ranks");
    assert_contains(note, "first 8 sequence numbers");
    assert_contains(process_stderr(cclosim_expecting(0, "export %s -o %s", lengthy, script)),
                    "thinned out");
    assert_contains(scratch_read(scratch_path("large.gp.dat"), NULL), " 10240\n");
}

static void without_gnuplot_the_sources_stay(void **state)
{
    struct process *const process =
        process_start("/usr/bin/env", "-- PATH=%s %s export %s -o %s", scratch_path("nowhere"),
                      CCLOSIM_PROGRAM, traced_second_run(), scratch_path("none.png"));

    (void)state;
    process_expect_exit(process, 2);
    assert_contains(process_stderr(process), "apt install gnuplot");
    assert_int_equal(access(scratch_path("none.png.gp"), F_OK), 0);
    assert_int_equal(access(scratch_path("none.png.dat"), F_OK), 0);
    assert_int_not_equal(access(scratch_path("none.png"), F_OK), 0);
}

static void no_output_replaces_the_trace(void **state)
{
    const char *const trace = traced_run("t.svg.dat", "nop");

    (void)state;
    assert_contains(
        process_stderr(cclosim_expecting(2, "export %s -o %s --format jsonl", trace, trace)),
        "is the trace itself");
    assert_contains(
        process_stderr(cclosim_expecting(2, "export %s -o %s", trace, scratch_path("t.svg"))),
        "is the trace itself");
    assert_contains(
        process_stderr(cclosim_expecting(2, "export %s -o %s", trace, scratch_path("t.pdf"))),
        "give --format");
    assert_contains(process_stderr(cclosim_expecting(2, "export %s --run 7 --format svg", trace)),
                    "no event to export");
}

static void events_that_make_no_sense_do_no_harm(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const char *const trace =
            write_random_trace("r.trace", random_events_from(seed, 3), 3000, 500);

        yajl_tree_free(tree_parse(exported(trace, "")));
        assert_contains(exported(trace, "--format svg"), "</svg>");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_timeline_has_every_call_move_and_arrow),
        PROCESS_TEST(filters_keep_what_was_under_way),
        PROCESS_TEST(a_call_that_never_ends_still_shows),
        PROCESS_TEST(json_lines_have_one_event_each),
        PROCESS_TEST(pictures_come_with_their_script_and_data),
        PROCESS_TEST(names_stay_text),
        PROCESS_TEST(a_large_picture_says_what_it_leaves_out),
        PROCESS_TEST(without_gnuplot_the_sources_stay),
        PROCESS_TEST(no_output_replaces_the_trace),
        PROCESS_TEST(events_that_make_no_sense_do_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
