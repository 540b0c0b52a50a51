"""The C library. Each CASE in libc/*.c is a test."""
import re
from pathlib import Path

import pytest

from harness import ROOT, compile_c, tool

pytestmark = pytest.mark.portable

SOURCES = sorted((Path(__file__).parent / "libc").glob("*.c"))
CASES = [name for path in SOURCES for name in re.findall(r"^CASE\((\w+)", path.read_text(), re.M)]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    pexe = tmp_path_factory.mktemp("libc") / "cases.pexe"
    tool("pnacl-cc", "-O2", "-g", "-fno-builtin", "-D_GNU_SOURCE", "-Wno-atomic-alignment",
         *SOURCES, "-o", pexe).expect_success()
    return pexe


@pytest.fixture
def shared_cache(cases, monkeypatch):
    monkeypatch.setenv("PNACL_CACHE_DIR", str(cases.parent / "cache"))


@pytest.mark.parametrize("name", CASES)
def test_case(run, cases, shared_cache, name):
    Path("data").mkdir()
    result = run(cases, name, options=["--dir", "data:/data", "--memory", "256M"])
    assert result.expect_success().text == "passed\n"


def test_start_and_exit(run):
    pexe = compile_c(r"""
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        __attribute__((constructor)) static void first(void) { printf("constructor "); }
        __attribute__((destructor)) static void last(void) { printf("destructor"); }
        static void handler(void) { printf("atexit "); }
        int main(int count, char **arguments, char **environment) {
            atexit(handler);
            printf("%s %s %c ", arguments[1], environment[0], getchar());
            if (!strcmp(arguments[1], "abort")) abort();
            if (!strcmp(arguments[1], "raise")) raise(SIGTERM);
            return 40 + count;
        }""")
    result = run(pexe, "word", options=["-E", "A=b"], stdin=b"input")
    assert (result.status, result.text) == (42, "constructor word A=b i atexit destructor")
    assert run(pexe, "abort", options=["-E", "A=b"]).status == 134
    assert run(pexe, "raise", options=["-E", "A=b"]).status == 128 + 15


def test_example(run):
    Path("examples").mkdir()
    Path("examples/sandbox.c").touch()
    Path("Makefile").touch()
    pexe = compile_c(ROOT / "examples/sandbox.c")
    text = run(pexe, options=["--ro-dir", "examples:/examples"]).expect_success().text
    assert "148933 primes" in text
    assert re.findall("allowed|refused", text) == ["allowed"] + 6 * ["refused"]
