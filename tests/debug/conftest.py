"""Builds each guest of this folder once for each set of flags."""
from pathlib import Path

import pytest

from harness import tool

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """built(source, *flags) gives the pexe. The compiler sees only the source's own name."""
    pexes = {}

    def build(source, *flags):
        if (source, flags) not in pexes:
            pexe = tmp_path_factory.mktemp("debug") / f"{Path(source).stem}.pexe"
            compiler = "pnacl-c++" if source.endswith(".cc") else "pnacl-cc"
            tool(compiler, *flags, source, "-o", pexe, cwd=HERE).expect_success()
            pexes[source, flags] = pexe
        return pexes[source, flags]
    return build


@pytest.fixture(scope="session")
def line_of():
    """line_of(source, mark) gives the number of the one line that ends with `// mark`."""
    def find(source, mark):
        lines = (HERE / source).read_text().splitlines()
        [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]
        return number
    return find
