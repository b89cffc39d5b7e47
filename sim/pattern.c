#include "sim/pattern.h"

#include <string.h>

#include "core/random.h"
#include "core/util.h"
#include "core/vectors.h"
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

static void make_integers_loop(struct pattern pattern, uint64_t first, size_t count,
                               uint64_t *integers)
{
    for (size_t index = 0; index < count; index++) {
        const uint64_t bits = pattern.kind == PATTERN_RAMP ? ramp_at(&pattern, first + index)
                                                           : random_at(pattern.seed, first + index);

        integers[index] = (uint64_t)type_wrap(pattern.type, bits);
    }
}

VECTORISED(make_integers,
           (struct pattern pattern, uint64_t first, size_t count, uint64_t *integers),
           (pattern, first, count, integers))

void pattern_integers(const struct pattern *pattern, uint64_t first, uint32_t count,
                      uint64_t *integers)
{
    make_integers(*pattern, first, count, integers);
}

static void make_fractions_loop(struct pattern pattern, uint64_t first, size_t count, double *reals)
{
    const uint64_t one = UINT64_C(0x3FF) << 52;
    const uint64_t last_place = (uint64_t)(type_epsilon(pattern.type) * 0x1p52);
    const uint64_t sign_and_fraction = UINT64_C(1) << 63 | ((UINT64_C(1) << 52) - last_place);

    for (size_t index = 0; index < count; index++) {
        const uint64_t bits = one | (random_at(pattern.seed, first + index) & sign_and_fraction);

        memcpy(&reals[index], &bits, sizeof bits);
    }
}

VECTORISED(make_fractions, (struct pattern pattern, uint64_t first, size_t count, double *reals),
           (pattern, first, count, reals))

static void make_small_loop(struct pattern pattern, uint64_t first, size_t count, double *reals)
{
    for (size_t index = 0; index < count; index++) {
        const int64_t draw = (int64_t)(random_at(pattern.seed, first + index) % 4);

        reals[index] = (double)(int32_t)(draw - 2 + draw / 2); /* -2, -1, 1 or 2 */
    }
}

VECTORISED(make_small, (struct pattern pattern, uint64_t first, size_t count, double *reals),
           (pattern, first, count, reals))

static void clear_other_turns(struct pattern pattern, uint64_t first, size_t count, double *reals)
{
    const uint64_t turns = (uint64_t)pattern.step;

    for (size_t index = 0; turns > 1 && index < count; index++) {
        if (((uint64_t)pattern.start + first + index) % turns != 0) {
            reals[index] = 0;
        }
    }
}

void pattern_reals(const struct pattern *pattern, uint64_t first, uint32_t count, double *reals)
{
    if (pattern->kind == PATTERN_RANDOM) {
        make_fractions(*pattern, first, count, reals);
    } else if (pattern->kind == PATTERN_SMALL) {
        make_small(*pattern, first, count, reals);
        clear_other_turns(*pattern, first, count, reals);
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
