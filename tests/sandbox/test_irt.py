"""The IRT's interfaces. Adding a CASE to interfaces.c or files.c adds a test."""
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.portable


def cases_of(name):
    source = (Path(__file__).parent / "guests" / f"{name}.c").read_text()
    return re.findall(r"^CASE\((\w+)\)", source, re.MULTILINE)


@pytest.mark.parametrize("case", cases_of("interfaces"))
def test_interface(run, guest, case):
    run(guest("interfaces"), case).expect_success()


@pytest.mark.parametrize("case", cases_of("files"))
def test_files(run, guest, case):
    run(guest("files"), case, options=["--dir", "."]).expect_success()


def test_input_is_copied_whole(run, guest):
    data = bytes(range(256)) * 1000
    assert run(guest("endings"), "copy_input", stdin=data).expect_success().stdout == data


def test_a_thread_outlives_the_first(run, guest):
    assert run(guest("endings"), "first_thread_exits").expect_success().text == "alone\n"
