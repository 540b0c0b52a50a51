"""Signals, the helper processes, and a loader that cannot be trusted."""
import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE, tool
from host_helpers import (FAKE_HELPERS, PROBE, child_of, expect_one_line, is_dead, probe, started,
                          wait_until)


def default_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_no_sandbox(number):
    with started("--image", PROBE, "sleep", preexec_fn=default_signals) as host:
        assert host.stdout.readline() == b"ready\n"
        sandbox = child_of(host)
        host.send_signal(number)
        assert host.wait(PATIENCE) == -number
        wait_until(lambda: is_dead(sandbox))


def test_a_closed_pipe_ends_the_run_in_silence():
    with started("--report=report.json", "--image", PROBE, "flood", stderr=subprocess.PIPE) as host:
        host.stdout.close()
        assert (host.wait(PATIENCE), host.stderr.read()) == (-signal.SIGPIPE, b"")
    assert json.loads(Path("report.json").read_text())["outcome"] == "signal"


def test_a_killed_sandbox_is_reported():
    with started("--image", PROBE, "sleep", stderr=subprocess.PIPE) as host:
        host.stdout.readline()
        os.kill(child_of(host), signal.SIGKILL)
        assert host.wait(PATIENCE) == 137
        assert b"killed by signal 9" in host.stderr.read()


def test_ignoring_sigchld_is_harmless():
    result = probe("exit", 7, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert result.status == 7


def test_the_sandbox_inherits_no_other_descriptor():
    reader, writer = os.pipe()
    with open(reader, "rb") as pipe, started("--image", PROBE, "sleep", pass_fds=[writer]) as host:
        os.close(writer)
        host.stdout.readline()
        name = os.readlink(f"/proc/self/fd/{pipe.fileno()}")
        assert name not in map(os.readlink, Path(f"/proc/{child_of(host)}/fd").iterdir())


@pytest.fixture
def fake_loader(monkeypatch):
    monkeypatch.setenv("PNACL_HELPER_DIR", str(FAKE_HELPERS))
    return lambda part: (Path("input").write_text(part), "input")[1]


@pytest.mark.parametrize("part, complaint", [
    ("crash", "crashed the loader (Killed): out of ?[2J luck"),
    ("empty image", "malformed image"),
    ("huge image", "larger than the limit"),
    ("long message", "malformed message"),
    ("endless text", "????"),
])
def test_a_hostile_loader(fake_loader, part, complaint):
    expect_one_line(tool("pnacl-run", "--mode=aot", fake_loader(part)), 126, complaint)
    assert not os.listdir(os.environ["PNACL_CACHE_DIR"])


@pytest.mark.parametrize("part", ["stall", "chatter"])
def test_a_loader_has_a_time_limit(fake_loader, part):
    result = tool("pnacl-run", "--translate-timeout=0.2", fake_loader(part))
    expect_one_line(result, 126, "more than the limit of 0.2 seconds")


def test_a_terminal_shows_progress_and_a_signal_clears_it(fake_loader):
    screen, terminal = pty.openpty()
    with started("--mode=aot", fake_loader("stall"), stderr=terminal) as host:
        os.close(terminal)
        shown = b""
        while b"translating:  25%" not in shown:
            shown += os.read(screen, 100)
        loader = child_of(host)
        host.terminate()
        while not shown.endswith(b" \r"):
            shown += os.read(screen, 100)
        assert host.wait(PATIENCE) == -signal.SIGTERM
        wait_until(lambda: is_dead(loader))
    os.close(screen)
