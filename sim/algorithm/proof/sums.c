#include "sim/algorithm/proof/sums.h"

#include <stdlib.h>
#include <string.h>

#include "core/util.h"

enum totality {
    NOT_EXAMINED,
    IS_TOTAL,
    IS_NOT_TOTAL,
};

/* Terms 1 to `gpu_count` are chunk 0 of each GPU's input. Later ones add two sums. */
struct sum_term {
    struct sum left;
    struct sum right;
    uint32_t size;        /* how many contributions; it stops just past what can be tallied */
    uint32_t first_index; /* of the leftmost of them */
    enum totality totality;
};

bool sums_init(struct sums *sums, uint32_t gpu_count)
{
    *sums = (struct sums){gpu_count, .counts = calloc(gpu_count, sizeof *sums->counts)};
    bool ok = sums->counts && ARRAY_ADD(&sums->terms, (struct sum_term){.totality = IS_NOT_TOTAL});

    for (uint32_t gpu = 0; ok && gpu < gpu_count; gpu++) {
        ok = ARRAY_ADD(&sums->terms, (struct sum_term){.size = 1});
    }
    return ok;
}

void sums_destroy(struct sums *sums)
{
    free(sums->terms.items);
    free(sums->counts);
    free(sums->stack.items);
}

/* Shifts wrap round, so that one can also lower an index. */
static struct sum shifted(struct sum sum, uint32_t shift)
{
    return (struct sum){sum.term, sum.shift + shift};
}

struct sum sums_add(struct sums *sums, struct sum a, struct sum b)
{
    const struct sum_term *const terms = sums->terms.items;
    const uint32_t last = (uint32_t)sums->terms.count - 1;
    const uint32_t shift = a.shift - terms[last].left.shift;

    if (a.term == UNDEFINED_TERM || b.term == UNDEFINED_TERM) {
        return (struct sum){0};
    }
    if (a.term == terms[last].left.term && b.term == terms[last].right.term &&
        b.shift == terms[last].right.shift + shift) {
        return (struct sum){last, shift};
    }
    const struct sum_term term = {
        .left = a,
        .right = b,
        .size = min32(terms[a.term].size + terms[b.term].size, MOST_TALLIED_CONTRIBUTIONS + 1),
        .first_index = terms[a.term].first_index + a.shift,
    };

    if (!ARRAY_ADD(&sums->terms, term)) {
        sums->lacks_memory = true;
        return (struct sum){0};
    }
    return (struct sum){last + 1, 0};
}

static void push(struct sums *sums, struct sum sum)
{
    sums->lacks_memory |= !ARRAY_ADD(&sums->stack, sum);
}

bool sums_tally(struct sums *sums, struct sum sum, uint32_t index, struct contribution_tally *tally)
{
    if (sum.term == UNDEFINED_TERM ||
        sums->terms.items[sum.term].size > MOST_TALLIED_CONTRIBUTIONS) {
        return false;
    }
    *tally = (struct contribution_tally){.counts = sums->counts};
    memset(sums->counts, 0, sums->gpu_count * sizeof *sums->counts);
    push(sums, sum);
    while (sums->stack.count > 0) {
        const struct sum part = sums->stack.items[--sums->stack.count];

        if (part.term > sums->gpu_count) {
            push(sums, shifted(sums->terms.items[part.term].right, part.shift));
            push(sums, shifted(sums->terms.items[part.term].left, part.shift));
        } else if (part.shift == index) {
            sums->counts[part.term - 1]++;
        } else if (tally->other_count++ == 0) {
            tally->first_other = (struct input_chunk){part.term - 1, part.shift};
        }
    }
    return true;
}

static enum totality examine(struct sums *sums, uint32_t id)
{
    const struct sum_term *const term = &sums->terms.items[id];
    struct contribution_tally tally;

    if (term->size != sums->gpu_count ||
        !sums_tally(sums, (struct sum){id, 0}, term->first_index, &tally)) {
        return IS_NOT_TOTAL;
    }
    for (uint32_t gpu = 0; gpu < sums->gpu_count; gpu++) {
        if (tally.counts[gpu] != 1) {
            return IS_NOT_TOTAL;
        }
    }
    return IS_TOTAL;
}

bool sums_is_total(struct sums *sums, struct sum sum, uint32_t index)
{
    struct sum_term *const term = &sums->terms.items[sum.term];

    if (term->totality == NOT_EXAMINED) {
        term->totality = examine(sums, sum.term);
    }
    return term->totality == IS_TOTAL && term->first_index + sum.shift == index;
}
