/* The built-in functions that clang's headers for SSE to SSE4.2 call, which clang has only on x86.
   Each gives the result of the instruction that it is named after. Intel's manual, volume 2,
   defines those. One whose operand must be a constant is a macro. */
#pragma once

#include <pnacl_vectors.h>

/* clang-format off */
#define __PNACL_X86_1(name, result, type, value) \
    __PNACL_INLINE result __builtin_ia32_##name(type __a) { return (result)(value); }
#define __PNACL_X86_MIXED(name, result, first, second, value) \
    __PNACL_INLINE result __builtin_ia32_##name(first __a, second __b) { return (result)(value); }
#define __PNACL_X86_2(name, type, value) __PNACL_X86_MIXED(name, type, type, type, value)

/* Floats. An instruction whose name ends in ss or sd changes only the first lane. */

#define __PNACL_X86_FIRST(type, count, rest, first) __PNACL_SHUFFLE(rest, (type)(first), count, __PNACL_X86_MERGE, count)
#define __PNACL_X86_MERGE(lane, count) ((lane) ? (lane) : (count))
#define __PNACL_X86_BOTH(name, letter, type, count, value) \
    __PNACL_X86_2(name##p##letter, type, value) \
    __PNACL_X86_2(name##s##letter, type, __PNACL_X86_FIRST(type, count, __a, value))
#define __PNACL_X86_FLAGS(prefix, type) \
    __PNACL_X86_MIXED(prefix##eq, int, type, type, __a[0] == __b[0]) \
    __PNACL_X86_MIXED(prefix##neq, int, type, type, __a[0] != __b[0]) \
    __PNACL_X86_MIXED(prefix##lt, int, type, type, __a[0] < __b[0]) \
    __PNACL_X86_MIXED(prefix##le, int, type, type, __a[0] <= __b[0]) \
    __PNACL_X86_MIXED(prefix##gt, int, type, type, __a[0] > __b[0]) \
    __PNACL_X86_MIXED(prefix##ge, int, type, type, __a[0] >= __b[0])

#define __PNACL_X86_FLOATS(letter, bits, count, type, integers) \
    __PNACL_X86_BOTH(cmpeq, letter, type, count, __a == __b) \
    __PNACL_X86_BOTH(cmplt, letter, type, count, __a < __b) \
    __PNACL_X86_BOTH(cmple, letter, type, count, __a <= __b) \
    __PNACL_X86_BOTH(cmpunord, letter, type, count, (__a != __a) | (__b != __b)) \
    __PNACL_X86_BOTH(cmpneq, letter, type, count, __a != __b) \
    __PNACL_X86_BOTH(cmpnlt, letter, type, count, ~(__a < __b)) \
    __PNACL_X86_BOTH(cmpnle, letter, type, count, ~(__a <= __b)) \
    __PNACL_X86_BOTH(cmpord, letter, type, count, (__a == __a) & (__b == __b)) \
    __PNACL_X86_BOTH(min, letter, type, count, __PNACL_SELECT(type, __a < __b, __a, __b)) \
    __PNACL_X86_BOTH(max, letter, type, count, __PNACL_SELECT(type, __a > __b, __a, __b)) \
    __PNACL_X86_2(haddp##letter, type, __PNACL_EVENS(__a, __b, count) + __PNACL_ODDS(__a, __b, count)) \
    __PNACL_X86_2(hsubp##letter, type, __PNACL_EVENS(__a, __b, count) - __PNACL_ODDS(__a, __b, count)) \
    __PNACL_X86_2(addsubp##letter, type, __builtin_ia32_blendp##letter(__a - __b, __a + __b, 0xa)) \
    __PNACL_X86_1(sqrtp##letter, type, type, __builtin_elementwise_sqrt(__a)) \
    __PNACL_X86_1(movmskp##letter, int, type, __pnacl_sign_bits_s##bits((integers)__a)) \
    __PNACL_X86_1(cvtp##letter##2dq, __ps64x2, type, __pnacl_convert_nearest_f##bits(__a)) \
    __PNACL_X86_1(cvttp##letter##2dq, __ps32x4, type, __pnacl_convert_truncated_f##bits(__a)) \
    __PNACL_X86_1(cvts##letter##2si, int, type, __pnacl_convert_nearest_f##bits##_s32(__a)) \
    __PNACL_X86_1(cvtts##letter##2si, int, type, __pnacl_convert_truncated_f##bits##_s32(__a)) \
    __PNACL_X86_1(cvts##letter##2si64, long long, type, __pnacl_convert_nearest_f##bits##_s64(__a)) \
    __PNACL_X86_1(cvtts##letter##2si64, long long, type, __pnacl_convert_truncated_f##bits##_s64(__a)) \
    __PNACL_INLINE type __builtin_ia32_sqrts##letter(type __a) \
    { \
        __a[0] = __builtin_elementwise_sqrt(__a[0]); \
        return __a; \
    } \
    __PNACL_INLINE type __builtin_ia32_blendvp##letter(type __a, type __b, type __mask) \
    { \
        return __PNACL_SELECT(type, (integers)__mask < 0, __b, __a); \
    } \
    __PNACL_INLINE type __builtin_ia32_cmpp##letter(type __a, type __b, int __predicate) \
    { \
        integers __mask = (integers)((__predicate & 3) == 0   ? __a == __b \
                                     : (__predicate & 3) == 1 ? __a < __b \
                                     : (__predicate & 3) == 2 ? __a <= __b \
                                                              : (__a != __a) | (__b != __b)); \
        if (__predicate & 8) /* AVX's: the same, with the opposite answer for a NaN */ \
            __mask ^= (integers)__builtin_ia32_cmpunordp##letter(__a, __b); \
        return (type)(__predicate & 4 ? ~__mask : __mask); \
    } \
    __PNACL_INLINE type __builtin_ia32_cmps##letter(type __a, type __b, int __predicate) \
    { \
        return __PNACL_X86_FIRST(type, count, __a, __builtin_ia32_cmpp##letter(__a, __b, __predicate)); \
    } \
    __PNACL_INLINE type __builtin_ia32_roundp##letter(type __a, int __mode) \
    { \
        switch (__mode & 7) { /* from 4 up it asks for the current mode */ \
        case 1: return __builtin_elementwise_floor(__a); \
        case 2: return __builtin_elementwise_ceil(__a); \
        case 3: return __builtin_elementwise_trunc(__a); \
        default: return __builtin_elementwise_roundeven(__a); \
        } \
    } \
    __PNACL_INLINE type __builtin_ia32_rounds##letter(type __a, type __b, int __mode) \
    { \
        return __PNACL_X86_FIRST(type, count, __a, __builtin_ia32_roundp##letter(__b, __mode)); \
    }

#define __PNACL_X86_BLEND_2(lane, mask) ((lane) + ((mask) >> (lane) & 1) * 2)
#define __PNACL_X86_BLEND_4(lane, mask) ((lane) + ((mask) >> (lane) & 1) * 4)
#define __PNACL_X86_BLEND_8(lane, mask) ((lane) + ((mask) >> (lane) & 1) * 8)
#define __builtin_ia32_blendpd(a, b, mask) __PNACL_SHUFFLE(a, b, 2, __PNACL_X86_BLEND_2, mask)
#define __builtin_ia32_blendps(a, b, mask) __PNACL_SHUFFLE(a, b, 4, __PNACL_X86_BLEND_4, mask)
#define __builtin_ia32_pblendw128(a, b, mask) __PNACL_SHUFFLE(a, b, 8, __PNACL_X86_BLEND_8, mask)

__PNACL_X86_FLOATS(s, 32, 4, __pf32x4, __ps32x4)
__PNACL_X86_FLOATS(d, 64, 2, __pf64x2, __ps64x2)
__PNACL_X86_FLAGS(comi, __pf32x4)
__PNACL_X86_FLAGS(ucomi, __pf32x4)
__PNACL_X86_FLAGS(comisd, __pf64x2)
__PNACL_X86_FLAGS(ucomisd, __pf64x2)

/* Processors approximate these, and differ. Ours are the same everywhere, and closer. */
__PNACL_X86_1(rcpps, __pf32x4, __pf32x4, 1.0f / __a)
__PNACL_X86_1(rsqrtps, __pf32x4, __pf32x4, 1.0f / __builtin_ia32_sqrtps(__a))
__PNACL_X86_1(rcpss, __pf32x4, __pf32x4, __PNACL_X86_FIRST(__pf32x4, 4, __a, __builtin_ia32_rcpps(__a)))
__PNACL_X86_1(rsqrtss, __pf32x4, __pf32x4, __PNACL_X86_FIRST(__pf32x4, 4, __a, __builtin_ia32_rsqrtps(__a)))

__PNACL_X86_1(cvtpd2ps, __pf32x4, __pf64x2,
              __builtin_shufflevector(__builtin_convertvector(__a, __pf32x2), (__pf32x2)0LL, 0, 1, 2, 3))

__PNACL_INLINE __pf32x4 __builtin_ia32_cvtsd2ss(__pf32x4 __a, __pf64x2 __b)
{
    __a[0] = (float)__b[0];
    return __a;
}

/* Clears each lane whose bit is clear. */
__PNACL_INLINE __pf32x4 __pnacl_x86_keep_floats(__pf32x4 __a, int __bits)
{
    const __ps32x4 __lanes = {1, 2, 4, 8};
    return (__pf32x4)((__ps32x4)__a & (__ps32x4)((__lanes & __bits) != 0));
}

__PNACL_INLINE __pf32x4 __builtin_ia32_dpps(__pf32x4 __a, __pf32x4 __b, int __mode)
{
    __pf32x4 __sums = __pnacl_x86_keep_floats(__a * __b, __mode >> 4);
    __sums += __builtin_shufflevector(__sums, __sums, 1, 0, 3, 2);
    __sums += __builtin_shufflevector(__sums, __sums, 2, 3, 0, 1);
    return __pnacl_x86_keep_floats(__sums, __mode);
}

__PNACL_INLINE __pf64x2 __builtin_ia32_dppd(__pf64x2 __a, __pf64x2 __b, int __mode)
{
    double __sum = (__mode & 16 ? __a[0] * __b[0] : 0.0) + (__mode & 32 ? __a[1] * __b[1] : 0.0);
    __pf64x2 __result = {__mode & 1 ? __sum : 0.0, __mode & 2 ? __sum : 0.0};
    return __result;
}

__PNACL_INLINE __pf32x4 __builtin_ia32_insertps128(__pf32x4 __a, __pf32x4 __b, int __mode)
{
    __a[__mode >> 4 & 3] = __b[__mode >> 6 & 3];
    return __pnacl_x86_keep_floats(__a, ~__mode);
}

/* Shuffles, and single lanes. */

#define __PNACL_X86_PICK(lane, order) ((order) >> 2 * ((lane) & 3) & 3)
#define __PNACL_X86_PICK_TWO(lane, order) (__PNACL_X86_PICK(lane, order) + (lane) / 2 * 4)
#define __PNACL_X86_PICK_LOW(lane, order) ((lane) < 4 ? __PNACL_X86_PICK(lane, order) : (lane))
#define __PNACL_X86_PICK_HIGH(lane, order) ((lane) < 4 ? (lane) : 4 + __PNACL_X86_PICK(lane, order))
#define __PNACL_X86_UP(lane, count) ((lane) < ((count) & 255) ? (lane) : 16 + (lane) - ((count) & 255))
#define __PNACL_X86_DOWN(lane, count) (((count) & 255) < 16 ? (lane) + ((count) & 255) : 16 + (lane))
#define __PNACL_X86_ZERO(type) ((type)__builtin_ia32_undef128())

__PNACL_INLINE __pf64x2 __builtin_ia32_undef128(void)
{
    __pf64x2 __zero = {0, 0};
    return __zero;
}

#define __builtin_ia32_shufps(a, b, order) __PNACL_SHUFFLE(a, b, 4, __PNACL_X86_PICK_TWO, order)
#define __builtin_ia32_shufpd(a, b, order) __builtin_shufflevector(a, b, (order) & 1, 2 + ((order) >> 1 & 1))
#define __builtin_ia32_pshufd(a, order) __PNACL_SHUFFLE(a, __PNACL_X86_ZERO(__ps32x4), 4, __PNACL_X86_PICK, order)
#define __builtin_ia32_pshuflw(a, order) __PNACL_SHUFFLE(a, __PNACL_X86_ZERO(__ps16x8), 8, __PNACL_X86_PICK_LOW, order)
#define __builtin_ia32_pshufhw(a, order) __PNACL_SHUFFLE(a, __PNACL_X86_ZERO(__ps16x8), 8, __PNACL_X86_PICK_HIGH, order)
#define __builtin_ia32_pslldqi128_byteshift(a, count) \
    __PNACL_SHUFFLE(__PNACL_X86_ZERO(__pc8x16), (__pc8x16)(a), 16, __PNACL_X86_UP, count)
#define __builtin_ia32_psrldqi128_byteshift(a, count) \
    __PNACL_SHUFFLE((__pc8x16)(a), __PNACL_X86_ZERO(__pc8x16), 16, __PNACL_X86_DOWN, count)
#define __builtin_ia32_palignr128(high, low, count) \
    __extension__({ \
        __pc8x16 __pnacl_row[] = {(low), (high), {0}, {0}}; \
        __PNACL_SHUFFLE(__pnacl_row[((count) & 255) < 32 ? ((count) & 255) / 16 : 2], \
                        __pnacl_row[((count) & 255) < 16 ? 1 : 2], 16, __PNACL_FROM, (count) & 15); \
    })

#define __PNACL_X86_LANE(suffix, type, lane, count) \
    __PNACL_X86_MIXED(vec_ext_##suffix, lane, type, int, __a[__b & ((count) - 1)]) \
    __PNACL_INLINE type __builtin_ia32_vec_set_##suffix(type __a, long long __value, int __lane) \
    { \
        __a[__lane & ((count) - 1)] = (lane)__value; \
        return __a; \
    }
__PNACL_X86_LANE(v16qi, __pc8x16, char, 16)
__PNACL_X86_LANE(v8hi, __ps16x8, short, 8)
__PNACL_X86_LANE(v4hi, __ps16x4, unsigned short, 4)
__PNACL_X86_LANE(v4si, __ps32x4, int, 4)
__PNACL_X86_LANE(v2di, __ps64x2, long long, 2)
__PNACL_X86_MIXED(vec_ext_v4sf, float, __pf32x4, int, __a[__b & 3])

/* Integers. A shift by the width or more moves all bits out. */

#define __PNACL_X86_SHIFT(name, operation, type, value) \
    __PNACL_OPERATION(type, operation, name, type, type) \
    __PNACL_X86_2(name##128, type, __pnacl_##operation##_##name(__a, __b)) \
    __PNACL_INLINE type __builtin_ia32_##name##i128(type __a, int __count) \
    { \
        const unsigned __b = (unsigned)__count; \
        const __pu32x4 __counts = {__b}; \
        return __builtin_constant_p(__b) ? (type)(value) : __builtin_ia32_##name##128(__a, (type)__counts); \
    }
#define __PNACL_X86_SHIFTS(letter, bits, type, natural) \
    __PNACL_X86_SHIFT(psll##letter, shl_all, type, __b < bits ? (natural)__a << (int)__b : __PNACL_X86_ZERO(natural)) \
    __PNACL_X86_SHIFT(psrl##letter, lshr_all, type, __b < bits ? (natural)__a >> (int)__b : __PNACL_X86_ZERO(natural)) \
    __PNACL_X86_SHIFT(psra##letter, ashr_all, type, __a >> (int)(__b < bits ? __b : bits - 1))
__PNACL_X86_SHIFTS(w, 16, __ps16x8, __pu16x8)
__PNACL_X86_SHIFTS(d, 32, __ps32x4, __pu32x4)
__PNACL_X86_SHIFTS(q, 64, __ps64x2, __pu64x2)

#define __PNACL_X86_HORIZONTAL(letter, type, natural, count) \
    __PNACL_X86_2(phadd##letter##128, type, (natural)__PNACL_EVENS(__a, __b, count) + (natural)__PNACL_ODDS(__a, __b, count)) \
    __PNACL_X86_2(phsub##letter##128, type, (natural)__PNACL_EVENS(__a, __b, count) - (natural)__PNACL_ODDS(__a, __b, count))
__PNACL_X86_HORIZONTAL(w, __ps16x8, __pu16x8, 8)
__PNACL_X86_HORIZONTAL(d, __ps32x4, __pu32x4, 4)
__PNACL_X86_2(phaddsw128, __ps16x8, __builtin_elementwise_add_sat(__PNACL_EVENS(__a, __b, 8), __PNACL_ODDS(__a, __b, 8)))
__PNACL_X86_2(phsubsw128, __ps16x8, __builtin_elementwise_sub_sat(__PNACL_EVENS(__a, __b, 8), __PNACL_ODDS(__a, __b, 8)))

/* Versions of clang disagree on whether these take signed or unsigned lanes. */
#define __builtin_ia32_pavgb128(a, b) __pnacl_average_u8((__pu8x16)(a), (__pu8x16)(b))
#define __builtin_ia32_pavgw128(a, b) __pnacl_average_u16((__pu16x8)(a), (__pu16x8)(b))
#define __builtin_ia32_pmulhuw128(a, b) __pnacl_mul_high_unsigned_u16((__pu16x8)(a), (__pu16x8)(b))
#define __builtin_ia32_psadbw128(a, b) ((__ps64x2)__pnacl_sum_differences_u8((__pu8x16)(a), (__pu8x16)(b)))
#define __builtin_ia32_pmaddubsw128(a, b) __pnacl_dot_bytes_u8((__pu8x16)(a), (__pu8x16)(b))
#define __builtin_ia32_pshufb128(a, b) __pnacl_look_up_wrapping_u8((__pu8x16)(a), (__pu8x16)(b))
#define __builtin_ia32_psignb128(a, b) __pnacl_apply_sign_s8((__ps8x16)(a), (__ps8x16)(b))
#define __builtin_ia32_pmovmskb128(a) __pnacl_sign_bits_s8((__ps8x16)(a))

#define __builtin_ia32_psignw128 __pnacl_apply_sign_s16
#define __builtin_ia32_psignd128 __pnacl_apply_sign_s32
#define __builtin_ia32_packsswb128 __pnacl_narrow_signed_s16
#define __builtin_ia32_packssdw128 __pnacl_narrow_signed_s32
#define __builtin_ia32_packuswb128 __pnacl_narrow_unsigned_s16
#define __builtin_ia32_packusdw128 __pnacl_narrow_unsigned_s32
#define __builtin_ia32_pmulhw128 __pnacl_mul_high_signed_s16
#define __builtin_ia32_pmulhrsw128 __pnacl_mul_q15_s16
#define __builtin_ia32_pmaddwd128 __pnacl_dot_words_s16
#define __builtin_ia32_crc32qi __pnacl_crc32c_8_u32
#define __builtin_ia32_crc32hi __pnacl_crc32c_16_u32
#define __builtin_ia32_crc32si __pnacl_crc32c_32_u32
#define __builtin_ia32_crc32di __pnacl_crc32c_64_u64

__PNACL_X86_MIXED(pmuludq128, __ps64x2, __ps32x4, __ps32x4, ((__pu64x2)__a & 0xffffffff) * ((__pu64x2)__b & 0xffffffff))
__PNACL_X86_MIXED(pmuldq128, __ps64x2, __ps32x4, __ps32x4,
                  ((__ps64x2)((__pu64x2)__a << 32) >> 32) * ((__ps64x2)((__pu64x2)__b << 32) >> 32))
__PNACL_X86_MIXED(ptestz128, int, __ps64x2, __ps64x2, !__pnacl_sign_bits_s32((__ps32x4)((__ps32x4)(__a & __b) != 0)))
__PNACL_X86_MIXED(ptestc128, int, __ps64x2, __ps64x2, __builtin_ia32_ptestz128(~__a, __b))
__PNACL_X86_MIXED(ptestnzc128, int, __ps64x2, __ps64x2,
                  !(__builtin_ia32_ptestz128(__a, __b) | __builtin_ia32_ptestc128(__a, __b)))

__PNACL_INLINE __pc8x16 __builtin_ia32_pblendvb128(__pc8x16 __a, __pc8x16 __b, __pc8x16 __mask)
{
    return __PNACL_SELECT(__pc8x16, (__ps8x16)__mask < 0, __b, __a);
}

/* With its lane number below it, the least value also comes first among equals. */
__PNACL_INLINE __ps16x8 __builtin_ia32_phminposuw128(__ps16x8 __a)
{
    const __pu32x8 __lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    unsigned __least = __builtin_reduce_min(__builtin_convertvector((__pu16x8)__a, __pu32x8) << 16 | __lanes);
    __pu32x4 __result = {__least >> 16 | __least << 16};
    return (__ps16x8)__result;
}

__PNACL_INLINE __pu16x8 __builtin_ia32_mpsadbw128(__pc8x16 __a, __pc8x16 __b, int __mode)
{
    const __pu16x8 __lanes = {0x8000, 0x8001, 0x8002, 0x8003, 0x8004, 0x8005, 0x8006, 0x8007};
    __pu16x8 __sums = {0};
    unsigned short __i;
    for (__i = 0; __i < 4; __i++) {
        __ps16x8 __row = (__ps16x8)__builtin_ia32_pshufb128(__a, __lanes + (unsigned short)((__mode & 4) + __i));
        short __byte = (unsigned char)__b[(__mode & 3) * 4 + __i];
        __sums += (__pu16x8)__builtin_elementwise_abs(__row - __byte);
    }
    return __sums;
}

/* Memory, and the processor's state. */

__PNACL_INLINE __pc8x16 __builtin_ia32_lddqu(const char *__from)
{
    __pc8x16 __value;
    __builtin_memcpy(&__value, __from, sizeof __value);
    return __value;
}

__PNACL_INLINE void __builtin_ia32_maskmovdqu(__pc8x16 __a, __pc8x16 __mask, char *__to)
{
    int __i;
    for (__i = 0; __i < 16; __i++)
        if (__mask[__i] & 0x80)
            __to[__i] = __a[__i];
}

__PNACL_INLINE void __builtin_ia32_movnti(int *__to, int __a) { __builtin_memcpy(__to, &__a, sizeof __a); }
__PNACL_INLINE void __builtin_ia32_movnti64(long long *__to, long long __a) { __builtin_memcpy(__to, &__a, sizeof __a); }
__PNACL_INLINE void _mm_sfence(void) { __sync_synchronize(); }
__PNACL_INLINE void _mm_lfence(void) { __sync_synchronize(); }
__PNACL_INLINE void _mm_mfence(void) { __sync_synchronize(); }

/* A program cannot tell whether these two were done, except by timing. */
#define __builtin_ia32_pause _mm_pause
__PNACL_INLINE void _mm_pause(void) {}
__PNACL_INLINE void _mm_clflush(const void *__address) { (void)__address; }

/* A pexe rounds to nearest, keeps denormals and has no exception flags. Programs ask for denormals
   to be flushed only for speed, but would compute wrongly if a rounding mode were ignored. */
__PNACL_INLINE unsigned _mm_getcsr(void) { return 0x1f80; }
__PNACL_INLINE void _mm_setcsr(unsigned __state)
{
    if (__state & 0x6000)
        __builtin_trap();
}

/* Only a kernel may use these, so they are never defined. */
void __builtin_ia32_monitor(const void *, unsigned, unsigned);
void __builtin_ia32_mwait(unsigned, unsigned);
/* clang-format on */

#include <pnacl_mmx.h>
#include <pnacl_sse_strings.h>
