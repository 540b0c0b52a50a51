"""The container images under runc. `make test-container` runs this, as root."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, PATIENCE, ROOT, execute
from host_helpers import wait_until

IMAGES = BUILD / "container"
NAME = f"pnacl-test-{os.getpid()}"
RUNC = ["runc", "--root", "state"]
RUN = [*RUNC, "run", "--bundle", "bundle", "--pid-file", "pid", NAME]


@pytest.fixture(autouse=True)
def remove_container(private_folder):
    yield
    execute(*RUNC, "delete", "--force", NAME)


def unpack(image, *arguments, options=()):
    execute(ROOT / "packaging/make-bundle", *options, IMAGES / image, "bundle",
            *arguments).expect_success()


def test_the_image_of_an_app_runs_it():
    unpack("pnacl-app", "echo")
    assert execute(*RUN, stdin=b"hello").expect_success().text == "hello"
    files = [path for path in Path("bundle/rootfs").rglob("*")
             if path.is_file() and "licences" not in path.parts]
    assert {path.name for path in files} == {
        "pnacl-run", "pnacl-sandbox", "pnacl-baseline", "app.image", "LICENSE"}
    assert sum(path.stat().st_size for path in files) < 10_000_000


@pytest.mark.parametrize("mode", ["aot", "jit"])
@pytest.mark.parametrize("image", ["pnacl-runtime", "pnacl-run"])
def test_the_other_images_run_any_pexe(image, mode):
    Path("data").mkdir()
    shutil.copy(BUILD / "tests/host/probe.pexe", "data")
    Path("data/text").write_text("granted")
    unpack(image, "--mode", mode, "--ro-dir", "/data", "/data/probe.pexe", "read",
           "/data/text", options=["--data", "data"])
    assert execute(*RUN).expect_success().text == "granted"
    assert Path("bundle/rootfs/libexec/pnacl/pnacl-loader").exists() == (image == "pnacl-run")


def test_the_quota_sets_the_number_of_processors():
    unpack("pnacl-app", "processors", options=["--cpus", "0.5"])
    result = execute(*RUN)
    assert (result.status, result.stderr) == (1, "")


def test_it_has_no_privileges_and_obeys_sigterm_as_process_1():
    unpack("pnacl-app", "sleep")
    # Not a `with` block, which after a failure would wait for the container for ever.
    container = subprocess.Popen(RUN, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    assert container.stdout.readline() == b"ready\n"
    wait_until(Path("pid").exists)
    process = Path("/proc", Path("pid").read_text())
    lines = (process / "status").read_text().splitlines()
    status = dict(line.split(":\t", 1) for line in lines)
    mounts = [line.split() for line in (process / "mounts").read_text().splitlines()]
    execute(*RUNC, "kill", NAME, "TERM").expect_success()
    assert container.wait(PATIENCE) == 143
    assert (status["NSpid"].split()[-1], status["Uid"].split()[1]) == ("1", "65532")
    assert (int(status["CapBnd"], 16), status["Seccomp"]) == (0, "2")
    assert [mount[3][:3] for mount in mounts if mount[1] == "/"] == ["ro,"]
