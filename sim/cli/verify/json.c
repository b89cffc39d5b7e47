/* The report of `cclosim verify`, as JSON. */
#include <stdlib.h>

#include "sim/cli/json.h"
#include "sim/cli/verify/report.h"
#include "sim/element.h"

static const char *const method_names[] = {"exact", "all-orders", "bound"};

static const char *const cause_names[CAUSE_KINDS] = {
    [CAUSE_MISSED] = "rank-missed",
    [CAUSE_OTHERS_MISSED] = "other-ranks-missed",
    [CAUSE_TWICE] = "rank-counted-twice",
    [CAUSE_NEVER_WRITTEN] = "never-written",
    [CAUSE_OTHER_FUNCTION] = "other-function",
    [CAUSE_ROUNDED_INPUTS] = "inputs-lost-digits",
    [CAUSE_ROUNDING] = "wire-rounding",
    [CAUSE_NO_COMPRESSION] = "no-compression",
    [CAUSE_SHIFT] = "shifted-element",
    [CAUSE_FLIP] = "flipped-bit",
};

static void json_value(yajl_gen json, const char *key, enum cclo_type type, struct value value)
{
    if (type_is_integer(type)) {
        json_signed(json, key, value.integer);
    } else {
        json_real(json, key, strtod(value_text(type, value).text, NULL));
    }
}

static void json_place(yajl_gen json, const char *index_key, uint64_t index, size_t columns)
{
    json_number(json, index_key, index);
    json_number(json, "row", index / columns);
    json_number(json, "column", index % columns);
}

static void json_element(yajl_gen json, const char *index_key,
                         const struct verification *verification, size_t index)
{
    const enum cclo_type type = verification->claim.call.type;

    json_place(json, index_key, index, verification->claim.observed->columns);
    json_value(json, "expected", type, expected_at(verification, index));
    json_value(json, "observed", type, observation_at(verification, index, ALLOW_NOTHING).value);
}

static void json_contributions(yajl_gen json, const struct verification *verification, size_t index)
{
    const struct claim *const claim = &verification->claim;

    for (uint32_t term = 0; term < claim_terms(claim); term++) {
        const struct source source = claim_source(claim, index, term);

        json_object(json, NULL);
        json_number(json, "rank", source.rank);
        json_value(json, "value", claim->call.type,
                   term_from(verification, source, ALLOW_NOTHING).value);
        json_place(json, "index", source.index, claim->inputs->columns);
        yajl_gen_map_close(json);
    }
}

static void json_wrong_elements(yajl_gen json, const struct verification *verification)
{
    static const char *const keys[] = {"first_wrong", "row", "column", "expected", "observed"};
    const size_t shown = min64(verification->wrong.count, WRONG_ELEMENTS_SHOWN);

    if (shown > 0) {
        json_element(json, keys[0], verification, verification->wrong.items[0]);
    }
    for (size_t index = 0; shown == 0 && index < ARRAY_LENGTH(keys); index++) {
        json_null(json, keys[index]);
    }
    json_array(json, "contributions");
    if (shown > 0) {
        json_contributions(json, verification, verification->wrong.items[0]);
    }
    yajl_gen_array_close(json);
    json_array(json, "next_wrong");
    for (size_t each = 1; each < shown; each++) {
        json_object(json, NULL);
        json_element(json, "index", verification, verification->wrong.items[each]);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void json_candidate(yajl_gen json, const struct claim *claim,
                           const struct candidate *candidate)
{
    const struct cause *const cause = &candidate->cause;

    json_object(json, NULL);
    json_string(json, "cause", cause_names[cause->kind]);
    json_array(json, "ranks");
    for (uint32_t index = 0; index < min32(candidate->rank_count, MOST_NAMED_RANKS); index++) {
        json_number(json, NULL, candidate->ranks[index]);
    }
    yajl_gen_array_close(json);
    if (cause->kind == CAUSE_SHIFT) {
        json_signed(json, "offset", cause->offset);
    } else if (cause->kind == CAUSE_FLIP) {
        json_string(json, "type", cclo_type_name(cause->type));
        json_number(json, "bit", cause->bit);
    } else if (cause->kind == CAUSE_ROUNDING) {
        json_string(json, "type", cause->format->name);
        json_boolean(json, "truncated", cause->format->truncates);
    }
    json_number(json, "fits", candidate->fits);
    json_number(json, "exact_fits", candidate->exact_fits);
    json_boolean(json, "fits_first", candidate->fits_first);
    json_string(json, "text", candidate_text(claim, candidate).text);
    yajl_gen_map_close(json);
}

void verify_print_json(const struct verification *verification, const struct candidates *candidates)
{
    const struct claim *const claim = &verification->claim;
    const bool is_right = verification->wrong.count == 0;
    yajl_gen json = json_begin();

    json_boolean(json, "ok", is_right);
    json_number(json, "rank", claim->rank);
    json_string(json, "dtype", cclo_type_name(claim->call.type));
    json_number(json, "elements", claim->observed->cells.count);
    json_number(json, "wrong", verification->wrong.count);
    json_wrong_elements(json, verification);
    json_boolean(json, "any_order", is_right && verification->right_in_one_step == 0);
    json_string(json, "method", method_names[method_of(verification)]);
    json_number(json, "right_as_printed", verification->right_as_printed);
    json_number(json, "tried", candidates->tried);
    json_array(json, "candidates");
    for (size_t index = 0; index < candidates->list.count; index++) {
        json_candidate(json, claim, &candidates->list.items[index]);
    }
    yajl_gen_array_close(json);
    json_end(json);
}
