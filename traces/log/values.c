/* Puts a stream's values in terms of its run, and notes what they lack or get wrong. */
#include "core/text.h"
#include "traces/log/steps.h"

struct placing {
    struct logs *logs;
    const struct facts *run;
    const struct rank_log *log;
    const char *path;

    uint64_t listed; /* wrong elements since the last error count */
    const struct logged_value *last_listed;
};

/* Where a stream's test stands among those of the run. */
static uint32_t position_of(const struct facts *run, const struct log_stream *stream, uint32_t test)
{
    return min32(run_position(run, stream->tests[test].operation, test), run_test_count(run) - 1);
}

static bool gathers(enum operation operation)
{
    return operation == OP_GATHER || operation == OP_ALLGATHER;
}

/* What the program expects of an element. It checks sums as floats. */
static double right_value(const struct placing *placing, enum operation operation, uint32_t index)
{
    const struct fact *const facts = placing->run->of;

    if (operation == OP_SCATTER) {
        return (double)(placing->log->rank * facts[FACT_COUNT].value + index);
    }
    if ((operation == OP_REDUCE || operation == OP_ALLREDUCE) && facts[FACT_FUNCTION].value == 0) {
        return (float)(facts[FACT_RANKS].value * index);
    }
    return gathers(operation) ? (double)(float)index : index;
}

static void place_element(struct placing *placing, struct logged_value *element)
{
    const enum operation operation = run_operation(placing->run, element->test);
    const uint64_t count = placing->run->of[FACT_COUNT].value;
    const uint32_t item = element->index + 1;

    /* A gather's items are numbered within their block, which the right value gives away. */
    if (gathers(operation) && count > 0 && element->right_value >= 0 &&
        element->right_value < UINT32_MAX) {
        element->index += (uint32_t)((uint64_t)element->right_value / count * count);
    }
    const double right = right_value(placing, operation, element->index);
    const bool is_in_order = !placing->last_listed || placing->last_listed->index < element->index;

    if (element->right_value != right) {
        notes_add(&placing->logs->contradictions,
                  "%s:%u: item %u of this %s should be %.10g, not %.10g as the log has it",
                  placing->path, element->line, item, test_name(operation), right,
                  element->right_value);
    } else if (element->value == right || !is_in_order) {
        notes_add(&placing->logs->contradictions, "%s:%u: item %u is %s", placing->path,
                  element->line, item,
                  is_in_order ? "called incorrect, but is right" : "repeated or out of order");
    }

    /* These tests print their integers as unsigned. */
    if (operation <= OP_SCATTER && element->value > INT32_MAX) {
        element->value -= 0x1p32;
    }
    placing->listed++;
    placing->last_listed = element;
}

static void check_error_count(struct placing *placing, const struct logged_value *errors)
{
    if ((double)placing->listed > errors->value) {
        notes_add(&placing->logs->contradictions, "%s:%u counts %.0f errors, but %s %s listed",
                  placing->path, errors->line, errors->value, grouped(placing->listed).text,
                  placing->listed == 1 ? "is" : "are");
    } else if ((double)placing->listed < errors->value) {
        notes_add(&placing->logs->gaps, "%s:%u counts %.0f errors, and lists only %s of them",
                  placing->path, errors->line, errors->value, grouped(placing->listed).text);
    }
}

/* Returns false for a value that says nothing of the run. */
static bool place_result(struct placing *placing, struct logged_value *value)
{
    const enum operation operation = run_operation(placing->run, value->test);
    const struct logged_value *const last = placing->last_listed;

    if (!last || last->test != value->test || last->repetition != value->repetition) {
        placing->listed = 0;
        placing->last_listed = NULL;
    }
    if (!run_checks(placing->run, operation, placing->log->rank) ||
        value->repetition >= placing->run->of[FACT_REPETITIONS].value) {
        if (value->kind == LOGGED_ELEMENT || value->value != 0 || operation != OP_SEND) {
            notes_add(&placing->logs->contradictions,
                      "%s: rank %u has a result for repetition %u of the %s, which the program "
                      "does not check with these arguments",
                      placing->path, placing->log->rank, value->repetition, test_name(operation));
        }
        return false;
    }
    if (value->kind == LOGGED_ELEMENT) {
        place_element(placing, value);
    } else {
        check_error_count(placing, value);
    }
    return true;
}

static void check_subject(const struct placing *placing, const struct logged_value *value)
{
    const bool is_of_peer = value->kind == LOGGED_INBOUND || value->kind == LOGGED_OUTBOUND;
    const bool is_of_buffer = value->kind >= LOGGED_RX_STATUS && value->kind <= LOGGED_RX_SOURCE;
    const enum fact_name bound = is_of_peer ? FACT_RANKS : FACT_RX_BUFFERS;
    const uint64_t count = placing->run->of[bound].value;

    if ((is_of_peer || is_of_buffer) && value->index >= count) {
        notes_add(&placing->logs->contradictions, "%s:%u dumps %s %u, but the run has %s",
                  placing->path, value->line, is_of_peer ? "rank" : "rx buffer", value->index,
                  fact_describe(bound, count).text);
    }
}

/* Returns false for a number that neither a card nor the program could hold. */
static bool check_width(const struct placing *placing, const struct logged_value *value)
{
    const bool fits =
        !is_symptom(value->kind) || value->kind == LOGGED_ELEMENT || value->value <= UINT32_MAX;

    if (!fits) {
        notes_add(&placing->logs->contradictions, "%s:%u has a number that does not fit in 32 bits",
                  placing->path, value->line);
    }
    return fits;
}

static void place_stream(struct logs *logs, const struct rank_log *log, struct log_stream *stream)
{
    struct placing placing = {logs, &logs->runs.items[log->run], log, stream->place.path, 0, NULL};
    size_t kept = 0;

    for (size_t index = 0; index < stream->values.count; index++) {
        struct logged_value *const value = &stream->values.items[kept];

        *value = stream->values.items[index];
        if (value->test < MOST_TESTS) {
            value->test = position_of(placing.run, stream, value->test);
        }
        if (value->kind == LOGGED_ENDING && stream->test_count > 0) {
            value->index = position_of(placing.run, stream, stream->test_count - 1);
        }
        check_subject(&placing, value);
        kept += check_width(&placing, value) &&
                (value->kind > LOGGED_ELEMENT || place_result(&placing, value));
    }
    stream->values.count = kept;
}

static bool has_dump(const struct log_stream *stream)
{
    for (size_t index = 0; index < stream->values.count; index++) {
        const struct logged_value *const value = &stream->values.items[index];

        if (value->test < MOST_TESTS) {
            return true;
        }
    }
    return false;
}

static void note_gaps(struct logs *logs, const struct rank_log *log)
{
    struct error gaps = {0};

    if (!log->out) {
        text_extend(&gaps, "; ", "no stdout, so only the simulation says whether it was right");
    } else if (!log->out->is_whole) {
        text_extend(&gaps, "; ", "its stdout stops before the verdict");
    }
    if (!log->err) {
        text_extend(&gaps, "; ", "no stderr, so no sequence numbers or rx buffers");
    } else if (!has_dump(log->err)) {
        text_extend(&gaps, "; ", "no dump of sequence numbers or rx buffers after a test");
    } else if (!log->err->is_whole) {
        text_extend(&gaps, "; ", "its stderr stops before the end");
    }
    if (gaps.text[0]) {
        notes_add(&logs->gaps, "run %u, rank %u: %s", log->run + 1, log->rank, gaps.text);
    }
}

static void note_missing_ranks(struct logs *logs)
{
    const uint64_t ranks = logs->runs.items[0].of[FACT_RANKS].value;
    const uint32_t first = logs->ranks.items[0].rank;
    bool has_others = false;

    for (size_t index = 0; index < logs->ranks.count; index++) {
        has_others = has_others || logs->ranks.items[index].rank != first;
    }
    if (!has_others && ranks > 1) {
        notes_add(&logs->gaps, "only rank %u of %s is logged", first, grouped(ranks).text);
    } else if (logs->ranks.count < ranks * logs->runs.count) {
        notes_add(&logs->gaps, "only %zu of the %s processes are logged", logs->ranks.count,
                  grouped(ranks * logs->runs.count).text);
    }
}

void place_values(struct logs *logs)
{
    for (size_t index = 0; index < logs->ranks.count; index++) {
        const struct rank_log *const log = &logs->ranks.items[index];

        if (log->out) {
            place_stream(logs, log, log->out);
        }
        if (log->err) {
            place_stream(logs, log, log->err);
        }
        note_gaps(logs, log);
    }
    note_missing_ranks(logs);
}
