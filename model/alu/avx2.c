/* The arithmetic in AVX2 and F16C. */
#include "model/alu/alu.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,f16c")))

AVX2 static __m256i load(const uint8_t *from)
{
    return _mm256_loadu_si256((const void *)from);
}

AVX2 static __m256 add_floats(__m256 a, __m256 b)
{
    const __m256 sum = _mm256_add_ps(a, b);
    const __m256 nan = _mm256_castsi256_ps(_mm256_set1_epi32(FLOAT32_NAN));

    return _mm256_blendv_ps(sum, nan, _mm256_cmp_ps(sum, sum, _CMP_UNORD_Q));
}

AVX2 static __m256 widen_low(__m256i halves)
{
    return _mm256_cvtph_ps(_mm256_castsi256_si128(halves));
}

AVX2 static __m256 widen_high(__m256i halves)
{
    return _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1));
}

AVX2 static __m128i narrow(__m256 floats)
{
    return _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT);
}

AVX2 static __m256i add_float32(__m256i a, __m256i b)
{
    return _mm256_castps_si256(add_floats(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b)));
}

AVX2 static __m256i add_float64(__m256i a, __m256i b)
{
    const __m256d sum = _mm256_add_pd(_mm256_castsi256_pd(a), _mm256_castsi256_pd(b));
    const __m256i is_nan = _mm256_castpd_si256(_mm256_cmp_pd(sum, sum, _CMP_UNORD_Q));

    return _mm256_blendv_epi8(_mm256_castpd_si256(sum), _mm256_set1_epi64x(FLOAT64_NAN), is_nan);
}

AVX2 static __m256i add_float16(__m256i a, __m256i b)
{
    return _mm256_set_m128i(narrow(add_floats(widen_high(a), widen_high(b))),
                            narrow(add_floats(widen_low(a), widen_low(b))));
}

/* The instruction is `a > b ? a : b` exactly, for NaNs and zeros too. */
AVX2 static __m256i max_float32(__m256i a, __m256i b)
{
    return _mm256_castps_si256(_mm256_max_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b)));
}

AVX2 static __m256i max_float64(__m256i a, __m256i b)
{
    return _mm256_castpd_si256(_mm256_max_pd(_mm256_castsi256_pd(a), _mm256_castsi256_pd(b)));
}

AVX2 static __m256i max_int64(__m256i a, __m256i b)
{
    return _mm256_blendv_epi8(b, a, _mm256_cmpgt_epi64(a, b));
}

AVX2 static __m256i max_float16(__m256i a, __m256i b)
{
    const __m256 low = _mm256_cmp_ps(widen_low(a), widen_low(b), _CMP_GT_OQ);
    const __m256 high = _mm256_cmp_ps(widen_high(a), widen_high(b), _CMP_GT_OQ);
    const __m256i packed = _mm256_packs_epi32(_mm256_castps_si256(low), _mm256_castps_si256(high));

    /* Packing works within 128-bit lanes, which leaves the middle quarters swapped. */
    return _mm256_blendv_epi8(b, a, _mm256_permute4x64_epi64(packed, 0xD8));
}

#define DEFINE_REDUCTION(name, function)                                                           \
    AVX2 static void reduce_##name(uint8_t *op0, const uint8_t *op1, size_t bytes)                 \
    {                                                                                              \
        for (size_t at = 0; at < bytes; at += sizeof(__m256i)) {                                   \
            _mm256_storeu_si256((void *)(op0 + at), function(load(op0 + at), load(op1 + at)));     \
        }                                                                                          \
    }

DEFINE_REDUCTION(add_float32, add_float32)
DEFINE_REDUCTION(add_float64, add_float64)
DEFINE_REDUCTION(add_int32, _mm256_add_epi32)
DEFINE_REDUCTION(add_int64, _mm256_add_epi64)
DEFINE_REDUCTION(add_float16, add_float16)
DEFINE_REDUCTION(max_float32, max_float32)
DEFINE_REDUCTION(max_float64, max_float64)
DEFINE_REDUCTION(max_int32, _mm256_max_epi32)
DEFINE_REDUCTION(max_int64, max_int64)
DEFINE_REDUCTION(max_float16, max_float16)

AVX2 static void to_float16(uint8_t *output, const uint8_t *input, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(__m256)) {
        _mm_storeu_si128((void *)(output + at / 2), narrow(_mm256_castsi256_ps(load(input + at))));
    }
}

AVX2 static void to_float32(uint8_t *output, const uint8_t *input, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(__m128i)) {
        const __m128i halves = _mm_loadu_si128((const void *)(input + at));

        _mm256_storeu_ps((void *)(output + 2 * at), _mm256_cvtph_ps(halves));
    }
}

/* Clang 14 does not know F16C as a name for __builtin_cpu_supports. */
static bool has_f16c(void)
{
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;

    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}

const struct alu *alu_avx2(void)
{
    static const struct alu alu = {
        .name = "avx2",
        .reduce = ALU_REDUCTIONS,
        .to_float16 = to_float16,
        .to_float32 = to_float32,
    };

    return __builtin_cpu_supports("avx2") && has_f16c() ? &alu : NULL;
}

#else

const struct alu *alu_avx2(void)
{
    return NULL;
}

#endif
