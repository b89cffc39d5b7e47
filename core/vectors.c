#include "core/vectors.h"

#include <stdlib.h>
#include <string.h>

#define VARIABLE "CCLOSIM_VECTORS"

static const char *const names[] = {
    [VECTORS_PORTABLE] = "portable",
    [VECTORS_AVX2] = "avx2",
    [VECTORS_AVX512] = "avx512",
};

static enum vectors widest(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq")) {
        return VECTORS_AVX512;
    }
    if (__builtin_cpu_supports("avx2")) {
        return VECTORS_AVX2;
    }
#endif
    return VECTORS_PORTABLE;
}

static bool choose(enum vectors *chosen, struct error *error)
{
    const char *const name = getenv(VARIABLE);

    if (!name || !*name) {
        *chosen = widest();
        return true;
    }
    for (enum vectors vectors = 0; vectors < ARRAY_LENGTH(names); vectors++) {
        if (strcmp(name, names[vectors]) == 0) {
            *chosen = vectors;
            return vectors <= widest() ||
                   FAIL(error, VARIABLE " asks for %s, which this processor lacks", name);
        }
    }
    return FAIL(error, VARIABLE " must be portable, avx2 or avx512, not '%s'", name);
}

enum vectors vectors_in_use(void)
{
    enum vectors vectors = VECTORS_PORTABLE;
    struct error error;

    return choose(&vectors, &error) ? vectors : widest();
}

bool vectors_check_choice(struct error *error)
{
    enum vectors vectors = VECTORS_PORTABLE;

    return choose(&vectors, error);
}
