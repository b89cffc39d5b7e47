/* Finds where the solver has a rank send and receive one address in one step, and explains it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/algorithm/proof.h"
#include "sim/algorithm/solver/solution.h"

enum {
    MOST_NOTED_STEPS = 8,
    MOST_LISTED_RANKS = 12,
};

/* The exchanges of one step. */
struct exchanges {
    uint32_t rank_count;
    uint32_t last_rank;
    char ranks[100];
    const struct solver_send *out; /* an example: of two ranks that swap, if there are any */
    const struct solver_send *in;
};

static int compare_arrivals(const void *first, const void *second)
{
    const struct solver_send *const a = first;
    const struct solver_send *const b = second;
    const int order = compare32(a->to, b->to);

    return order ? order : compare32(a->address, b->address);
}

static void add_rank(struct exchanges *found, uint32_t rank)
{
    const size_t used = strlen(found->ranks);

    if (found->rank_count > 0 && found->last_rank == rank) {
        return;
    }
    found->last_rank = rank;
    if (++found->rank_count <= MOST_LISTED_RANKS) {
        snprintf(found->ranks + used, sizeof found->ranks - used, "%s%u", used ? ", " : "", rank);
    }
}

/* `arrivals` has room for a copy of the step's sends. */
static struct exchanges find_exchanges(const struct solver_send *sends, size_t count,
                                       struct solver_send *arrivals)
{
    struct exchanges found = {0};
    bool has_swap = false;

    memcpy(arrivals, sends, count * sizeof *sends);
    qsort(arrivals, count, sizeof *arrivals, compare_arrivals);
    for (const struct solver_send *out = sends; out < sends + count; out++) {
        const struct solver_send back = {out->step, out->to, out->from, out->address, 0};
        const struct solver_send *const in =
            bsearch(&back, arrivals, count, sizeof back, compare_arrivals);

        if (!in) {
            continue;
        }
        const struct solver_send *const swap =
            bsearch(&back, sends, count, sizeof back, compare_solver_sends);

        add_rank(&found, out->from);
        if (!found.out || (swap && !has_swap)) {
            found.out = out;
            found.in = swap ? swap : in;
            has_swap = swap != NULL;
        }
    }
    return found;
}

static bool note_step(const struct algorithm_source *source, struct algorithm *algorithm,
                      const struct exchanges *found)
{
    const struct solver_send *const out = found->out;
    const uint32_t unlisted = found->rank_count - min32(found->rank_count, MOST_LISTED_RANKS);
    const struct phrase example =
        found->in->from == out->to
            ? phrase_of("GPUs %u and %u swap address %u", out->from, out->to, out->address)
            : phrase_of("GPU %u sends address %u to GPU %u, and receives it from GPU %u", out->from,
                        out->address, out->to, found->in->from);

    return source_note(source, algorithm, out->line,
                       "in step %u, GPU%s %s%s %s the same chunk%s %s", out->step,
                       plural(found->rank_count), found->ranks,
                       unlisted ? phrase_of(" and %u more", unlisted).text : "",
                       found->rank_count == 1 ? "sends and receives" : "each send and receive",
                       found->rank_count == 1 ? ":" : "; for example,", example.text);
}

static bool note_cause(const struct algorithm_source *source, struct algorithm *algorithm,
                       uint32_t line, uint32_t step_count)
{
    return source_note(
        source, algorithm, line,
        "a GPU sends and receives the same chunk in %u step%s. That is what MSCCL's compiler means "
        "by \"receive and send on the same buffer index\". It is valid, since a send carries the "
        "value from before its step, but one buffer slot cannot hold both that value and the new "
        "sum. So cclosim receives such a chunk into scratch, and adds it once the old value is "
        "sent",
        step_count, plural(step_count));
}

bool note_exchanges(const struct algorithm_source *source, const struct solution *solution)
{
    const struct solver_send *const sends = solution->sends.items;
    struct solver_send *const arrivals = calloc(solution->sends.count + 1, sizeof *arrivals);
    bool ok = arrivals || REFUSE(source, solution->algorithm->line, "out of memory");
    uint32_t step_count = 0;
    uint32_t first_line = 0;

    for (size_t first = 0, end = 0; ok && first < solution->sends.count; first = end) {
        while (end < solution->sends.count && sends[end].step == sends[first].step) {
            end++;
        }
        const struct exchanges found = find_exchanges(sends + first, end - first, arrivals);

        if (found.out && ++step_count <= MOST_NOTED_STEPS) {
            first_line = first_line ? first_line : found.out->line;
            ok = note_step(source, solution->algorithm, &found);
        }
    }
    free(arrivals);
    return ok &&
           (step_count == 0 || note_cause(source, solution->algorithm, first_line, step_count));
}
