/* The arithmetic in AVX-512, where one vector is one beat. */
#include "model/alu/alu.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,avx512bw")))

AVX512 static __m512 add_floats(__m512 a, __m512 b)
{
    const __m512 sum = _mm512_add_ps(a, b);
    const __m512 nan = _mm512_castsi512_ps(_mm512_set1_epi32(FLOAT32_NAN));

    return _mm512_mask_mov_ps(sum, _mm512_cmp_ps_mask(sum, sum, _CMP_UNORD_Q), nan);
}

AVX512 static __m512 widen_low(__m512i halves)
{
    return _mm512_cvtph_ps(_mm512_castsi512_si256(halves));
}

AVX512 static __m512 widen_high(__m512i halves)
{
    return _mm512_cvtph_ps(_mm512_extracti64x4_epi64(halves, 1));
}

AVX512 static __m256i narrow(__m512 floats)
{
    return _mm512_maskz_cvtps_ph(UINT16_MAX, floats, _MM_FROUND_TO_NEAREST_INT);
}

AVX512 static __m512i add_float32(__m512i a, __m512i b)
{
    return _mm512_castps_si512(add_floats(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b)));
}

AVX512 static __m512i add_float64(__m512i a, __m512i b)
{
    const __m512d sum = _mm512_add_pd(_mm512_castsi512_pd(a), _mm512_castsi512_pd(b));
    const __mmask8 is_nan = _mm512_cmp_pd_mask(sum, sum, _CMP_UNORD_Q);

    return _mm512_mask_mov_epi64(_mm512_castpd_si512(sum), is_nan, _mm512_set1_epi64(FLOAT64_NAN));
}

AVX512 static __m512i add_float16(__m512i a, __m512i b)
{
    const __m256i low = narrow(add_floats(widen_low(a), widen_low(b)));
    const __m256i high = narrow(add_floats(widen_high(a), widen_high(b)));

    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

/* The instruction is `a > b ? a : b` exactly, for NaNs and zeros too. */
AVX512 static __m512i max_float32(__m512i a, __m512i b)
{
    return _mm512_castps_si512(_mm512_max_ps(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b)));
}

AVX512 static __m512i max_float64(__m512i a, __m512i b)
{
    return _mm512_castpd_si512(_mm512_max_pd(_mm512_castsi512_pd(a), _mm512_castsi512_pd(b)));
}

AVX512 static __m512i max_float16(__m512i a, __m512i b)
{
    const uint32_t low = _mm512_cmp_ps_mask(widen_low(a), widen_low(b), _CMP_GT_OQ);
    const uint32_t high = _mm512_cmp_ps_mask(widen_high(a), widen_high(b), _CMP_GT_OQ);

    return _mm512_mask_mov_epi16(b, high << 16 | low, a);
}

#define DEFINE_REDUCTION(name, function)                                                           \
    AVX512 static void reduce_##name(uint8_t *op0, const uint8_t *op1, size_t bytes)               \
    {                                                                                              \
        for (size_t at = 0; at < bytes; at += sizeof(__m512i)) {                                   \
            const __m512i a = _mm512_loadu_si512(op0 + at);                                        \
            _mm512_storeu_si512(op0 + at, function(a, _mm512_loadu_si512(op1 + at)));              \
        }                                                                                          \
    }

DEFINE_REDUCTION(add_float32, add_float32)
DEFINE_REDUCTION(add_float64, add_float64)
DEFINE_REDUCTION(add_int32, _mm512_add_epi32)
DEFINE_REDUCTION(add_int64, _mm512_add_epi64)
DEFINE_REDUCTION(add_float16, add_float16)
DEFINE_REDUCTION(max_float32, max_float32)
DEFINE_REDUCTION(max_float64, max_float64)
DEFINE_REDUCTION(max_int32, _mm512_max_epi32)
DEFINE_REDUCTION(max_int64, _mm512_max_epi64)
DEFINE_REDUCTION(max_float16, max_float16)

AVX512 static void to_float16(uint8_t *output, const uint8_t *input, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(__m512)) {
        _mm256_storeu_si256((void *)(output + at / 2), narrow(_mm512_loadu_ps(input + at)));
    }
}

AVX512 static void to_float32(uint8_t *output, const uint8_t *input, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(__m256i)) {
        const __m256i halves = _mm256_loadu_si256((const void *)(input + at));

        _mm512_storeu_ps(output + 2 * at, _mm512_cvtph_ps(halves));
    }
}

const struct alu *alu_avx512(void)
{
    static const struct alu alu = {
        .name = "avx512",
        .reduce = ALU_REDUCTIONS,
        .to_float16 = to_float16,
        .to_float32 = to_float32,
    };

    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") ? &alu : NULL;
}

#else

const struct alu *alu_avx512(void)
{
    return NULL;
}

#endif
