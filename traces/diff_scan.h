/*
 * Sums up one side of a diff. A print is a sum of hashes, so the order of its parts is lost.
 * The first pass keeps a print of each call, and the second the details of those that were picked.
 */
#ifndef TRACES_DIFF_SCAN_H
#define TRACES_DIFF_SCAN_H

#include "traces/diff.h"
#include "traces/diff_tables.h"
#include "traces/state.h"

enum {
    MOST_PICKS = 5,    /* of one rank */
    RECENT_MOVES = 64, /* more than the data plane has under way */
    PLACE_COUNT = TRACE_PEER_KERNEL + 1,
};

/* What a call is compared by, the most telling first. */
enum aspect {
    ASPECT_REQUEST,
    ASPECT_COUNT_REGISTER,
    ASPECT_ENDING,
    ASPECT_LIMIT,
    ASPECT_MESSAGES,
    ASPECT_MOVES,
    ASPECT_COUNT,
};

/* A call's words. Those that it does not use are 0, and offsets give way to what lies there. */
struct request {
    uint64_t operation;
    uint64_t function;
    uint64_t count;
    uint64_t root;
    uint64_t tag;
    uint64_t compression;
    uint64_t buffer_flags;
    uint64_t comm_size;
    uint64_t local_rank;
    uint64_t element_bytes;
    uint64_t wire_bytes;
    uint64_t alu; /* that adds, which tells the type */
};

struct call_detail {
    uint64_t index; /* among the rank's calls that are compared, from 0 */
    event_id id;    /* 0 if there is no such call */
    uint64_t run;
    picoseconds began;
    picoseconds ended;
    bool has_ended;
    uint64_t prints[ASPECT_COUNT];

    struct request request;
    uint64_t count_register;
    uint64_t return_code;
    uint64_t limit; /* that it was to set, as it left it */
    uint64_t eager_messages;
    uint64_t rendezvous_messages;
    uint64_t message_bytes;
    uint64_t moves;
    uint64_t reads[PLACE_COUNT];
    uint64_t writes[PLACE_COUNT];
};

/* An event, and the index of the call that it belongs to. */
struct lineage {
    event_id id;
    uint64_t call;
};

struct rank_scan {
    uint64_t run; /* that it is in */
    uint64_t call_count;
    ARRAY_OF(uint64_t) prints; /* by call; the last stands for all later ones if room runs out */
    ARRAY_OF(struct call_detail) picks; /* give each its index before the second pass */

    struct lineage controllers[TRACE_CONTROLLERS];
    bool is_busy[TRACE_CONTROLLERS];
    struct lineage moves[RECENT_MOVES];
    uint64_t move_count;

    uint64_t count_registers[TRACE_CONTROLLERS]; /* at the start */
    struct trace_limits limits;                  /* likewise; an unknown size is 0 */
    bool has_set_up;
    bool has_early_message;     /* one of this run's own had landed by then */
    struct tables first_tables; /* once the driver has set them up */

    uint64_t call_cycles;
    uint64_t wrong_elements;
    uint64_t inputs;
    uint64_t results_print;
    uint64_t result_bytes;
};

struct finding_scan {
    event_id id; /* of the monitor's first, or 0 */
    uint32_t rank;
    struct description text;
};

struct scan {
    struct diff_input input;
    char *settings; /* made harmless */
    uint64_t run_count;
    bool is_cut_short;
    bool is_second_pass;
    bool is_out_of_memory;

    struct trace_state *state; /* each rank as the run left it */
    struct rank_scan *ranks;
    uint64_t events_print; /* of whole traces only */
    uint64_t inputs_print;
    struct finding_scan findings[MONITOR_COUNT];
    bool has_verdict;
    const char *status; /* in words; of a whole trace, the worst of its runs */
};

/* Zero the scan, and set its input, before the first pass. */
bool scan_pass(struct scan *scan, struct error *error);
void scan_free(struct scan *scan);

/* How many of the rank's first calls have all ended. */
uint64_t scan_settled_calls(const struct rank_scan *rank);

static inline bool sets_limit(const struct request *request)
{
    return request->operation == OP_CONFIG && (request->function == CONFIG_EAGER_LIMIT ||
                                               request->function == CONFIG_RENDEZVOUS_LIMIT);
}

#endif
