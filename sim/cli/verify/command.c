/* `cclosim verify` */
#include <stdlib.h>

#include "sim/cli/cli.h"
#include "sim/cli/options/options.h"
#include "sim/cli/verify/report.h"
#include "sim/cluster.h"

#define NOT_GIVEN UINT64_MAX

static const char USAGE[] =
    "usage: cclosim verify OP --input FILE --observed FILE [OPTIONS]\n"
    "\n"
    "Judges one rank's result that came from elsewhere, by the operation's definition, and lists\n"
    "the causes that fit a wrong element. Exits with 0 if it is right, and 1 if it is not.\n"
    "OP is copy, combine, sendrecv (from rank 0 to the last), bcast, scatter, gather, reduce,\n"
    "allgather, allreduce, reduce_scatter or alltoall.\n"
    "A FILE is a table, read row by row: CSV, a pasted tensor or .npy. - is standard input.\n";

static const char EXAMPLES[] =
    "  cclosim verify reduce_scatter --func max --input in.csv --observed out.csv --rank 0\n"
    "  cclosim verify allreduce --input a.npy --input b.npy --input c.npy --observed pasted.txt\n"
    "  cclosim verify bcast --ranks 4 --rank 3 --wire-dtype float16 --input a --observed b\n";

/* As typed. */
struct request {
    uint64_t operation;
    struct word_list inputs;
    const char *observed;
    uint64_t rank;
    uint64_t ranks;
    uint64_t root;
    uint64_t count;
    uint64_t function;
    uint64_t type;
    uint64_t wire_type;
    uint64_t json;
};

static enum parse_result read_request(int argc, char **argv, struct request *request)
{
    const struct option_spec operand =
        choice_option("OP", "", &request->operation, operation_names);
    const struct option_spec options[] = {
        words_option("input", "FILE", "the source: once for all ranks, or once for each",
                     &request->inputs),
        text_option("observed", "FILE", "the result to judge", &request->observed),
        number_option("rank", "whose result it is (0, or the only rank that has one)",
                      &request->rank, 0, MAX_RANKS - 1),
        number_option("ranks", "how many took part (2, or as many as there are inputs)",
                      &request->ranks, 1, MAX_RANKS),
        number_option("root", "the root, where the operation has one (0)", &request->root, 0,
                      UINT32_MAX),
        number_option("count", "elements, per rank where each has a block (from the input)",
                      &request->count, 0, UINT32_MAX),
        choice_option("func", "the reduction (sum)", &request->function, function_names),
        choice_option("dtype", "the type of the elements (as the files state, or float32)",
                      &request->type, type_names),
        choice_option("wire-dtype", "the type on the wire; float16 compresses float32",
                      &request->wire_type, type_names),
        flag_option("json", "report as JSON", &request->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
}

static bool choose_ranks(const struct request *request, struct claim *claim, struct error *error)
{
    const enum operation operation = claim->call.operation;
    const uint64_t usual_ranks = request->inputs.count > 1 ? request->inputs.count : 2;

    claim->ranks = (uint32_t)(request->ranks == NOT_GIVEN ? usual_ranks : request->ranks);
    claim->call.root =
        is_collective(operation) && has_root(operation) ? (uint32_t)request->root : 0;

    const struct job_call unit = {.operation = operation, .root = claim->call.root, .count = 1};
    const uint32_t receiver = operation == OP_SENDRECV ? claim->ranks - 1 : claim->call.root;
    const uint32_t usual_rank = result_size(&unit, 0, claim->ranks) > 0 ? 0 : receiver;

    claim->rank = request->rank == NOT_GIVEN ? usual_rank : (uint32_t)request->rank;
    if (claim->call.root >= claim->ranks || claim->rank >= claim->ranks) {
        const bool is_root = claim->call.root >= claim->ranks;

        return FAIL(error, "--%s %u is not among the ranks, 0 to %u; is --ranks right?",
                    is_root ? "root" : "rank", is_root ? claim->call.root : claim->rank,
                    claim->ranks - 1);
    }
    return result_size(&unit, claim->rank, claim->ranks) > 0 ||
           FAIL(error, "--rank %u has no result of %s: only rank %u has", claim->rank,
                job_call_name(&unit), receiver);
}

static bool plan_claim(const struct request *request, struct claim *claim, struct error *error)
{
    claim->call = (struct job_call){
        .operation = named_operations[request->operation],
        .count = (uint32_t)request->count,
        .function = (enum cclo_function)request->function,
    };
    if (!job_call_has_data(&claim->call)) {
        return FAIL(error, "%s has no result to verify", job_call_name(&claim->call));
    }
    if (request->inputs.count == 0) {
        return FAIL(error, "--input is missing: the table that the ranks started with");
    }
    if (!request->observed) {
        return FAIL(error, "--observed is missing: the result to judge");
    }
    return choose_ranks(request, claim, error);
}

static void say_warning(const struct error *warning)
{
    if (warning->text[0]) {
        cli_say("warning: %s", warning->text);
    }
}

static bool load_inputs(const struct request *request, struct claim *claim, struct inputs *inputs,
                        struct error *error)
{
    const struct table *const observed = claim->observed;
    struct job_call *const call = &claim->call;
    const struct input_files files = {
        .paths = request->inputs.words,
        .count = request->inputs.count,
        .ranks = claim->ranks,
        .has_count = request->count != NOT_GIVEN,
        .has_type = request->type != NOT_GIVEN,
        .is_type_stated = observed->stated_type != NULL,
    };
    const enum cclo_type usual_type = observed->stated_type ? observed->type : CCLO_FLOAT32;
    struct error warning = observed->warning;

    call->type = files.has_type ? (enum cclo_type)request->type : usual_type;
    if (!inputs_load(&files, call, inputs, error) ||
        (inputs->is_type_assumed && !table_check_whole_numbers(observed, error))) {
        return false;
    }
    if (!files.has_type && !warning.text[0] && !inputs->warning.text[0]) {
        table_warn_of_lost_digits(observed, call->type, &warning);
    }
    say_warning(&inputs->warning);
    say_warning(&warning);
    return request->wire_type == NOT_GIVEN ||
           job_call_use_wire_type(call, (enum cclo_type)request->wire_type) ||
           FAIL(error,
                "--wire-dtype %s cannot carry %s: only --dtype float32 compresses, to float16",
                type_names[request->wire_type], cclo_type_name(call->type));
}

/* Whether the inputs would make a result of the observed size. */
static bool would_fit(const struct claim *claim, enum operation operation, uint32_t ranks)
{
    struct job_call call = {.operation = operation};
    const uint32_t blocks = source_blocks(&call, ranks);

    call.count = (uint32_t)(claim->inputs->elements / blocks);
    return claim->inputs->elements % blocks == 0 &&
           result_size(&call, operation == OP_SENDRECV ? ranks - 1 : 0, ranks) ==
               claim->observed->cells.count;
}

static void say_what_would_fit(const struct claim *claim)
{
    const uint64_t larger = max64(claim->inputs->elements, claim->observed->cells.count);
    const uint64_t smaller = min64(claim->inputs->elements, claim->observed->cells.count);
    const uint32_t ranks = clip(larger / max64(smaller, 1), MAX_RANKS);
    char names[160] = "";
    size_t used = 0;

    if (claim->inputs->tables == 1 && would_fit(claim, claim->call.operation, ranks)) {
        cli_say("--ranks %u would fit", ranks);
        return;
    }
    for (size_t index = 0; operation_names[index]; index++) {
        if (would_fit(claim, named_operations[index], claim->ranks)) {
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                                     operation_names[index]);
        }
    }
    if (used > 0) {
        cli_say("on %u rank%s, that size would fit: %s", claim->ranks, plural(claim->ranks), names);
    } else {
        cli_say("no other operation would fit: is a table cut off, or has it a row or column of "
                "labels?");
    }
}

static bool has_right_size(const struct claim *claim)
{
    const struct table *const observed = claim->observed;
    const size_t columns = claim->inputs->columns;
    const uint64_t size = result_size(&claim->call, claim->rank, claim->ranks);

    if (observed->cells.count != size) {
        cli_say("%s has %s number%s (%zu by %zu), but %s on %u rank%s makes %s of the input's %s "
                "(%zu by %zu)",
                observed->name, grouped(observed->cells.count).text, plural(observed->cells.count),
                observed->cells.count / observed->columns, observed->columns,
                job_call_name(&claim->call), claim->ranks, plural(claim->ranks), grouped(size).text,
                grouped(claim->inputs->elements).text, claim->inputs->elements / columns, columns);
        say_what_would_fit(claim);
        return false;
    }
    if (observed->columns != columns && observed->columns * columns == size && columns > 1 &&
        observed->columns > 1) {
        cli_say("warning: %s may be transposed: it has %zu rows, and the input as many columns",
                observed->name, columns);
    }
    return true;
}

static enum exit_status judge_and_report(const struct claim *claim, bool as_json)
{
    struct verification verification;
    struct candidates candidates = {0};
    struct error error;
    enum exit_status status = EXIT_USAGE;

    if (verify(claim, &verification, &error) &&
        (candidates_find(&verification, &candidates) || FAIL(&error, "out of memory"))) {
        (as_json ? verify_print_json : verify_print_text)(&verification, &candidates);
        status = verification.wrong.count == 0 ? EXIT_OK : EXIT_FAILED;
    } else {
        cli_say("%s", error.text);
    }
    free(candidates.list.items);
    verification_destroy(&verification);
    return status;
}

static enum exit_status serve_request(const struct request *request)
{
    struct table observed = {0};
    struct inputs inputs = {0};
    struct claim claim = {.inputs = &inputs, .observed = &observed};
    struct error error;
    enum exit_status status = EXIT_USAGE;

    if (!plan_claim(request, &claim, &error) || !table_read(request->observed, &observed, &error) ||
        !load_inputs(request, &claim, &inputs, &error)) {
        cli_say("%s", error.text);
    } else if (has_right_size(&claim)) {
        status = judge_and_report(&claim, request->json);
    }
    inputs_destroy(&inputs);
    table_destroy(&observed);
    return status;
}

enum exit_status verify_command(int argc, char **argv)
{
    struct request request = {
        .rank = NOT_GIVEN,
        .ranks = NOT_GIVEN,
        .count = NOT_GIVEN,
        .type = NOT_GIVEN,
        .wire_type = NOT_GIVEN,
    };
    const enum parse_result parsed = read_request(argc, argv, &request);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = serve_request(&request);
    }
    free(request.inputs.words);
    return status;
}
