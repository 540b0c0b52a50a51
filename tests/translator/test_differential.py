"""Random programs must give the same results every way that they can run.

PNACL_SEEDS=FIRST-LAST replaces the quick slice of seeds. A failure leaves its files behind.
"""
import os
import re
import resource
import signal
from functools import partial
from itertools import cycle
from pathlib import Path

import pytest

from harness import Runner, compile_c, execute, is_32_bit
from random_module import RandomModule, results_of

JIT = ["--mode", "jit", "--no-cache"]


def seed_range(quick):
    first, last = map(int, os.environ.get("PNACL_SEEDS", quick).split("-"))
    return range(first, last + 1)


def seeds(quick):
    return pytest.mark.parametrize("seed", seed_range(quick))


def packs(quick, size=20):
    """The seeds in groups, each with one of the four levels. Half of them have -O2."""
    every = seed_range(quick)
    return pytest.mark.parametrize("pack, level", [
        pytest.param(every[start:start + size], level, id=f"{every[start]}-O{level}")
        for start, level in zip(range(0, len(every), size), cycle([2, 0, 2, 1, 2, 3]))])


def remove_files():
    """A long run would fill the disk."""
    for path in Path().iterdir():
        path.unlink()


@pytest.mark.portable
@seeds("1-6")
def test_random_module(seed, run):
    native, is_cross = Runner(), bool(run.target)
    module = RandomModule(seed, is_portable=is_cross)
    expected = module.results(partial(native, level=0), is_long=not is_cross)
    assert len(set(expected)) > 1
    for level in [seed % 2, 2] if is_cross else [1, 2, 3] if seed % 8 == 1 else [2]:
        assert module.results(partial(run, level=level), not is_cross) == expected, f"-O{level}"
    if not is_cross:
        assert module.results(partial(run, options=JIT), is_long=True, pause=0.2) == expected
    remove_files()


@pytest.mark.portable
@seeds("7-16")
def test_baseline_on_random_module(seed, run):
    if is_32_bit(run.target):
        pytest.skip("the baseline compiler makes no 32-bit code")
    module = RandomModule(seed, is_portable=bool(run.target))
    assert module.results(partial(run, level="baseline")) == \
        module.results(partial(Runner(), level=2))
    remove_files()


@pytest.mark.native
@packs("17-36")
def test_pack_of_random_modules(pack, level, run):
    """One pexe holds many modules, and x86-64's baseline compiler gives the answers, for speed."""
    first = RandomModule(pack[0], is_portable=True)
    modules = [first, *(RandomModule(seed, is_portable=True, guest=first.guest)
                        for seed in pack[1:])]
    expected = results_of(modules, partial(Runner(), level="baseline"))
    actual = results_of(modules, partial(run, level=level))
    assert all(len(set(hashes)) > 1 for hashes in expected)
    assert [seed for seed, ours, theirs in zip(pack, actual, expected) if ours != theirs] == []
    remove_files()


def limit_processor_time():
    resource.setrlimit(resource.RLIMIT_CPU, (1, 2))


@seeds("1-3")
def test_csmith_program(seed, run):
    text = execute("csmith", "--seed", seed, "--max-funcs", 5).expect_success().text
    # A constant such as 1L has another type where long has 32 bits.
    source = Path("program.c")
    source.write_text(re.sub(r"\b((?:0x[0-9A-F]+|\d+)U?)L\b", r"\1LL", text))
    flags = ["-w", "-I/usr/include/csmith"]
    # A pointer to a packed member is undefined, and a volatile access through it traps.
    if "#pragma pack" in text and re.search(r"&\w+(\[\w+\])*\.f\d", text):
        flags.append("-Dvolatile=")
    execute("cc", *flags, source, "-o", "native").expect_success()
    native = execute("./native", preexec_fn=limit_processor_time)
    if native.status == -signal.SIGXCPU:
        remove_files()
        pytest.skip("the program does not end within a second natively")
    expected = native.expect_success().text
    assert expected.startswith("checksum = ")

    pexe = compile_c(source, *flags, f"-O{seed % 3}")
    for way in [{"level": "baseline"}, {"level": 2}, {"options": JIT}]:
        assert run(pexe, **way).expect_success().text == expected, way
    remove_files()
