/* Part of pnacl_sse.h: SSE4.2's comparisons of strings.

   Each compares a pattern with a text, and finds a bit for each character of the text. The mode
   says whether characters have 8 or 16 bits, what to look for, and whether to invert the bits. It
   is a constant, so most of this code folds away, and the loops too if the pattern is constant. */
#pragma once

enum {
    __PNACL_WORDS = 1,
    __PNACL_SIGNED = 2,
    __PNACL_SEARCH = 12,
    __PNACL_ANY_OF = 0,
    __PNACL_RANGES = 4,
    __PNACL_EQUAL_EACH = 8,
    __PNACL_INVERTED = 16,
    __PNACL_INVERTED_IN_TEXT = 32,
    __PNACL_LAST_OR_UNITS = 64
};

struct __pnacl_strings {
    __pc8x16 __pattern, __text;
    int __pattern_length, __text_length, __mode;
};

__PNACL_INLINE int __pnacl_capacity(int __mode)
{
    return __mode & __PNACL_WORDS ? 8 : 16;
}

__PNACL_INLINE int __pnacl_low_bits(int __count)
{
    return (1 << __count) - 1;
}

__PNACL_INLINE __pc8x16 __pnacl_repeat(__pc8x16 __string, int __index, int __mode)
{
    return __mode & __PNACL_WORDS
               ? (__pc8x16)(__PNACL_X86_ZERO(__ps16x8) + ((__ps16x8)__string)[__index])
               : __PNACL_X86_ZERO(__pc8x16) + __string[__index];
}

__PNACL_INLINE __pc8x16 __pnacl_equal(__pc8x16 __a, __pc8x16 __b, int __mode)
{
    return __mode & __PNACL_WORDS ? (__pc8x16)((__ps16x8)__a == (__ps16x8)__b)
                                  : (__pc8x16)(__a == __b);
}

__PNACL_INLINE __pc8x16 __pnacl_at_most(__pc8x16 __a, __pc8x16 __b, int __mode)
{
    switch (__mode & (__PNACL_WORDS | __PNACL_SIGNED)) {
    case 0: return (__pc8x16)((__pu8x16)__a <= (__pu8x16)__b);
    case __PNACL_WORDS: return (__pc8x16)((__pu16x8)__a <= (__pu16x8)__b);
    case __PNACL_SIGNED: return (__pc8x16)((__ps8x16)__a <= (__ps8x16)__b);
    default: return (__pc8x16)((__ps16x8)__a <= (__ps16x8)__b);
    }
}

__PNACL_INLINE int __pnacl_bits_of(__pc8x16 __mask, int __mode)
{
    return __mode & __PNACL_WORDS ? __pnacl_sign_bits_s16((__ps16x8)__mask)
                                  : __pnacl_sign_bits_s8((__ps8x16)__mask);
}

__PNACL_INLINE int __pnacl_search(struct __pnacl_strings __s)
{
    const int __mode = __s.__mode, __all = __pnacl_low_bits(__pnacl_capacity(__mode));
    const int __in_pattern = __pnacl_low_bits(__s.__pattern_length);
    const int __in_text = __pnacl_low_bits(__s.__text_length);
    __pc8x16 __found = {0};
    int __i, __bits = __all;
    switch (__mode & __PNACL_SEARCH) {
    case __PNACL_ANY_OF:
        for (__i = 0; __i < __s.__pattern_length; __i++)
            __found |=
                __pnacl_equal(__s.__text, __pnacl_repeat(__s.__pattern, __i, __mode), __mode);
        return __pnacl_bits_of(__found, __mode) & __in_text;
    case __PNACL_RANGES:
        for (__i = 0; __i + 1 < __s.__pattern_length; __i += 2)
            __found |=
                __pnacl_at_most(__pnacl_repeat(__s.__pattern, __i, __mode), __s.__text, __mode) &
                __pnacl_at_most(__s.__text, __pnacl_repeat(__s.__pattern, __i + 1, __mode), __mode);
        return __pnacl_bits_of(__found, __mode) & __in_text;
    case __PNACL_EQUAL_EACH:
        __bits = __pnacl_bits_of(__pnacl_equal(__s.__pattern, __s.__text, __mode), __mode);
        return (__bits & __in_pattern & __in_text) | (__all & ~__in_pattern & ~__in_text);
    default: /* where the pattern starts; it may run on past the end of the vector */
        for (__i = 0; __i < __s.__pattern_length; __i++) {
            __found = __pnacl_equal(__s.__text, __pnacl_repeat(__s.__pattern, __i, __mode), __mode);
            __bits &= ((__pnacl_bits_of(__found, __mode) & __in_text) | ~__all) >> __i;
        }
        return __bits;
    }
}

__PNACL_INLINE int __pnacl_matches(struct __pnacl_strings __s)
{
    int __inverted =
        __s.__mode & __PNACL_INVERTED_IN_TEXT ? __s.__text_length : __pnacl_capacity(__s.__mode);
    return __pnacl_search(__s) ^ (__s.__mode & __PNACL_INVERTED ? __pnacl_low_bits(__inverted) : 0);
}

__PNACL_INLINE int __pnacl_match_index(struct __pnacl_strings __s)
{
    unsigned __bits = (unsigned)__pnacl_matches(__s);
    if (!__bits)
        return __pnacl_capacity(__s.__mode);
    return __s.__mode & __PNACL_LAST_OR_UNITS ? 31 - __builtin_clz(__bits) : __builtin_ctz(__bits);
}

__PNACL_INLINE __pc8x16 __pnacl_match_mask(struct __pnacl_strings __s)
{
    const __pu16x8 __word_bits = {1, 2, 4, 8, 16, 32, 64, 128};
    const __pu8x16 __byte_bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    __pu16x8 __bits = {(unsigned short)__pnacl_matches(__s)};
    __pu8x16 __bytes = __builtin_shufflevector((__pu8x16)__bits, (__pu8x16)__bits, 0, 0, 0, 0, 0, 0,
                                               0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    if (!(__s.__mode & __PNACL_LAST_OR_UNITS))
        return (__pc8x16)__bits;
    return __s.__mode & __PNACL_WORDS ? (__pc8x16)((__word_bits & __bits[0]) != 0)
                                      : (__pc8x16)((__byte_bits & __bytes) != 0);
}

__PNACL_INLINE int __pnacl_given_length(int __length, int __mode)
{
    const int __most = __pnacl_capacity(__mode);
    return __length <= -__most || __length >= __most ? __most : __builtin_abs(__length);
}

__PNACL_INLINE int __pnacl_length_to_zero(__pc8x16 __string, int __mode)
{
    int __zeros =
        __pnacl_bits_of(__pnacl_equal(__string, __PNACL_X86_ZERO(__pc8x16), __mode), __mode);
    return __builtin_ctz((unsigned)(__zeros | 1 << __pnacl_capacity(__mode)));
}

/* clang-format off */
#define __PNACL_X86_STRINGS(suffix, result, value) \
    __PNACL_INLINE result __builtin_ia32_pcmpestr##suffix##128(__pc8x16 __a, int __a_length, __pc8x16 __b, int __b_length, int __mode) \
    { \
        struct __pnacl_strings __s = {__a, __b, __pnacl_given_length(__a_length, __mode), \
                                      __pnacl_given_length(__b_length, __mode), __mode}; \
        return value; \
    } \
    __PNACL_INLINE result __builtin_ia32_pcmpistr##suffix##128(__pc8x16 __a, __pc8x16 __b, int __mode) \
    { \
        return __builtin_ia32_pcmpestr##suffix##128(__a, __pnacl_length_to_zero(__a, __mode), \
                                                    __b, __pnacl_length_to_zero(__b, __mode), __mode); \
    }
__PNACL_X86_STRINGS(m, __pc8x16, __pnacl_match_mask(__s))
__PNACL_X86_STRINGS(i, int, __pnacl_match_index(__s))
__PNACL_X86_STRINGS(ia, int, !__pnacl_matches(__s) && __s.__text_length == __pnacl_capacity(__mode))
__PNACL_X86_STRINGS(ic, int, __pnacl_matches(__s) != 0)
__PNACL_X86_STRINGS(io, int, __pnacl_matches(__s) & 1)
__PNACL_X86_STRINGS(is, int, __s.__pattern_length < __pnacl_capacity(__mode))
__PNACL_X86_STRINGS(iz, int, __s.__text_length < __pnacl_capacity(__mode))
/* clang-format on */
