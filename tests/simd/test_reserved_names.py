"""A function means what its body says, whatever its name claims."""
import re

import pytest

from harness import compile_c, finalize, tool

NAME = "pnacl.add.v2i64.v2i64.0"
SOURCE = """
    #include <stdio.h>
    typedef unsigned long long pair __attribute__((vector_size(16)));
    volatile unsigned long long seed = 0x80000001fffffff3;
    int main(void) {
        pair a = {seed, seed * 3}, b = {seed * 5, seed * 7};
        __asm__("" : "+m"(a), "+m"(b));
        a += b;
        printf("%llx %llx\\n", a[0], a[1]);
    }"""
# Each changes the function's text once.
LIES = {
    "operator": (r"add i64", "sub i64"),
    "constant": (r"(shl i64 \S+) 32", r"\1 31"),
    "lane": (r"(extractelement .*) 1\n", r"\1 2\n"),
    "cast": (r"zext", "sext"),
    "operand": (r"(extractelement <4 x i32>) %\w+", r"\1 undef"),
    "result": (r"ret <4 x i32> .*", "ret <4 x i32> undef"),
    "effect": (r"  ret ", "  unreachable\nlater:\n  ret "),
}
MISNAMED = ["pnacl.", "pnacl.sub.v2i64.v2i64.0", "pnacl.add.v4i32.v4i32.0",
            "pnacl.add.v2i64.v2i64.1",
            "pnacl.add.v4i64.v4i64.0", "pnacl.add.v0i1.v999f64.0", "pnacl.fma.v2f64.v2f64.0",
            "pnacl.shuffle.v2i64.v2i64.0.4.255", "pnacl.insert.v2i64.v2i64.0.2",
            "pnacl.compare.v2i64.v2i1.0.200", "pnacl.shuffle.v4i32.v4i32.0" + ".1" * 99]


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    pexe = compile_c(SOURCE, name=str(tmp_path_factory.mktemp("honest") / "guest"))
    return tool("pnacl-dis", pexe).expect_success().text


def outcome(run, text, level):
    result = run(finalize(text), level=level)
    return result.status, result.text


@pytest.mark.parametrize("lie", LIES)
def test_a_false_body_is_what_runs(run, text, lie):
    function = re.search(rf"define [^\n]*@{NAME}\(.*?\n}}", text, re.S)[0]
    false = text.replace(function, re.sub(*LIES[lie], function, count=1))
    expected = outcome(run, false.replace(f"@{NAME}", "@ordinary"), "baseline")
    assert expected != outcome(run, text, "baseline")
    assert outcome(run, false, "baseline") == outcome(run, false, 1) == expected


@pytest.mark.parametrize("name", MISNAMED)
def test_a_false_name_changes_nothing(run, text, name):
    false = text.replace(f"@{NAME}", f"@{name}")
    expected = (0, "bffffffb2 13ffffff7e\n")
    assert outcome(run, false, "baseline") == outcome(run, false, 0) == expected


def test_stripping_keeps_only_these_names():
    text = tool("pnacl-dis", compile_c(SOURCE, "-g", "-s")).expect_success().text
    assert f"@{NAME}(" in text and "@printf" not in text


def test_the_link_refuses_an_unknown_operation():
    source = '''int f(int) __asm__("llvm.pnacl.average.i32");
                int main(int count, char **words) { return f(count); }'''
    result = tool("pnacl-cc", "-x", "c", "-", stdin=source.encode())
    assert result.status != 0 and "llvm.pnacl.average.i32 is no reserved operation" in result.stderr
