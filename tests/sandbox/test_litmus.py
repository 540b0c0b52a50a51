"""The memory model, on this machine's processors. Emulation could show nothing about ARM's."""
import os

import pytest

ROUNDS = 1_000_000

pytestmark = [pytest.mark.native,
              pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")]


def forbidden_outcomes(run, guest, name):
    return int(run(guest("litmus"), name, ROUNDS, level=2).expect_success().text)


@pytest.mark.parametrize("name", [
    "store_buffering_seq_cst", "store_buffering_fence", "store_buffering_fence_all",
    "message_passing", "message_passing_fence_all", "dekker"])
def test_no_forbidden_outcome(run, guest, name):
    assert forbidden_outcomes(run, guest, name) == 0


def test_store_buffering_shows_without_a_fence(run, guest):
    # On a busy machine the two threads may seldom run at the same moment.
    assert any(forbidden_outcomes(run, guest, "store_buffering_unfenced") for _ in range(100))
