"""The command line of pnacl-opt, what it refuses, and the loader's use of the same passes."""
import re
from pathlib import Path

import pytest

from harness import LLVM_BIN, execute, tool

PREOPT, POSTOPT = "-pnacl-abi-simplify-preopt", "-pnacl-abi-simplify-postopt"
CORPUS = Path.home() / ".cache" / "pexe-corpus"
FEATURES = Path(__file__).parent / "guests" / "features.c"
MAXIMUM = b"""
define i32 @_start(i32 %a, i32 %b) {
  %r = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  ret i32 %r
}"""
OTHER_LAYOUT = b'target datalayout = "e-m:e-i64:64-n8:16:32:64"\n' + MAXIMUM


def optimize(*options, stdin=MAXIMUM):
    return tool("pnacl-opt", "-S", *options, stdin=stdin)


def test_passes_run_in_the_order_given():
    assert "llvm.smax" not in optimize("-O2", POSTOPT).expect_success().text
    assert "llvm.smax" in optimize(POSTOPT, "-O2").expect_success().text
    assert "llvm.smax" in optimize("--ExpandIntrinsics", "-passes=instcombine").text


def test_prints_after_each_pass_of_a_list():
    result = optimize("-print-after-all", "-O1", PREOPT).expect_success()
    names = re.findall(r"IR after (\S+)", result.stderr)
    listed = tool("pnacl-opt", "--list-passes").expect_success().text.split()
    assert names[0] == "O1" and "ExpandTls" in names and set(names[1:]) <= set(listed)


def test_reads_and_writes_both_forms():
    tool("pnacl-opt", "-o", "a.bc", stdin=MAXIMUM).expect_success()
    assert Path("a.bc").read_bytes().startswith(b"BC\xc0\xde")
    tool("pnacl-opt", "a.bc", "-o", "b.ll").expect_success()
    assert "llvm.smax.i32" in Path("b.ll").read_text()


@pytest.mark.parametrize("options, message", [
    (["-no-such-pass"], "no-such-pass"), (["-O4"], "O4"), (["-o"], "-o needs"),
    (["a", "b"], "one input"),
])
def test_wrong_usage(options, message):
    result = optimize(*options)
    assert result.status == 125 and message in result.stderr


@pytest.mark.parametrize("text, message", [
    (b"define oops", "pnacl-opt: "),
    (OTHER_LAYOUT, "data layout"),
    (b"define ptr @_start() { ret ptr @setjmp } declare i32 @setjmp(ptr)",
     "function _start: the address of setjmp"),
    (b"define void @_start(ptr %p) { store atomic i128 0, ptr %p seq_cst, align 16 ret void }",
     "function _start: an atomic access"),
    (b"define void @_start(ptr %p) { %x = load i20000, ptr %p store i20000 %x, ptr %p ret void }",
     "more than 16384 bits"),
    (b"@a = global i8 0 @d = global i32 sub (i32 ptrtoint (ptr @a to i32), "
     b"i32 ptrtoint (ptr @d to i32)) define ptr @_start() { ret ptr @d }", "variable d: "),
], ids=["syntax", "layout", "setjmp", "atomic", "width", "difference"])
def test_refusals(text, message):
    result = optimize(PREOPT, POSTOPT, stdin=text)
    assert result.status == 126 and message in result.stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_c_features(run, level):
    tool("pnacl-cc", level, FEATURES, "-o", "guest.pexe").expect_success()
    assert run("guest.pexe").expect_success().text == "passed\ndestructor\n"


@pytest.mark.parametrize("passes", [[], [PREOPT, "-O2"], [PREOPT, POSTOPT, POSTOPT]], ids=len)
def test_loader_simplifies_bitcode(run, passes):
    tool("pnacl-cc", "-O1", "--emit=bitcode", FEATURES, "-o", "linked.bc").expect_success()
    tool("pnacl-opt", "-verify-each", *passes, "linked.bc", "-o", "guest.bc").expect_success()
    assert run("guest.bc").expect_success().text == "passed\ndestructor\n"


def test_loader_refuses_another_data_layout(run):
    execute(LLVM_BIN / "llvm-as", "-o", "other.bc", stdin=OTHER_LAYOUT).expect_success()
    result = run("other.bc")
    assert result.status == 126 and "data layout" in result.stderr


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of real pexes is absent")
@pytest.mark.parametrize("name", ["hello-chebz1", "simplega"])
def test_old_bitcode_behaves_as_its_pexe(run, name):
    bitcode, pexe = (run(CORPUS / f"{name}{suffix}.pexe") for suffix in ("-bc", ""))
    assert (bitcode.status, bitcode.stdout) == (pexe.expect_success().status, pexe.stdout)
