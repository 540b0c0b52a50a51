/* Part of pnacl_sse.h: the built-in functions on 64-bit vectors. Newer versions of clang need none.
 */
#pragma once

/* clang-format off */
#if __clang_major__ < 20

/* Most are the 128-bit instruction, on both operands side by side or on each twice. */
#define __PNACL_MMX_JOIN(type, low, high) ((type)__builtin_shufflevector((__ps64x1)(low), (__ps64x1)(high), 0, 1))
#define __PNACL_MMX_LOW(value) __builtin_shufflevector((__ps64x2)(value), __PNACL_X86_ZERO(__ps64x2), 0)
#define __PNACL_MMX(name, type, value) __PNACL_X86_MIXED(name, __ps64x1, type, type, value)
#define __PNACL_MMX_EACH(name, type, wide) \
    __PNACL_MMX(name, type, __PNACL_MMX_LOW(__builtin_ia32_##name##128(__PNACL_MMX_JOIN(wide, __a, __a), \
                                                                       __PNACL_MMX_JOIN(wide, __b, __b))))
#define __PNACL_MMX_ACROSS(name, type, wide) \
    __PNACL_MMX(name, type, __PNACL_MMX_LOW(__builtin_ia32_##name##128(__PNACL_MMX_JOIN(wide, __a, __b), \
                                                                       __PNACL_X86_ZERO(wide))))
#define __PNACL_MMX_SHIFT(name, type, wide) \
    __PNACL_X86_MIXED(name, __ps64x1, type, __ps64x1, \
        __PNACL_MMX_LOW(__builtin_ia32_##name##128(__PNACL_MMX_JOIN(wide, __a, __a), __PNACL_MMX_JOIN(wide, __b, __b)))) \
    __PNACL_X86_MIXED(name##i, __ps64x1, type, int, \
        __PNACL_MMX_LOW(__builtin_ia32_##name##i128(__PNACL_MMX_JOIN(wide, __a, __a), __b)))

#define __PNACL_MMX_LANES(letter, pair, bits, count, type, wide) \
    __PNACL_MMX(padd##letter, type, (__pu##bits##x##count)__a + (__pu##bits##x##count)__b) \
    __PNACL_MMX(psub##letter, type, (__pu##bits##x##count)__a - (__pu##bits##x##count)__b) \
    __PNACL_MMX(padds##letter, type, __builtin_elementwise_add_sat((__ps##bits##x##count)__a, (__ps##bits##x##count)__b)) \
    __PNACL_MMX(psubs##letter, type, __builtin_elementwise_sub_sat((__ps##bits##x##count)__a, (__ps##bits##x##count)__b)) \
    __PNACL_MMX(paddus##letter, type, __builtin_elementwise_add_sat((__pu##bits##x##count)__a, (__pu##bits##x##count)__b)) \
    __PNACL_MMX(psubus##letter, type, __builtin_elementwise_sub_sat((__pu##bits##x##count)__a, (__pu##bits##x##count)__b)) \
    __PNACL_MMX(pcmpeq##letter, type, __a == __b) \
    __PNACL_MMX(pcmpgt##letter, type, (__ps##bits##x##count)__a > (__ps##bits##x##count)__b) \
    __PNACL_MMX(punpckl##pair, type, __PNACL_SHUFFLE(__a, __b, count, __PNACL_ZIP, count)) \
    __PNACL_MMX(punpckh##pair, type, __PNACL_SHUFFLE(__a, __b, count, __PNACL_ZIP_HIGH, count)) \
    __PNACL_X86_1(pabs##letter, __ps64x1, type, __builtin_elementwise_abs((__ps##bits##x##count)__a)) \
    __PNACL_MMX_EACH(psign##letter, type, wide)
__PNACL_MMX_LANES(b, bw, 8, 8, __pc8x8, __pc8x16)
__PNACL_MMX_LANES(w, wd, 16, 4, __ps16x4, __ps16x8)
__PNACL_MMX_LANES(d, dq, 32, 2, __ps32x2, __ps32x4)

__PNACL_MMX(paddq, __ps64x1, (__pu64x1)__a + (__pu64x1)__b)
__PNACL_MMX(psubq, __ps64x1, (__pu64x1)__a - (__pu64x1)__b)
__PNACL_MMX(pand, __ps64x1, __a & __b)
__PNACL_MMX(pandn, __ps64x1, ~__a & __b)
__PNACL_MMX(por, __ps64x1, __a | __b)
__PNACL_MMX(pxor, __ps64x1, __a ^ __b)
__PNACL_MMX(pmullw, __ps16x4, (__pu16x4)__a * (__pu16x4)__b)
__PNACL_MMX(pmaxsw, __ps16x4, __builtin_elementwise_max(__a, __b))
__PNACL_MMX(pminsw, __ps16x4, __builtin_elementwise_min(__a, __b))
__PNACL_MMX(pmaxub, __pc8x8, __builtin_elementwise_max((__pu8x8)__a, (__pu8x8)__b))
__PNACL_MMX(pminub, __pc8x8, __builtin_elementwise_min((__pu8x8)__a, (__pu8x8)__b))
__PNACL_MMX_EACH(pavgb, __pc8x8, __pc8x16)
__PNACL_MMX_EACH(psadbw, __pc8x8, __pc8x16)
__PNACL_MMX_EACH(pshufb, __pc8x8, __pc8x16)
__PNACL_MMX_EACH(pmaddubsw, __pc8x8, __pc8x16)
__PNACL_MMX_EACH(pavgw, __ps16x4, __ps16x8)
__PNACL_MMX_EACH(pmaddwd, __ps16x4, __ps16x8)
__PNACL_MMX_EACH(pmulhw, __ps16x4, __ps16x8)
__PNACL_MMX_EACH(pmulhuw, __ps16x4, __ps16x8)
__PNACL_MMX_EACH(pmulhrsw, __ps16x4, __ps16x8)
__PNACL_MMX_EACH(pmuludq, __ps32x2, __ps32x4)
__PNACL_MMX_ACROSS(packsswb, __ps16x4, __ps16x8)
__PNACL_MMX_ACROSS(packuswb, __ps16x4, __ps16x8)
__PNACL_MMX_ACROSS(packssdw, __ps32x2, __ps32x4)
__PNACL_MMX_ACROSS(phaddw, __ps16x4, __ps16x8)
__PNACL_MMX_ACROSS(phsubw, __ps16x4, __ps16x8)
__PNACL_MMX_ACROSS(phaddsw, __ps16x4, __ps16x8)
__PNACL_MMX_ACROSS(phsubsw, __ps16x4, __ps16x8)
__PNACL_MMX_ACROSS(phaddd, __ps32x2, __ps32x4)
__PNACL_MMX_ACROSS(phsubd, __ps32x2, __ps32x4)
__PNACL_MMX_SHIFT(psllw, __ps16x4, __ps16x8)
__PNACL_MMX_SHIFT(psrlw, __ps16x4, __ps16x8)
__PNACL_MMX_SHIFT(psraw, __ps16x4, __ps16x8)
__PNACL_MMX_SHIFT(pslld, __ps32x2, __ps32x4)
__PNACL_MMX_SHIFT(psrld, __ps32x2, __ps32x4)
__PNACL_MMX_SHIFT(psrad, __ps32x2, __ps32x4)
__PNACL_MMX_SHIFT(psllq, __ps64x1, __ps64x2)
__PNACL_MMX_SHIFT(psrlq, __ps64x1, __ps64x2)

__PNACL_X86_1(pmovmskb, int, __pc8x8, __builtin_ia32_pmovmskb128(__PNACL_MMX_JOIN(__pc8x16, __a, 0LL)))
__PNACL_X86_1(cvtps2pi, __ps64x1, __pf32x4, __PNACL_MMX_LOW(__builtin_ia32_cvtps2dq(__a)))
__PNACL_X86_1(cvttps2pi, __ps64x1, __pf32x4, __PNACL_MMX_LOW(__builtin_ia32_cvttps2dq(__a)))
__PNACL_X86_1(cvtpd2pi, __ps64x1, __pf64x2, __PNACL_MMX_LOW(__builtin_ia32_cvtpd2dq(__a)))
__PNACL_X86_1(cvttpd2pi, __ps64x1, __pf64x2, __PNACL_MMX_LOW(__builtin_ia32_cvttpd2dq(__a)))
__PNACL_X86_1(cvtpi2pd, __pf64x2, __ps32x2, __builtin_convertvector(__a, __pf64x2))
__PNACL_X86_MIXED(cvtpi2ps, __pf32x4, __pf32x4, __ps32x2,
    __builtin_ia32_blendps(__a, __builtin_convertvector(__PNACL_MMX_JOIN(__ps32x4, __b, __b), __pf32x4), 3))

__PNACL_X86_LANE(v2si, __ps32x2, int, 2)

#define __builtin_ia32_vec_init_v8qi(...) (__extension__(__pc8x8){__VA_ARGS__})
#define __builtin_ia32_vec_init_v4hi(...) (__extension__(__ps16x4){__VA_ARGS__})
#define __builtin_ia32_vec_init_v2si(...) (__extension__(__ps32x2){__VA_ARGS__})
#define __builtin_ia32_pshufw(a, order) __PNACL_SHUFFLE(a, (__ps16x4)0LL, 4, __PNACL_X86_PICK, order)
#define __builtin_ia32_palignr(high, low, count) \
    __PNACL_MMX_LOW(__builtin_ia32_psrldqi128_byteshift(__PNACL_MMX_JOIN(__pc8x16, low, high), count))
#define __builtin_ia32_maskmovq(a, mask, to) \
    __builtin_ia32_maskmovdqu(__PNACL_MMX_JOIN(__pc8x16, a, 0LL), __PNACL_MMX_JOIN(__pc8x16, mask, 0LL), to)
#define __builtin_ia32_movntq(to, a) (*(to) = (a))
#endif

#define __builtin_ia32_emms() ((void)0)
/* clang-format on */
