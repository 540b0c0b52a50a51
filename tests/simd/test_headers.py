"""The options and the headers of intrinsics, as programs use them."""
import re

import pytest

from harness import compile_c, tool

SSE = ["SSE", "SSE2", "SSE3", "SSSE3", "SSE4_1", "SSE4_2", "POPCNT"]


@pytest.mark.parametrize("options, macros", [
    ("", []), ("-msse2", SSE[:2]), ("-mssse3 -msse2", SSE[:4]), ("-msse4.2", SSE), ("-msse4", SSE),
    ("-msse4.1 -mno-sse3", SSE[:2]), ("-msse2 -U__SSE__", ["SSE2"]), ("-mfpu=neon", ["ARM_NEON"]),
    ("-msimd128", ["wasm_simd128"]),
])
def test_options_define_macros(options, macros):
    text = tool("pnacl-cc", *options.split(), "-dM", "-E", "-x", "c", "-").expect_success().text
    assert set(re.findall(r"#define __(S+E\w*|POPCNT|ARM_NEON|wasm\w*)__ ", text)) == set(macros)
    assert "#define __SIZEOF_INT128__ 16" in text


def test_avx_is_refused_so_that_a_build_goes_without():
    result = tool("pnacl-cc", "-mavx2", "-c", "-x", "c", "-")
    assert result.status != 0 and "-mavx2" in result.stderr


@pytest.mark.parametrize("options", ["-x c -std=c89 -O0", "-x c++ -std=c++11 -O1"])
def test_all_headers_go_together_and_allow_stand_ins(run, options):
    source = """
        #define a @
        #include <x86intrin.h>
        #include <wasm_simd128.h>
        #include <arm_neon.h>
        static uint8_t vmaxvq_u8(uint8x16_t bytes) { return vgetq_lane_u8(bytes, 0); }
        int main(void) {
            __m128i words = _mm_alignr_epi8(_mm_set1_epi16(300), _mm_set1_epi16(7), 14);
            v128_t bytes = wasm_u8x16_narrow_i16x8((v128_t)words, (v128_t)words);
            uint8x16_t both = vextq_u8((uint8x16_t)bytes, (uint8x16_t)bytes, 8);
            return vmaxvq_u8(both) + (vaddlvq_u8(both) != 2 * (7 + 7 * 255));
        }\n"""
    tool("pnacl-cc", "-Wall", "-Wextra", "-pedantic", "-Werror", "-flax-vector-conversions=none",
         *options.split(), "-", "-o", "guest.pexe", stdin=source.encode()).expect_success()
    assert run("guest.pexe").status == 7


def test_the_cxx_library_takes_int128_and_keeps_its_layouts(run):
    source = """
        #include <cstdio>
        #include <filesystem>
        #include <format>
        #include <limits>
        static_assert(__SIZEOF_INT128__ == 16 && std::is_integral_v<__int128>);
        static_assert(sizeof(std::filesystem::file_time_type) == 8);
        static_assert(sizeof(std::basic_format_arg<std::format_context>) == 16);
        int main(int count, char **) {
            auto lowest = std::numeric_limits<__int128>::min() + count;
            std::make_unsigned_t<__int128> bits = lowest;
            puts(std::format("{} {:>33x} {}", lowest, bits, count).c_str());
        }\n"""
    tool("pnacl-c++", "-std=c++20", "-x", "c++", "-", "-o", "guest.pexe",
         stdin=source.encode()).expect_success()
    assert run("guest.pexe").text == f"{1 - 2 ** 127} {2 ** 127 + 1:>33x} 1\n"


def test_estimates_are_exact_and_a_rounding_mode_traps(run):
    result = run(compile_c("""
        #include <arm_neon.h>
        #include <stdio.h>
        #include <xmmintrin.h>
        volatile float sixteen = 16;
        int main(void) {
            __m128 x = _mm_set1_ps(sixteen);
            _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
            printf("%g %g %g %g %d\\n", _mm_rcp_ps(x)[1], _mm_rsqrt_ss(x)[0], vrecpeq_f32(x)[2],
                   vrsqrteq_f32(x)[3], _MM_GET_FLUSH_ZERO_MODE());
            fflush(stdout);
            _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
        }"""))
    assert result.text == "0.0625 0.25 0.0625 0.25 0\n" and "trap: abort" in result.stderr
