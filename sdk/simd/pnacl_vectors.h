/* What the headers for SSE, NEON and WebAssembly share: vector types, and the reserved operations
   that C has no operator for. pexe/operations/table.c defines those. Programs may be C89. */
#pragma once

/* clang-format off */
#define __PNACL_INLINE static __inline__ __attribute__((__always_inline__, __nodebug__, __unused__))
#define __PNACL_VECTOR(lane, count, name) \
    typedef lane name __attribute__((__vector_size__(sizeof(lane) * (count))));
#define __PNACL_VECTORS(lane, name, half, whole, twice) \
    __PNACL_VECTOR(lane, half, name##x##half) \
    __PNACL_VECTOR(lane, whole, name##x##whole) \
    __PNACL_VECTOR(lane, twice, name##x##twice)

__PNACL_VECTORS(char, __pc8, 8, 16, 32)
__PNACL_VECTORS(signed char, __ps8, 8, 16, 32)
__PNACL_VECTORS(unsigned char, __pu8, 8, 16, 32)
__PNACL_VECTORS(short, __ps16, 4, 8, 16)
__PNACL_VECTORS(unsigned short, __pu16, 4, 8, 16)
__PNACL_VECTORS(int, __ps32, 2, 4, 8)
__PNACL_VECTORS(unsigned, __pu32, 2, 4, 8)
__PNACL_VECTORS(long long, __ps64, 1, 2, 4)
__PNACL_VECTORS(unsigned long long, __pu64, 1, 2, 4)
__PNACL_VECTORS(float, __pf32, 2, 4, 8)
__PNACL_VECTORS(double, __pf64, 1, 2, 4)

/* The link reads the operation's name from the symbol, and its shapes from the call. */
#define __PNACL_OPERATION(result, name, suffix, ...) \
    result __pnacl_##name##_##suffix(__VA_ARGS__) __asm__("llvm.pnacl." #name "." #suffix) \
        __attribute__((__const__, __nothrow__));
#define __PNACL_BINARY(result, name, suffix, type) __PNACL_OPERATION(result, name, suffix, type, type)

__PNACL_BINARY(__pu8x16, average, u8, __pu8x16)
__PNACL_BINARY(__pu16x8, average, u16, __pu16x8)
__PNACL_BINARY(__ps8x16, narrow_signed, s16, __ps16x8)
__PNACL_BINARY(__ps16x8, narrow_signed, s32, __ps32x4)
__PNACL_BINARY(__pu8x16, narrow_unsigned, s16, __ps16x8)
__PNACL_BINARY(__pu16x8, narrow_unsigned, s32, __ps32x4)
__PNACL_BINARY(__ps16x8, mul_high_signed, s16, __ps16x8)
__PNACL_BINARY(__pu16x8, mul_high_unsigned, u16, __pu16x8)
__PNACL_BINARY(__ps16x8, mul_q15, s16, __ps16x8)
__PNACL_BINARY(__ps16x8, mul_q15_saturated, s16, __ps16x8)
__PNACL_BINARY(__ps32x4, dot_words, s16, __ps16x8)
__PNACL_BINARY(__ps16x8, dot_bytes, u8, __pu8x16)
__PNACL_BINARY(__pu64x2, sum_differences, u8, __pu8x16)
__PNACL_BINARY(__ps8x16, apply_sign, s8, __ps8x16)
__PNACL_BINARY(__ps16x8, apply_sign, s16, __ps16x8)
__PNACL_BINARY(__ps32x4, apply_sign, s32, __ps32x4)
__PNACL_BINARY(__pu8x16, look_up, u8, __pu8x16)
__PNACL_BINARY(__pu8x16, look_up_wrapping, u8, __pu8x16)
__PNACL_BINARY(__pf32x4, minimum, f32x4, __pf32x4)
__PNACL_BINARY(__pf64x2, minimum, f64x2, __pf64x2)
__PNACL_BINARY(__pf32x4, maximum, f32x4, __pf32x4)
__PNACL_BINARY(__pf64x2, maximum, f64x2, __pf64x2)
__PNACL_BINARY(unsigned, crc32c_8, u32, unsigned)
__PNACL_BINARY(unsigned, crc32c_16, u32, unsigned)
__PNACL_BINARY(unsigned, crc32c_32, u32, unsigned)
__PNACL_BINARY(unsigned long long, crc32c_64, u64, unsigned long long)

__PNACL_OPERATION(__pu8x16, count_ones, u8, __pu8x16)
__PNACL_OPERATION(int, sign_bits, s8, __ps8x16)
__PNACL_OPERATION(int, sign_bits, s16, __ps16x8)
__PNACL_OPERATION(int, sign_bits, s32, __ps32x4)
__PNACL_OPERATION(int, sign_bits, s64, __ps64x2)
__PNACL_OPERATION(__ps32x4, fptosi, f32, __pf32x4)
__PNACL_OPERATION(__pu32x4, fptoui, f32, __pf32x4)
__PNACL_OPERATION(__ps32x2, fptosi, f64_s32, __pf64x2)
__PNACL_OPERATION(__pu32x2, fptoui, f64_u32, __pf64x2)

#define __PNACL_CONVERSIONS(name, suffix, type) \
    __PNACL_OPERATION(__ps32x4, name, suffix, type) \
    __PNACL_OPERATION(int, name, suffix##_s32, type) \
    __PNACL_OPERATION(long long, name, suffix##_s64, type)
__PNACL_CONVERSIONS(convert_nearest, f32, __pf32x4)
__PNACL_CONVERSIONS(convert_nearest, f64, __pf64x2)
__PNACL_CONVERSIONS(convert_truncated, f32, __pf32x4)
__PNACL_CONVERSIONS(convert_truncated, f64, __pf64x2)

/* The bits of `yes` where the mask has ones, and those of `no` elsewhere. */
#define __PNACL_SELECT(type, mask, yes, no) \
    ((type)(((mask) & (__typeof__(mask))(yes)) | (~(mask) & (__typeof__(mask))(no))))

/* Lists of lane numbers for __builtin_shufflevector: f(0, x), f(1, x) and so on. */
#define __PNACL_LANES_1(f, x) f(0, x)
#define __PNACL_LANES_2(f, x) f(0, x), f(1, x)
#define __PNACL_LANES_4(f, x) __PNACL_LANES_2(f, x), f(2, x), f(3, x)
#define __PNACL_LANES_8(f, x) __PNACL_LANES_4(f, x), f(4, x), f(5, x), f(6, x), f(7, x)
#define __PNACL_LANES_16(f, x) \
    __PNACL_LANES_8(f, x), f(8, x), f(9, x), f(10, x), f(11, x), f(12, x), f(13, x), f(14, x), f(15, x)
#define __PNACL_SHUFFLE(a, b, count, f, x) __builtin_shufflevector(a, b, __PNACL_LANES_##count(f, x))
#define __PNACL_FROM(lane, start) ((start) + (lane))
#define __PNACL_EVERY_OTHER(lane, start) ((start) + 2 * (lane))
#define __PNACL_ZIP(lane, count) ((lane) / 2 + (lane) % 2 * (count))
#define __PNACL_ZIP_HIGH(lane, count) (__PNACL_ZIP(lane, count) + (count) / 2)
#define __PNACL_EVENS(a, b, count) __PNACL_SHUFFLE(a, b, count, __PNACL_EVERY_OTHER, 0)
#define __PNACL_ODDS(a, b, count) __PNACL_SHUFFLE(a, b, count, __PNACL_EVERY_OTHER, 1)
/* clang-format on */
