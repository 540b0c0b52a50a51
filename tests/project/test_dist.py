"""The archive of `make dist`, in a root that holds only it and /proc."""
import json
import shutil
from pathlib import Path

import pytest

from harness import BUILD, execute

ARCHIVES = sorted(BUILD.glob("dist/*.tar.*"), key=lambda path: path.stat().st_mtime)
NAMESPACES = ["unshare", "--map-root-user", "--mount"]
ENTER = 'mount --rbind /proc "$0/proc" && exec env -i /usr/sbin/chroot "$0" "$@"'
GREETING = "Hello, root, from a pexe with 32-bit pointers.\n"

pytestmark = pytest.mark.skipif(not shutil.which("dpkg"), reason="the archive is made on Debian")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The archive's folder is /moved in it."""
    root = tmp_path_factory.mktemp("root")
    for folder in "moved", "proc":
        (root / folder).mkdir()
    execute("tar", "-xf", ARCHIVES[-1], "-C", root / "moved",
            "--strip-components=1").expect_success()
    return root


@pytest.fixture
def inside(root):
    if execute(*NAMESPACES, "true").status != 0:
        pytest.skip("needs a user namespace, to change the root")
    return lambda program, *words, before="": execute(
        *NAMESPACES, "sh", "-c", before + ENTER, root, f"/moved/bin/{program}", *words)


@pytest.mark.parametrize("mode", ["aot", "jit"])
def test_it_translates_and_runs(inside, root, mode):
    result = inside("pnacl-run", "--mode", mode, "--report", "/dev/stderr",
                    "/moved/examples/hello.pexe", "root").expect_success()
    assert result.text == GREETING
    assert not json.loads(result.stderr)["cache_hit"]
    assert {path.name for path in root.iterdir()} == {"moved", "proc"}


def test_it_makes_an_image_and_runs_that(inside):
    inside("pnacl-translate", "/moved/examples/hello.pexe", "-o", "/moved/image").expect_success()
    assert inside("pnacl-run", "--image", "/moved/image", "root").text == GREETING


def test_a_closed_stream_needs_no_null_device(inside):
    result = inside("pnacl-run", "/moved/examples/hello.pexe", "root", before="exec <&- 2>&-; ")
    assert result.expect_success().text == GREETING


@pytest.mark.parametrize("name, words", [("libc6-dev", "Lesser General Public"),
                                         ("llvm-*", "LLVM Exceptions"), ("musl", "Rich Felker"),
                                         ("common-licenses/LGPL-2.1", "Version 2.1")])
def test_it_has_the_licences(root, name, words):
    assert words in next(Path(root, "moved/licences").glob(name)).read_text()
