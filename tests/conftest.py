"""Fixtures for the end-to-end tests. The helpers themselves are in harness.py."""
import pytest

from harness import Runner


@pytest.fixture(autouse=True)
def private_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty folder, with an empty cache elsewhere."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PNACL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def run():
    """run(pexe, *arguments, options=[...], level=..., stdin=b"") runs a guest to its end."""
    return Runner()
