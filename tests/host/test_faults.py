"""Kills, a full disk and a crowd leave no stray process, no bad cache entry and no lost write.

PNACL_KILLS sets how many times each process is killed in each mode.
"""
import errno
import os
import random
import resource
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from harness import PATIENCE, tool
from host_helpers import (INPUTS, cache, expect_one_line, helpers_of, is_dead, run_reporting,
                          started, status_fields, tiny_pexe, wait_until)

JOURNAL = INPUTS / "journal.pexe"
KILLS = int(os.environ.get("PNACL_KILLS", 3))
MODES = ["--mode=aot", "--mode=jit"]


def lines(count):
    return b"".join(b"%07d\n" % number for number in range(count))


def journal(mode, count, *more, file="journal"):
    return [mode, "--dir", ".", JOURNAL, file, str(count), *more]


def survivors(host):
    """The live processes of a host that leads a session, whoever has adopted them."""
    return [path.name for path in Path("/proc").glob("[0-9]*")
            if status_fields(path.name)[3:4] == [str(host.pid)] and not is_dead(path.name)]


def expect_sound_entry(mode):
    result, report = run_reporting(*journal(mode, 10))
    assert (result.status, result.stdout, report["cache_hit"]) == (0, lines(10), True)


def kill(host, name):
    """Kills that helper as soon as there is one, unless the run ends first."""
    while name != "pnacl-run" and host.poll() is None:
        for helper in [each for each, its_name in helpers_of(host).items() if its_name == name]:
            with suppress(ProcessLookupError):
                os.kill(helper, signal.SIGKILL)
            return
        time.sleep(0.002)
    host.kill()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("victim, statuses", [
    ("pnacl-run", {-signal.SIGKILL}), ("pnacl-baseline", {126}), ("pnacl-loader", {126}),
    ("pnacl-sandbox", {137})])
def test_a_kill_at_any_moment(mode, victim, statuses):
    count, chance = 10000, random.Random(victim + mode)
    start = time.monotonic()
    tool("pnacl-run", "--no-cache", *journal(mode, count)).expect_success()
    duration = time.monotonic() - start

    for _ in range(KILLS):
        for path in [*cache().iterdir(), Path("journal")]:
            path.unlink()
        Path("journal").touch()
        with open("output", "wb") as output, started(
                *journal(mode, count), stdout=output, start_new_session=True) as host:
            time.sleep(chance.uniform(0, duration))
            kill(host, victim)
            assert host.wait(PATIENCE) in {0, *statuses}
        wait_until(lambda: not survivors(host))

        # A line in the file proves that the guest was told that its twin had been written.
        shown, filed = Path("output").read_bytes(), Path("journal").read_bytes()
        assert lines(count).startswith(shown) and shown.startswith(filed)
        assert len(shown) - len(filed) <= len(lines(1))
        assert host.returncode != 0 or filed == lines(count)
        if any(cache().glob("*.image")):
            expect_sound_entry(mode)


def fill_disk_at(size, *processes):
    """A limit on the size of files fails a write as a full disk does, and needs no mount."""
    for process in processes:
        resource.prlimit(process, resource.RLIMIT_FSIZE, (size, size))


def run_with_full_disk(words, size, **streams):
    with started(*words, "wait", stdin=subprocess.PIPE, stderr=subprocess.PIPE, **streams) as host:
        assert host.stderr.readline() == b"ready\n"
        sandbox, = (each for each, name in helpers_of(host).items() if name == "pnacl-sandbox")
        fill_disk_at(size, host.pid, sandbox)
        output, errors = host.communicate(timeout=PATIENCE)
    return host.returncode, output, errors


def test_a_guest_learns_that_the_disk_is_full():
    assert run_with_full_disk(journal("--mode=jit", 1000), 1004) == (errno.EFBIG, lines(126), b"")
    assert Path("journal").read_bytes() == lines(126)[:1004]


def test_output_that_cannot_be_written_is_never_a_success():
    with open("output", "wb") as output:
        output.write(bytes(8000))
        output.flush()
        status, _, _ = run_with_full_disk(journal("--mode=jit", 1000), 15999, stdout=output)
    assert status in (errno.EFBIG, 125)  # the latter if it was in the last batch
    assert Path("output").read_bytes()[8000:] == lines(1000)[:-1]


def test_a_full_disk_leaves_nothing_in_the_cache():
    # This tier compiles only what is called, so the code is not cached before the run ends.
    assert run_with_full_disk(journal("--tier=middle", 10), 1000) == (0, lines(10), b"")
    assert not list(cache().iterdir())


@pytest.mark.parametrize("mode", MODES)
def test_a_limit_on_files_leaves_room_for_code(mode):
    result = tool("pnacl-run", mode, tiny_pexe(), preexec_fn=lambda: fill_disk_at(4 << 20, 0))
    result.expect_success()


def test_a_report_that_does_not_fit_is_a_failure():
    status, _, errors = run_with_full_disk(["--report=report", *journal("--mode=jit", 1)], 100)
    assert status == 125 and b"cannot write the report" in errors


def test_an_image_that_does_not_fit_leaves_the_old_one():
    Path("image").write_text("old")
    pexe = tiny_pexe()
    pexe.write_bytes(pexe.read_bytes() + bytes(1 << 20))
    size = pexe.stat().st_size
    result = tool("pnacl-translate", pexe, "-o", "image", preexec_fn=lambda: fill_disk_at(size, 0),
                  restore_signals=False)  # Python ignores SIGXFSZ, which a disk would not send
    expect_one_line(result, 125, "cannot write")
    assert [path.read_text() for path in Path().glob("image*")] == ["old"]


def test_fifty_translations_at_once():
    pexe = tiny_pexe()
    with ExitStack() as stack:
        hosts = [stack.enter_context(started("--mode=aot", pexe)) for _ in range(50)]
        assert {host.wait(PATIENCE) for host in hosts} == {0}
    assert len(list(cache().iterdir())) == 1
    assert run_reporting("--mode=aot", pexe)[1]["cache_hit"]


def test_fifty_cold_runs_at_once():
    mode = "--mode=jit"
    with ExitStack() as stack:
        hosts = [stack.enter_context(started(*journal(mode, 100, "wait", file=f"journal{number}"),
                                             stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                                             start_new_session=True))
                 for number in range(50)]
        for host in hosts:
            assert host.stderr.readline() == b"ready\n"
        for host in hosts:  # now, so that the JIT's entries are stored at once too
            host.stdin.close()
        for number, host in enumerate(hosts):
            assert (host.wait(PATIENCE), host.stdout.read()) == (0, lines(100))
            assert Path(f"journal{number}").read_bytes() == lines(100)
            assert not survivors(host)
    assert len(list(cache().iterdir())) == 1
    expect_sound_entry(mode)
