#include "sim/scenario/write_values.h"

#include <math.h>

#include "core/text.h"

void write_tag(struct emitter *emitter, uint32_t tag)
{
    if (tag == TAG_ANY) {
        emit_pair(emitter, "tag", "any");
    } else {
        emit_pair(emitter, "tag", tag < 10 ? "%u" : "0x%X", tag);
    }
}

/* Never with an exponent. */
static void write_whole(struct emitter *emitter, double number)
{
    struct short_text digits;

    snprintf(digits.text, sizeof digits.text, "%.0f", number);
    emit_word(emitter, digits.text);
}

static void write_real(struct emitter *emitter, double value)
{
    if (isfinite(value)) {
        emit_word(emitter, shortest_real(value).text);
    } else if (isnan(value)) {
        emit_word(emitter, ".nan");
    } else {
        emit_word(emitter, value > 0 ? ".inf" : "-.inf");
    }
}

/* Their indexes rise. Neighbours go in one list. */
static void write_elements(struct emitter *emitter, const struct expected_value *values,
                           size_t count)
{
    emit_word(emitter, state_keys[QUANTITY_ELEMENT]);
    emit_mapping(emitter, ONE_A_LINE);
    for (size_t done = 0, end = 1; done < count; done = end++) {
        while (end < count && values[end].index == values[end - 1].index + 1) {
            end++;
        }
        write_whole(emitter, values[done].index);
        if (end == done + 1) {
            write_real(emitter, values[done].value);
            continue;
        }
        emit_list(emitter, IN_BRACKETS);
        while (done < end) {
            write_real(emitter, values[done++].value);
        }
        emit_list_end(emitter);
    }
    emit_mapping_end(emitter);
}

static const char *rx_status_word(double value)
{
    for (size_t index = 0; rx_status_words[index]; index++) {
        if ((double)named_rx_statuses[index] == value) {
            return rx_status_words[index];
        }
    }
    return NULL;
}

static void write_value(struct emitter *emitter, const struct expected_value *value)
{
    const char *const key = state_keys[value->quantity];

    if (value->quantity == QUANTITY_RX_TAG) {
        write_tag(emitter, (uint32_t)value->value);
    } else if (value->quantity == QUANTITY_RX_STATUS && rx_status_word(value->value)) {
        emit_pair(emitter, key, "%s", rx_status_word(value->value));
    } else {
        emit_pair(emitter, key, "%.0f", value->value);
    }
}

/* Whether one entry of `state` can hold both, so that they are read back in this order. */
static bool shares_entry(const struct expected_value *value, const struct expected_value *before)
{
    if (value->rank != before->rank) {
        return false;
    }
    if (value->quantity == QUANTITY_ELEMENT || before->quantity == QUANTITY_ELEMENT) {
        return value->quantity == before->quantity && value->index > before->index;
    }
    return value->quantity > before->quantity && value->index == before->index &&
           quantity_subject(value->quantity) == quantity_subject(before->quantity);
}

static void write_entry(struct emitter *emitter, const struct expected_value *values, size_t count)
{
    const enum state_key subject = quantity_subject(values->quantity);
    const bool has_elements = values->quantity == QUANTITY_ELEMENT;

    emit_mapping(emitter, has_elements ? ONE_A_LINE : IN_BRACKETS);
    emit_pair(emitter, state_keys[STATE_RANK], "%u", values->rank);
    if (subject != STATE_RANK) {
        emit_pair(emitter, state_keys[subject], "%u", values->index);
    }
    if (has_elements) {
        write_elements(emitter, values, count);
    }
    for (size_t index = 0; !has_elements && index < count; index++) {
        write_value(emitter, &values[index]);
    }
    emit_mapping_end(emitter);
}

static bool starts_with_all_wrong(const struct step *step, uint32_t ranks)
{
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (rank == step->expected_count || step->expected[rank].quantity != QUANTITY_WRONG ||
            step->expected[rank].rank != rank) {
            return false;
        }
    }
    return true;
}

void write_values(struct emitter *emitter, const struct step *step, uint32_t ranks)
{
    const struct expected_value *const values = step->expected;
    size_t done = 0;

    if (starts_with_all_wrong(step, ranks)) {
        emit_word(emitter, "wrong");
        emit_list(emitter, IN_BRACKETS);
        while (done < ranks) {
            write_whole(emitter, values[done++].value);
        }
        emit_list_end(emitter);
    }
    if (done == step->expected_count) {
        return;
    }
    emit_word(emitter, "state");
    emit_list(emitter, ONE_A_LINE);
    for (size_t end = done + 1; done < step->expected_count; done = end++) {
        while (end < step->expected_count && shares_entry(&values[end], &values[end - 1])) {
            end++;
        }
        write_entry(emitter, &values[done], end - done);
    }
    emit_list_end(emitter);
}
