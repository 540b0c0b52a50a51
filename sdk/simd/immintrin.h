/* Everything up to SSE4.2, and the scalar intrinsics that come with it. There is no AVX. */
#pragma once

#include <nmmintrin.h>

/* clang-format off */
#define __PNACL_X86_WORDS(bits, type, wide, ell) \
    __PNACL_INLINE unsigned char _addcarry_u##bits(unsigned char __carry, type __a, type __b, type *__sum) \
    { \
        type __out; \
        *__sum = __builtin_addc##ell(__a, __b, __carry != 0, &__out); \
        return (unsigned char)__out; \
    } \
    __PNACL_INLINE unsigned char _subborrow_u##bits(unsigned char __borrow, type __a, type __b, type *__rest) \
    { \
        type __out; \
        *__rest = __builtin_subc##ell(__a, __b, __borrow != 0, &__out); \
        return (unsigned char)__out; \
    } \
    __PNACL_INLINE type _mulx_u##bits(type __a, type __b, type *__high) \
    { \
        wide __product = (wide)__a * __b; \
        *__high = (type)(__product >> bits); \
        return (type)__product; \
    } \
    __PNACL_INLINE type _lzcnt_u##bits(type __a) { return (type)__builtin_clzg(__a, bits); } \
    __PNACL_INLINE type _tzcnt_u##bits(type __a) { return (type)__builtin_ctzg(__a, bits); } \
    __PNACL_INLINE type _blsr_u##bits(type __a) { return __a & (__a - 1); } \
    __PNACL_INLINE int _popcnt##bits(type __a) { return __builtin_popcountg(__a); }
__PNACL_X86_WORDS(32, unsigned, unsigned long long, )
__PNACL_X86_WORDS(64, unsigned long long, __uint128_t, ll)

#define _bit_scan_forward(a) __builtin_ctz((unsigned)(a))
#define _bit_scan_reverse(a) (31 - __builtin_clz((unsigned)(a)))
#define _bswap(a) ((int)__builtin_bswap32((unsigned)(a)))
#define _bswap64(a) ((long long)__builtin_bswap64((unsigned long long)(a)))
#define _rotl(a, count) __builtin_rotateleft32(a, (unsigned)(count))
#define _rotr(a, count) __builtin_rotateright32(a, (unsigned)(count))
/* clang-format on */
