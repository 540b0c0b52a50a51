from functools import partial

import pytest

from harness import Runner

pytest.register_assert_rewrite("abi_guest")


@pytest.fixture(params=["baseline", "O0", "O2", "jit"])
def run_each_way(request, run):
    """Like `run`, once for each way to translate."""
    if request.param == "baseline":
        if getattr(run, "target", None) == "armv7":
            pytest.skip("the baseline compiler does not make code for ARMv7")
        return partial(run, level="baseline")
    if request.param != "jit":
        return partial(run, level=int(request.param[1]))
    if not isinstance(run, Runner):
        pytest.skip("the emulated machine is given images, so it has no JIT to test")
    return partial(run, options=["--mode", "jit", "--no-cache"])
