"""The cache, and the files that pnacl-translate writes."""
import os
import shutil
import struct
from pathlib import Path

import pytest

from harness import BIN, BUILD, execute, tool
from host_helpers import cache, expect_one_line, run_reporting, tiny_pexe


def was_cached(*words):
    result, report = run_reporting(*words)
    result.expect_success()
    assert (report["translation_seconds"] == 0) == report["cache_hit"]
    return report["cache_hit"]


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x10
    path.write_bytes(data)


@pytest.fixture
def runtime_alone():
    """Runs a copy of pnacl-run that has no translator."""
    for path in ["bin/pnacl-run", "libexec/pnacl/pnacl-sandbox"]:
        Path("moved", path).parent.mkdir(parents=True)
        shutil.copy(BUILD / path, Path("moved", path))
    return lambda *words: execute("moved/bin/pnacl-run", *words)


def translated(*options):
    tool("pnacl-translate", *options, tiny_pexe(), "-o", "tiny.image").expect_success()
    return Path("tiny.image")


def test_the_key_is_the_content():
    assert not was_cached(tiny_pexe("first"))
    assert was_cached(tiny_pexe("second"))
    assert not was_cached(tiny_pexe("first", 1))


def test_a_cached_start_needs_no_translator(runtime_alone):
    expect_one_line(runtime_alone(tiny_pexe()), 125, "no translator is installed")
    assert not was_cached("tiny.pexe")
    runtime_alone("tiny.pexe").expect_success()


def test_no_cache_neither_writes_nor_reads():
    assert not was_cached("--no-cache", tiny_pexe())
    assert not was_cached("tiny.pexe")
    assert not was_cached("--no-cache", "tiny.pexe")


def replace_with_another_pexes(entry):
    tool("pnacl-translate", tiny_pexe("other", 1), "-o", entry).expect_success()


@pytest.mark.parametrize("damage", [
    lambda entry: os.truncate(entry, 0),
    lambda entry: os.truncate(entry, entry.stat().st_size - 1),
    lambda entry: flip(entry, 8),
    lambda entry: flip(entry, 70),
    lambda entry: flip(entry, -1),
    lambda entry: entry.chmod(0o666),
    lambda entry: (entry.unlink(), os.mkfifo(entry)),
    replace_with_another_pexes,
], ids=["empty", "cut", "version", "pexe", "code", "shared", "fifo", "collision"])
def test_a_damaged_entry_is_replaced(damage):
    assert not was_cached(tiny_pexe())
    damage(*cache().iterdir())
    assert not was_cached("tiny.pexe")
    assert was_cached("tiny.pexe")


def test_an_unwritable_cache_only_costs_time(monkeypatch):
    monkeypatch.setenv("PNACL_CACHE_DIR", f"{tiny_pexe()}/cache")
    result = tool("pnacl-run", "tiny.pexe")
    assert (result.status, result.stderr) == (0, "")


@pytest.mark.parametrize("variable, folder", [
    ("XDG_CACHE_HOME", "pnacl"), ("HOME", ".cache/pnacl")])
def test_the_default_folder(variable, folder):
    tool("pnacl-run", tiny_pexe(), env={variable: str(Path("new").resolve())}).expect_success()
    assert len(list(Path("new", folder).iterdir())) == 1


def test_the_least_recently_used_entry_makes_room(monkeypatch):
    used, unused, new = [tiny_pexe(f"number{number}", number) for number in (1, 2, 3)]
    (cache() / "notes.txt").write_text("x" * 100000)
    for pexe in (used, unused):
        assert not was_cached(pexe)
    entries = list(cache().glob("*.image"))
    for entry in entries:
        os.utime(entry, (0, 0))
    assert was_cached(used)
    monkeypatch.setenv("PNACL_CACHE_SIZE", str(entries[0].stat().st_size * 5 // 2))
    assert [was_cached(pexe) for pexe in (new, new, used, unused)] == [False, True, True, False]
    assert (cache() / "notes.txt").exists()


def fill_cache(count, size):
    for number in range(count):
        (cache() / f"{number:032x}.image").write_bytes(bytes(size))
        os.utime(cache() / f"{number:032x}.image", (number, number))


def test_a_store_does_not_scan_a_large_cache(monkeypatch):
    monkeypatch.setenv("PNACL_CACHE_SIZE", "1M")
    fill_cache(100, 1000)
    assert not was_cached(tiny_pexe("first", 1))
    unseen = cache() / f"{0:032x}.image"  # a scan would find that this no longer fits
    os.truncate(unseen, 2 << 20)
    assert not was_cached(tiny_pexe("second", 2))
    assert unseen.exists()


def test_a_large_cache_keeps_to_its_size(monkeypatch):
    monkeypatch.setenv("PNACL_CACHE_SIZE", "220000")
    fill_cache(200, 1000)
    for number in range(12):
        assert not was_cached(tiny_pexe(number=number))
        assert 150000 < sum(entry.stat().st_size for entry in cache().glob("*.image")) <= 220000
    assert (cache() / f"{199:032x}.image").exists()


def test_an_image_runs_with_no_translator_and_no_cache(runtime_alone):
    runtime_alone("--image", translated()).expect_success()
    assert not list(cache().iterdir())


def test_a_baseline_image_runs(runtime_alone):
    runtime_alone("--image", translated("--baseline")).expect_success()


def test_the_baseline_compiler_stands_in_for_llvm(runtime_alone):
    shutil.copy(BUILD / "libexec/pnacl/pnacl-baseline", "moved/libexec/pnacl")
    with_changed_code(0)
    runtime_alone("--image", "tiny.image").expect_success()
    assert not was_cached("--image", "tiny.image")  # LLVM's code is better


def test_an_image_is_never_guessed():
    expect_one_line(tool("pnacl-run", translated()), 126, "--image")
    expect_one_line(tool("pnacl-run", "--image", "tiny.pexe"), 126, "not an image")


def with_later_format():
    flip(translated(), 8)


def with_changed_code(offset):
    """Changes a field of the code's header, and mends the checksum."""
    image = translated()
    start, size = struct.unpack_from("<QQ", image.read_bytes(), 40)
    flip(image, start + offset)
    data = bytearray(image.read_bytes())
    digest = execute("xxhsum", "-H3", "--tag", stdin=data[start:start + size]).text.split()[-1]
    struct.pack_into("<Q", data, 56, int(digest, 16))
    image.write_bytes(data)


@pytest.mark.parametrize("make, reason", [
    (with_later_format, "format version 17"),
    (lambda: with_changed_code(0), "code version"),
    (lambda: translated("-arch", "armv7"), "is for armv7"),
    (lambda: with_changed_code(15), "processor feature"),
], ids=["format", "code", "target", "features"])
def test_a_foreign_image_is_translated_again_or_refused(runtime_alone, make, reason):
    make()
    expect_one_line(runtime_alone("--image", "tiny.image"), 126, reason)
    assert not was_cached("--image", "tiny.image")
    assert was_cached("--image", "tiny.image")


@pytest.mark.parametrize("offset, reason", [(23, "cut short"), (70, "damaged"), (-1, "damaged")])
def test_a_damaged_image_is_refused(offset, reason):
    flip(translated(), offset)
    expect_one_line(tool("pnacl-run", "--image", "tiny.image"), 126, reason)


def test_an_image_can_be_translated_from_the_pexe_that_it_carries():
    shutil.move(translated("-arch", "aarch64"), "foreign.image")
    again = tool("pnacl-translate", "foreign.image", "-o", "-").expect_success()
    assert again.stdout == translated().read_bytes()


@pytest.mark.parametrize("options, text", [("-S", ".text"), ("-emit-llvm", "define ")])
def test_text_goes_to_standard_output(options, text):
    assert text in tool("pnacl-translate", options, tiny_pexe()).expect_success().text


@pytest.mark.parametrize("option, text", [
    ("-time-passes", "timing report"), ("-debug-pass=Structure", "Pass")])
def test_diagnostics(option, text):
    assert text in tool("pnacl-translate", option, tiny_pexe(), "-o", "out").expect_success().stderr


@pytest.mark.parametrize("options, complaint", [
    ("-arch=mips", "no target 'mips'"), ("-mcpu=abacus", "abacus"), ("-O4", "-O takes"),
    ("-omissing/out", "cannot write"), ("--baseline -S", "not text"),
    ("--baseline -arch=armv7", "no baseline compiler for armv7")])
def test_wrong_translation_options(options, complaint):
    result = execute(BIN / "pnacl-translate", tiny_pexe(), "-o", "out", *options.split())
    expect_one_line(result, 125, complaint)


@pytest.mark.parametrize("option, limit, status", [
    ("-O2", "-d 20000", 125), ("-O2", "-v 20000", 125), ("-O2", "-d 400000", 0),
    ("--baseline", "-d 20000", 0), ("--baseline", "-v 20000", 0)])
def test_a_loader_works_under_ulimit_or_names_it(option, limit, status):
    result = execute("bash", "-c", f'ulimit {limit} && exec "$@"', "bash", BIN / "pnacl-translate",
                     option, tiny_pexe(), "-o", "out")
    assert result.status == status, result.stderr
    assert status == 0 or "ulimit {} is {}".format(*limit.split()) in result.stderr
