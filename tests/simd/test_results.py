"""Each intrinsic must give what the real thing gives, at every tier.

The real thing is this processor for SSE and for plain C, Node for WebAssembly, and an emulated
AArch64 for NEON.
"""
import platform
import shutil
from functools import cache
from pathlib import Path

import pytest

import simd_suites
from cross.x87 import expect_no_x87
from harness import CLANG, compile_c, execute, finalize, tool

IS_X86 = platform.machine() == "x86_64"
ARM_GCC = "aarch64-linux-gnu-gcc"


def need(is_there, what):
    if not is_there:
        pytest.skip(f"needs {what} to compare with")


def run_natively(source, suite):
    need(IS_X86 or "-msse4.2" not in suite.flags, "an x86 processor")
    execute(CLANG, "-O1", "-w", *suite.flags, source, "-o", "native", "-lm").expect_success()
    return execute("./native")


def run_in_node(source, suite):
    need(shutil.which("node"), "Node")
    execute(CLANG, "--target=wasm32", "-O1", "-w", "-mbulk-memory", "-nostdlib", *suite.flags,
            source, "-Wl,--no-entry,--export=hash_of", "-o", "checks.wasm").expect_success()
    return execute("node", "-e", f"""
        const module = new WebAssembly.Module(require('fs').readFileSync('checks.wasm'));
        const {{hash_of}} = new WebAssembly.Instance(module).exports;
        for (let i = 0; i < {len(suite.checks)}; i++) console.log(hash_of(i) >>> 0);""")


def neon_suite():
    need(shutil.which("qemu-aarch64") and shutil.which(ARM_GCC), "the packages of `make test-arm`")
    header = Path(execute(ARM_GCC, "-print-file-name=include/arm_neon.h").text.strip())
    return simd_suites.neon_suite(header.read_text())


def run_on_arm(source, suite):
    execute(CLANG, "--target=aarch64-linux-gnu", "-static", "-w", *suite.flags, source,
            "-o", "arm").expect_success()
    return execute("qemu-aarch64", "./arm")


SUITES = {
    "sse": (simd_suites.sse_suite, run_natively),
    "wasm": (simd_suites.wasm_suite, run_in_node),
    "neon": (neon_suite, run_on_arm),
    "plain": (simd_suites.plain_c_suite, run_natively),
}


@cache
def prepare(name):
    """Returns the suite, its pexe, and the hashes that are right."""
    make_suite, run_reference = SUITES[name]
    suite = make_suite()
    source = suite.write(Path(f"{name}.c"))
    expected = run_reference(source, suite).expect_success().text.split()
    assert len(expected) == len(suite.checks) > 200
    return suite, compile_c(source, "-w", *suite.flags, name=name), expected


def check(name, run):
    suite, pexe, expected = prepare(name)
    hashes = run(pexe).expect_success().text.split()
    wrong = [f"{case.result} {case.expression} on {case.operands[:1]}" for case, ours, right in
             zip(suite.checks, hashes, expected, strict=True) if ours != right]
    assert not wrong, "\n".join(wrong)


@pytest.mark.portable
@pytest.mark.parametrize("level", ["baseline", 2])
@pytest.mark.parametrize("name", SUITES)
def test_results(run, target, name, level):
    if level == "baseline" and target not in (None, "aarch64"):
        pytest.skip("this target has no baseline compiler")
    if name == "neon" and target not in (None, "aarch64"):
        pytest.skip("it takes long, and uses few operations that the other suites do not")
    check(name, lambda pexe: run(pexe, level=level))


@pytest.mark.parametrize("name", SUITES)
def test_the_portable_bodies_give_the_same(run, name):
    """Finalizing again, under other names, leaves what any other reader of pexes sees."""
    def run_bodies(pexe):
        text = tool("pnacl-dis", pexe).expect_success().text
        assert "@pnacl." in text
        return run(finalize(text.replace("@pnacl.", "@plain.")), level="baseline")
    check(name, run_bodies)


@pytest.mark.skipif(not IS_X86, reason="runs x86-64 code")
@pytest.mark.parametrize("name", ["sse", "plain"])
def test_a_processor_with_only_sse2_gives_the_same(name):
    def run_with_sse2(pexe):
        tool("pnacl-translate", "-mcpu=x86-64", pexe, "-o", "image").expect_success()
        return tool("pnacl-run", "--image", "image")
    check(name, run_with_sse2)


@pytest.mark.parametrize("name, level", [("sse", 0), ("plain", 0), ("plain", 1)])
def test_the_lower_levels_give_the_same(run, name, level):
    check(name, lambda pexe: run(pexe, level=level))


@pytest.mark.native
@pytest.mark.parametrize("name, cpu", [("sse", "generic"), ("plain", "generic"),
                                       ("wasm", "generic"), ("sse", "haswell")])
def test_x86_32_needs_no_x87(target, name, cpu):
    if target != "x86-32":
        pytest.skip("is left to `make test-x86-32`")
    expect_no_x87(prepare(name)[1], f"-mcpu={cpu}")


def test_the_jit_gives_the_same(run):
    check("wasm", lambda pexe: run(pexe, options=["--tier", "optimised"]))


def test_x86_32_stays_off_the_x87():
    expect_no_x87(prepare("plain")[1])
