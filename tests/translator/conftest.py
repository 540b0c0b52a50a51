from functools import partial

import pytest

from harness import is_32_bit

pytest.register_assert_rewrite("abi_guest")


@pytest.fixture(params=["baseline", "O0", "O2", "jit"])
def run_each_way(request, run):
    """Like `run`, once for each way to translate."""
    if request.param == "baseline":
        if is_32_bit(run.target):
            pytest.skip("the baseline compiler makes no 32-bit code")
        return partial(run, level="baseline")
    if request.param != "jit":
        return partial(run, level=int(request.param[1]))
    if run.target:
        pytest.skip("a cross build is given images, so it has no JIT to test")
    return partial(run, options=["--mode", "jit", "--no-cache"])
