"""Lists what to check in each header of intrinsics, and writes a program that checks it.

The lists come from the compilers' own headers, so an intrinsic that we lack does not compile.
"""
import re
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from harness import CLANG, execute

HERE = Path(__file__).parent


@dataclass
class Check:
    """The expression has the operands a, b, c and so on. A result of `void` is allowed."""
    result: str
    operands: list
    expression: str
    float_size: int = None

    def __post_init__(self):
        if self.float_size is None:
            is_float = re.search(r"^(__m128|float|float32.*|f32.*)$", self.result)
            is_double = re.search(r"^(__m128d|double|float64.*|f64.*)$", self.result)
            self.float_size = 4 if is_float else 8 if is_double else 0

    def text(self, number):
        lines = [f"{type_} {name} = (void *)memory;" if "*" in type_ else
                 f"{type_} {name}; __builtin_memcpy(&{name}, operands + {index}, sizeof {name});"
                 for index, (name, type_) in enumerate(zip("abcde", self.operands))]
        lines.append(f"{self.expression};" if self.result == "void" else
                     f"{self.result} r = {self.expression}; "
                     "__builtin_memcpy(result, &r, sizeof r);")
        return (f"void check{number}(const union value *operands, union value *result, "
                f"union value *memory) {{ {' '.join(lines)} }}\n")


@dataclass
class Suite:
    prelude: str
    checks: list
    flags: list = field(default_factory=list)
    rounds: int = 1000

    def write(self, path):
        rows = "".join(f"{{check{number}, {check.float_size}}},\n"
                       for number, check in enumerate(self.checks))
        path.write_text(
            f'{self.prelude}\n#define ROUNDS {self.rounds}\n#include "{HERE}/driver.h"\n' +
            "".join(check.text(number) for number, check in enumerate(self.checks)) +
            f"const struct check checks[] = {{\n{rows}}};\n"
            f"const size_t check_count = {len(self.checks)};\n")
        return path


def parameter_types(text):
    words = [re.sub(r"\b(__)?const\b|\w+$", "", word.strip()).strip() for word in text.split(",")]
    return [word for word in words if word]


def call(result, name, types, constants=(), float_size=None):
    """The constants replace the operands of those numbers."""
    constants = dict(constants)
    names = iter("abcde")
    arguments = [str(constants[i]) if i in constants else next(names) for i in range(len(types))]
    operands = [type_ for i, type_ in enumerate(types) if i not in constants]
    return Check(result, operands, f"{name}({', '.join(arguments)})", float_size)


def clang_headers(*names):
    folder = Path(execute(CLANG, "-print-resource-dir").text.strip()) / "include"
    return "".join((folder / name).read_text() for name in names)


def inline_functions(text):
    """Yields the result, the name and the types of the parameters of each."""
    attributes = r"__DEFAULT_FN_ATTRS\w*|__RELAXED_FN_ATTRS|__attribute__ ?\(\(.*?\)\)"
    text = re.sub(f"//.*|{attributes}", "", text)
    pattern = r"static __inline(?:__)?\s+([\w\s]+?)\s+(\w+)\s*\(([^()]*)\)\s*(?:__REQ[^{]*)?{"
    for result, name, parameters in re.findall(pattern, text):
        yield result, name, parameter_types(parameters)


def sse_constants(name):
    if "str" in name:  # every search on every kind of character, with the other bits varying
        count = 16 if name[-1] in "im" else 3
        return [mode % 16 + mode * 3 % 8 * 16 for mode in range(0, 16 * 5, 5)][:count]
    limits = {"_(extract|insert)_.*(pi16|epi32)|extract_ps": 4, "(extract|insert)_epi16|cmp_": 8,
              "_(extract|insert)_epi64": 2, "_epi8$(?<!alignr_epi8)|round|blend_ps": 16,
              "(blend|shuffle)_pd": 4}
    for pattern, limit in limits.items():
        if re.search(pattern, name):
            return range(limit) if limit <= 8 else [0, 1, 2, 3, 4, 9, 15]
    return [0, 1, 7, 15, 16, 0x1b, 0x31, 0x4e, 0xd5, 0xff]


def sse_suite():
    text = clang_headers(*(f"{name}intrin.h" for name in
                           "mm xmm emm pmm tmm smm crc32 popcnt".split()))
    # These have no defined result, or are only for a kernel.
    left_out = "undefined|rcp|rsqrt|monitor|mwait|castp[sd]_p[sd]"
    checks = [call(*function) for function in inline_functions(text)
              if not re.search(left_out, function[1]) and len(function[2]) <= 5]
    checks += [call("__m128i", name, ["__m128i", "int"], {1: count})
               for name in re.findall(r"^(_mm_s[lr][la]i_epi\d+)\(", text, re.M)
               for count in (3, 16)]
    macro = r"^/// (__m\w+|int|long long) (_mm_\w+)\((.*)\);"  # as its comment declares it
    for result, name, parameters in re.findall(macro, text, re.M):
        types = parameter_types(parameters)
        result = "int" if name == "_mm_extract_epi16" else result
        has_constant = types[-1] == "int"
        checks += [call(result, name, types, {len(types) - 1: constant} if has_constant else {})
                   for constant in (sse_constants(name) if has_constant else [None])]
    for bits, type_ in (32, "unsigned"), (64, "unsigned long long"):
        checks += [Check(type_, [type_] * 3 + [f"{type_} *"], f"{name}{bits}({operands}, d)")
                   for name, operands in [("_addcarry_u", "a, b, c"), ("_subborrow_u", "a, b, c")]]
    return Suite("#include <immintrin.h>", checks, ["-msse4.2"])


def wasm_suite():
    checks = []
    text = clang_headers("wasm_simd128.h")
    for result, name, types in inline_functions(text):
        if re.search("relaxed|_const|f16", name) or len(types) > 5:
            continue
        size = {"wasm_f32x4": 4, "wasm_f64x2": 8}.get(name[:10], 0)
        lane = {len(types) - 1 - ("replace" in name): 1} if "_lane" in name else {}
        checks.append(call(result, name, types, lane, size))
    for shape, lanes in [("i8x16", "0,31,2,17,4,4,4,9,30,1,16,15,7,8,23,24"), ("i64x2", "3,0"),
                         ("i16x8", "7,8,1,9,2,15,3,0"), ("i32x4", "5,0,3,6")]:
        checks.append(Check("v128_t", ["v128_t"] * 2, f"wasm_{shape}_shuffle(a, b, {lanes})"))
    return Suite("#include <wasm_simd128.h>", checks, ["-msimd128"])


def neon_constants(name, types):
    """Yields ways to fill in the lanes and the counts of shifts."""
    places = [i for i, type_ in enumerate(types) if type_ == "int"]
    if "lane" in name or name.startswith("vext"):
        def last_lane(type_):
            return int(re.search(r"x(\d+)", type_)[1]) - 1
        yield {place: last_lane(types[place - 1]) for place in places}
    elif places:
        bits = min(map(int, re.findall(r"_[supf](\d+)", name)))
        bits //= 2 if re.search("n[hsd]?(_high)?_n", name) else 1
        yield {places[0]: bits - 1 if re.search("sh?l[^l]", name) else bits}
        if "q_n" in name or "n_n" in name:
            yield {places[0]: 3}
    else:
        yield {}


def neon_suite(header):
    """From the text of GCC's <arm_neon.h>, in which every intrinsic is a function."""
    text = re.sub(r'#pragma GCC target \("(?!\+nothing\+simd").*?#pragma GCC pop_options', "",
                  header, flags=re.S)
    pattern = r"extern __inline\s+(\w+)\s+__attribute__\s*\(\(.*?\)\)\s*(v\w+)\s*\(([^)]*)\)"
    absent = "f16|p64|p128|cmla|cadd|mulx|cvtx|recpx|vpm..(nm)?(s|qd)"
    # The estimates differ from the processor's, and all reinterpretations are alike.
    checks = []
    for result, name, parameters in re.findall(pattern, text):
        types = parameter_types(parameters)
        if not re.search(f"{absent}|recpe|rsqrte|reinterpretq?_(?!u8)", name):
            checks += [call(result, name, types, constants)
                       for constants in neon_constants(name, types)]
    return Suite("#include <arm_neon.h>", checks, ["-ffp-contract=off"], rounds=400)


LANE_TYPES = {"u8": "unsigned char", "s8": "signed char", "u16": "unsigned short", "s16": "short",
              "u32": "unsigned", "s32": "int", "u64": "unsigned long long", "s64": "long long",
              "f32": "float", "f64": "double"}


def vector_checks(lane, count):
    bits, type_ = int(lane[1:]), f"{lane}x{count}"
    reverse = ", ".join(str(count * (i % 2) + count - 1 - i) for i in range(count))
    expressions = {
        "u": ["a + b * c - b", "(a & b | ~c) ^ b", f"a << (b & {bits - 1})", "a >> 3",
              "a / (b | 1)", "(T)(a < b)", "__builtin_elementwise_add_sat(a, b)",
              "__builtin_elementwise_sub_sat(a, b)", f"__builtin_shufflevector(a, b, {reverse})",
              f"(a[c[0] % {count}] = b[{count - 1}], a)", "a[0] & 1 ? pass_T(b, a) : c"],
        "s": [f"a >> (b & {bits - 1})", "(T)(a >= b)", "__builtin_elementwise_max(a, b)",
              "__builtin_elementwise_add_sat(a, b)", "__builtin_elementwise_sub_sat(a, b)",
              "a ^ __builtin_reduce_min(b)"],
        "f": ["(a + b) * c / a - b", "-a", "(T)(a <= b)",
              *(f"__builtin_elementwise_{name}" for name in
                ["sqrt(a)", "floor(a)", "ceil(a)", "trunc(a)", "rint(a)", "round(a)",
                 "fma(a, b, c)"])],
    }[lane[0]]
    checks = [Check(type_, [type_] * 3, text.replace("T", type_)) for text in expressions]
    targets = ["f32", "f64"] if lane[0] == "f" else ["u8", "u32", "u64", "f32"]
    return checks + [Check(f"{to}x{count}", [type_], f"__builtin_convertvector(a, {to}x{count})")
                     for to in targets if to != lane and int(to[1:]) * count <= 512]


def plain_c_suite():
    """Vector extensions, __int128 and <math.h>, which need no option."""
    prelude = ["#include <math.h>", "typedef __uint128_t u128; typedef __int128_t s128;",
               "typedef unsigned long long u64; typedef long long s64;"]
    checks = []
    for (lane, c_type), count in product(LANE_TYPES.items(), [1, 2, 4, 8, 16, 32, 64]):
        size, name = int(lane[1:]) * count // 8, f"{lane}x{count}"
        if size <= 64:
            prelude.append(f"typedef {c_type} {name} __attribute__((vector_size({size})));\n"
                           f"__attribute__((noinline)) {name} pass_{name}({name} a, {name} b) "
                           "{ return a - b; }")
        if size in (8, 16, 32) or (size, lane) in [(4, "u8"), (64, "u32"), (64, "f64")]:
            checks += vector_checks(lane, count)
    checks += [Check("u128", ["u128"] * 2 + ["u64"] * 2, text) for text in [
        "a + b", "a - b", "a * b", "(u128)c * d", "(s128)(s64)c * (s64)d", "(s128)(s64)c * -19",
        "a + (u128)c * d + c", "(a + b) >> 51", "a << (c & 127)", "-a", "a / (b | 1)", "a < b",
        "(u128)c * d % ((u64)a | 1)", "a / (b >> (c & 127) | 1)", "a / ((a - c) | 1)", "a / 10",
        "(a >> (d & 127)) % (b >> (c & 127) | 2)", "(s128)a / ((s128)b >> (c & 127) & ~3 | 2)",
        "(s128)a % ((s64)c & ~3 | 2)", "(u128)((u32x4)a + (u32x4)b)", "(u64)((u8x8)c + (u8x8)d)",
        "__builtin_mul_overflow(c, d, &d)"]]
    for type_, suffix in ("float", "f"), ("double", ""):
        checks += [Check(type_, [type_], f"{name}{suffix}(a)")
                   for name in "floor ceil trunc rint nearbyint round".split()]
        checks += [Check(type_, [type_] * 3, f"fma{suffix}({operands})") for operands in
                   ["a, b, c", "a, b, -(a * b)", "a, a, -b", "a, 1 / a, -1", "a, b, c * a * b"]]
    return Suite("\n".join(prelude), checks, ["-ffp-contract=off"], rounds=3000)
