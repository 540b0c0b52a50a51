"""The guests in guests/ are built and translated once, and each holds many cases."""
from functools import cache
from pathlib import Path

import pytest

from harness import tool

GUESTS = Path(__file__).parent / "guests"


@pytest.fixture(scope="session")
def built_guests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guests")

    @cache
    def build(name):
        pexe = folder / f"{name}.pexe"
        tool("pnacl-cc", "-O2", "-g", GUESTS / f"{name}.c", "-o", pexe).expect_success()
        return pexe

    return folder, build


@pytest.fixture
def guest(built_guests, private_folder, monkeypatch):
    """guest(NAME) is the pexe of guests/NAME.c."""
    folder, build = built_guests
    monkeypatch.setenv("PNACL_CACHE_DIR", str(folder / "cache"))
    return build
