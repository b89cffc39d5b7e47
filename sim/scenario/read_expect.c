/* Reads what a run, or a step among its calls, expects. */
#include <ctype.h>

#include "core/text.h"
#include "sim/scenario/reading.h"

#define MOST_EXACT (UINT64_C(1) << 53) /* whole numbers up to this fit in a double */

enum expect_key {
    EXPECT_WRONG,
    EXPECT_STATE,
    EXPECT_STATUS, /* this and the rest are about the whole run */
    EXPECT_ERRATA,
    EXPECT_FINDINGS,
    EXPECT_KEY_COUNT,
};

static const char *const expect_keys[] = {"wrong", "state", "status", "errata", "findings", NULL};

static bool read_rx_status(struct field field, uint32_t *status)
{
    uint32_t choice = 0;

    if (field.node->kind == NODE_SCALAR && isdigit((unsigned char)field.node->text[0])) {
        return field_word(field, 0, UINT32_MAX, status);
    }
    const bool ok = field_choice(field, rx_status_words, &choice);

    *status = named_rx_statuses[choice];
    return ok;
}

static bool read_value(struct field field, enum quantity quantity, double *value)
{
    uint64_t number = 0;
    uint32_t word = 0;
    bool ok = false;

    switch (quantity) {
    case QUANTITY_ELEMENT:
        return field_real(field, value);
    case QUANTITY_RX_STATUS:
        ok = read_rx_status(field, &word);
        *value = word;
        return ok;
    case QUANTITY_RX_TAG:
        ok = field_tag(field, &word);
        *value = word;
        return ok;
    default:
        ok = field_number(field, 0, MOST_EXACT, &number);
        *value = (double)number;
        return ok;
    }
}

static bool add_value(struct reading *reading, struct field field, enum quantity quantity,
                      uint32_t rank, uint32_t index)
{
    struct expected_value expected = {
        .quantity = quantity, .rank = rank, .index = index, .line = field.node->line};

    return read_value(field, quantity, &expected.value) && reading_list_more(reading, field, 1) &&
           (ARRAY_ADD(&reading->values, expected) || FAIL_FIELD(field, "out of memory"));
}

static bool read_wrong(struct reading *reading, struct field wrong)
{
    const uint32_t ranks = reading->scenario->ranks;

    if (wrong.node && wrong.node->kind == NODE_LIST && field_count(wrong) != ranks) {
        return FAIL_FIELD(wrong, "wrong lists %zu number%s for %u rank%s; give one for each",
                          field_count(wrong), plural(field_count(wrong)), ranks, plural(ranks));
    }
    for (uint32_t rank = 0; wrong.node && rank < ranks; rank++) {
        if (!add_value(reading, field_item(wrong, rank), QUANTITY_WRONG, rank, 0)) {
            return false;
        }
    }
    return true;
}

/* One value or a list of them, from the index `*next`, which it moves past them. */
static bool read_neighbours(struct reading *reading, struct field values, uint32_t rank,
                            uint64_t *next)
{
    if (field_count(values) == 0) {
        return FAIL_FIELD(values, "elements has an empty list");
    }
    if (*next + field_count(values) - 1 > UINT32_MAX) {
        return FAIL_FIELD(values, "these elements run past index %u", UINT32_MAX);
    }
    for (size_t item = 0; item < field_count(values); item++, ++*next) {
        if (!add_value(reading, field_item(values, item), QUANTITY_ELEMENT, rank,
                       (uint32_t)*next)) {
            return false;
        }
    }
    return true;
}

static bool read_elements(struct reading *reading, struct field elements, uint32_t rank)
{
    const struct node *const node = elements.node;
    uint64_t next = 0;

    if (node->kind == NODE_LIST) {
        return read_neighbours(reading, elements, rank, &next);
    }
    if (node->children.count == 0) {
        return FAIL_FIELD(elements, "elements takes {index: value, ...}, or a list from index 0");
    }
    for (size_t child = 0; child < node->children.count; child += 2) {
        const struct field index = {elements.document, "an index", node->children.items[child]};
        const uint64_t least = next;

        if (!field_number(index, 0, UINT32_MAX, &next)) {
            return false;
        }
        if (next < least) {
            return FAIL_FIELD(index, "element %u comes after element %u; list each once, in order",
                              (uint32_t)next, (uint32_t)(least - 1));
        }
        if (!read_neighbours(reading, field_with(elements, node->children.items[child + 1]), rank,
                             &next)) {
            return false;
        }
    }
    return true;
}

/* An entry needs its rank, and names a peer or an rx buffer just if it expects something of one. */
static bool check_entry(struct field entry, const struct field *fields)
{
    bool is_needed[STATE_KEY_COUNT] = {false};

    if (!fields[STATE_RANK].node) {
        return FAIL_FIELD(entry, "an entry of state needs the key rank");
    }
    for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        const enum state_key subject = quantity_subject(quantity);

        if (!fields[quantity].node) {
            continue;
        }
        if (!fields[subject].node) {
            return FAIL_FIELD(fields[quantity], "%s needs the key %s beside it",
                              state_keys[quantity], state_keys[subject]);
        }
        is_needed[subject] = true;
        is_needed[STATE_RANK] = true;
    }
    for (enum state_key key = STATE_RANK; key < STATE_KEY_COUNT; key++) {
        if (fields[key].node && !is_needed[key]) {
            return FAIL_FIELD(fields[key], "this entry expects nothing of its %s", state_keys[key]);
        }
    }
    return true;
}

/* A list in which "all" has been counted. */
struct selection {
    struct rank_list list;
    uint32_t count;
};

static bool read_selection(struct reading *reading, struct field field, uint32_t limit,
                           struct selection *selection)
{
    const bool ok = read_list(reading, field, limit, &selection->list);

    selection->count = selection->list.count ? selection->list.count : limit;
    return ok;
}

static uint32_t selected(const struct selection *selection, uint32_t index)
{
    return selection->list.count ? selection->list.ranks[index] : index;
}

/* `selections` go by enum state_key. */
static bool read_rank_state(struct reading *reading, const struct field *fields,
                            const struct selection *selections, uint32_t rank)
{
    bool ok = true;

    for (enum quantity quantity = 0; ok && quantity < QUANTITY_COUNT; quantity++) {
        const struct field field = fields[quantity];
        const enum state_key subject = quantity_subject(quantity);

        if (!field.node) {
            continue;
        }
        if (subject == STATE_RANK) {
            ok = quantity == QUANTITY_ELEMENT ? read_elements(reading, field, rank)
                                              : add_value(reading, field, quantity, rank, 0);
            continue;
        }
        for (uint32_t index = 0; ok && index < selections[subject].count; index++) {
            ok = add_value(reading, field, quantity, rank, selected(&selections[subject], index));
        }
    }
    return ok;
}

static bool read_entry(struct reading *reading, struct field entry)
{
    const uint32_t ranks = reading->scenario->ranks;
    struct field fields[STATE_KEY_COUNT];
    struct selection selections[STATE_KEY_COUNT];

    entry.name = "an entry of state";
    bool ok = field_mapping(entry, state_keys, fields) && check_entry(entry, fields) &&
              read_selection(reading, fields[STATE_RANK], ranks, &selections[STATE_RANK]) &&
              read_selection(reading, fields[STATE_PEER], ranks, &selections[STATE_PEER]) &&
              read_selection(reading, fields[STATE_RX_BUFFER], reading->rx_buffers,
                             &selections[STATE_RX_BUFFER]);

    for (uint32_t index = 0; ok && index < selections[STATE_RANK].count; index++) {
        ok = read_rank_state(reading, fields, selections, selected(&selections[STATE_RANK], index));
    }
    return ok;
}

static bool read_errata(struct field field, errata_set *all)
{
    for (size_t index = 0; index < field_count(field); index++) {
        const struct field item = field_item(field, index);
        const char *names = NULL;
        errata_set set = 0;
        struct error error;

        if (!field_text(item, &names)) {
            return false;
        }
        if (!errata_parse(names, &set, &error)) {
            return FAIL_FIELD(item, "%s", error.text);
        }
        *all |= set;
    }
    return true;
}

static bool read_outcome(const struct field *fields, struct expected_outcome *outcome)
{
    const struct field findings = fields[EXPECT_FINDINGS];
    uint32_t status = RUN_OK;

    for (size_t index = 0; index < field_count(findings); index++) {
        uint32_t monitor = 0;

        if (!field_choice(field_item(findings, index), monitor_names, &monitor)) {
            return false;
        }
        outcome->monitors |= 1U << monitor;
    }
    if (!field_choice(fields[EXPECT_STATUS], status_names, &status)) {
        return false;
    }
    outcome->status = (enum run_status)status;
    return read_errata(fields[EXPECT_ERRATA], &outcome->errata);
}

static bool refuse_outcome(const struct field *fields)
{
    for (enum expect_key key = EXPECT_STATUS; key < EXPECT_KEY_COUNT; key++) {
        if (fields[key].node) {
            return FAIL_FIELD(fields[key],
                              "%s is about a whole run: put it in the expect beside calls",
                              expect_keys[key]);
        }
    }
    return true;
}

bool read_expect(struct reading *reading, struct field expect, struct expected_outcome *outcome)
{
    struct field fields[EXPECT_KEY_COUNT];

    reading->values.count = 0;
    bool ok = field_mapping(expect, expect_keys, fields) &&
              (outcome ? read_outcome(fields, outcome) : refuse_outcome(fields)) &&
              read_wrong(reading, fields[EXPECT_WRONG]);

    for (size_t index = 0; ok && index < field_count(fields[EXPECT_STATE]); index++) {
        ok = read_entry(reading, field_item(fields[EXPECT_STATE], index));
    }
    if (!ok || reading->values.count == 0) {
        return ok && (outcome || FAIL_FIELD(expect, "this step expects nothing"));
    }
    const struct step step = {
        .kind = STEP_EXPECT,
        .expected = reading_keep(reading, expect, reading->values.items, reading->values.count,
                                 sizeof *reading->values.items),
        .expected_count = (uint32_t)reading->values.count,
    };

    return step.expected && reading_add_step(reading, expect, &step);
}
