/* The built-in functions that clang's <wasm_simd128.h> calls, which prepare-headers has renamed.
   A relaxed operation gives the result of the strict one. */
#pragma once

#include <pnacl_vectors.h>

/* clang-format off */
#define __PNACL_WASM_1(name, result, type, value) \
    __PNACL_INLINE result __pnacl_wasm_##name(type __a) { return (result)(value); }
#define __PNACL_WASM_2(name, result, type, value) \
    __PNACL_INLINE result __pnacl_wasm_##name(type __a, type __b) { return (result)(value); }
#define __PNACL_WASM_3(name, type, value) \
    __PNACL_INLINE type __pnacl_wasm_##name(type __a, type __b, type __c) { return (value); }

#define __PNACL_WASM_INTEGERS(bits, count) \
    __PNACL_WASM_1(abs_i##bits##x##count, __ps##bits##x##count, __ps##bits##x##count, __builtin_elementwise_abs(__a)) \
    __PNACL_WASM_1(bitmask_i##bits##x##count, unsigned, __ps##bits##x##count, __pnacl_sign_bits_s##bits(__a)) \
    __PNACL_WASM_1(all_true_i##bits##x##count, int, __ps##bits##x##count, \
                   !__pnacl_sign_bits_s##bits((__ps##bits##x##count)(__a == 0))) \
    __PNACL_WASM_3(relaxed_laneselect_i##bits##x##count, __ps##bits##x##count, (__a & __c) | (__b & ~__c)) \
    __PNACL_WASM_ORDERED(s_i##bits##x##count, __ps##bits##x##count) \
    __PNACL_WASM_ORDERED(u_i##bits##x##count, __pu##bits##x##count)
#define __PNACL_WASM_ORDERED(suffix, type) \
    __PNACL_WASM_2(min_##suffix, type, type, __builtin_elementwise_min(__a, __b)) \
    __PNACL_WASM_2(max_##suffix, type, type, __builtin_elementwise_max(__a, __b)) \
    __PNACL_WASM_2(add_sat_##suffix, type, type, __builtin_elementwise_add_sat(__a, __b)) \
    __PNACL_WASM_2(sub_sat_##suffix, type, type, __builtin_elementwise_sub_sat(__a, __b))
__PNACL_WASM_INTEGERS(8, 16)
__PNACL_WASM_INTEGERS(16, 8)
__PNACL_WASM_INTEGERS(32, 4)
__PNACL_WASM_INTEGERS(64, 2)

#define __PNACL_WASM_FLOATS(suffix, type) \
    __PNACL_WASM_1(abs_##suffix, type, type, __builtin_elementwise_abs(__a)) \
    __PNACL_WASM_1(sqrt_##suffix, type, type, __builtin_elementwise_sqrt(__a)) \
    __PNACL_WASM_1(ceil_##suffix, type, type, __builtin_elementwise_ceil(__a)) \
    __PNACL_WASM_1(floor_##suffix, type, type, __builtin_elementwise_floor(__a)) \
    __PNACL_WASM_1(trunc_##suffix, type, type, __builtin_elementwise_trunc(__a)) \
    __PNACL_WASM_1(nearest_##suffix, type, type, __builtin_elementwise_roundeven(__a)) \
    __PNACL_WASM_2(pmin_##suffix, type, type, __PNACL_SELECT(type, __b < __a, __b, __a)) \
    __PNACL_WASM_2(pmax_##suffix, type, type, __PNACL_SELECT(type, __a < __b, __b, __a)) \
    __PNACL_WASM_2(min_##suffix, type, type, __pnacl_minimum_##suffix(__a, __b)) \
    __PNACL_WASM_2(max_##suffix, type, type, __pnacl_maximum_##suffix(__a, __b)) \
    __PNACL_WASM_2(relaxed_min_##suffix, type, type, __pnacl_minimum_##suffix(__a, __b)) \
    __PNACL_WASM_2(relaxed_max_##suffix, type, type, __pnacl_maximum_##suffix(__a, __b)) \
    __PNACL_WASM_3(relaxed_madd_##suffix, type, __a * __b + __c) \
    __PNACL_WASM_3(relaxed_nmadd_##suffix, type, __c - __a * __b)
__PNACL_WASM_FLOATS(f32x4, __pf32x4)
__PNACL_WASM_FLOATS(f64x2, __pf64x2)

#define __PNACL_WASM_PAIRS(name, result, type, count) \
    __PNACL_WASM_1(extadd_pairwise_##name, result, type, \
                   __builtin_convertvector(__PNACL_EVENS(__a, __a, count), result) + \
                   __builtin_convertvector(__PNACL_ODDS(__a, __a, count), result))
__PNACL_WASM_PAIRS(i8x16_s_i16x8, __ps16x8, __ps8x16, 8)
__PNACL_WASM_PAIRS(i8x16_u_i16x8, __pu16x8, __pu8x16, 8)
__PNACL_WASM_PAIRS(i16x8_s_i32x4, __ps32x4, __ps16x8, 4)
__PNACL_WASM_PAIRS(i16x8_u_i32x4, __pu32x4, __pu16x8, 4)

__PNACL_WASM_1(any_true_v128, int, __ps8x16, __pnacl_sign_bits_s8((__ps8x16)(__a != 0)) != 0)
__PNACL_WASM_1(popcnt_i8x16, __ps8x16, __ps8x16, __pnacl_count_ones_u8((__pu8x16)__a))
__PNACL_WASM_3(bitselect, __ps32x4, (__a & __c) | (__b & ~__c))
__PNACL_WASM_2(swizzle_i8x16, __ps8x16, __ps8x16, __pnacl_look_up_u8((__pu8x16)__a, (__pu8x16)__b))
__PNACL_WASM_1(trunc_sat_s_zero_f64x2_i32x4, __ps32x4, __pf64x2,
               __builtin_shufflevector(__pnacl_fptosi_f64_s32(__a), (__ps32x2)0LL, 0, 1, 2, 3))
__PNACL_WASM_1(trunc_sat_u_zero_f64x2_i32x4, __pu32x4, __pf64x2,
               __builtin_shufflevector(__pnacl_fptoui_f64_u32(__a), (__pu32x2)0LL, 0, 1, 2, 3))
__PNACL_WASM_2(relaxed_dot_i8x16_i7x16_s_i16x8, __ps16x8, __ps8x16,
               __pnacl_dot_bytes_u8((__pu8x16)__b, (__pu8x16)__a))

__PNACL_INLINE __ps32x4 __pnacl_wasm_relaxed_dot_i8x16_i7x16_add_s_i32x4(__ps8x16 __a, __ps8x16 __b, __ps32x4 __c)
{
    __ps16x8 __pairs = __pnacl_wasm_relaxed_dot_i8x16_i7x16_s_i16x8(__a, __b);
    return (__ps32x4)((__pu32x4)__pnacl_wasm_extadd_pairwise_i16x8_s_i32x4(__pairs) + (__pu32x4)__c);
}

#define __pnacl_wasm_shuffle_i8x16 __builtin_shufflevector
#define __pnacl_wasm_avgr_u_i8x16 __pnacl_average_u8
#define __pnacl_wasm_avgr_u_i16x8 __pnacl_average_u16
#define __pnacl_wasm_dot_s_i32x4_i16x8 __pnacl_dot_words_s16
#define __pnacl_wasm_q15mulr_sat_s_i16x8 __pnacl_mul_q15_saturated_s16
#define __pnacl_wasm_narrow_s_i8x16_i16x8 __pnacl_narrow_signed_s16
#define __pnacl_wasm_narrow_u_i8x16_i16x8 __pnacl_narrow_unsigned_s16
#define __pnacl_wasm_narrow_s_i16x8_i32x4 __pnacl_narrow_signed_s32
#define __pnacl_wasm_narrow_u_i16x8_i32x4 __pnacl_narrow_unsigned_s32
#define __pnacl_wasm_trunc_saturate_s_i32x4_f32x4 __pnacl_fptosi_f32
#define __pnacl_wasm_trunc_saturate_u_i32x4_f32x4 __pnacl_fptoui_f32
#define __pnacl_wasm_relaxed_swizzle_i8x16 __pnacl_wasm_swizzle_i8x16
#define __pnacl_wasm_relaxed_q15mulr_s_i16x8 __pnacl_mul_q15_saturated_s16
#define __pnacl_wasm_relaxed_trunc_s_i32x4_f32x4 __pnacl_fptosi_f32
#define __pnacl_wasm_relaxed_trunc_u_i32x4_f32x4 __pnacl_fptoui_f32
#define __pnacl_wasm_relaxed_trunc_s_zero_i32x4_f64x2 __pnacl_wasm_trunc_sat_s_zero_f64x2_i32x4
#define __pnacl_wasm_relaxed_trunc_u_zero_i32x4_f64x2 __pnacl_wasm_trunc_sat_u_zero_f64x2_i32x4
/* clang-format on */
