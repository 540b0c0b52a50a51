"""The tiered JIT, watched through its log."""
import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from harness import BIN, BUILD, LLVM_BIN, PATIENCE, compile_c, execute, tool

HELPERS = BUILD / "libexec/pnacl"


@pytest.fixture(scope="module")
def phases(tmp_path_factory):
    pexe = tmp_path_factory.mktemp("jit") / "phases.pexe"
    tool("pnacl-cc", "-O2", "-g", Path(__file__).with_name("phases.c"), "-o", pexe).expect_success()
    return pexe


def tier_log():
    text = Path("tiers").read_text() if Path("tiers").exists() else ""
    events = [json.loads(line) for line in text.split("\n")[:-1]]
    return [(event["function"], event["tier"], event["loop_entry"]) for event in events]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(pexe, *arguments, options=()):
    Path("tiers").unlink(missing_ok=True)
    return subprocess.Popen([BIN / "pnacl-run", "--tier-log", "tiers", *options, pexe, *arguments],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                            text=True)


def finish(child, status=0):
    output, errors = child.communicate("go", timeout=PATIENCE)
    assert child.returncode == status, errors
    return output if status == 0 else errors


def helpers_of(child):
    """Maps each helper's name to its process id."""
    helpers = {}
    for path in Path(f"/proc/{child.pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread or the helper has ended meanwhile
            for each in path.read_text().split():
                helpers[Path(f"/proc/{each}/comm").read_text().strip()] = int(each)
    return helpers


def install_only(monkeypatch, *names):
    Path("helpers").mkdir()
    for name in "pnacl-sandbox", *names:
        Path("helpers", name).symlink_to(HELPERS / name)
    monkeypatch.setenv("PNACL_HELPER_DIR", str(Path("helpers").resolve()))


def with_silent_optimiser(monkeypatch):
    """It says nothing, and ends when its lifeline closes."""
    install_only(monkeypatch, "pnacl-baseline")
    Path("helpers/pnacl-loader").write_text("#!/bin/sh\nread nothing <&6\n")
    Path("helpers/pnacl-loader").chmod(0o755)


def run_until(pexe, phase, event, options=()):
    child = start(pexe, phase, options=options)
    wait_until(lambda: event in tier_log())
    assert finish(child) == "right\n"


def test_a_cache_miss_does_not_compile_all_of_a_large_program(phases):
    assert finish(start(phases, "nothing")) == "right\n"
    assert ("_start", "baseline", False) in tier_log()
    assert "large_function" not in [function for function, _, _ in tier_log()]


def test_a_small_program_is_compiled_at_once_and_keeps_no_loader():
    pexe = compile_c("""
        #include <unistd.h>
        int main(void) { char byte; return write(1, "\\n", 1) != 1 || read(0, &byte, 1) != 1; }
    """)
    child = start(pexe)
    child.stdout.readline()
    wait_until(lambda: set(helpers_of(child)) == {"pnacl-sandbox"})
    finish(child)


@pytest.mark.parametrize("phase, event", [
    ("calls", ("hot_function", "optimised", False)),
    ("calls", ("spin_in_calls", "optimised", True)),
    ("large", ("large_function", "optimised", False)),
    ("nest", ("spin_in_nest", "optimised", True)),
])
def test_hot_code_is_replaced_while_it_runs(phases, phase, event):
    child = start(phases, phase)
    wait_until(lambda: event in tier_log())
    time.sleep(0.1)  # so that the new code runs too
    assert finish(child) == "right\n"


@pytest.mark.portable
def test_threads_race_to_a_function(phases, run):
    assert run(phases, "race", options=["--mode", "jit"]).expect_success().text == "right\n"


def test_a_raced_function_is_compiled_once(phases):
    finish(start(phases, "race"))
    assert tier_log().count(("many_arguments", "baseline", False)) == 1


@pytest.mark.parametrize("tier", ["baseline", "middle", "optimised"])
def test_a_tier_can_be_pinned(phases, tier):
    child = start(phases, "calls", options=["--tier", tier])
    wait_until(lambda: ("hot_function", tier, False) in tier_log())
    time.sleep(0.3)
    assert finish(child) == "right\n"
    assert {reached for _, reached, _ in tier_log()} == {tier}


def test_a_later_run_needs_no_loader_for_what_was_compiled(phases, monkeypatch):
    finish(start(phases, "nothing"))
    install_only(monkeypatch)
    assert finish(start(phases, "nothing", options=["--report", "report"])) == "right\n"
    assert json.loads(Path("report").read_text())["cache_hit"]
    assert "no translator is installed" in finish(start(phases, "large"), status=126)


def test_a_later_run_adds_to_the_cached_code(phases):
    finish(start(phases, "calls"))
    child = start(phases, "race", "nest")
    wait_until(lambda: ("spin_in_nest", "optimised", True) in tier_log())
    assert finish(child) == "right\nright\n"
    assert ("_start", "baseline", False) not in tier_log()
    assert finish(start(phases, "nest")) == "right\n"
    assert "spin_in_nest" not in [name for name, tier, _ in tier_log() if tier == "baseline"]


def test_short_runs_converge(phases):
    """LLVM takes far longer over the large function than a run lasts."""
    reached = set()
    for _ in range(200):
        assert finish(start(phases, "brief")) == "right\n"
        reached |= set(tier_log())
        if ("large_function", "optimised", False) in reached:
            break
    assert ("large_function", "optimised", False) in reached
    finish(start(phases, "brief"))
    assert "large_function" not in [function for function, _, _ in tier_log()]


def test_what_concurrent_runs_compile_is_merged(phases, monkeypatch):
    first = subprocess.Popen([BIN / "pnacl-run", "--tier-log", "first", phases, "race", "pause"],
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert first.stdout.readline() == "right\n"
    run_until(phases, "large", ("large_function", "optimised", False))
    finish(first)
    assert "large_function" not in Path("first").read_text()

    install_only(monkeypatch)  # so the cache must have the code of both
    assert finish(start(phases, "race", "brief")) == "right\nright\n"


def test_a_guest_waits_only_for_baseline_code(phases, monkeypatch):
    with_silent_optimiser(monkeypatch)
    child = start(phases, "calls", "jump", "race", "brief")
    wait_until(lambda: "pnacl-loader" in helpers_of(child))
    assert finish(child) == "right\n" * 4
    assert ("jump_back", "baseline", False) in tier_log()


def test_a_cached_run_gives_up_on_an_optimiser_that_hangs(phases, monkeypatch):
    finish(start(phases, "brief"))
    with_silent_optimiser(monkeypatch)
    child = start(phases, *["brief"] * 5)
    assert finish(child) == "right\n" * 5


@pytest.mark.parametrize("mode", ["jit", "aot"])
def test_a_pexe_runs_with_no_llvm(phases, monkeypatch, mode):
    install_only(monkeypatch, "pnacl-baseline")
    child = start(phases, "race", "jump", "brief", "brief", options=["--mode", mode])
    assert finish(child) == "right\n" * 4


@pytest.mark.parametrize("options", [["--mode", "aot"], ["--tier", "baseline"], []])
def test_deep_recursion_fits_in_every_tier(phases, options):
    assert finish(start(phases, "deep", options=options)) == "right\n"


@pytest.mark.parametrize("mode", ["jit", "aot"])
def test_names_and_data_are_not_executable(phases, mode):
    child = start(phases, "race", "pause", options=["--mode", mode])
    assert child.stdout.readline() == "right\n"
    sandbox = Path(f"/proc/{helpers_of(child)['pnacl-sandbox']}")
    mapped = {}
    with (sandbox / "mem").open("rb") as memory:
        for line in (sandbox / "maps").read_text().splitlines():
            if "pnacl-code" in line:
                span, permissions = line.split()[:2]
                first, end = (int(address, 16) for address in span.split("-"))
                mapped[permissions] = os.pread(memory.fileno(), min(end - first, 1 << 20), first)
    finish(child)
    assert set(mapped) == {"r--s", "r-xs"}
    for chosen in b"many_arguments", b"wrong":
        assert chosen in mapped["r--s"] and chosen not in mapped["r-xs"]


def test_bitcode_needs_llvm_only_once(monkeypatch):
    Path("app.ll").write_text("define void @_start(i32 %info) {\n  ret void\n}\n")
    execute(LLVM_BIN / "llvm-as", "app.ll", "-o", "app.bc").expect_success()
    finish(start("app.bc"))
    tool("pnacl-translate", "--baseline", "app.bc", "-o", "app.image").expect_success()
    install_only(monkeypatch, "pnacl-baseline")
    finish(start("app.bc", options=["--tier", "baseline"]))
    assert ("_start", "baseline", False) in tier_log()
    assert "no translator" in finish(start("app.bc", options=["--no-cache"]), status=125)


def test_a_complete_translation_is_preferred(phases):
    finish(start(phases, "nothing", options=["--mode", "aot"]))
    assert finish(start(phases, "race")) == "right\n"
    assert tier_log() == []
    assert finish(start(phases, "race", options=["--mode", "jit"])) == "right\n"
    assert tier_log() != []


def test_the_optimiser_starts_only_when_something_is_hot(phases):
    child = start(phases, "nothing", "pause")
    assert child.stdout.readline() == "right\n"
    assert set(helpers_of(child)) == {"pnacl-baseline", "pnacl-sandbox"}
    finish(child)


@pytest.mark.parametrize("runs", [1, 2], ids=["cold", "cached"])
def test_no_process_outlives_the_run(phases, runs):
    for phase in ["large", "nest"][:runs]:
        child = start(phases, phase)
        wait_until(lambda: "pnacl-loader" in helpers_of(child))
        helpers = helpers_of(child)
        finish(child)
        assert not [each for each in helpers.values() if Path(f"/proc/{each}").exists()]


def test_the_guest_outlives_one_baseline_compiler(phases):
    child = start(phases, "nothing", "pause", "brief")
    assert child.stdout.readline() == "right\n"
    os.kill(helpers_of(child)["pnacl-baseline"], signal.SIGKILL)
    assert finish(child) == "right\nright\n"


def test_the_guest_outlives_the_optimiser(phases):
    child = start(phases, "calls", "brief")
    wait_until(lambda: "pnacl-loader" in helpers_of(child))
    os.kill(helpers_of(child)["pnacl-loader"], signal.SIGKILL)
    assert finish(child) == "right\nright\n"


def test_the_whole_file_is_verified_before_any_of_it_runs():
    source = Path(__file__).with_name("phases.c")
    tool("pnacl-cc", "-O2", source, "-o", "bare.pexe").expect_success()
    Path("cut.pexe").write_bytes(Path("bare.pexe").read_bytes()[:-24])
    finish(start("cut.pexe", "nothing"), status=126)
    assert tier_log() == []


@pytest.mark.parametrize("mode", ["jit", "aot"])
def test_the_perf_map_names_functions(phases, mode):
    child = start(phases, "race", "pause", options=["--perf-map", "--mode", mode])
    assert child.stdout.readline() == "right\n"
    sandbox = helpers_of(child)["pnacl-sandbox"]
    finish(child)
    path = Path(f"/tmp/perf-{sandbox}.map")
    rows = [line.split(maxsplit=2) for line in path.read_text().splitlines()]
    path.unlink()
    ranges = sorted((int(first, 16), int(size, 16)) for first, size, _ in rows)
    assert "many_arguments" in [name for _, _, name in rows]
    assert ranges[0][0] >= 1 << 32
    assert all(first + size <= after for (first, size), (after, _) in zip(ranges, ranges[1:]))


@pytest.mark.parametrize("options, complaint", [
    (["--mode", "fast"], "aot or jit"),
    (["--tier", "top"], "baseline, middle or optimised"),
    (["--tier", "baseline", "--mode", "aot"], "--tier is for the JIT"),
    (["--tier-log", "missing/log"], "cannot write the tier log"),
])
def test_wrong_usage(phases, options, complaint):
    result = tool("pnacl-run", *options, phases)
    assert result.status == 125 and complaint in result.stderr


def test_the_heat_of_a_reserved_operation_goes_to_its_caller():
    child = start(compile_c("""
        #include <tmmintrin.h>
        volatile int sink;
        __attribute__((noinline)) __m128i mix(__m128i a) { return _mm_sign_epi8(a, a + a); }
        int main(void) { for (;;) sink = _mm_cvtsi128_si32(mix(_mm_set1_epi32(sink))); }
    """, "-g"))
    wait_until(lambda: ("mix", "optimised", False) in tier_log())
    child.terminate()
    child.communicate()
    assert {tier for name, tier, _ in tier_log() if name.startswith("pnacl.")} == {"baseline"}
