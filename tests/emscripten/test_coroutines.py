"""Coroutines in C and C++ guests. Each case is a function in guests/coroutines.c or .cc."""
from pathlib import Path

import pytest

from harness import ROOT, compile_c, tool

GUESTS = Path(__file__).parent / "guests"
CASES = "values types locals recursion nesting indirect_calls threads jumps".split()


@pytest.fixture(scope="module")
def pexes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coroutines")
    made = {level: compile_c(GUESTS / "coroutines.c", level, name=folder / level)
            for level in ("-O0", "-O2")}
    made["c++"] = folder / "cxx.pexe"
    tool("pnacl-c++", "-O2", GUESTS / "coroutines.cc", "-o", made["c++"]).expect_success()
    return made


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_c(run, pexes, level):
    assert run(pexes[level], *CASES).expect_success().text.split() == CASES


def test_with_a_larger_stack(run):
    run(compile_c(GUESTS / "coroutines.c", "-Wl,-z,stack-size=0x2000000"), *CASES).expect_success()


def test_each_coroutine_has_its_own_exceptions(run, pexes):
    assert run(pexes["c++"], "exceptions").expect_success().text == "exceptions\n"


@pytest.mark.parametrize("guest, case, message", [
    ("-O2", "yield_outside", "outside a coroutine"),
    ("-O2", "resume_itself", "already running"),
    ("-O2", "resume_on_two_threads", "already running"),
    ("-O2", "destroy_itself", "destroy: the coroutine is running"),
    ("-O2", "early_result", "has not finished"),
    ("-O2", "overflow", "overflowed its stack"),
    ("-O2", "wrong_type", "another type"),
    ("-O2", "jump_out", "trap"),
    ("c++", "uncaught", "uncaught exception of type char"),
])
def test_misuse_ends_the_program(run, pexes, guest, case, message):
    result = run(pexes[guest], case, level=0)
    assert result.status == 134 and message in result.stderr and not result.stdout, result


def test_setjmp_exceptions_are_refused():
    result = tool("pnacl-cc", "--pnacl-exceptions=sjlj", ROOT / "examples" / "coroutines.c")
    assert result.status == 1 and "coroutines cannot be used with" in result.stderr


def test_example(run):
    assert run(compile_c(ROOT / "examples" / "coroutines.c")).expect_success().text.split() == [
        "apple", "banana", "cherry", "damson", "elder", "fig", "grape"]
