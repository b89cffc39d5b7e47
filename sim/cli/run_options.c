#include "sim/cli/run_options.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/text.h"
#include "host/device.h"
#include "sim/cli/cli.h"

#define NOT_GIVEN UINT64_MAX

enum {
    MOST_RUNS = 100000,
};

static const char USAGE[] =
    "usage: cclosim run OP [OPTIONS]\n"
    "\n"
    "Simulates one call on every rank, and checks each element of the results.\n"
    "OP is nop, copy, combine, sendrecv (from rank 0 to the last), bcast, scatter, gather,\n"
    "reduce, allgather, allreduce, reduce_scatter, barrier or alltoall.\n"
    "Numbers may end in K, M or G, as powers of 1024.\n";

static const char EXAMPLES[] =
    "  cclosim run allreduce --ranks 8 --count 256K\n"
    "  cclosim run bcast --ranks 5 --root 2 --wire-dtype float16 --traffic\n"
    "  cclosim run allreduce --ranks 256 --count 256K --rx-buffer-bytes 1M --json\n";

static const char *const topology_names[] = {"star", NULL};
static const char *const engine_names[] = {"model", NULL};

/* As typed. A setting of 0 has not been given. */
struct values {
    uint64_t operation;
    uint64_t ranks;
    uint64_t root;
    uint64_t count;
    uint64_t function;
    uint64_t type;
    uint64_t wire_type;
    uint64_t placement;
    uint64_t rx_buffers;
    uint64_t rx_buffer_bytes;
    uint64_t max_eager_bytes;
    uint64_t max_segment_bytes;
    uint64_t spare_bytes;
    uint64_t runs;
    uint64_t seed;
    uint64_t topology;
    uint64_t engine;
    uint64_t no_payload;
    uint64_t traffic;
    uint64_t json;
};

static enum parse_result read_values(int argc, char **argv, struct values *values)
{
    const struct option_spec operand = choice_option("OP", "", &values->operation, operation_names);
    const struct option_spec options[] = {
        number_option("ranks", "how many cards (2)", &values->ranks, 1, MAX_RANKS),
        number_option("root", "the root, where the operation has one (0)", &values->root, 0,
                      UINT32_MAX),
        number_option("count", "elements, per rank where each has a block (1K)", &values->count, 0,
                      UINT32_MAX),
        choice_option("func", "the reduction (sum)", &values->function, function_names),
        choice_option("dtype", "the type of the elements (float32)", &values->type, type_names),
        choice_option("wire-dtype", "the type on the wire; float16 compresses float32",
                      &values->wire_type, type_names),
        choice_option("placement", "where buffers are; mixed has even ranks' in the host (card)",
                      &values->placement, placement_names),
        number_option("rx-buffers", "rx buffers on each card (16)", &values->rx_buffers, 1,
                      CCLO_MAX_RX_BUFFERS),
        number_option("rx-buffer-bytes", "the size of each (1K, or the eager limit if less)",
                      &values->rx_buffer_bytes, CCLO_MIN_BUFFER_BYTES, GIB),
        number_option("max-eager-bytes", "larger calls use rendezvous (the rx buffer size)",
                      &values->max_eager_bytes, CCLO_MIN_BUFFER_BYTES, UINT32_MAX - 1),
        number_option("max-segment-bytes", "the largest eager message (the rx buffer size)",
                      &values->max_segment_bytes, CCLO_MIN_BUFFER_BYTES, UINT32_MAX),
        number_option("spare-bytes", "each of three spare buffers (4M, or twice the eager limit)",
                      &values->spare_bytes, 1, UINT32_MAX),
        number_option("runs", "run the whole program this often on the same cards (1)",
                      &values->runs, 1, MOST_RUNS),
        number_option("seed", "picks the inputs (1)", &values->seed, 0, UINT64_MAX),
        choice_option("topology", "the shape of the network", &values->topology, topology_names),
        choice_option("engine", "what simulates the data plane", &values->engine, engine_names),
        flag_option("no-payload", "skip the bytes and their check, and keep the timing",
                    &values->no_payload),
        flag_option("traffic", "report every message, and the sequence numbers", &values->traffic),
        flag_option("json", "report as JSON", &values->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
}

static bool has_root(enum operation operation)
{
    return operation >= OP_BCAST && operation <= OP_REDUCE;
}

static bool plan_call(const struct values *values, struct job_call *call, struct error *error)
{
    const enum operation operation = named_operations[values->operation];

    *call = (struct job_call){
        .operation = operation,
        .root = has_root(operation) ? (uint32_t)values->root : 0,
        .count = (uint32_t)values->count,
        .function = (enum cclo_function)values->function,
        .type = (enum cclo_type)values->type,
        .compress = values->wire_type != NOT_GIVEN && values->wire_type != values->type,
        .placement = (enum placement)values->placement,
    };
    if (call->root >= values->ranks) {
        return FAIL(error, "--root %u is not among the ranks, 0 to %" PRIu64, call->root,
                    values->ranks - 1);
    }
    if (call->compress && (values->type != CCLO_FLOAT32 || values->wire_type != CCLO_FLOAT16)) {
        return FAIL(error,
                    "--wire-dtype %s cannot carry --dtype %s: only float32 compresses, to float16",
                    cclo_type_name((enum cclo_type)values->wire_type), cclo_type_name(call->type));
    }
    if (job_call_has_data(call) && values->count * cclo_type_bytes(call->type) > UINT32_MAX) {
        return FAIL(error, "--count %s of %s makes 4 GiB or more, which a card cannot count",
                    grouped(values->count).text, cclo_type_name(call->type));
    }
    return true;
}

static bool plan_settings(const struct values *values, struct cclo_settings *settings,
                          struct error *error)
{
    *settings = cclo_complete_settings((struct cclo_settings){
        .rx_buffers = (uint32_t)values->rx_buffers,
        .rx_buffer_bytes = (uint32_t)values->rx_buffer_bytes,
        .max_eager_bytes = (uint32_t)values->max_eager_bytes,
        .max_segment_bytes = (uint32_t)values->max_segment_bytes,
        .spare_bytes = (uint32_t)values->spare_bytes,
    });
    if (settings->max_eager_bytes < settings->rx_buffer_bytes) {
        return FAIL(error,
                    "--max-eager-bytes %u is below --rx-buffer-bytes %u, which a card refuses",
                    settings->max_eager_bytes, settings->rx_buffer_bytes);
    }
    if (settings->spare_bytes <= settings->max_eager_bytes) {
        return FAIL(error,
                    "--spare-bytes %u is not above --max-eager-bytes %u, which a card refuses",
                    settings->spare_bytes, settings->max_eager_bytes);
    }
    return true;
}

/* Linux would rather kill a process than refuse it memory, so a hopeless run is refused here. */
static bool check_memory(const struct run_plan *plan, struct error *error)
{
    const uint64_t available = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t needed = 0;

    for (uint32_t rank = 0; rank < plan->cluster.ranks; rank++) {
        const struct shape shape = shape_of(&plan->call, rank, plan->cluster.ranks);

        needed += (shape.source + shape.second + shape.result) * cclo_type_bytes(plan->call.type);
    }
    return plan->cluster.card.no_payload || needed <= available ||
           FAIL(error,
                "--count %s on --ranks %u needs %s MiB of buffers, and this machine has %s; "
                "--no-payload needs none",
                grouped(plan->call.count).text, plan->cluster.ranks, grouped(needed / MIB).text,
                grouped(available / MIB).text);
}

enum parse_result run_options_parse(int argc, char **argv, struct run_plan *plan)
{
    struct values values = {
        .ranks = 2,
        .count = KIB,
        .type = CCLO_FLOAT32,
        .wire_type = NOT_GIVEN,
        .runs = 1,
        .seed = 1,
    };
    struct error error;
    const enum parse_result result = read_values(argc, argv, &values);

    if (result != PARSED) {
        return result;
    }
    *plan = (struct run_plan){
        .cluster = cluster_default_config((uint32_t)values.ranks),
        .seed = values.seed,
        .runs = (uint32_t)values.runs,
        .traffic = values.traffic,
        .json = values.json,
    };
    plan->cluster.card.no_payload = values.no_payload;
    if (!plan_call(&values, &plan->call, &error) ||
        !plan_settings(&values, &plan->settings, &error) || !check_memory(plan, &error)) {
        cli_say("%s", error.text);
        return PARSE_FAILED;
    }
    plan->cluster.card.exchange_bytes =
        device_exchange_bytes_needed(&plan->settings, plan->cluster.ranks);
    return PARSED;
}
