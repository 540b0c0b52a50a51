"""Each file in cases/ names its passes on its first line, and holds FileCheck patterns."""
import re
from pathlib import Path

import pytest

from harness import LLVM_VERSION, file_check, tool

CASES = sorted((Path(__file__).parent / "cases").glob("*.ll"))
LAYOUT = 'target datalayout = "e-p:32:32-i64:64-n32"\n'


def passes_of(case):
    return re.match(r"; PASSES: (.*)", case.read_text())[1].split()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_before_and_after(case):
    text = LAYOUT + case.read_text()
    if "; NEEDS: LLVM 22" in text and int(LLVM_VERSION) < 22:
        pytest.skip("this LLVM cannot parse the case")
    result = tool("pnacl-opt", "-S", "-verify-each", *passes_of(case), stdin=text.encode())
    file_check(case, result.expect_success().text)


def test_each_pass_of_ours_has_a_case():
    listed = tool("pnacl-opt", "-list-passes").expect_success().text.splitlines()
    ours = {line.split()[0] for line in listed if "(LLVM's" not in line}
    assert len(ours) >= 47
    assert ours <= {name for case in CASES for name in passes_of(case)}
