/* NEON, as on ARMv8.0, without 16-bit floats. neon.py writes the functions. */
#pragma once

#include <pnacl_vectors.h>
#include <stdint.h>

typedef float float32_t;
typedef double float64_t;
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;

/* Where __aarch64__ is undefined, programs often write their own stand-ins for the intrinsics that
   ARMv7 lacks. C may redefine a GNU inline function, and C++ prefers a function to a template. */
#ifdef __cplusplus
#define __PNACL_NEON template <int = 0> __PNACL_INLINE
#else
#define __PNACL_NEON                                                                               \
    extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __nodebug__))
#endif

/* clang-format off */
#define __PNACL_CONVERT(type, a) __builtin_convertvector(a, type)
/* Subtracting zero keeps the sign of -0.0, which adding it would not. */
#define __PNACL_DUP(type, a) ((__typeof__(__extension__(type){0}[0]))(a) - __extension__(type){0})
#define __PNACL_TRANSPOSE(lane, count) ((lane) % 2 ? (lane) - 1 + (count) : (lane))
#define __PNACL_TRANSPOSE_ODD(lane, count) (__PNACL_TRANSPOSE(lane, count) + 1)
#define __PNACL_REVERSE(lane, group) ((lane) ^ ((group) - 1))
#define __PNACL_ACROSS(pairwise, a) \
    (sizeof(a) / sizeof((a)[0]) == 4 ? pairwise(pairwise(a, a), pairwise(a, a)) : pairwise(a, a))[0]
/* Zero times infinity. */
#define __PNACL_IS_INVALID_PRODUCT(a, b) (((a) * (b) != (a) * (b)) & ((a) == (a)) & ((b) == (b)))
/* clang-format on */

#ifdef __cplusplus
extern "C++" {
#endif
#include <pnacl_neon.h>
#ifdef __cplusplus
}
#endif
