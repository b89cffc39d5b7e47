#include "sim/cli/capture/diff.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "sim/capture/collector.h"
#include "sim/capture/ranks.h"
#include "sim/cli/capture/input.h"
#include "sim/cli/trace/input.h"

/* A trace has a reader, and a capture has the rest. */
struct input {
    struct trace_reader *reader;
    struct survey survey;
    struct collector collector;
};

struct diffing {
    const struct capture_diff_options *options;
    struct hosts given;
    struct input inputs[DIFF_SIDES];
    struct traffic sides[DIFF_SIDES];
    struct comparison comparison;
};

static bool open_input(struct input *input, struct traffic *side, const char *path)
{
    side->name = strcmp(path, "-") == 0 ? "standard input" : path;
    if (is_capture_file(path)) {
        return cli_open_capture(&input->survey, path);
    }
    input->reader = cli_open_trace_instead(path);
    return input->reader != NULL;
}

static enum exit_status close_input(struct input *input, enum exit_status status)
{
    collector_free(&input->collector);
    if (input->reader) {
        return cli_close_trace(input->reader, status);
    }
    return input->survey.file ? cli_close_capture(&input->survey, status) : status;
}

static bool read_input(struct input *input, struct traffic *side, uint64_t run, struct error *error)
{
    if (!input->reader) {
        return collector_read(&input->collector, &input->survey, side, error);
    }
    if (!traffic_read_trace(side, input->reader, run)) {
        return FAIL(error, "out of memory for reading %s", side->name);
    }
    return run <= side->runs || FAIL(error, "%s has %" PRIu64 " run%s, so no run %" PRIu64,
                                     side->name, side->runs, plural(side->runs), run);
}

static bool check_options(struct diffing *diffing, struct error *error)
{
    const struct capture_diff_options *const options = diffing->options;

    if (options->run != 0 && !diffing->inputs[0].reader && !diffing->inputs[1].reader) {
        return FAIL(error, "--run chooses a run of a trace, and both files are captures");
    }
    for (size_t index = 0; index < options->hosts.count; index++) {
        if (!ranks_parse(options->hosts.words[index], &diffing->given, error)) {
            return false;
        }
    }
    return true;
}

/* A mistyped address must not pass in silence. */
static void warn_of_absent_hosts(const struct diffing *diffing)
{
    for (size_t index = 0; index < diffing->given.each.count; index++) {
        const struct ip_address *const address = &diffing->given.each.items[index].address;

        if (!hosts_find(&diffing->sides[0].hosts, address) &&
            !hosts_find(&diffing->sides[1].hosts, address)) {
            cli_say("--host names %s, which has no CCLO traffic here", address_text(address).text);
        }
    }
}

static bool find_ranks(struct diffing *diffing, struct error *error)
{
    struct traffic *const sides = diffing->sides;

    for (size_t side = 0; side < DIFF_SIDES; side++) {
        if (sides[side].is_capture &&
            !ranks_from_capture(&sides[side], &diffing->given, &sides[1 - side], error)) {
            return false;
        }
    }
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        const struct input *const input = &diffing->inputs[side];

        if (!sides[side].is_capture) {
            continue;
        }
        if (!ranks_from_other(&sides[side], &sides[1 - side], error)) {
            return false;
        }
        if (!collector_make_routes(&input->collector, &input->survey, &sides[side])) {
            return FAIL(error, "out of memory");
        }
    }
    return true;
}

static bool compare(struct diffing *diffing, struct error *error)
{
    struct traffic *const sides = diffing->sides;
    const uint64_t run = diffing->options->run;

    if (!check_options(diffing, error) || !read_input(&diffing->inputs[0], &sides[0], run, error) ||
        !read_input(&diffing->inputs[1], &sides[1], run, error)) {
        return false;
    }
    warn_of_absent_hosts(diffing);
    if (!find_ranks(diffing, error)) {
        return false;
    }
    if (!compare_traffic(sides, diffing->options->all_pairs, &diffing->comparison)) {
        return FAIL(error, "out of memory");
    }
    return diffing->comparison.pairs.count > 0 ||
           FAIL(error, "%s and %s have no pair of ranks in common, so there is nothing to compare",
                sides[0].name, sides[1].name);
}

static enum exit_status compare_and_report(struct diffing *diffing, bool as_json)
{
    struct error error;

    if (!compare(diffing, &error)) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    (as_json ? print_comparison_json : print_comparison)(&diffing->comparison);
    return diffing->comparison.first ? EXIT_FAILED : EXIT_OK;
}

enum exit_status diff_captures(const char *const paths[DIFF_SIDES],
                               const struct capture_diff_options *options, bool as_json)
{
    struct diffing diffing = {.options = options};
    enum exit_status status = EXIT_USAGE;

    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0) {
        cli_say("only one of the two files can be standard input");
    } else if (open_input(&diffing.inputs[0], &diffing.sides[0], paths[0]) &&
               open_input(&diffing.inputs[1], &diffing.sides[1], paths[1])) {
        status = compare_and_report(&diffing, as_json);
    }
    comparison_free(&diffing.comparison);
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        traffic_free(&diffing.sides[side]);
        status = close_input(&diffing.inputs[side], status);
    }
    free(diffing.given.each.items);
    return status;
}
