/* For targets that change their inputs themselves, because changed bytes rarely get far. */
#ifndef TESTS_FUZZ_MUTATOR_H
#define TESTS_FUZZ_MUTATOR_H

#include "core/random.h"
#include "core/util.h"

/* Each changes the bytes in place, and returns their new length. libFuzzer chose the names. */
// NOLINTBEGIN(readability-identifier-naming)
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);

/* libFuzzer's own. Other builds lack it, and never mutate. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);
// NOLINTEND(readability-identifier-naming)

size_t trace_mutate(uint8_t *bytes, size_t length, size_t room, uint64_t seed);

/* Near this one, or at the edge of some range. */
static inline uint64_t other_number(struct random *random, uint64_t number)
{
    const uint64_t power = UINT64_C(1) << random_below(random, 64);
    const uint64_t small = random_below(random, 16);
    const uint64_t numbers[] = {
        0,     1,         small,      small,      number + 1, number - 1,     number + small * 4,
        power, power - 1, number / 2, UINT32_MAX, UINT64_MAX, number ^ power, number * 2,
    };

    return numbers[random_below(random, ARRAY_LENGTH(numbers))];
}

#endif
