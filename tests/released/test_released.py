"""What release 0.1.0 made, and what was written against it, still works.

Never make the files in 0.1.0/ again: a later release gets a folder of its own. pnacl.h is that
release's header, and its tools made the rest from the sources beside them:

    pnacl-cc -O2 -c program.c
    pnacl-c++ -O2 -c exceptions.cc
    pnacl-cc -O2 program.o -o program.pexe
    pnacl-cc -O2 plugin.c -o plugin.pexe
    pnacl-translate -mcpu=x86-64 NAME.pexe -o NAME.image
"""
import json
import re
from pathlib import Path

import pytest

from harness import BUILD, LLVM_BIN, execute, tool

SAMPLES = Path(__file__).parent / "0.1.0"
PROGRAM_OUTPUT = """\
threads 1000015000050000
file 3456 10 1
entry file
absent 1
signal 1
year 2128
hello 0.667
"""
HOST_OUTPUT = """\
note averaging
average 3.5
incremented IBM b
not found 1
exited 1, status 5, threads 1, output input
"""
REPORT_KEYS = {
    "outcome", "exit_status", "message", "trap", "limits_hit", "wall_seconds", "cpu_seconds",
    "translation_seconds", "cache_hit", "peak_memory_bytes", "peak_resident_bytes", "peak_threads",
    "bytes_written", "frames", "missing_interfaces"}


def check_program(*words):
    Path("data").mkdir()
    result = tool("pnacl-run", "--dir", "data:/data", "-E", "GREETING=hello", "--report", "report",
                  *words, 100000)
    assert (result.status, result.text, result.stderr) == (7, PROGRAM_OUTPUT, "")
    assert json.loads(Path("report").read_text()).keys() >= REPORT_KEYS


@pytest.mark.parametrize("option", ["--mode=aot", "--mode=jit", "--tier=baseline", "--tier=middle",
                                    "--tier=optimised"])
def test_the_pexe_runs(option):
    check_program(option, SAMPLES / "program.pexe")


def test_the_image_runs():
    check_program("--image", SAMPLES / "program.image")


def test_the_image_runs_with_no_llvm(monkeypatch):
    Path("helpers").mkdir()
    for name in "pnacl-sandbox", "pnacl-baseline":
        Path("helpers", name).symlink_to(BUILD / "libexec/pnacl" / name)
    monkeypatch.setenv("PNACL_HELPER_DIR", "helpers")
    check_program("--image", SAMPLES / "program.image")


def test_the_image_can_be_translated_again():
    tool("pnacl-translate", "-O0", SAMPLES / "program.image", "-o", "new.image").expect_success()
    check_program("--image", "new.image")


def test_the_c_object_links_with_todays_library():
    tool("pnacl-cc", SAMPLES / "program.o", "-o", "new.pexe").expect_success()
    check_program("new.pexe")


def test_the_c_object_links_from_an_archive():
    execute(LLVM_BIN / "llvm-ar", "rcs", "libprogram.a", SAMPLES / "program.o").expect_success()
    tool("pnacl-cc", "-O0", "-L.", "-lprogram", "-o", "new.pexe").expect_success()
    check_program("new.pexe")


def test_the_cxx_object_links_with_todays_library():
    tool("pnacl-c++", SAMPLES / "exceptions.o", "-o", "new.pexe").expect_success()
    assert tool("pnacl-run", "new.pexe", "42").status == 42
    assert tool("pnacl-run", "new.pexe", "x").expect_success().text == "not a number\n"


def test_the_plugin_can_be_invoked():
    result = tool("pnacl-run", "--invoke", "echo", SAMPLES / "plugin.pexe", "two words")
    assert result.text == "two words\n", result.stderr


@pytest.mark.parametrize("headers", [SAMPLES, BUILD / "include"], ids=["its own", "today's"])
def test_the_host_runs_with_todays_library(headers):
    execute("cc", "-std=c99", "-pedantic", "-Werror", "-fsyntax-only",
            headers / "pnacl.h").expect_success()
    execute("cc", "-Wall", "-Wextra", "-Werror", f"-I{headers}", SAMPLES / "host.c",
            BUILD / "lib/libpnacl.so.0", f"-Wl,-rpath,{BUILD}/lib", "-o", "host").expect_success()
    for words in [SAMPLES / "plugin.pexe"], [SAMPLES / "plugin.image", "image"]:
        assert execute("./host", *words).expect_success().text == HOST_OUTPUT


def test_each_function_keeps_its_symbol_version():
    header = (SAMPLES / "pnacl.h").read_text()
    released = set(re.findall(r"^(?!typedef|//)\S.*?\b(pnacl_\w+)\(", header, re.MULTILINE))
    symbols = execute("nm", "--dynamic", BUILD / "lib/libpnacl.so.0").expect_success().text
    assert set(re.findall(r"(\w+)@@?PNACL_0\.1$", symbols, re.MULTILINE)) == released
