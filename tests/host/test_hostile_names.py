"""Names that a file chooses put no control character on the user's terminal."""
import json
from pathlib import Path

import pytest

from harness import LLVM_BIN, execute, tool

# An escape sequence, a bell, a new line, a one-character CSI, bad UTF-8 and a change of direction.
NAME = r"evil\1B[2J\07\0A\C2\9B\FF\E2\80\AE"
START = "define void @_start(i32 %info) {{\n  {}\n  ret void\n}}\n"
TRAPS = (f'@"{NAME}.data" = internal global i32 1\n'
         f'define internal void @"{NAME}"() noinline {{\n  unreachable\n}}\n'
         + START.format(f'call void @"{NAME}"()'))

BAD_ATTRIBUTE = START.format("").replace(" {", f' "frame-pointer"="{NAME}" {{')
REFUSED = {
    "function": f'declare void @"{NAME}"()\n' + START.format(f'call void @"{NAME}"()'),
    "intrinsic": f'declare void @"llvm.{NAME}"()\n' + START.format(f'call void @"llvm.{NAME}"()'),
    "assembly": START.format(f'call void asm sideeffect "{NAME}", ""()'),
    "attribute": BAD_ATTRIBUTE,
}


def expect_harmless(text):
    assert "evil" in text
    assert all(line.replace("\t", " ").isprintable() for line in text.split("\n")), repr(text)
    assert "\N{REPLACEMENT CHARACTER}" not in text


@pytest.fixture
def traps():
    Path("traps.ll").write_text(TRAPS)
    tool("pnacl-finalize", "--keep-names", "traps.ll", "-o", "traps.pexe").expect_success()
    return "traps.pexe"


@pytest.mark.parametrize("mode", ["aot", "jit"])
def test_a_trap(traps, mode):
    result = tool("pnacl-run", "--mode", mode, "--report=report", traps)
    assert (result.status, result.stderr.count("\n")) == (134, 1)
    expect_harmless(result.stderr)
    expect_harmless(json.loads(Path("report").read_text())["trap"]["function"])


def test_the_tier_log(traps):
    tool("pnacl-run", "--tier-log=log", traps)
    expect_harmless(Path("log").read_text())


@pytest.mark.parametrize("command", [
    ["pnacl-dis"], ["pnacl-translate", "-S"], ["pnacl-translate", "-emit-llvm"]], ids=" ".join)
def test_a_listing(traps, command):
    result = tool(*command, traps).expect_success()
    expect_harmless(result.text)


def expect_harmless_refusal(text, *command):
    execute(LLVM_BIN / "llvm-as", "--disable-verify", "-o", "in.bc",
            stdin=text.encode()).expect_success()
    result = tool(*command, "in.bc")
    assert result.status == 126
    expect_harmless(result.stderr)


@pytest.mark.parametrize("command", [["pnacl-run"], ["pnacl-finalize", "-o", "out"]], ids=" ".join)
@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal(case, command):
    expect_harmless_refusal(REFUSED[case], *command)


@pytest.mark.parametrize("command", [["pnacl-run"], ["pnacl-finalize", "-o", "out"], ["pnacl-opt"]],
                         ids=" ".join)
def test_what_llvm_prints_itself(command):
    """With debugging information, its reader verifies the module and aborts."""
    flag = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'
    expect_harmless_refusal(BAD_ATTRIBUTE + flag, *command)


def test_a_manifest():
    url = "evil\x1b[2J\n\x9b\u202e"
    Path("app.nmf").write_text(
        json.dumps({"program": {"portable": {"pnacl-translate": {"url": url}}}}))
    expect_harmless(tool("pnacl-run", "app.nmf").stderr)
