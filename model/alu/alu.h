/*
 * The arithmetic of the reduction and compression units, in one version for each instruction set.
 * All versions give the same bits:
 *
 *   - Floats round to nearest, ties to even, and keep subnormals.
 *   - A sum that is not a number is the positive quiet NaN with no payload.
 *   - Max is `op0 > op1 ? op0 : op1`, and passes on the chosen operand's bits.
 *   - Integer sums wrap.
 *   - Converting a NaN makes it quiet, and keeps its sign and the top of its payload.
 *
 * Lengths are whole 64-byte beats. Pointers need no alignment.
 */
#ifndef MODEL_ALU_ALU_H
#define MODEL_ALU_ALU_H

#include <stddef.h>
#include <stdint.h>

#include "core/registers.h"

#define FLOAT16_NAN UINT16_C(0x7E00)
#define FLOAT32_NAN UINT32_C(0x7FC00000)
#define FLOAT64_NAN UINT64_C(0x7FF8000000000000)

/* The result replaces op0. */
typedef void alu_reduction(uint8_t *op0, const uint8_t *op1, size_t bytes);

/* `bytes` is the length of the input. */
typedef void alu_conversion(uint8_t *output, const uint8_t *input, size_t bytes);

struct alu {
    const char *name;
    alu_reduction *reduce[ALU_ID_COUNT];
    alu_conversion *to_float16;
    alu_conversion *to_float32;
};

/* Each version names its functions alike, and fills `reduce` with this. */
#define ALU_REDUCTIONS                                                                             \
    {                                                                                              \
        reduce_add_float32, reduce_add_float64, reduce_add_int32, reduce_add_int64,                \
            reduce_add_float16, reduce_max_float32, reduce_max_float64, reduce_max_int32,          \
            reduce_max_int64, reduce_max_float16,                                                  \
    }

const struct alu *alu_portable(void);

/* NULL if this processor lacks the instructions. */
const struct alu *alu_avx2(void);
const struct alu *alu_avx512(void);

/* That of core/vectors.h's choice. */
const struct alu *alu_in_use(void);

#endif
