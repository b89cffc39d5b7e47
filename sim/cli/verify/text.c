/* The report of `cclosim verify`, in words. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/verify/report.h"
#include "sim/element.h"

enum {
    CONTRIBUTIONS_IN_A_LINE = 4
};

enum method method_of(const struct verification *verification)
{
    if (!claim_is_float_sum(&verification->claim)) {
        return METHOD_EXACT;
    }
    return claim_terms(&verification->claim) > MOST_ORDERED_TERMS ||
                   verification->has_rounded_inputs
               ? METHOD_BOUND
               : METHOD_ALL_ORDERS;
}

struct short_text value_text(enum cclo_type type, struct value value)
{
    return type_is_integer(type) ? element_text(CCLO_INT64, &value.integer, 0)
                                 : real_text(type, value.real);
}

struct value expected_at(const struct verification *verification, size_t index)
{
    const struct reduction reduction = reduction_at(verification, index, ALLOW_NOTHING);

    return reduction_result(&reduction);
}

static void PRINTF_LIKE(2) append(struct phrase *phrase, const char *format, ...)
{
    const size_t used = strlen(phrase->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

/* What the cause struck. */
static struct phrase subject_of(const struct claim *claim, const struct candidate *candidate)
{
    const uint32_t named = min32(candidate->rank_count, MOST_NAMED_RANKS);
    struct phrase phrase = {"the contribution of rank "};

    if (named == 0) {
        return (struct phrase){"the result"};
    }
    if (claim->call.operation == OP_COMBINE) {
        return (struct phrase){"one operand"};
    }
    for (uint32_t index = 0; index < named; index++) {
        const char *const joint = index + 1 == candidate->rank_count ? " or " : ", ";

        append(&phrase, "%s%u", index > 0 ? joint : "", candidate->ranks[index]);
    }
    if (candidate->rank_count > named) {
        append(&phrase, " or %u more", candidate->rank_count - named);
    }
    return phrase;
}

static void append_shift(struct phrase *phrase, const struct claim *claim, int64_t offset)
{
    const uint64_t distance = (uint64_t)llabs(offset);

    append(phrase, "%" PRIu64 " place%s %s", distance, plural(distance),
           offset > 0 ? "later" : "earlier");
    if (claim_has_blocks(claim) && distance % claim->call.count == 0) {
        append(phrase, ", in another rank's block");
    } else if (distance == claim->observed->columns || distance == claim->inputs->columns) {
        append(phrase, ", in the %s row", offset > 0 ? "next" : "previous");
    }
}

struct phrase candidate_text(const struct claim *claim, const struct candidate *candidate)
{
    const struct cause *const cause = &candidate->cause;
    const struct phrase subject = subject_of(claim, candidate);
    struct phrase phrase = {""};

    switch (cause->kind) {
    case CAUSE_MISSED:
        append(&phrase, "a rank missed: %s is left out", subject.text);
        break;
    case CAUSE_OTHERS_MISSED:
        append(&phrase, "all ranks but one missed: it is just %s", subject.text);
        break;
    case CAUSE_TWICE:
        append(&phrase, "a rank counted twice: %s is added again", subject.text);
        break;
    case CAUSE_NEVER_WRITTEN:
        append(&phrase, "nothing written: it is 0, as in a fresh buffer");
        break;
    case CAUSE_OTHER_FUNCTION:
        append(&phrase, "the other function: it is the %s",
               function_names[claim->call.function == CCLO_SUM ? CCLO_MAX : CCLO_SUM]);
        break;
    case CAUSE_ROUNDED_INPUTS:
        append(&phrase, "no fault, if the inputs lost digits when saved: save them as .npy");
        break;
    case CAUSE_ROUNDING:
        append(&phrase, "rounding on the wire: to %s, %s", cause->format->name,
               cause->format->truncates ? "truncated" : "to the nearest");
        break;
    case CAUSE_NO_COMPRESSION:
        append(&phrase, "no compression: it is right without --wire-dtype");
        break;
    case CAUSE_SHIFT:
        append(&phrase, "a shifted element: %s comes from ", subject.text);
        append_shift(&phrase, claim, cause->offset);
        break;
    default:
        append(&phrase, "a flipped bit: bit %u of %s, as %s", cause->bit, subject.text,
               cclo_type_name(cause->type));
        break;
    }
    return phrase;
}

static void print_verdict(const struct verification *verification)
{
    const struct claim *const claim = &verification->claim;
    const size_t count = claim->observed->cells.count;

    printf("%s", job_call_name(&claim->call));
    if (claim_terms(claim) > 1) {
        printf(" (%s)", function_names[claim->call.function]);
    }
    printf(" of %s%s on %u rank%s: the result of rank %u is ", cclo_type_name(claim->call.type),
           claim->call.compress ? " as float16" : "", claim->ranks, plural(claim->ranks),
           claim->rank);
    if (verification->wrong.count > 0) {
        printf("wrong in %s of ", grouped(verification->wrong.count).text);
    } else {
        printf("right in %s", count > 1 ? "all " : "its ");
    }
    printf("%s element%s\n", grouped(count).text, plural(count));
}

static void print_allowances(const struct verification *verification)
{
    const enum method method = method_of(verification);

    if (method == METHOD_ALL_ORDERS) {
        puts("sums were compared with every order of addition");
    } else if (method == METHOD_BOUND) {
        printf("sums were compared with a bound on every order of addition, as %s\n",
               verification->has_rounded_inputs ? "the inputs are rounded"
                                                : "there are too many to try");
    }
    if (verification->right_as_printed > 0) {
        printf("the text is rounded: compared at its printed precision, which %s element%s "
               "needed\n",
               grouped(verification->right_as_printed).text,
               plural(verification->right_as_printed));
    }
    if (verification->right_in_one_step > 0) {
        printf("taken as right in %s element%s: the true sum, which only a wider type gives\n",
               grouped(verification->right_in_one_step).text,
               plural(verification->right_in_one_step));
    }
}

static void print_place(uint64_t index, size_t columns)
{
    printf("index %" PRIu64 ", row %" PRIu64 ", column %" PRIu64, index, index / columns,
           index % columns);
}

static void print_values(const struct verification *verification, size_t index)
{
    const enum cclo_type type = verification->claim.call.type;

    printf("expected %s, observed %s\n", value_text(type, expected_at(verification, index)).text,
           element_text(type, verification->elements, index).text);
}

static void print_contributions(const struct claim *claim, size_t index)
{
    for (uint32_t term = 0; term < claim_terms(claim); term++) {
        const struct source source = claim_source(claim, index, term);
        const void *const elements = claim->inputs->given[source.rank];

        if (term == 0) {
            printf("  contributions: ");
        } else {
            printf(term % CONTRIBUTIONS_IN_A_LINE == 0 ? ",\n    " : ", ");
        }
        printf("rank %u gave %s", source.rank,
               element_text(claim->call.type, elements, source.index).text);
    }
    putchar('\n');
}

static void print_orders(const struct verification *verification, size_t index)
{
    const struct reduction reduction = reduction_at(verification, index, ALLOW_EVIDENT);

    if (reduction.count == 1) {
        puts("  no order of reduction could give the observed value: the data is only moved");
        return;
    }
    printf("  no order of reduction could give the observed value: ");
    if (!claim_is_float_sum(&verification->claim)) {
        puts("the order makes no difference");
        return;
    }
    const struct interval range = sum_range(&reduction);
    const struct short_text low = real_text(reduction.type, type_round(reduction.type, range.low));

    if (range.low < range.high) {
        printf("all lie from %s to %s\n", low.text,
               real_text(reduction.type, type_round(reduction.type, range.high)).text);
    } else {
        printf("all give %s\n", low.text);
    }
}

static void print_first_wrong(const struct verification *verification)
{
    const struct claim *const claim = &verification->claim;
    const size_t index = verification->wrong.items[0];
    const struct source source = claim_source(claim, index, 0);

    printf("\nfirst wrong element: ");
    print_place(index, claim->observed->columns);
    printf(" (all count from 0)\n  ");
    if (source.index != index || claim->inputs->columns != claim->observed->columns) {
        printf("in the input: ");
        print_place(source.index, claim->inputs->columns);
        printf("\n  ");
    }
    print_values(verification, index);
    print_contributions(claim, index);
    print_orders(verification, index);
}

static bool each_gives_first_value(const struct candidates *candidates)
{
    for (size_t index = 0; index < candidates->list.count; index++) {
        const struct candidate *const candidate = &candidates->list.items[index];

        if (!candidate->fits_first || candidate->exact_fits < candidate->fits) {
            return false;
        }
    }
    return true;
}

static void print_fits(const struct candidate *candidate, size_t tried, size_t wrong)
{
    const size_t in_bound = candidate->fits - candidate->exact_fits;

    if (tried == 1) {
        printf("%s", in_bound > 0 ? " (only within a bound)" : "");
        return;
    }
    printf(" (fits %s of %s %s", grouped(candidate->fits).text, grouped(tried).text,
           tried < wrong ? "sampled" : "wrong");
    if (in_bound > 0) {
        printf(", %s only within a bound", grouped(in_bound).text);
    }
    printf("%s)", candidate->fits_first ? "" : ", but not the first");
}

static void print_candidates(const struct verification *verification,
                             const struct candidates *candidates)
{
    if (candidates->list.count == 0) {
        puts("\nno candidate: none of the causes that were tried fits this element");
        return;
    }
    puts(each_gives_first_value(candidates)
             ? "\ncandidates (each would give this value, which is no proof):"
             : "\ncandidates (that a cause fits is no proof):");
    for (size_t index = 0; index < candidates->list.count; index++) {
        const struct candidate *const candidate = &candidates->list.items[index];

        printf("  %s", candidate_text(&verification->claim, candidate).text);
        print_fits(candidate, candidates->tried, verification->wrong.count);
        putchar('\n');
    }
    if (candidates->left_out > 0) {
        printf("  and %s more of these kinds\n", grouped(candidates->left_out).text);
    }
}

static void print_next_wrong(const struct verification *verification)
{
    const size_t shown = min64(verification->wrong.count, WRONG_ELEMENTS_SHOWN);

    for (size_t each = 1; each < shown; each++) {
        printf("%s  ", each == 1 ? "\nnext wrong elements:\n" : "");
        print_place(verification->wrong.items[each], verification->claim.observed->columns);
        printf(": ");
        print_values(verification, verification->wrong.items[each]);
    }
    if (verification->wrong.count > shown) {
        printf("  and %s more\n", grouped(verification->wrong.count - shown).text);
    }
}

void verify_print_text(const struct verification *verification, const struct candidates *candidates)
{
    print_verdict(verification);
    print_allowances(verification);
    if (verification->wrong.count > 0) {
        print_first_wrong(verification);
        print_candidates(verification, candidates);
        print_next_wrong(verification);
    }
}
