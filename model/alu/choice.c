/* Which version of the arithmetic runs. */
#include "core/vectors.h"
#include "model/alu/alu.h"

const struct alu *alu_in_use(void)
{
    if (vectors_in_use() == VECTORS_AVX512) {
        return alu_avx512();
    }
    const struct alu *const avx2 = vectors_in_use() == VECTORS_AVX2 ? alu_avx2() : NULL;

    return avx2 ? avx2 : alu_portable();
}
