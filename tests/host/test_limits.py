"""The limits hold against a greedy guest, and the machine's own limits are met or named."""
import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BIN, PATIENCE, execute, finalize, tool
from host_helpers import (FAKE_HELPERS, INPUTS, PROBE, child_of, expect_one_line, is_dead, probe,
                          run_reporting, started, wait_until)

GREEDY = "--image", INPUTS / "greedy.image"
MIB = 2**20


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@pytest.mark.parametrize("greed", [["paths"], ["threads", 500]], ids=str)
def test_cpu_time_bounds_all_the_work(greed):
    Path("tree/a").mkdir(parents=True)
    before = children_seconds()
    result, report = run_reporting("--ro-dir=tree:/", "--cpu-time=0.5", *GREEDY, *greed)
    assert (result.status, report["limits_hit"]) == (124, ["cpu-time"])
    assert 0.5 <= report["cpu_seconds"] <= children_seconds() - before < 1


@pytest.mark.parametrize("limit, guest", [("cpu-time", "spin"), ("timeout", "sleep")])
def test_the_kernel_enforces_the_time_while_the_host_cannot_run(limit, guest):
    with started(f"--{limit}=0.5", "--report=report", "--image", PROBE, guest) as host:
        if host.stdout.readline():  # on a busy machine the time may be up already
            host.send_signal(signal.SIGSTOP)
            children = Path(f"/proc/{host.pid}/task/{host.pid}/children").read_text().split()
            wait_until(lambda: all(map(is_dead, children)))
            host.send_signal(signal.SIGCONT)
        assert host.wait(PATIENCE) == 124
    assert json.loads(Path("report").read_text())["limits_hit"] == [limit]


@pytest.mark.parametrize("report", ["report", "/dev/stderr"])
def test_a_full_standard_error_does_not_hold_the_run(report):
    with started("--timeout=0.2", "--report", report, *GREEDY, "errors",
                 stderr=subprocess.PIPE) as host:
        assert host.wait(PATIENCE) == 124


def test_a_signal_gets_past_a_full_standard_error():
    with started("--report=/dev/stderr", *GREEDY, "errors", stderr=subprocess.PIPE) as host:
        host.stderr.peek(1)
        host.terminate()
        assert host.wait(PATIENCE) == -signal.SIGTERM


def expect_report_of_sigterm(host):
    assert host.wait(PATIENCE) == -signal.SIGTERM
    report = json.loads(Path("report").read_text())
    assert (report["outcome"], report["exit_status"]) == ("signal", 128 + signal.SIGTERM)


def test_a_signal_during_translation_is_reported(monkeypatch):
    monkeypatch.setenv("PNACL_HELPER_DIR", str(FAKE_HELPERS))
    Path("input").write_text("stall")
    with started("--mode=aot", "--report=report", "input") as host:
        child_of(host)
        host.terminate()
        expect_report_of_sigterm(host)


def test_a_repeated_signal_is_reported():
    with started("--report=report", "--image", PROBE, "sleep") as host:
        host.stdout.readline()
        for _ in range(2000):
            os.kill(host.pid, signal.SIGTERM)
        expect_report_of_sigterm(host)


@pytest.mark.parametrize("size", [100, 200_000, 3 * MIB])
def test_freed_memory_does_not_count(size):
    result, _ = run_reporting("--memory=32M", *GREEDY, "heap", size)
    before, after = map(int, result.expect_success().text.split())
    assert after >= before > 16


def test_a_thinly_used_array_stays_thin():
    """Its pages with data take 11 MiB. The shell keeps this process's size out of the peak."""
    execute("sh", "-c", '"$@"; exit', "sh", BIN / "pnacl-run", "--report=report", *GREEDY,
            "thinly").expect_success()
    assert json.loads(Path("report").read_text())["peak_resident_bytes"] < 24 * MIB


def test_a_densely_used_array_is_offered_huge_pages():
    if not Path("/sys/kernel/mm/transparent_hugepage").exists() or resource.getpagesize() != 4096:
        pytest.skip("this kernel has no huge pages of 2 MiB")
    with started(*GREEDY, "densely") as host:
        mappings = Path(f"/proc/{child_of(host)}/smaps")
        wait_until(lambda: " hg " in mappings.read_text())


def under(limit, size):
    return lambda: resource.setrlimit(limit, (size, size))


ULIMITS = pytest.mark.parametrize("limit, flag", [(resource.RLIMIT_AS, "-v"),
                                                  (resource.RLIMIT_DATA, "-d")])


@ULIMITS
def test_a_guest_runs_within_a_ulimit(limit, flag):
    result, report = run_reporting(*GREEDY, "heap", MIB, preexec_fn=under(limit, 200 * MIB))
    assert 100 < int(result.expect_success().text.split()[1]) < 200
    assert report["limits_hit"] == []
    assert probe("divide", 0, preexec_fn=under(limit, 200 * MIB)).status == 134


def image_with_large_globals():
    pexe = finalize("@data = global [300000000 x i8] zeroinitializer\n"
                    "define void @_start(i32 %info) {\n  ret void\n}\n")
    tool("pnacl-translate", pexe, "-o", "large.image").expect_success()
    return "large.image"


@ULIMITS
def test_a_ulimit_that_is_too_low_is_named(limit, flag):
    image = image_with_large_globals()
    result, _ = run_reporting("--image", image, preexec_fn=under(limit, 200 * MIB))
    expect_one_line(result, 125, f"ulimit {flag} is 204800")
    expect_one_line(run_reporting("--memory=200M", "--image", image)[0], 126, "memory limit")


def test_strict_overcommit_is_named():
    """A private mount shows the setting as strict, and a ulimit stands in for its refusals."""
    Path("strict").write_text("2\n")
    show = "mount --bind strict /proc/sys/vm/overcommit_memory"
    if execute("unshare", "-rm", "sh", "-c", show).status != 0:
        pytest.skip("this user cannot make a mount namespace")
    result = execute("unshare", "-rm", "sh", "-c", f'{show} && ulimit -d 200000 && exec "$@"', "sh",
                     BIN / "pnacl-run", "--image", image_with_large_globals())
    expect_one_line(result, 125, "vm.overcommit_memory is 2")
