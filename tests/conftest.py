"""Fixtures for the end-to-end tests. The helpers themselves are in harness.py."""
import os

import pytest

from cross.emulated import EmulatedMachine
from cross.runner import CrossRunner, ThisMachine, kernel_runs_x86_32
from harness import TARGETS, Runner

# These were meant for our own build, and CMake or make would pass them to pnacl-cc.
for name in ["CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"]:
    os.environ.pop(name, None)


def pytest_generate_tests(metafunc):
    if TARGETS and "target" in metafunc.fixturenames:
        metafunc.parametrize("target", TARGETS)


def pytest_runtest_setup():
    if "x86-32" in TARGETS and not kernel_runs_x86_32():
        pytest.skip("this kernel cannot run 32-bit x86 code")


@pytest.fixture(autouse=True)
def private_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty folder, with an empty cache elsewhere."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PNACL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def target():
    """The cross build that `run` uses, or None for this machine's own."""
    return None


@pytest.fixture(scope="session")
def emulated_machine(tmp_path_factory):
    machine = EmulatedMachine(tmp_path_factory.mktemp("machine"))
    yield machine
    machine.stop()


@pytest.fixture
def machine(request, target):
    """Where the cross build's programs run."""
    if not target:
        pytest.skip("needs a cross build: see `make test-x86-32` and `make test-arm`")
    return ThisMachine() if target == "x86-32" else request.getfixturevalue("emulated_machine")


@pytest.fixture(scope="session")
def cross_images(tmp_path_factory):
    return tmp_path_factory.mktemp("images")


@pytest.fixture
def run(request, target, cross_images):
    """run(pexe, *arguments, options=[...], level=..., stdin=b"") runs a guest to its end."""
    if not target:
        return Runner()
    return CrossRunner(request.getfixturevalue("machine"), target, cross_images)
