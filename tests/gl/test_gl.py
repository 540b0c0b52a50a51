"""3D, as seen by the module in guest/ and by the user of pnacl-run."""
import errno
import json
import os
import platform
import re
import resource
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

from harness import BUILD, PATIENCE, ROOT, tool
from host.host_helpers import helpers_of, is_dead, started, wait_until

SOURCES = sorted((Path(__file__).parent / "guest").glob("*.c"))
GUEST_TEXT = "".join(source.read_text() for source in SOURCES)
STEERED = {"animation", "idle", "asking_until_lost", "endless_draw", "textures_until_full",
           "bad_pointer"}
HELPERS = BUILD / "libexec/pnacl"


@pytest.fixture(autouse=True)
def llvmpipe(monkeypatch):
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "true")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    pexe = tmp_path_factory.mktemp("gl") / "module.pexe"
    tool("pnacl-cc", "-O1", "-pthread", *SOURCES, "-lppapi_gles2", "-lppapi", "-o",
         pexe).expect_success()
    tool("pnacl-translate", "-O0", pexe, "-o", pexe.with_suffix(".image")).expect_success()
    return pexe.with_suffix(".image")


@pytest.fixture
def run_case(image):
    def run(name, *options, **more):
        return tool("pnacl-run", "--text", "--report", "report.json", *options, "--image", image,
                    stdin=f"{name}\n".encode(), **more)
    return run


def report():
    return json.loads(Path("report.json").read_text())


@pytest.mark.parametrize("name", sorted(set(re.findall(r"CASE\((\w+)\)", GUEST_TEXT)) - STEERED))
def test_case(run_case, name):
    result = run_case(name).expect_success()
    assert (result.text, result.stderr) == (f"{name}\n", "")


def test_the_cases_make_every_call():
    table = (ROOT / "protocol/gl.table").read_text().partition("\ninterface ")[2]
    calls = re.findall(r"(?m)^(?!interface)\w[\w *]*?(\w+)\(", table)
    assert len(calls) == 164
    assert [call for call in calls if f"gl{call}(" not in GUEST_TEXT] == []


@pytest.mark.parametrize("options", [[], ["--virtual-time"]], ids=["real", "virtual"])
def test_frames(run_case, options):
    run_case("animation", "--frames", "frames", "--frame-count", "4", *options).expect_success()
    frames = [Image.open(path) for path in sorted(Path("frames").iterdir())]
    assert [frame.size for frame in frames] == [(16, 16), (16, 16), (32, 16), (32, 16)]
    assert [frame.getpixel((0, 0)) for frame in frames] == [
        (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 0, 0)]
    assert {frame.getpixel(place) for frame in frames for place in [(0, 15), (15, 0)]} == {
        (255, 255, 255)}


def test_a_bad_pointer_traps(run_case):
    result = run_case("bad_pointer")
    assert result.status == 134 and "address 0x00000010" in result.stderr


# Limits

def test_the_renderers_time_counts(run_case):
    assert run_case("endless_draw", "--cpu-time", "1").status == 124
    assert 1 <= report()["cpu_seconds"] < 2


def test_the_renderers_memory_counts(run_case):
    assert run_case("textures_until_full", "--memory", "200M").expect_success().text
    assert "memory" in report()["limits_hit"]


def test_the_stacks_of_mesas_threads_do_not_count(run_case):
    """They are large here, as they are many on a large machine."""
    def enlarge_stacks():
        resource.setrlimit(resource.RLIMIT_STACK, (200 << 20, 200 << 20))
    result = run_case("large_transfers", "--memory", "200M", preexec_fn=enlarge_stacks)
    assert result.expect_success().text == "large_transfers\n"


# Losing the renderer

@contextmanager
def running(image, name, *options):
    """Gives pnacl-run, once the case has posted its first message, and the renderer's id."""
    with started("--text", *options, "--image", image, stdin=subprocess.PIPE,
                 stderr=subprocess.PIPE, text=True) as host:
        print(name, file=host.stdin, flush=True)
        assert host.stdout.readline()
        renderer, = [id for id, name in helpers_of(host).items() if name == "pnacl-renderer"]
        yield host, renderer


@pytest.mark.parametrize("name, number, reason, other_messages", [
    ("idle", signal.SIGKILL, "crashed", []),
    ("animation", signal.SIGSEGV, "crashed", ["the swap failed"]),
    ("asking_until_lost", signal.SIGKILL, "crashed", ["asking_until_lost"]),
    ("animation", signal.SIGSTOP, "hung", ["the swap failed"]),
])
def test_the_module_loses_its_context_and_makes_another(image, name, number, reason,
                                                        other_messages):
    with running(image, name) as (host, renderer):
        os.kill(renderer, number)
        expected = sorted(["recovered", *other_messages])
        assert sorted(host.stdout.readline().strip() for _ in expected) == expected
        assert is_dead(renderer)
        _, errors = host.communicate(timeout=PATIENCE)
    assert host.returncode == 0
    assert f"the module has lost its 3D context: the renderer {reason}\n" in errors


def test_the_renderer_dies_with_the_host(image):
    with running(image, "idle") as (_, renderer):
        assert Path(f"/proc/{renderer}/environ").read_bytes() == b""
    wait_until(lambda: is_dead(renderer))


def test_the_kernel_limits_the_renderer_too(image):
    with running(image, "idle", "--cpu-time", "30.5", "--memory", "200M") as (_, renderer):
        limits = Path(f"/proc/{renderer}/limits").read_text()
        assert re.search(r"Max cpu time +32 ", limits) and re.search(r"Max data size +\d", limits)


def test_all_of_mesas_threads_are_confined(image):
    with running(image, "idle") as (_, renderer):
        statuses = [path.read_text() for path in Path(f"/proc/{renderer}/task").glob("*/status")]
        assert {re.search(r"Seccomp:\s(\d)", status)[1] for status in statuses} == {"2"}


def helpers_with(renderer):
    """An environment in which pnacl-run finds this renderer, or none."""
    Path("helpers").mkdir()
    Path("helpers/pnacl-sandbox").symlink_to(HELPERS / "pnacl-sandbox")
    if renderer:
        Path("helpers/pnacl-renderer").symlink_to(renderer)
    return os.environ | {"PNACL_HELPER_DIR": "helpers"}


@pytest.mark.parametrize("renderer, advice", [(None, "install pnacl-media"),
                                              ("/bin/false", "install libegl1, libgles2")])
def test_without_mesa_the_message_says_what_to_install(run_case, renderer, advice):
    result = run_case("idle", env=helpers_with(renderer))
    assert result.text == "no context\n"
    assert result.stderr.count("\n") == 1 and advice in result.stderr


# Machine code of our own in the real renderer. It aims only at a file and a process of the test's.

REFUSED = f"the attempt gave {errno.EACCES}."


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is for x86-64")
@pytest.mark.parametrize("attempt, fate", {
    "nothing": "the attempt gave 0.",
    "read a file": REFUSED,
    "write a file": REFUSED,
    "remove a file": "forbidden system call (unlink)",
    "make a socket": "forbidden system call (socket)",
    "exec": "forbidden system call (execve)",
    "clone a process": "forbidden system call (clone)",
    "ptrace": "forbidden system call (ptrace)",
    "kill": "forbidden system call (kill)",
    "raise a limit": "forbidden system call (setrlimit)",
    "type on the terminal": "forbidden system call (ioctl)",
}.items())
def test_the_renderer_holds(run_case, attempt, fate):
    script = Path("script").resolve()
    script.write_text("#!/bin/sh\n: >mark\n")
    script.chmod(0o700)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        Path("orders").write_text(f"{attempt}\t{script}\t{bystander.pid}")
        result = run_case("idle", env=helpers_with(BUILD / "tests/gl/pnacl-renderer"))
        assert bystander.poll() is None
    assert result.expect_success().text == "no context\n" and fate in result.stderr
    assert script.stat().st_size > 0 and not Path("mark").exists()
