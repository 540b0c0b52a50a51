"""pnacl-finalize, pnacl-abicheck and pnacl-dis."""
import gzip
import random
import resource
from pathlib import Path

import pytest

from harness import LLVM_BIN, execute, file_check, tool

SAMPLE = Path(__file__).with_name("everything.ll")


def finalized(text):
    result = tool("pnacl-finalize", "--keep-names", "-", "-o", "-", stdin=text)
    return result.expect_success().stdout


def printed(pexe):
    return tool("pnacl-dis", "-", stdin=pexe).expect_success().stdout


def expect_refusal(result, reason):
    assert (result.status, result.stderr.count("\n")) == (126, 1), result.stderr
    assert reason in result.stderr


@pytest.fixture(scope="module")
def sample():
    return finalized(SAMPLE.read_bytes())


def test_round_trip(sample):
    file_check(SAMPLE, printed(sample).decode())
    assert finalized(printed(sample)) == sample


def test_other_forms_of_input(sample):
    assert finalized(b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n")) == sample
    assert finalized(execute(LLVM_BIN / "llvm-as", SAMPLE, "-o", "-").stdout) == sample
    assert printed(sample + b"trailing assets") == printed(sample)


def test_names_are_stripped_by_default():
    text = printed(tool("pnacl-finalize", SAMPLE, "-o", "-").stdout)
    assert b"@_start" in text and b"pick" not in text and b"zeroes" not in text


@pytest.mark.parametrize("contents, reason", [
    (b"", "empty"),
    (b"\x01\x02\x03", "binary data"),
    (b"\x7fELF\x01\x01\x01\x7b", "nexe"),
    (b"\0asm\x01\0\0\0", "WebAssembly"),
    (b"BC\xc0\xde", "never finalized"),
    (b"\x89PNIMG\r\n", "translated image"),
    (gzip.compress(b"PEXE", mtime=0), "gzip"),
    (b"\n<!DOCTYPE html>", "HTML"),
    (b'\xef\xbb\xbf{"program": {}}', ".nmf"),
    (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    (b"PEXE\1\0\x08\0\x11\0\4\0\1\0\0\0....", "version 1"),
])
def test_says_what_a_file_is(contents, reason):
    expect_refusal(tool("pnacl-abicheck", "-", stdin=contents), reason)


def test_cut_files(sample):
    for size in (4, 16, 18, 100, len(sample) - 1):
        expect_refusal(tool("pnacl-abicheck", "-", stdin=sample[:size]), "cut short")


@pytest.mark.parametrize("outside, inside, reason", [
    ("", "add i1 true, true", "arithmetic on i1"),
    ("", "add i128 1, 1", "type i128"),
    ("", "load volatile i32, ptr null", "volatile"),
    ("", "getelementptr i8, ptr null, i32 %x", "instruction is outside"),
    ("", "extractelement <4 x i32> undef, i32 %x", "lane index"),
    ("", "add <4 x i32> zeroinitializer, undef", "only vector constant"),
    ("", 'call void asm "nop", ""()', "inline assembly"),
    ("", "call void null(i8 1)", "parameter cannot be i8"),
    ("", "frobnicate", "LLVM assembly:3:"),
    ("declare void @f()", "call void @f()", "undefined symbol f"),
    ("define void @f(...) { ret void }", "", "variadic"),
    ("declare void @llvm.nacl.atomic.fence(i32)", "call void @llvm.nacl.atomic.fence(i32 1)",
     "memory order"),
    ("@g = thread_local global i32 0", "", "thread-local"),
    ("@g = global [3000000000 x i8] zeroinitializer", "", "2 GiB"),
])
def test_finalize_refuses(outside, inside, reason):
    Path("in.ll").write_text(f"{outside}\ndefine void @_start(i32 %x) {{\n{inside}\nret void }}")
    Path("out").write_text("old")
    expect_refusal(tool("pnacl-finalize", "in.ll", "-o", "out"), reason)
    assert Path("out").read_text() == "old"


def test_a_crash_in_llvm_is_a_refusal():
    nested = b"@g = global " + b"{" * 5_000_000
    result = tool("pnacl-finalize", "-", "-o", "out", stdin=nested,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20)))
    expect_refusal(result, "crashed its parser")


def test_deeply_nested_loops():
    depth = 25_000
    heads = "".join(f"h{i}: br label %h{i + 1}\n" for i in range(depth))
    tails = "".join(f"t{i}: br i1 undef, label %h{i}, label %t{i - 1}\n" for i in range(1, depth))
    pexe = finalized(f"define void @_start() {{ {heads} h{depth}: br label %t{depth - 1}\n"
                     f"{tails} t0: ret void }}".encode())
    assert printed(pexe).count(b"br ") == 2 * depth


def test_whatever_is_accepted_is_valid_llvm(sample):
    choose = random.Random(1)
    paths = [Path(f"{bit}.pexe") for bit in choose.sample(range(8 * len(sample)), 600)]
    for path in paths:
        mutant = bytearray(sample)
        mutant[int(path.stem) // 8] ^= 1 << int(path.stem) % 8
        path.write_bytes(mutant)
    messages = tool("pnacl-abicheck", *paths).stderr
    assert "parser" not in messages
    accepted = [path for path in paths if f" {path}: " not in messages]
    assert 0 < len(accepted) < len(paths)
    for path in accepted[:60]:
        finalized(printed(path.read_bytes()))
