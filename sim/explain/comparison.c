#include "sim/explain/comparison.h"

#include <inttypes.h>

#include "core/text.h"

/* Values of one group, for one peer or buffer, make a row. A group is named by its first kind. */
static const struct {
    enum logged_kind group;
    const char *name;
    const char *words;
} kinds[LOGGED_KIND_COUNT] = {
    [LOGGED_WRONG] = {LOGGED_WRONG, "wrong", "the error count"},
    [LOGGED_ELEMENT] = {LOGGED_WRONG, "element", "result element"},
    [LOGGED_INBOUND] = {LOGGED_INBOUND, "inbound", "the inbound sequence number for rank"},
    [LOGGED_OUTBOUND] = {LOGGED_INBOUND, "outbound", "the outbound sequence number for rank"},
    [LOGGED_RX_STATUS] = {LOGGED_RX_STATUS, "rx_status", "the status of rx buffer"},
    [LOGGED_RX_LENGTH] = {LOGGED_RX_STATUS, "rx_length", "the occupancy of rx buffer"},
    [LOGGED_RX_TAG] = {LOGGED_RX_STATUS, "rx_tag", "the tag of rx buffer"},
    [LOGGED_RX_SEQUENCE] = {LOGGED_RX_STATUS, "rx_sequence", "the sequence number of rx buffer"},
    [LOGGED_RX_SOURCE] = {LOGGED_RX_STATUS, "rx_source", "the source of rx buffer"},
    [LOGGED_FAILED] = {LOGGED_FAILED, "failed", "the verdict"},
    [LOGGED_ENDING] = {LOGGED_ENDING, "ending", "the ending"},
    [LOGGED_HOST_READS] = {LOGGED_HOST_READS, "host_reads", "host reads"},
    [LOGGED_HOST_WRITES] = {LOGGED_HOST_READS, "host_writes", "host writes"},
    [LOGGED_CARD_READS] = {LOGGED_HOST_READS, "card_reads", "card reads"},
    [LOGGED_CARD_WRITES] = {LOGGED_HOST_READS, "card_writes", "card writes"},
    [LOGGED_PACKETS_IN] = {LOGGED_PACKETS_IN, "packets_in", "RoCE packets in"},
    [LOGGED_PACKETS_OUT] = {LOGGED_PACKETS_IN, "packets_out", "packets out"},
    [LOGGED_NOP_NS] = {LOGGED_PACKETS_IN, "nop_ns", "ns for a nop"},
};

const char *logged_kind_name(enum logged_kind kind)
{
    return kinds[kind].name;
}

/* One side of a row: the logged values, or ours. */
struct side {
    const struct diagnosis *diagnosis;
    const struct row *row;
    bool is_ours;
};

static struct reading reading_of(const struct side *side, const struct claim *claim)
{
    const struct diagnosis *const diagnosis = side->diagnosis;

    return side->is_ours ? diagnosis->readings[claim - diagnosis->staging.claims.items]
                         : (struct reading){true, claim->logged.value};
}

static const struct facts *facts_of(const struct side *side)
{
    return &side->diagnosis->staging.logs->runs.items[side->row->claim->run];
}

static struct error spell(enum logged_kind kind, struct reading reading)
{
    static const char *const statuses[] = {"NOT USED", "ENQUEUED", "RESERVED"};
    static const char *const endings[] = {"all calls return", "a call hangs", "a call fails",
                                          "the log breaks off"};
    const double value = reading.value;
    struct error text;

    if (!reading.exists) {
        error_set(&text, "nothing");
    } else if (kind == LOGGED_RX_STATUS) {
        error_set(&text, "%s", value <= RX_RESERVED ? statuses[(size_t)value] : "UNKNOWN");
    } else if (kind == LOGGED_RX_TAG && value <= UINT32_MAX) {
        error_set(&text, "%" PRIx32, (uint32_t)value);
    } else if (kind == LOGGED_FAILED) {
        error_set(&text, "%s", value != 0 ? "failed" : "passed");
    } else if (kind == LOGGED_ENDING) {
        error_set(&text, "%s", endings[(size_t)value]);
    } else {
        error_set(&text, "%s", shortest_real(value).text);
    }
    return text;
}

/* What the listed wrong elements have in common. */
static struct error describe_elements(const struct side *side, size_t count)
{
    const struct claim *const claims = side->row->claim;
    const struct facts *const run = facts_of(side);
    const struct job_call call = test_call(run, run_operation(run, claims->logged.test));
    const bool reduces = call.operation == OP_REDUCE || call.operation == OP_ALLREDUCE;
    const struct reading first = reading_of(side, claims);
    const struct claim *const last = &claims[count - 1];
    const double addends = reading_of(side, last).value / max32(last->logged.index, 1);
    bool are_equal = count > 1;
    bool are_partial = reduces && addends >= 1 && addends < (double)run->of[FACT_RANKS].value &&
                       addends == (uint32_t)addends;
    struct error text;

    for (size_t index = 0; index < count; index++) {
        const double value = reading_of(side, &claims[index]).value;

        are_equal = are_equal && value == first.value;
        are_partial = are_partial && value == addends * claims[index].logged.index;
    }
    if (are_partial && addends == 1) {
        error_set(&text, "each the rank's own value");
    } else if (are_partial) {
        error_set(&text, "each the sum of only %.0f ranks", addends);
    } else if (are_equal) {
        error_set(&text, "each %s", spell(LOGGED_ELEMENT, first).text);
    } else {
        error_set(&text, "element %u is %s", claims->logged.index,
                  spell(LOGGED_ELEMENT, first).text);
    }
    return text;
}

/* A result is its listed elements, and then its error count unless the log stops before that. */
static struct error describe_result(const struct side *side)
{
    const struct claim *const last = &side->row->claim[side->row->claim_count - 1];
    const bool has_count = last->logged.kind == LOGGED_WRONG;
    const size_t listed = side->row->claim_count - has_count;
    const struct reading errors = reading_of(side, last);
    struct error text = {0};

    if (!errors.exists && has_count) {
        return (struct error){"no result"};
    }
    if (has_count && errors.value == 0 && (side->is_ours || listed == 0)) {
        return (struct error){"right"};
    }
    if (has_count) {
        error_set(&text, "%.0f error%s", errors.value, errors.value == 1 ? "" : "s");
    }
    if (listed > 0) {
        text_extend(&text, ", ", "%s", describe_elements(side, listed).text);
    }
    return text;
}

static bool is_untouched(const struct side *side)
{
    for (size_t index = 0; index < side->row->claim_count; index++) {
        const struct claim *const claim = &side->row->claim[index];
        const struct reading reading = reading_of(side, claim);

        if (!reading.exists ||
            reading.value != (claim->logged.kind == LOGGED_RX_STATUS ? RX_ENQUEUED : 0)) {
            return false;
        }
    }
    return true;
}

static struct error describe_rx_buffer(const struct side *side)
{
    const struct claim *const claims = side->row->claim;
    const struct reading status = reading_of(side, &claims[0]);
    const struct reading tag = reading_of(side, &claims[2]);
    struct error text = {0};

    if (is_untouched(side)) {
        return (struct error){"untouched"};
    }
    if (status.value != RX_ENQUEUED) {
        text_extend(&text, ", ", "%s", spell(LOGGED_RX_STATUS, status).text);
    }
    text_extend(&text, ", ", "seq %.0f, %.0f of %" PRIu64 " bytes, from rank %.0f",
                reading_of(side, &claims[3]).value, reading_of(side, &claims[1]).value,
                facts_of(side)->of[FACT_RX_BUFFER_BYTES].value, reading_of(side, &claims[4]).value);
    if (tag.value != TAG_ANY) {
        text_extend(&text, ", ", "tag %s", spell(LOGGED_RX_TAG, tag).text);
    }
    return text;
}

static struct error describe_side(const struct side *side)
{
    const struct row *const row = side->row;
    const enum logged_kind group = kinds[row->claim->logged.kind].group;
    struct error text = {0};

    if (group == LOGGED_WRONG) {
        return describe_result(side);
    }
    if (!reading_of(side, row->claim).exists) {
        return (struct error){"nothing"};
    }
    if (group == LOGGED_RX_STATUS) {
        return describe_rx_buffer(side);
    }
    for (size_t index = 0; index < row->claim_count; index++) {
        const struct claim *const claim = &row->claim[index];
        const enum logged_kind kind = claim->logged.kind;
        const struct error value = spell(kind, reading_of(side, claim));

        if (group == LOGGED_INBOUND) {
            text_extend(&text, ", ", "%s %s", kinds[kind].name, value.text);
        } else if (!is_symptom(kind) && !side->is_ours) {
            text_extend(&text, ", ", "%s %s", value.text, kinds[kind].words);
        } else {
            text_extend(&text, ", ", "%s", value.text);
        }
    }
    return text;
}

/* Which call the values follow, where the run has more than one. */
static struct error describe_moment(const struct facts *run, const struct logged_value *logged)
{
    struct error text = {0};

    if (logged->test == BEFORE_TESTS) {
        error_set(&text, " at the start");
    } else if (logged->test != AFTER_TESTS && run_test_count(run) > 1) {
        error_set(&text, " after %s", test_name(run_operation(run, logged->test)));
    }
    if (logged->kind <= LOGGED_ELEMENT && run->of[FACT_REPETITIONS].value > 1) {
        text_extend(&text, "", ", repetition %u", logged->repetition);
    }
    return text;
}

static struct error describe_subject(const struct side *side)
{
    const struct row *const row = side->row;
    const struct logged_value *const logged = &row->claim->logged;
    struct error text = {0};

    switch (kinds[logged->kind].group) {
    case LOGGED_WRONG:
        error_set(&text, "result");
        break;
    case LOGGED_INBOUND:
        error_set(&text, "sequence numbers, rank %u", logged->index);
        break;
    case LOGGED_RX_STATUS:
        error_set(&text, "rx buffer %u", logged->index);
        break;
    default:
        for (size_t index = 0; index < row->claim_count; index++) {
            text_extend(&text, ", ", "%s", kinds[row->claim[index].logged.kind].words);
        }
        break;
    }
    text_extend(&text, "", "%s", describe_moment(facts_of(side), logged).text);
    return text;
}

static void name_mismatch(const struct side *ours, const struct claim *claim, struct error *text)
{
    const struct logged_value *const logged = &claim->logged;

    error_set(text, "%s:%u: run %u, rank %u: %s", claim->path, logged->line, claim->run + 1,
              claim->rank, kinds[logged->kind].words);
    if (logged->kind >= LOGGED_ELEMENT && logged->kind <= LOGGED_RX_SOURCE) {
        text_extend(text, " ", "%u", logged->index);
    }
    text_extend(text, "", "%s: logged %s, simulated %s",
                describe_moment(facts_of(ours), logged).text,
                spell(logged->kind, (struct reading){true, logged->value}).text,
                spell(logged->kind, reading_of(ours, claim)).text);
}

static bool continues_row(const struct claim *before, const struct claim *claim)
{
    const enum logged_kind kind = claim->logged.kind;

    if (before->run != claim->run || before->moment != claim->moment ||
        before->rank != claim->rank || kinds[before->logged.kind].group != kinds[kind].group) {
        return false;
    }
    if (kind <= LOGGED_ELEMENT) {
        return before->logged.kind == LOGGED_ELEMENT;
    }
    /* Both streams may tell how the process ended. */
    return kind > before->logged.kind;
}

bool next_row(const struct diagnosis *diagnosis, const struct rank_log *log, struct row *row)
{
    const struct staging *const staging = &diagnosis->staging;
    const struct claim *const claims = staging->claims.items;
    size_t first = row->claim ? (size_t)(row->claim - claims) + row->claim_count : 0;
    const struct side logged = {diagnosis, row, false};
    const struct side ours = {diagnosis, row, true};

    while (log && first < staging->claims.count &&
           (claims[first].run != log->run || claims[first].rank != log->rank)) {
        first++;
    }
    if (first == staging->claims.count) {
        return false;
    }
    *row = (struct row){.claim = &claims[first], .agrees = true};
    for (size_t index = first; index < staging->claims.count; index++) {
        if (index > first && !continues_row(&claims[index - 1], &claims[index])) {
            break;
        }
        if (row->agrees && !reading_agrees(staging, &claims[index], diagnosis->readings[index])) {
            row->agrees = false;
            name_mismatch(&ours, &claims[index], &row->mismatch);
        }
        row->claim_count++;
    }
    row->what = describe_subject(&logged);
    row->logged = describe_side(&logged);
    row->simulated = describe_side(&ours);
    row->is_plain = is_untouched(&logged);
    return true;
}
