"""The benchmark's statistics, against values worked out by other means."""
import math
import random

import pytest

from benchmarks.estimates import Estimate, crossover, estimate, growth_exponent, overall, ratios
from benchmarks.tables import format_entry


def test_interval_of_three_samples():
    # The logarithms are 0, 1 and 2: mean 1, standard deviation 1.
    result = estimate([1, math.e, math.e ** 2])
    half_width = 4.303 / math.sqrt(3)
    assert [math.log(result.low), math.log(result.value), math.log(result.high)] == pytest.approx(
        [1 - half_width, 1, 1 + half_width])


def test_one_sample_has_no_interval():
    assert estimate([1]) == Estimate(1, None, None)


@pytest.mark.parametrize("count", [2, 3, 5, 15])
def test_intervals_hold_the_truth_95_times_in_100(count):
    chance = random.Random(count)
    results = [estimate([7 * chance.lognormvariate(0, 0.2) for _ in range(count)])
               for _ in range(2000)]
    assert 0.935 < sum(result.low < 7 < result.high for result in results) / 2000 < 0.97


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
