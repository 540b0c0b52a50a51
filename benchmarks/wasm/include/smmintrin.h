// The SSE intrinsics up to SSE4.1, as WebAssembly's SIMD.
#pragma once

// The makefile defines these for the libraries. SIMDe would take them for an x86 compiler's.
#undef __SSE2__
#undef __SSSE3__
#undef __SSE4_1__

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_FLOAT16_API SIMDE_FLOAT16_API_PORTABLE // it would assume _Float16
#include <simde/x86/sse4.1.h>

#define __SSE2__ 1
#define __SSSE3__ 1
#define __SSE4_1__ 1

// SIMDe computes these three a lane at a time, which would cost the peers dearly.
#undef _mm_alignr_epi8
#undef _mm_blend_epi16
#undef _mm_sad_epu8

// The count is at most 16.
#define _mm_alignr_epi8(high, low, count)                                                          \
    wasm_i8x16_shuffle(low, high, (count), (count) + 1, (count) + 2, (count) + 3, (count) + 4,     \
                       (count) + 5, (count) + 6, (count) + 7, (count) + 8, (count) + 9,            \
                       (count) + 10, (count) + 11, (count) + 12, (count) + 13, (count) + 14,       \
                       (count) + 15)

#define BLENDED_LANE(mask, lane) ((lane) + 8 * ((mask) >> (lane) & 1))
#define _mm_blend_epi16(left, right, mask)                                                         \
    wasm_i16x8_shuffle(left, right, BLENDED_LANE(mask, 0), BLENDED_LANE(mask, 1),                  \
                       BLENDED_LANE(mask, 2), BLENDED_LANE(mask, 3), BLENDED_LANE(mask, 4),        \
                       BLENDED_LANE(mask, 5), BLENDED_LANE(mask, 6), BLENDED_LANE(mask, 7))

static inline v128_t _mm_sad_epu8(v128_t left, v128_t right)
{
    v128_t bytes = wasm_v128_or(wasm_u8x16_sub_sat(left, right), wasm_u8x16_sub_sat(right, left));
    v128_t words = wasm_u32x4_extadd_pairwise_u16x8(wasm_u16x8_extadd_pairwise_u8x16(bytes));
    return wasm_u64x2_shr(wasm_i64x2_add(words, wasm_i64x2_shl(words, 32)), 32);
}
