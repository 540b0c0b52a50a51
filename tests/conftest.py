"""Fixtures for the end-to-end tests. The helpers themselves are in harness.py."""
import os

import pytest

from cross.machine import EmulatedRunner, Machine
from harness import Runner

# The ARM targets that `make test-arm` runs guests on, in place of this machine.
TARGETS = os.environ.get("PNACL_TARGETS", "").split()

# These were meant for our own build, and CMake or make would pass them to pnacl-cc.
for name in ["CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"]:
    os.environ.pop(name, None)


def pytest_generate_tests(metafunc):
    if TARGETS and "target" in metafunc.fixturenames:
        metafunc.parametrize("target", TARGETS)


@pytest.fixture(autouse=True)
def private_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty folder, with an empty cache elsewhere."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PNACL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def target():
    """The ARM target that `run` uses, or None for this machine."""
    return None


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    if not TARGETS:
        pytest.skip("needs the emulated ARM machine of `make test-arm`")
    machine = Machine(tmp_path_factory.mktemp("machine"))
    yield machine
    machine.stop()


@pytest.fixture
def run(request, target):
    """run(pexe, *arguments, options=[...], level=..., stdin=b"") runs a guest to its end."""
    return EmulatedRunner(request.getfixturevalue("machine"), target) if target else Runner()
