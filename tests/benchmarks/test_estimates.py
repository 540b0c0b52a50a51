"""The benchmark's statistics, against values worked out by other means."""
import math
import random

import pytest

from benchmarks.estimates import Estimate, crossover, estimate, growth_exponent, overall, ratios
from benchmarks.tables import format_entry


# The ranks of the ends are those in tables of the sign test.
@pytest.mark.parametrize("count, low, high", [(3, 1, 3), (6, 1, 6), (9, 2, 8), (20, 6, 15)])
def test_interval_of_a_median(count, low, high):
    assert estimate(range(count, 0, -1)) == Estimate((count + 1) / 2, low, high)


def test_one_sample_has_no_interval():
    assert estimate([1]) == overall([[1]]) == Estimate(1, None, None)


def test_a_disturbed_run_does_not_move_a_figure():
    assert estimate([2, 2, 50]).value == 2
    assert overall([[2, 2, 50], [8, 0.1, 8]]).value == pytest.approx(4)


def test_the_interval_of_a_mean_mostly_holds_the_truth():
    chance = random.Random(1)
    results = [overall([[truth * chance.lognormvariate(0, 0.2) for _ in range(6)]
                        for truth in (1, 2, 8, 16)]) for _ in range(60)]
    assert sum(result.low < 4 < result.high for result in results) >= 52
    assert max(result.high / result.low for result in results) < 1.5


def test_pairing_cancels_drift():
    result = estimate(ratios([2, 4, 8], [1, 2, 4]))
    assert [result.low, result.value, result.high] == pytest.approx([2, 2, 2])


def test_differences_between_programs_do_not_widen_the_overall_interval():
    result = overall([[1, 1, 1], [4, 4, 4]])
    assert [result.low, result.value, result.high] == pytest.approx([2, 2, 2])


def test_growth_exponent():
    assert growth_exponent([1, 2, 10], [3, 12, 300]) == pytest.approx(2)


@pytest.mark.parametrize("points, length", [
    ([(0, -1), (1, 5)], 0),                 # there never was a lead
    ([(0, 1), (2, -1), (10, -20)], 1),      # between two points
    ([(0, 4), (1, 3)], 4),                  # beyond the last
    ([(0, 4), (1, 3), (11, 2)], 31),        # warming up does not count towards the slope
    ([(0, 4), (1, 3), (10, 3)], math.inf),
])
def test_crossover(points, length):
    assert crossover(points) == pytest.approx(length)


@pytest.mark.parametrize("entry, text", [
    (Estimate(1234.6), "1235"), (Estimate(0.012345), "0.0123"), (Estimate(0), "0"),
    (Estimate(2, 2 / 1.05, 2.1), "2.00 ±5%"), ("no threads", "no threads"),
])
def test_format(entry, text):
    assert format_entry(entry) == text
