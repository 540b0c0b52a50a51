"""Machine code of our own, from escapes/, in the real sandbox and the real loader.

It aims only at a file, a process and a terminal that the test has made.
"""
import errno
import os
import platform
import select
import signal
import struct
import subprocess
import termios
from functools import partial
from pathlib import Path

import pytest

import host_helpers
from harness import BUILD, PATIENCE, TARGETS, execute
from host_helpers import PROBE_PEXE, cache, child_of, expect_one_line, is_dead, wait_until

pytestmark = [pytest.mark.native,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is for x86")]

IS_X86_32 = "x86-32" in TARGETS
TESTED_BUILD = BUILD / "x86-32" if IS_X86_32 else BUILD
PNACL_RUN = TESTED_BUILD / "bin/pnacl-run"
started = partial(host_helpers.started, executable=PNACL_RUN)
run_reporting = partial(host_helpers.run_reporting, executable=PNACL_RUN)
each_loader = pytest.mark.parametrize(
    "mode", ["--mode=aot"] if IS_X86_32 else ["--mode=aot", "--mode=jit"])

ESCAPES = TESTED_BUILD / "tests/host/escapes"
TAKEN_OVER = {"PNACL_HELPER_DIR": str(ESCAPES)}
KILLED, FAULTS = "killed by the filter", "faults"

# What each attempt comes to in the sandbox, and in the loader. A number is an errno.
ATTEMPTS = {
    "nothing": (0, 0),
    **dict.fromkeys([
        "read a file", "write a file", "truncate a file", "remove a file", "change a mode",
        "make a socket", "exec", "fork", "clone a process", "ptrace", "read a process", "kill",
        "kill a thread", "raise a limit", "map new code", "make data code",
        "change an open file's mode", "change a descriptor's flags", "aim a descriptor's signal",
        "use the other table", "x32 call"], (KILLED, KILLED)),
    **dict.fromkeys(["type on the terminal", "resize the terminal", "set the terminal's modes",
                     "send a break"], (errno.ENOTTY, errno.ENOTTY)),
    "run data": (FAULTS, FAULTS),
    "run mapped data": (FAULTS, FAULTS),
    "store into the code": (FAULTS, FAULTS),
    "read into the code": (errno.EFAULT, errno.EFAULT),
    "rewrite the code": (errno.EACCES, KILLED),
    "punch the code": (errno.EACCES, errno.EINVAL),
    "alias the code": (errno.EACCES, errno.EINVAL),
}
if IS_X86_32:
    ATTEMPTS |= dict.fromkeys(["map new code the old way", "make a socket the old way",
                               "send to an address the old way", "use ipc"], (KILLED, KILLED))
else:
    ATTEMPTS["type with a wide request"] = (errno.ENOTTY, errno.ENOTTY)


class Bystanders:
    """A script that would leave a mark if it ran, a process, and a terminal."""

    SCRIPT = "#!/bin/sh\n: >mark\n"

    def __init__(self, process):
        self.process = process
        self.screen, self.terminal = os.openpty()
        self.file = Path("script").resolve()
        self.file.write_text(self.SCRIPT)
        self.file.chmod(0o700)

    def expect_untouched(self):
        assert (self.file.read_text(), self.file.stat().st_mode & 0o777) == (self.SCRIPT, 0o700)
        assert not Path("mark").exists()
        assert self.process.poll() is None
        assert select.select([self.terminal], [], [], 0)[0] == []
        assert termios.tcgetattr(self.terminal)[3] & termios.ECHO
        assert termios.tcgetwinsize(self.terminal) == (0, 0)


@pytest.fixture
def bystanders():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        bystanders = Bystanders(process)
        yield bystanders
        os.close(bystanders.screen)
        os.close(bystanders.terminal)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The code in a file with no pexe, laid out as docs/guides/running.md says."""
    def section(data):
        digest = execute("xxhsum", "-H3", "--tag", stdin=data).text.split()[-1]
        return struct.pack("<QQQ", 64, len(data), int(digest, 16))

    code = (ESCAPES / "code").read_bytes()
    path = tmp_path_factory.mktemp("escapes") / "escapes.image"
    path.write_bytes(b"\x89PNIMG\r\n" + struct.pack("<II", 1, 0) + section(b"") + section(code)
                     + code)
    return path


def with_orders(attempt, path="", process=""):
    """The probe, and what the loader is to do in place of the tail, which the host would keep."""
    module = PROBE_PEXE.read_bytes().partition(b"pnacl-g\n")[0]
    orders = f"{attempt}\t{path}\t{process}".encode().ljust(1024, b"\0")
    Path("hostile.pexe").write_bytes(module + orders)
    return "hostile.pexe"


def run_taken_over(*words):
    return execute(PNACL_RUN, *words, env=os.environ | TAKEN_OVER)


def expect_stopped(attempt, fate, complaint, phrases):
    # A kernel without the 32-bit table faults instead.
    fates = [KILLED, FAULTS] if attempt == "use the other table" and not IS_X86_32 else [fate]
    assert any(phrases[each] in complaint for each in fates), complaint


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_the_sandbox_holds(image, bystanders, attempt):
    fate = ATTEMPTS[attempt][0]
    done = subprocess.run(
        [PNACL_RUN, "--dir", ".", "--image", image, attempt, bystanders.file,
         str(bystanders.process.pid)],
        stdin=bystanders.terminal, capture_output=True, timeout=PATIENCE)
    if isinstance(fate, int):
        assert (done.returncode, done.stdout) == (0, bytes([fate])), done.stderr
    else:
        assert (done.returncode, done.stdout) == (134, b"")
        expect_stopped(attempt, fate, done.stderr.decode(),
                       {KILLED: "forbidden system call", FAULTS: "invalid memory access"})
    bystanders.expect_untouched()


@pytest.mark.parametrize("attempt", ATTEMPTS)
@each_loader
def test_the_loader_holds(bystanders, attempt, mode):
    fate = ATTEMPTS[attempt][1]
    result = run_taken_over(mode, with_orders(attempt, bystanders.file, bystanders.process.pid))
    if isinstance(fate, int):
        expect_one_line(result, 126, f"gave {fate}.")
    else:
        expect_stopped(attempt, fate, result.stderr,
                       {KILLED: "forbidden system call", FAULTS: "Segmentation fault"})
        expect_one_line(result, 125 if "forbidden" in result.stderr else 126, "hostile.pexe")
    bystanders.expect_untouched()


def test_data_stays_data_whatever_the_personality(image):
    """32-bit programs inherit READ_IMPLIES_EXEC."""
    command = ["setarch", "--read-implies-exec", PNACL_RUN]
    if execute(*command, "--version").status != 0:
        pytest.skip("the personality cannot be changed here")
    sandbox = execute(*command, "--image", image, "run mapped data", "", "")
    assert sandbox.status == 134 and "invalid memory access" in sandbox.stderr
    loader = execute(*command, "--mode=aot", with_orders("run mapped data"),
                     env=os.environ | TAKEN_OVER)
    expect_one_line(loader, 126, "Segmentation fault")


def test_a_kill_names_the_call(image):
    expect_one_line(execute(PNACL_RUN, "--image", image, "make a socket", "", ""), 134, "(socket)")
    expect_one_line(run_taken_over(with_orders("make a socket")), 125, "(socket)")


def first_line(*words, **options):
    """Ends the run in good order, so that the JIT's code is cached."""
    with started(*words, "sleep", **options) as host:
        line = host.stdout.readline()
        host.terminate()
        host.wait(PATIENCE)
    return line


@each_loader
def test_a_loader_reaches_only_its_own_cache_entry(mode):
    assert first_line(mode, PROBE_PEXE) == b"ready\n"
    entry, = cache().iterdir()
    contents = entry.read_bytes()

    for attempt in ["write a file", "remove a file"]:
        expect_one_line(run_taken_over(mode, with_orders(attempt, entry)), 125, "forbidden")
    result = run_taken_over(mode, with_orders("change the input"))
    expect_one_line(result, 126, f"gave {errno.EPERM}.")
    hostile = with_orders("mistranslate")
    assert first_line(mode, hostile, env=os.environ | TAKEN_OVER) == b"Ready\n"
    assert entry.read_bytes() == contents
    assert first_line(mode, PROBE_PEXE) == b"ready\n"

    # As if the two pexes had one key.
    poisoned, = set(cache().iterdir()) - {entry}
    poisoned.replace(entry)
    assert not run_reporting(mode, PROBE_PEXE)[1]["cache_hit"]
    assert first_line(mode, PROBE_PEXE) == b"ready\n"


def is_in_its_handler(process):
    status = Path(f"/proc/{process}/status").read_text()
    blocked = int(status.partition("SigBlk:")[2].split()[0], 16) << 1
    return blocked >> signal.SIGUSR1 & 1 and not blocked >> signal.SIGUSR2 & 1


def test_a_loader_cannot_outlive_the_host():
    with started(with_orders("outlive the host"), env=os.environ | TAKEN_OVER) as host:
        loader = child_of(host)
        wait_until(lambda: is_in_its_handler(loader))
    wait_until(lambda: is_dead(loader))


@pytest.mark.skipif(IS_X86_32, reason="x86-32 has no JIT")
def test_the_jits_loader_has_a_cpu_limit():
    result = run_taken_over("--translate-timeout=1", with_orders("spin"), "arguments")
    expect_one_line(result, 126, "more than the limit of 1 CPU seconds")
