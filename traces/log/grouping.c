/* Decides which streams are of one process, and which processes are of one run. */
#include <inttypes.h>
#include <stdlib.h>

#include "traces/log/steps.h"

enum {
    SAME_RUN_SECONDS = 20
};

/* A process maps its buffers side by side, at a place that is random over a terabyte. */
static const uint64_t SAME_PROCESS_BYTES = GIB;

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static bool both_know(const struct facts *a, const struct facts *b, enum fact_name name)
{
    return is_known(a, name) && is_known(b, name);
}

static uint64_t apart(const struct facts *a, const struct facts *b, enum fact_name name)
{
    return both_know(a, b, name) ? distance(a->of[name].value, b->of[name].value) : 0;
}

static bool disagree(const struct facts *a, const struct facts *b)
{
    for (uint32_t name = 0; name < SHARED_FACTS; name++) {
        if (facts_conflict(&a->of[name], &b->of[name])) {
            return true;
        }
    }
    return false;
}

static void merge(struct facts *into, const struct facts *from, uint32_t count, struct logs *logs)
{
    for (uint32_t name = 0; name < count; name++) {
        facts_learn(into, (enum fact_name)name, from->of[name], &logs->contradictions);
    }
}

static bool are_neighbours(const struct log_stream *a, const struct log_stream *b)
{
    return a->file == b->file && a->tag == b->tag;
}

/* Whether the stream's file has a stdout for every stderr, so that they pair in order. */
static bool is_in_balanced_file(const struct logs *logs, const struct log_stream *stream)
{
    int64_t balance = 0;

    for (size_t index = 0; index < logs->streams.count; index++) {
        const struct log_stream *const other = &logs->streams.items[index];

        if (are_neighbours(stream, other)) {
            balance += other->is_stderr ? 1 : -1;
        }
    }
    return balance == 0;
}

static bool could_be_one_process(const struct facts *out, const struct facts *err)
{
    if (apart(out, err, FACT_RANK) != 0) {
        return false;
    }
    return both_know(out, err, FACT_ADDRESS) ? apart(out, err, FACT_ADDRESS) < SAME_PROCESS_BYTES
                                             : !disagree(out, err);
}

static bool lacks_stdout(const struct rank_log *log)
{
    return log->err && !log->out;
}

static struct rank_log *next_in_file(struct logs *logs, const struct log_stream *out)
{
    for (size_t index = 0; index < logs->ranks.count; index++) {
        struct rank_log *const log = &logs->ranks.items[index];

        if (lacks_stdout(log) && are_neighbours(out, log->err) &&
            apart(&out->facts, &log->err->facts, FACT_RANK) == 0) {
            return log;
        }
    }
    return NULL;
}

/* The stderr that fits best: in the same file, then nearest in address, then in the logs. */
static struct rank_log *best_fit(struct logs *logs, const struct log_stream *out)
{
    struct rank_log *best = NULL;
    uint64_t least = UINT64_MAX;

    for (size_t index = 0; index < logs->ranks.count; index++) {
        struct rank_log *const log = &logs->ranks.items[index];

        if (lacks_stdout(log) && could_be_one_process(&out->facts, &log->err->facts)) {
            const uint64_t cost = (uint64_t)(log->err->file != out->file) << 48 |
                                  apart(&out->facts, &log->err->facts, FACT_ADDRESS) << 16 |
                                  (uint64_t)labs(log->err - out);

            best = cost <= least ? log : best;
            least = min64(least, cost);
        }
    }
    return best;
}

/* Gives each stdout of either the balanced or the other files to the process that it is of. */
static void pair_streams(struct logs *logs, bool is_balanced)
{
    for (size_t index = 0; index < logs->ranks.count; index++) {
        struct rank_log *const log = &logs->ranks.items[index];

        if (log->err || !log->out || is_in_balanced_file(logs, log->out) != is_balanced) {
            continue;
        }
        struct rank_log *const partner =
            is_balanced ? next_in_file(logs, log->out) : best_fit(logs, log->out);

        if (!partner) {
            continue;
        }
        if (!is_balanced) {
            notes_add(&logs->assumptions,
                      "the stdout at %s:%u and the stderr at %s:%u are taken as one process's, "
                      "as their %s agree",
                      log->out->place.path, log->out->place.line, partner->err->place.path,
                      partner->err->place.line,
                      both_know(&log->out->facts, &partner->err->facts, FACT_ADDRESS) ? "addresses"
                                                                                      : "settings");
        }
        partner->out = log->out;
        log->out = NULL;
    }
}

static void drop_emptied(struct logs *logs)
{
    size_t kept = 0;

    for (size_t index = 0; index < logs->ranks.count; index++) {
        if (logs->ranks.items[index].out || logs->ranks.items[index].err) {
            logs->ranks.items[kept++] = logs->ranks.items[index];
        }
    }
    logs->ranks.count = kept;
}

static void identify(struct logs *logs, struct rank_log *log)
{
    if (log->out) {
        merge(&log->facts, &log->out->facts, FACT_NAME_COUNT, logs);
    }
    if (log->err) {
        merge(&log->facts, &log->err->facts, FACT_NAME_COUNT, logs);
    }
    log->rank = clip(log->facts.of[FACT_RANK].value, UINT32_MAX);
    if (!is_known(&log->facts, FACT_RANK)) {
        notes_add(&logs->assumptions, "%s names no rank, and is taken as rank 0's",
                  log->place.path);
    }
}

/* How far the process is from the run, in time and then by file. UINT64_MAX if it is not of it. */
static uint64_t distance_from_run(const struct logs *logs, const struct rank_log *log, uint32_t run)
{
    uint64_t seconds = 0;
    bool shares_file = false;

    for (const struct rank_log *other = logs->ranks.items; other < log; other++) {
        if (other->run != run) {
            continue;
        }
        const bool has_times = both_know(&log->facts, &other->facts, FACT_TIME);

        seconds = max64(seconds, apart(&log->facts, &other->facts, FACT_TIME));
        shares_file = shares_file || other->place.path == log->place.path;
        if (other->rank == log->rank || seconds > SAME_RUN_SECONDS ||
            (!has_times && disagree(&log->facts, &other->facts))) {
            return UINT64_MAX;
        }
    }
    return 2 * seconds + !shares_file;
}

static bool join_run(struct logs *logs, struct rank_log *log)
{
    uint64_t least = UINT64_MAX;

    log->run = (uint32_t)logs->runs.count;
    for (uint32_t run = 0; run < logs->runs.count; run++) {
        const uint64_t away = distance_from_run(logs, log, run);

        log->run = away < least ? run : log->run;
        least = min64(least, away);
    }
    if (log->run < logs->runs.count) {
        notes_add(&logs->assumptions, "%s:%u is taken as rank %u's part of run %u, as its %s",
                  log->place.path, log->place.line, log->rank, log->run + 1,
                  is_known(&log->facts, FACT_TIME) ? "time stamp agrees" : "settings agree");
    } else if (!ARRAY_ADD(&logs->runs, (struct facts){0})) {
        return false;
    }
    merge(&logs->runs.items[log->run], &log->facts, SHARED_FACTS, logs);
    return true;
}

/* Compares a process with the latest one of an earlier run. */
static void check_order(struct logs *logs, const struct rank_log *log)
{
    const struct rank_log *before = NULL;

    for (const struct rank_log *other = logs->ranks.items; other < log; other++) {
        before = other->run < log->run ? other : before;
    }
    if (!before || !both_know(&before->facts, &log->facts, FACT_TIME)) {
        return;
    }
    const uint64_t seconds = apart(&before->facts, &log->facts, FACT_TIME);

    if (log->facts.of[FACT_TIME].value < before->facts.of[FACT_TIME].value) {
        notes_add(&logs->assumptions,
                  "the runs are taken in the order given, but by their time stamps run %u came "
                  "%" PRIu64 " s before run %u: give the earlier log first",
                  log->run + 1, seconds, before->run + 1);
    } else if (seconds == 0 && apart(&before->facts, &log->facts, FACT_PID) == 0) {
        notes_add(&logs->assumptions,
                  "runs %u and %u are taken as two, though they have one PID and time stamp",
                  before->run + 1, log->run + 1);
    }
}

bool group_streams(struct logs *logs)
{
    for (size_t index = 0; index < logs->streams.count; index++) {
        struct log_stream *const stream = &logs->streams.items[index];
        struct rank_log log = {.place = stream->place};

        *(stream->is_stderr ? &log.err : &log.out) = stream;
        if (!ARRAY_ADD(&logs->ranks, log)) {
            return false;
        }
    }
    pair_streams(logs, true);
    pair_streams(logs, false);
    drop_emptied(logs);
    for (size_t index = 0; index < logs->ranks.count; index++) {
        identify(logs, &logs->ranks.items[index]);
        if (!join_run(logs, &logs->ranks.items[index])) {
            return false;
        }
        check_order(logs, &logs->ranks.items[index]);
    }
    return true;
}
