"""The intrinsics that matter must reach the processor as the one instruction."""
import re
from functools import cache

import pytest

from harness import compile_c
from translator.image_code import disassemble, translate

PRELUDE = """
    #include <arm_neon.h>
    #include <immintrin.h>
    #include <math.h>
    #include <wasm_simd128.h>
    typedef __m128i v;
    typedef unsigned long long u64;
"""
# The type of a, b and the result; an expression; and all that it may be on x86-64 and on AArch64,
# apart from moves. None stands for several instructions.
CASES = [
    ("v", "_mm_add_epi64(a, b)", "paddq", "add"),
    ("v", "_mm_srli_epi64(a, 26)", "psrlq", "ushr"),
    ("v", "_mm_mul_epu32(a, b)", "pmuludq", None),
    ("v", "_mm_shuffle_epi32(a, 0xb1)", "pshufd|shufps", "rev64"),
    ("v", "_mm_unpackhi_epi8(a, b)", "punpckhbw", "zip2"),
    ("v", "_mm_alignr_epi8(a, b, 5)", "palignr", "ext"),
    ("v", "_mm_shuffle_epi8(a, b)", "pshufb", "and tbl"),
    # BLAKE2's rotations, which LLVM would spread over the operands of the xor.
    ("v", "_mm_shuffle_epi32(a ^ _mm_alignr_epi8(a, b, 8), 0xb1)",
     "palignr (pxor|xorps) (pshufd|shufps)", "ext eor rev64"),
    ("v", "_mm_shuffle_epi8(a ^ _mm_shuffle_epi32(b, 0xb1), "
     "_mm_set_epi64x(0x09080f0e0d0c0b0a, 0x0100070605040302))",
     "(pshufd|shufps) (pxor|xorps) pshufb", None),
    ("v", "_mm_adds_epi16(a, b)", "paddsw", "sqadd"),
    ("v", "_mm_subs_epu8(a, b)", "psubusb", "uqsub"),
    ("v", "_mm_packus_epi16(a, b)", "packuswb", "sqxtun sqxtun2"),
    ("v", "_mm_mulhi_epi16(a, b)", "pmulhw", None),
    ("v", "_mm_madd_epi16(a, b)", "pmaddwd", None),
    ("v", "_mm_maddubs_epi16(a, b)", "pmaddubsw", None),
    ("v", "_mm_sad_epu8(a, b)", "psadbw", "uabd uaddlp uaddlp uaddlp"),
    ("v", "_mm_avg_epu8(a, b)", "pavgb", "urhadd"),
    ("v", "_mm_sll_epi32(a, b)", "pslld", None),
    ("v", "_mm_cvtepu8_epi16(a)", "pmovzxbw", "ushll"),
    ("v", "_mm_cvtps_epi32((__m128)a)", "cvtps2dq", None),
    ("v", "_mm_cvtsi32_si128(_mm_movemask_epi8(a))", "pmovmskb", None),
    ("__m128", "_mm_min_ps(a, b)", "minps", None),
    ("__m128d", "_mm_mul_pd(a, b)", "mulpd", "fmul"),
    ("v128_t", "wasm_i8x16_swizzle(a, b)", "paddusb pshufb", "tbl"),
    ("v128_t", "wasm_f64x2_floor(a)", "roundpd", "frintm"),
    ("int16x8_t", "vqrdmulhq_s16(a, b)", "pmulhrsw pcmpeqw pxor", "sqrdmulh"),
    ("uint16x8_t", "vmull_u8(vget_low_u8((uint8x16_t)a), vget_low_u8((uint8x16_t)b))",
     "pmovzxbw pmovzxbw pmullw", "umull"),
    ("char *", "__builtin_prefetch(a + 64), b", "prefetcht0", "prfm"),
    ("unsigned", "_mm_crc32_u32(a, b)", "crc32", "crc32cw"),
    ("u64", "_mm_crc32_u64(a, b)", "crc32", "crc32cx"),
    ("u64", "(__uint128_t)a * b >> 64", "mulx", "umulh"),
    ("u64", "(__int128)(long long)a * (long long)b >> 64", "imul", "smulh"),
    ("u64", "((__uint128_t)a * b + ((__uint128_t)b << 64 | a)) >> 51", "mulx add adc shld",
     "(mul umulh|umulh mul) adds adc extr"),
    ("double", "floor(a)", "roundsd", "frintm"),
    ("double", "ceil(a)", "roundsd", "frintp"),
    ("float", "truncf(a)", "roundss", "frintz"),
    ("float", "rintf(a)", "roundss", "frintn"),
    ("double", "fma(a, b, a)", "fmadd...sd", "fmadd"),
]


@cache
def pexe():
    return compile_c(PRELUDE + "".join(
        f"{type_} case{number}({type_} a, {type_} b) {{ return {expression}; }}\n"
        f"void *volatile keep{number} = case{number};\n"
        for number, (type_, expression, _, _) in enumerate(CASES)) +
        f"int main(void) {{ return {'+'.join(f'!keep{n}' for n in range(len(CASES)))}; }}", "-g")


@pytest.mark.parametrize("arch, cpu", [("x86-64", "haswell"), ("aarch64", "neoverse-n1")])
def test_instructions(arch, cpu):
    code = disassemble(translate(pexe(), "-arch", arch, f"-mcpu={cpu}"), arch)
    wrong = []
    for number, (_, expression, on_x86, on_arm) in enumerate(CASES):
        mnemonics = [line.split()[0].removeprefix("v") for line in code[f"case{number}"]]
        found = " ".join(word for word in mnemonics if not re.match("mov|ret|p?broadcast", word))
        expected = on_x86 if arch == "x86-64" else on_arm
        if expected and not re.fullmatch(expected, found):
            wrong.append(f"{expression}: {found}")
    assert not wrong, "\n".join(wrong)


def test_x86_32_has_the_instructions_of_sse2():
    code = disassemble(translate(pexe(), "-arch", "x86-32"), "x86-32")
    mnemonics = {line.split()[0] for body in code.values() for line in body}
    assert mnemonics >= {"paddq", "pmuludq", "packuswb", "pmaddwd", "psadbw", "cvtps2dq"}
