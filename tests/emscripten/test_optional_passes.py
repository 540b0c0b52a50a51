"""Programs built with --pnacl-pass. What each pass writes is checked in tests/passes/cases/."""
import re
from pathlib import Path

import pytest

from harness import compile_c, tool

GUEST = Path(__file__).parent / "guests" / "optional_passes.c"
PASSES = "--pnacl-pass=ExpandI64,ExpandInsertExtractElement,loweremsetjmp,NoExitRuntime"
CASES = ["jumps", "lanes", "wide_values", "exit_handlers"]

PNACL_PASSES = """
    AddPNaClExternalDecls BackendCanonicalize CanonicalizeMemIntrinsics CleanupUsedGlobalsMetadata
    ConstantInsertExtractElementIndex ExpandArithWithOverflow ExpandByVal ExpandConstantExpr
    ExpandCtors ExpandGetElementPtr ExpandIndirectBr ExpandLargeIntegers ExpandShuffleVector
    ExpandSmallArguments ExpandStructRegs ExpandTls ExpandTlsConstantExpr ExpandVarArgs
    FixVectorLoadStoreAlignment FlattenGlobals GlobalCleanup GlobalizeConstantVectors
    InsertDivideCheck InternalizeUsedGlobals NormalizeAlignment PNaClSjLjEH PromoteI1Ops
    PromoteIntegers RemoveAsmMemory ReplacePtrsWithInts ResolveAliases ResolvePNaClIntrinsics
    RewriteAtomics RewriteLLVMIntrinsics RewritePNaClLibraryCalls SimplifyAllocas
    SimplifyStructRegSignatures StripAttributes StripDanglingDISubprograms StripMetadata
    StripModuleFlags""".split()
EMSCRIPTEN_PASSES = """
    ExpandI64 ExpandInsertExtractElement LowerEmAsyncify LowerEmExceptions LowerEmSetjmp
    NoExitRuntime""".split()


def test_all_47_passes_are_listed():
    listing = tool("pnacl-opt", "-list-passes").expect_success().text
    listed = {line.split()[1] for line in listing.splitlines()}
    assert len(listed & {*PNACL_PASSES, *EMSCRIPTEN_PASSES}) == 47


def test_the_driver_takes_the_six_and_no_other():
    tool("pnacl-cc", "--pnacl-pass=" + ",".join(EMSCRIPTEN_PASSES), "--version").expect_success()
    result = tool("pnacl-cc", "--pnacl-pass=ExpandI64,ExpandTls", GUEST)
    assert result.status == 1 and "'ExpandTls' is not one of" in result.stderr


@pytest.fixture(scope="module")
def lowered(tmp_path_factory):
    return compile_c(GUEST, PASSES, name=tmp_path_factory.mktemp("optional") / "lowered")


def test_only_exit_handlers_change(run, lowered):
    for pexe, last_words in (compile_c(GUEST), ["goodbye"]), (lowered, []):
        result = run(pexe, *CASES, options=["--dir", ".:/work"])
        assert result.expect_success().text.split() == CASES + last_words


def test_a_dead_jump_buffer_traps(run, lowered):
    result = run(lowered, "dead_jump")
    assert result.status == 134 and "trap" in result.stderr


def test_the_pexe_has_no_setjmp_and_no_i64_arithmetic(lowered):
    text = tool("pnacl-dis", lowered).expect_success().text
    assert re.search(r"= mul i32", text)
    assert not re.search(r"nacl\.(set|long)jmp|= (add|sub|mul|.div|.rem|icmp \w+|phi) i64", text)
