/* Which vector instructions are in use. The choice changes the speed, and no result. */
#ifndef CORE_VECTORS_H
#define CORE_VECTORS_H

#include "core/error.h"

enum vectors {
    VECTORS_PORTABLE,
    VECTORS_AVX2,
    VECTORS_AVX512,
};

/*
 * Those that $CCLOSIM_VECTORS names, or else the widest that the processor has. Check the variable
 * first: one that is refused counts as not set.
 */
enum vectors vectors_in_use(void);
bool vectors_check_choice(struct error *error);

/*
 * VECTORISED(name, (parameters), (arguments)) defines a static function that calls name_loop, which
 * is plain C. The compiler makes one copy of the loop for each kind of vectors.
 */
#ifdef __x86_64__

#define VECTORISED(name, parameters, arguments)                                                    \
    __attribute__((flatten, target("avx2"))) static void name##_avx2 parameters                    \
    {                                                                                              \
        name##_loop arguments;                                                                     \
    }                                                                                              \
    __attribute__((flatten,                                                                        \
                   target("avx512f,avx512bw,avx512dq"))) static void name##_avx512 parameters      \
    {                                                                                              \
        name##_loop arguments;                                                                     \
    }                                                                                              \
    static void name parameters                                                                    \
    {                                                                                              \
        switch (vectors_in_use()) {                                                                \
        case VECTORS_AVX512:                                                                       \
            name##_avx512 arguments;                                                               \
            break;                                                                                 \
        case VECTORS_AVX2:                                                                         \
            name##_avx2 arguments;                                                                 \
            break;                                                                                 \
        default:                                                                                   \
            name##_loop arguments;                                                                 \
        }                                                                                          \
    }

#else

#define VECTORISED(name, parameters, arguments)                                                    \
    static void name parameters                                                                    \
    {                                                                                              \
        name##_loop arguments;                                                                     \
    }

#endif

#endif
