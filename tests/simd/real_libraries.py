"""Other people's code with intrinsics. `make test-simd-libraries` runs this."""
import random
import re
from pathlib import Path

import pytest

from harness import BUILD, CLANG, execute, tool
from sdk.debian_programs import build

SOURCES = Path(__file__).parent / "libraries"
# The folders and files of /usr/include that the programs may use.
HEADERS = ["cglm", "eigen3/Eigen", "rapidjson", "simde", "stb", "xxhash.h"]
# A program, its flags, and an operation that only the library's intrinsics would bring in.
CASES = [
    ("eigen.cc", "-msse4.2 -fgnuc-version=0", "mul.v2f64"),
    ("eigen.cc", "-mfpu=neon", "shuffle.v4f32"),
    ("rapidjson.cc", "-msse2 -DRAPIDJSON_SSE2", "sign_bits"),
    ("rapidjson.cc", "-msse4.2 -DRAPIDJSON_SSE42", "sign_bits"),
    ("cglm.c", "-msse4.2", "shuffle.v4f32"),
    ("cglm.c", "-mfpu=neon", "shuffle.v4f32"),
    ("xxhash.c", "-msse2", "add.v2i64"),
    ("xxhash.c", "-mfpu=neon -DXXH_NO_VZIP_HACK", "add.v2i64"),
    ("stb_image.c", "-DSTBI_NEON", "narrow_unsigned"),
    ("simde.c", "-msimd128 -DSIMDE_WASM_SIMD128_NATIVE", "add_saturated_signed"),
    ("simde.c", "-mfpu=neon -DSIMDE_ARM_NEON_A32V7_NATIVE", "look_up"),
]


def picture():
    """Slopes with noise, in a size that is no multiple of a block."""
    noise = random.Random(1)
    pixels = bytes((x * slope + y * 2 + noise.randrange(40)) % 256
                   for y in range(101) for x in range(203) for slope in (1, 2, 3))
    return b"P6 203 101 255\n" + pixels


def expect_operation(pexe, operation):
    text = tool("pnacl-dis", pexe).expect_success().text
    assert operation in " ".join(re.findall(r"^define .*@pnacl\.([\w.]+)", text, re.MULTILINE))


@pytest.mark.parametrize("name, flags, operation", CASES)
def test_a_library_of_headers(run, name, flags, operation):
    Path("include").mkdir()
    for header in map(Path, HEADERS):
        Path("include", header.name).symlink_to("/usr/include" / header)
    is_cxx = name.endswith(".cc")
    words = ["-w", "-Iinclude", SOURCES / name]
    execute(CLANG, *words, "-lm", *["-lstdc++"] * is_cxx, "-o", "native").expect_success()
    tool("pnacl-c++" if is_cxx else "pnacl-cc", "-O1", *flags.split(), *words,
         "-o", "guest.pexe").expect_success()
    expect_operation("guest.pexe", operation)

    jpeg = execute("cjpeg", stdin=picture()).expect_success().stdout
    expected = execute("./native", stdin=jpeg).expect_success().stdout
    for level in "baseline", 2:
        assert run("guest.pexe", level=level, stdin=jpeg).expect_success().stdout == expected


def test_libjpeg_turbo_with_neon(run, tmp_path):
    Path("arm.cmake").write_text(f"include({BUILD}/lib/pnacl/pnacl.cmake)\n"
                                 "set(CMAKE_SYSTEM_PROCESSOR arm)\n")
    store = r"memcpy(buffer, \&put_buffer, 4); buffer += 4;"
    folder = build("libjpeg-turbo", tmp_path / "source",
                   ["cmake", "--toolchain", tmp_path / "arm.cmake", "-DENABLE_SHARED=OFF",
                    "-DREQUIRE_SIMD=ON", "-DCMAKE_C_FLAGS=-mfpu=neon -D__arm__", "."],
                   ["make", "djpeg-static"],
                   # The encoder has one line of ARM assembly, which is all that must be patched.
                   ["sed", "-i", f"s/__asm__(.str .*;/{store}/", "simd/arm/jchuff.h"],
                   ["make", "cjpeg-static"])

    def compare(program, options, stdin):
        """With Debian's build, which has assembly for x86."""
        pexe = folder / f"{program}-static.pexe"
        expect_operation(pexe, "mul_q15")
        expected = execute(program, *options, stdin=stdin).expect_success().stdout
        for level in "baseline", 2:
            assert run(pexe, *options, level=level, stdin=stdin).expect_success().stdout == expected
        return expected

    for options in ["-sample", "2x2"], ["-sample", "2x1", "-progressive"], ["-grayscale"]:
        jpeg = compare("cjpeg", options, picture())
        for decoding in [], ["-nosmooth"], ["-scale", "1/2"]:
            compare("djpeg", decoding, jpeg)
