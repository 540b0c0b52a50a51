"""scripts/install-packages, on pretended systems: its PATH holds only what each test puts there."""
import shutil
import sys
from pathlib import Path

import pytest

from harness import ROOT, execute

# It does what apt does about a package that conflicts with an installed one.
FAKE_APT = """
case "$*" in
*--simulate*rival*) echo "Remv precious [1.0]" ;;
*--no-remove*rival*) exit 100 ;;
*rival*) echo "removed precious" >>log ;;
install*) echo "$*" >>log ;;
esac
"""


@pytest.fixture(autouse=True)
def bare_system(private_folder):
    Path("bin").mkdir()
    for name in "sed", "sort", "cut", "uniq", "flock", "env", "cc":
        Path("bin", name).symlink_to(shutil.which(name, path="/usr/bin"))
    add_program("id", "echo 0")


def add_program(name, script):
    Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
    Path("bin", name).chmod(0o755)


def install(rows, *options):
    Path("list").write_text(rows)
    environment = {"PATH": str(Path("bin").resolve()), "LLVM_VERSION": "99",
                   "PYTHON": sys.executable}
    return execute(ROOT / "scripts/install-packages", *options, "list", env=environment)


def test_only_what_is_missing_is_installed():
    add_program("apt-get", FAKE_APT)
    add_program("dpkg-query", 'case "$*" in *present) echo installed ;; esac')
    install("# A comment.\npresent\n\nclang-@LLVM@  clang\n").expect_success()
    assert [word for word in Path("log").read_text().split() if word[0] != "-"] == [
        "install", "clang-99"]


def test_no_package_is_removed():
    add_program("apt-get", FAKE_APT)
    result = install("rival\n")
    assert result.status == 1 and "would remove precious" in result.stderr
    assert not Path("log").exists()


def test_without_apt_it_goes_on_if_the_signs_are_there():
    result = install("one sed\ntwo stdio.h\nthree libc.a\nfour json.py\nfive\n").expect_success()
    assert result.stderr == "Not checked: what Debian calls five\n"


@pytest.mark.parametrize("sign", ["absent", "absent.h", "libabsent.a", "absent.py"])
def test_without_apt_it_names_what_is_missing(sign):
    for options, status in ([], 1), (["--or-warn"], 0):
        result = install(f"one sed\ntwo {sign}\n", *options)
        assert result.status == status
        assert result.stderr.splitlines()[0] == f"Missing: {sign}, which Debian has in two"
