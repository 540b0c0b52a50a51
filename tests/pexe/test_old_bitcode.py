"""Unfinalized bitcode from Google's SDK, whose metadata must not reach LLVM's reader."""
import struct
from pathlib import Path

import pytest

from harness import LLVM_BIN, execute, tool
from old_bitcode import MODULE, Block, encode, program

OLD = encode(program())
WRAPPED = struct.pack("<5I", 0x0B17C0DE, 0, 20, len(OLD), 0) + OLD


def test_llvm_cannot_read_the_sample():
    assert execute(LLVM_BIN / "llvm-dis", "-o", "-", stdin=OLD).status != 0


@pytest.mark.parametrize("file", [OLD, WRAPPED, OLD + b"assets\n"], ids=["bare", "wrapped", "more"])
def test_only_the_code_is_kept(file):
    text = tool("pnacl-opt", "-S", stdin=file).expect_success().text
    assert "add i32 %0, 42" in text
    assert "call" not in text and "declare" not in text and "!" not in text


def test_the_loader_takes_it():
    Path("old.bc").write_bytes(OLD)
    tool("pnacl-translate", "old.bc", "-o", "old.image").expect_success()


def test_the_linker_takes_it():
    Path("old.o").write_bytes(OLD)
    tool("pnacl-cc", "-r", "old.o", "-o", "new.o").expect_success()
    assert "add i32 %0, 42" in tool("pnacl-opt", "-S", "new.o").text


@pytest.mark.parametrize("file, message", [
    (OLD[:-8], "cut short"),
    (encode(Block(MODULE, [Block(99, [])])), "block 99 is unknown"),
    (encode(Block(MODULE, [Block(MODULE, [Block(MODULE, [Block(MODULE, [])])])])), "too deeply"),
], ids=["short", "unknown", "deep"])
def test_refusals(file, message):
    result = tool("pnacl-opt", "-S", stdin=file)
    assert result.status == 126 and message in result.stderr
