/* Which version of the arithmetic runs. */
#include <stdlib.h>
#include <string.h>

#include "model/alu/alu.h"

#define VARIABLE "CCLOSIM_VECTORS"

static const struct {
    const char *name;
    const struct alu *(*get)(void);
} versions[] = {{"portable", alu_portable}, {"avx2", alu_avx2}, {"avx512", alu_avx512}};

const struct alu *alu_fastest(void)
{
    if (alu_avx512()) {
        return alu_avx512();
    }
    return alu_avx2() ? alu_avx2() : alu_portable();
}

static bool choose(const struct alu **alu, struct error *error)
{
    const char *const name = getenv(VARIABLE);

    if (!name || !*name) {
        *alu = alu_fastest();
        return true;
    }
    for (size_t index = 0; index < ARRAY_LENGTH(versions); index++) {
        if (strcmp(name, versions[index].name) == 0) {
            *alu = versions[index].get();
            return *alu || FAIL(error, VARIABLE " asks for %s, which this processor lacks", name);
        }
    }
    return FAIL(error, VARIABLE " must be portable, avx2 or avx512, not '%s'", name);
}

const struct alu *alu_in_use(void)
{
    const struct alu *alu = NULL;
    struct error error;

    return choose(&alu, &error) ? alu : alu_fastest();
}

bool alu_check_choice(struct error *error)
{
    const struct alu *alu = NULL;

    return choose(&alu, error);
}
