#include "sim/pattern.h"

#include <string.h>

#include "core/random.h"
#include "core/util.h"
#include "sim/element.h"

enum {
    BATCH = 1024
};

bool pattern_is_valid(const struct pattern *pattern)
{
    return (unsigned)pattern->kind < PATTERN_KIND_COUNT && cclo_type_bytes(pattern->type) > 0 &&
           (pattern->kind != PATTERN_SMALL ||
            (pattern->step > 0 && !type_is_integer(pattern->type)));
}

static uint64_t ramp_at(const struct pattern *pattern, uint64_t index)
{
    return (uint64_t)pattern->start + index * (uint64_t)pattern->step;
}

void pattern_integers(const struct pattern *pattern, uint64_t first, uint32_t count,
                      uint64_t *integers)
{
    const struct pattern recipe = *pattern; /* which the stores below then cannot change */

    for (uint32_t index = 0; index < count; index++) {
        const uint64_t bits = recipe.kind == PATTERN_RAMP ? ramp_at(&recipe, first + index)
                                                          : random_at(recipe.seed, first + index);

        integers[index] = (uint64_t)type_wrap(recipe.type, bits);
    }
}

static void make_fractions(struct pattern pattern, uint64_t first, uint32_t count, double *reals)
{
    const uint64_t one = UINT64_C(0x3FF) << 52;
    const uint64_t last_place = (uint64_t)(type_epsilon(pattern.type) * 0x1p52);
    const uint64_t sign_and_fraction = UINT64_C(1) << 63 | ((UINT64_C(1) << 52) - last_place);

    for (uint32_t index = 0; index < count; index++) {
        const uint64_t bits = one | (random_at(pattern.seed, first + index) & sign_and_fraction);

        memcpy(&reals[index], &bits, sizeof bits);
    }
}

static void make_small(struct pattern pattern, uint64_t first, uint32_t count, double *reals)
{
    static const double values[] = {-2, -1, 1, 2};
    const uint64_t turns = (uint64_t)pattern.step;

    for (uint32_t index = 0; index < count; index++) {
        const bool has_turn = turns == 1 || ((uint64_t)pattern.start + first + index) % turns == 0;

        reals[index] = has_turn ? values[random_at(pattern.seed, first + index) % 4] : 0;
    }
}

void pattern_reals(const struct pattern *pattern, uint64_t first, uint32_t count, double *reals)
{
    if (pattern->kind == PATTERN_RANDOM) {
        make_fractions(*pattern, first, count, reals);
    } else if (pattern->kind == PATTERN_SMALL) {
        make_small(*pattern, first, count, reals);
    } else {
        for (uint32_t index = 0; index < count; index++) {
            reals[index] =
                type_round(pattern->type, (double)(int64_t)ramp_at(pattern, first + index));
        }
    }
}

void pattern_elements(const struct pattern *pattern, uint64_t first, uint32_t count, void *elements)
{
    uint64_t integers[BATCH];
    double reals[BATCH];

    for (uint32_t done = 0; done < count; done += BATCH) {
        const uint32_t batch = min32(count - done, BATCH);
        void *const to = (uint8_t *)elements + done * cclo_type_bytes(pattern->type);

        if (type_is_integer(pattern->type)) {
            pattern_integers(pattern, first + done, batch, integers);
            elements_from_integers(pattern->type, integers, batch, to);
        } else {
            pattern_reals(pattern, first + done, batch, reals);
            elements_from_reals(pattern->type, reals, batch, to);
        }
    }
}
