"""What the tests of the host side share. make/test-host.mk builds the guests and the fakes."""
import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import BIN, BUILD, PATIENCE, finalize, tool

INPUTS = BUILD / "tests/host"
PROBE = INPUTS / "probe.image"
PROBE_PEXE = INPUTS / "probe.pexe"
FAKE_HELPERS = INPUTS / "fakes"


def probe(*arguments, options=(), **more):
    return tool("pnacl-run", *options, "--image", PROBE, *arguments, **more)


def tiny_pexe(name="tiny", number=0):
    """A pexe that does nothing, and is quick to translate. Each number gives other bytes."""
    return finalize(f"@data = global i32 {number}\n"
                    "define void @_start(i32 %info) {\n  ret void\n}\n", name)


def run_reporting(*words, **options):
    result = tool("pnacl-run", "--report", "report.json", *words, **options)
    return result, json.loads(Path("report.json").read_text())


def expect_one_line(result, status, text):
    assert (result.status, result.stderr.count("\n")) == (status, 1), result.stderr
    assert text in result.stderr
    assert result.stderr[:-1].isprintable()


@contextmanager
def started(*words, stdout=subprocess.PIPE, **options):
    """A pnacl-run that is killed at the end of the block."""
    with subprocess.Popen([BIN / "pnacl-run", *words], stdout=stdout, **options) as host:
        try:
            yield host
        finally:
            host.kill()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def status_fields(process):
    """The state, the parent and so on; empty if the process has gone."""
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def helpers_of(host):
    """Maps the id of each child of a pnacl-run to its name."""
    helpers = {}
    for path in Path(f"/proc/{host.pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread or the child has ended meanwhile
            for child in path.read_text().split():
                helpers[int(child)] = Path(f"/proc/{child}/comm").read_text().strip()
    return helpers


def child_of(host):
    return next(iter(wait_until(lambda: helpers_of(host))))


def cache():
    return Path(os.environ["PNACL_CACHE_DIR"])


def is_dead(process):
    return status_fields(process)[:1] in ([], ["Z"])
