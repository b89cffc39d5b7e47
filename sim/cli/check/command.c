/* `cclosim check` */
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/output.h"
#include "sim/algorithm/limits.h"
#include "sim/algorithm/names.h"
#include "sim/algorithm/prove.h"
#include "sim/algorithm/read.h"
#include "sim/algorithm/write.h"
#include "sim/cli/check/report.h"
#include "sim/cli/cli.h"
#include "sim/cli/options/options.h"

#define NOT_GIVEN UINT64_MAX

static const char USAGE[] =
    "usage: cclosim check FILE [OPTIONS]\n"
    "\n"
    "Proves that an MSCCL algorithm leaves in each output chunk just what it should, whatever the\n"
    "timing, or shows why it does not. FILE is MSCCL's XML or its solver's JSON, and - is "
    "standard\n"
    "input. Exits with 0 if the algorithm is right, 1 if it is wrong, and 2 if it cannot be read\n"
    "or written. Warnings about what GPU runtimes would refuse do not change that.\n";

static const char EXAMPLES[] = "  cclosim check allreduce.xml\n"
                               "  cclosim check allreduce.msccl.json -o allreduce.xml\n"
                               "  cclosim check solved.json --in-place --runtime rccl -o out.xml\n"
                               "  cclosim check custom.xml --collective gather --root 2 --json\n";

static const char *const collective_names[] = {
    "allreduce", "allgather", "reduce_scatter", "alltoall", "reduce",
    "bcast",     "gather",    "scatter",        NULL,
};

/* As typed. */
struct request {
    const char *path;
    const char *output;
    uint64_t collective;
    uint64_t root;
    uint64_t in_place;
    uint64_t runtime;
    uint64_t json;
};

static enum parse_result read_request(int argc, char **argv, struct request *request)
{
    const struct option_spec operand = text_option("FILE", "FILE", "", &request->path);
    const struct option_spec options[] = {
        with_letter('o', text_option("output", "FILE",
                                     "write a right algorithm as XML, within a runtime's limits",
                                     &request->output)),
        choice_option("runtime", "the one that must be able to load that XML (any)",
                      &request->runtime, gpu_runtime_names),
        choice_option("collective", "what to prove, if the file's coll is custom or missing",
                      &request->collective, collective_names),
        number_option("root", "the root, where the collective has one (inferred)", &request->root,
                      0, MOST_GPUS - 1),
        flag_option("in-place", "prove it, and write it, for calls in place too",
                    &request->in_place),
        flag_option("json", "report as JSON", &request->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
}

static bool check_request(const struct request *request, struct error *error)
{
    if (request->output && strcmp(request->output, "-") == 0) {
        return FAIL(error, "--output needs a file: the report goes to standard output");
    }
    if (request->runtime != NOT_GIVEN && !request->output) {
        return FAIL(error, "--runtime says whom the XML is written for, so it needs --output");
    }
    return option_spares("output", request->output, file_behind(request->path), error);
}

static bool offer_in_place(struct algorithm *algorithm, struct error *error)
{
    if (algorithm->is_lowered && algorithm->operation == OP_ALLTOALL) {
        return FAIL(error,
                    "the solver's alltoall is lowered out of place only: leave out --in-place");
    }
    algorithm->is_also_out_of_place |= !algorithm->is_in_place;
    algorithm->is_in_place = true;
    return true;
}

static struct algorithm *read_algorithm(const struct request *request, struct proof *proof,
                                        struct error *error)
{
    const struct algorithm_hints hints = {
        .operation = request->collective == NOT_GIVEN
                         ? OP_NOP
                         : coll_operation(collective_names[request->collective]),
        .has_root = request->root != NOT_GIVEN,
        .root = (uint32_t)request->root,
        .right_proof = request->in_place ? NULL : proof,
    };
    struct algorithm *const algorithm = algorithm_read(request->path, &hints, error);

    if (algorithm && request->in_place && !offer_in_place(algorithm, error)) {
        algorithm_destroy(algorithm);
        return NULL;
    }
    return algorithm;
}

/* With an output, the warnings are about the file that is written. */
static bool examine(const struct request *request, struct algorithm *algorithm,
                    struct check_report *report, struct error *error)
{
    bool has_memory = true;

    if (report->proof.verdict != ALGORITHM_RIGHT &&
        !algorithm_prove(algorithm, &report->proof, error)) {
        return false;
    }
    if (request->output && report->proof.verdict == ALGORITHM_RIGHT) {
        if (request->runtime != NOT_GIVEN) {
            algorithm->settings.has_later_spelling = request->runtime != RUNTIME_MSCCL;
        }
        has_memory = tidy_for_runtimes(algorithm);
    }
    if (!algorithm->is_lowered || report->proof.verdict == ALGORITHM_RIGHT) {
        has_memory &=
            find_objections(algorithm, report->proof.runtime_fifo_depth, &report->objections);
    }
    return has_memory || FAIL(error, "out of memory");
}

static bool check_fitness(const struct request *request, const struct check_report *report,
                          struct error *error)
{
    const bool is_for_any = request->runtime == NOT_GIVEN;
    const uint32_t wanted = is_for_any ? (1U << RUNTIME_COUNT) - 1 : 1U << request->runtime;

    if (report->proof.verdict != ALGORITHM_RIGHT) {
        return FAIL(error, "%s is not written: the algorithm is not proved right", request->output);
    }
    return (wanted & ~report->objections.unfit_runtimes) != 0 ||
           FAIL(error, "%s is not written: %s could%s run it; see the warnings", request->output,
                is_for_any ? "no runtime" : gpu_runtime_names[request->runtime],
                is_for_any ? "" : " not");
}

static bool write_output(const struct request *request, struct check_report *report,
                         struct error *error)
{
    struct output_file file;

    if (!check_fitness(request, report, error) || !output_open(&file, request->output, error)) {
        return false;
    }
    algorithm_write_xml(report->algorithm, file.stream);
    if (!output_finish(&file, error)) {
        return false;
    }
    report->written_path = request->output;
    return true;
}

static enum exit_status write_and_report(const struct request *request, struct check_report *report)
{
    struct error error;
    const bool has_failed = request->output && !write_output(request, report, &error);

    (request->json ? check_print_json : check_print_text)(report);
    if (has_failed) {
        cli_flush();
        cli_say("%s", error.text);
    }
    if (report->proof.verdict == ALGORITHM_WRONG) {
        return EXIT_FAILED;
    }
    return has_failed ? EXIT_USAGE : EXIT_OK;
}

static enum exit_status serve_request(const struct request *request)
{
    struct error error;
    struct check_report report = {.path = request->path};
    struct algorithm *const algorithm =
        check_request(request, &error) ? read_algorithm(request, &report.proof, &error) : NULL;
    enum exit_status status = EXIT_USAGE;

    report.algorithm = algorithm;
    if (algorithm && examine(request, algorithm, &report, &error)) {
        status = write_and_report(request, &report);
    } else {
        cli_say("%s", error.text);
    }
    free(report.objections.list.items);
    proof_destroy(&report.proof);
    algorithm_destroy(algorithm);
    return status;
}

enum exit_status check_command(int argc, char **argv)
{
    struct request request = {.collective = NOT_GIVEN, .root = NOT_GIVEN, .runtime = NOT_GIVEN};
    const enum parse_result parsed = read_request(argc, argv, &request);

    if (parsed != PARSED) {
        return parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    }
    return serve_request(&request);
}
