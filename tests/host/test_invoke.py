"""pnacl-run --invoke, and pnacl-cc --export."""
from pathlib import Path

import pytest

from harness import compile_c, tool
from host_helpers import INPUTS, expect_one_line, probe

PLUGIN = INPUTS / "plugin.image"
LIBRARY = """
double scale(double value, short times) { return value * times; }
const char *skip(const char *text, int count) { return text + count; }
int last(const char *bytes, unsigned long size) { return bytes[size - 1]; }
int variadic(int count, ...) { return count; }
"""


def invoke(name, *arguments):
    return tool("pnacl-run", "--invoke", name, "--image", PLUGIN, *arguments)


@pytest.mark.parametrize("words, output", [
    (["add", "-2", "0x10"], "14\n"),
    (["add", "4294967295", "010"], "9\n"),
    (["negate", "9007199254740993"], "-9007199254740993\n"),
    (["third", "1"], "0.33333334\n"),
    (["same", "two words"], "two words\n"),
    (["greet", "you"], "hello, you"),
    (["increment", "HAL"], "IBM"),
    (["address_of:s(s)", "text"], "text\n"),
])
def test_a_call_from_the_shell(words, output):
    assert invoke(*words).expect_success().text == output


@pytest.mark.parametrize("words, status, complaint", [
    (["subtract"], 125, "no function 'subtract'; it has add negate"),
    (["add", "1"], 125, "takes 2 arguments, not 1"),
    (["add", "1", "4294967296"], 125, "argument 2 of add must be a 32-bit integer"),
    (["third", "1x"], 125, "must be a number"),
    (["add:l(ii)", "1", "2"], 125, "has the signature i(ii)"),
    (["misbehave", "wild"], 134, "trap: invalid memory access"),
    (["misbehave", "absent"], 126, "host_absent"),
])
def test_a_call_that_fails(words, status, complaint):
    expect_one_line(invoke(*words), status, complaint)


def test_a_plug_in_is_no_program_and_a_program_no_plug_in():
    expect_one_line(tool("pnacl-run", "--image", PLUGIN), 125, "--invoke")
    expect_one_line(probe(options=["--invoke=add"]), 125, "without serving calls")


def test_exporting_from_an_unmodified_library():
    pexe = compile_c(LIBRARY, "--export=scale", "--export", "skip:s(si)", "-Wl,--export=last")
    for words, output in [(["scale", "0.1", "2"], "0.2\n"), (["skip", "abc", "1"], "bc\n"),
                          (["last:i(r)", "AB"], "66\n")]:
        assert tool("pnacl-run", "--invoke", words[0], pexe, *words[1:]).text == output


@pytest.mark.parametrize("export, complaint", [
    ("missing", "no function of that name"), ("scale:d(ii)", "whose type is d(di)"),
    ("variadic", "at most 16")])
def test_a_wrong_export(export, complaint):
    Path("library.c").write_text(LIBRARY)
    result = tool("pnacl-cc", "library.c", f"--export={export}")
    assert result.status != 0 and complaint in result.stderr
