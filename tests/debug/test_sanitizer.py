"""-fsanitize=undefined reports the kind and the place. Other instrumentation is refused."""
import re
from pathlib import Path

import pytest

from harness import compile_c, tool

PRELUDE = """#include <limits.h>
#include <stdio.h>
__attribute__((nonnull)) static void take(void *p) {}
__attribute__((returns_nonnull)) static void *give(void *p) { return p; }
volatile int zero, one = 1, most = INT_MAX, sink;
int table[4], *volatile nowhere;
int main(void) {
"""
FIRST_LINE = PRELUDE.count("\n") + 1
# A statement that the program survives, and what it reports.
CASES = [
    ("sink = most + one;", "signed integer overflow: 2147483647 + 1 does not fit in 'int'"),
    ("sink = -most - 2 * one;", "signed integer overflow: -2147483647 - 2"),
    ("sink = LLONG_MAX * (2LL * one);", "9223372036854775807 * 2 does not fit in 'long long'"),
    ("sink = ((__int128)one << 126) * 2;", "0x40000000000000000000000000000000 * 2"),
    ("sink = -(INT_MIN + zero);", "the negation of -2147483648"),
    ("sink = one << (32 * one);", "shift exponent 32 is too large for the 32 bits of 'int'"),
    ("sink = one >> -one;", "shift exponent -1 is negative"),
    ("sink = -one << 1;", "left shift of negative value -1"),
    ("sink = most << 2;", "left shift of 2147483647 by 2"),
    ("sink = table[4 * one];", "index 4 out of bounds for type 'int[4]'"),
    ("{ int *odd = (int *)((char *)table + one); sink = *odd; }", "load of misaligned address"),
    ("{ int a[zero]; }", "variable length array has the length 0"),
    ("sink = 1e10 * one;", "1e+10 is outside the range of 'int'"),
    ("sink = (char)(300.5f * one);", "300.5 is outside the range of 'char'"),
    ("{ char c = 2 * one; sink = *(_Bool *)&c; }", "load of value 2, which is not valid"),
    ("sink = __builtin_ctz(zero);", "passing zero to __builtin_ctz"),
    ("take(nowhere);", "null pointer passed as argument 1"),
    ("nowhere = nowhere + one;", "applying offset 4 to null pointer"),
    ("nowhere = __builtin_assume_aligned((char *)table + one, 4);", "assumed to have an alignment"),
    ("{ char c = 300 * one; }", "implicit conversion from 'int' to 'char' changed 300 into 44"),
    ("sink = 1.0 / zero > 0;", "division by zero"),
    ("for (int i = 0; i < 3; i++) sink = most + 2;", "2147483647 + 2"),
]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_kind_is_reported_once(run, level):
    source = PRELUDE + "\n".join(code for code, _ in CASES) + '\ngive(0); puts("done"); }'
    result = run(compile_c(source, level, "-w",
                           "-fsanitize=undefined,implicit-conversion,float-divide-by-zero"))
    assert (result.status, result.text) == (0, "done\n"), result.stderr
    for number, (_, message) in enumerate(CASES, FIRST_LINE):
        pattern = rf"^guest\.c:{number}:\d+: runtime error: .*{re.escape(message)}"
        assert len(re.findall(pattern, result.stderr, re.MULTILINE)) == 1, result.stderr
    assert "null pointer returned" in result.stderr


@pytest.mark.parametrize("code, flags, options, message", [
    ("sink = most + one;", ["-fno-sanitize-recover=all"], [], "signed integer overflow"),
    ("sink = most + one;", [], ["-E", "UBSAN_OPTIONS=halt_on_error=1"], "signed integer overflow"),
    ("sink = most + one;", ["-fsanitize-trap=all"], [], "trap: abort"),
    ("sink = one / zero;", [], [], "runtime error: division by zero"),
    ("*nowhere = 1;", [], [], "store to null pointer of type 'int'"),
    ("__builtin_unreachable();", [], [], "declared unreachable"),
])
def test_ending_gives_a_backtrace(run, code, flags, options, message):
    pexe = compile_c(f'{PRELUDE}{code}\nputs("on"); }}', "-O0", "-g", "-fsanitize=undefined",
                     *flags)
    result = run(pexe, options=options)
    assert (result.status, result.text) == (134, "")
    assert message in result.stderr and f"main at guest.c:{FIRST_LINE}" in result.stderr


def test_optimised_traps_keep_their_lines(run):
    pexe = compile_c(PRELUDE + "sink = one + one;\nsink = most + one;\nsink = zero + one; }", "-g",
                     "-fsanitize=undefined", "-fsanitize-trap=all")
    assert f"main at guest.c:{FIRST_LINE + 1}" in run(pexe).stderr


def test_cxx(run):
    Path("main.cc").write_text("""#include <vector>
struct Shape { virtual int sides() { return 0; } int one() { return 1; } };
int forget(int number) { if (number > 5) return 1; }
int main(int count, char **) {
    std::vector<Shape *> shapes = {new Shape, nullptr};
    int (*pointer)(int) = forget;
    return pointer(shapes[0]->sides() + shapes[count]->one());
}""")
    tool("pnacl-c++", "-w", "-fsanitize=undefined", "main.cc").expect_success()
    result = run("a.out")
    assert result.status == 134
    assert re.search(r"main.cc:7:\d+: runtime error: member call on null pointer", result.stderr)
    assert re.search(r"main.cc:3:\d+: runtime error: .* without returning a value", result.stderr)


@pytest.mark.parametrize("option, name", [
    ("-fsanitize=address", "no address sanitizer"),
    ("-fsanitize=undefined,thread", "no thread sanitizer"),
    ("-fsanitize=memory", "no memory sanitizer"),
    ("-fsanitize=vptr", "no vptr sanitizer"),
    *[(option, f"{option}: the SDK") for option in
      ["-pg", "--coverage", "-fprofile-arcs", "-fprofile-generate", "-fprofile-instr-generate"]],
])
def test_refused_before_anything_is_compiled(option, name):
    result = tool("pnacl-cc", option, "-c", "absent.c")
    assert result.status == 1 and name in result.stderr
