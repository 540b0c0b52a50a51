"""Each file in cases/ names its passes on its first line, and holds FileCheck patterns."""
import re
from pathlib import Path

import pytest

from harness import file_check, tool

CASES = sorted((Path(__file__).parent / "cases").glob("*.ll"))
LAYOUT = 'target datalayout = "e-p:32:32-i64:64-n32"\n'


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_before_and_after(case):
    text = case.read_text()
    passes = re.match(r"; PASSES: (.*)", text)[1].split()
    result = tool("pnacl-opt", "-S", "-verify-each", *passes, stdin=(LAYOUT + text).encode())
    file_check(case, result.expect_success().text)
