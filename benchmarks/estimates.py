"""Statistics. Times and their ratios vary by factors, so all of it is done on logarithms."""
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

# Student's t for a two-sided 95% interval, by degrees of freedom.
STUDENT_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306,
             9: 2.262, 10: 2.228, 12: 2.179, 15: 2.131, 19: 2.093, 29: 2.045, 60: 2.0, 120: 1.98}

Samples = Sequence[float]


@dataclass(frozen=True)
class Estimate:
    """A geometric mean, and its 95% confidence interval if there were several samples."""
    value: float
    low: float | None = None
    high: float | None = None


def estimate(samples: Samples) -> Estimate:
    value = statistics.geometric_mean(samples)
    if len(samples) == 1:
        return Estimate(value)
    # Between two rows of the table, the wider interval is the safe one.
    student_t = STUDENT_T[max(freedom for freedom in STUDENT_T if freedom < len(samples))]
    error = statistics.stdev(map(math.log, samples)) / math.sqrt(len(samples))
    factor = math.exp(student_t * error)
    return Estimate(value, value / factor, value * factor)


def ratios(numerators: Samples, denominators: Samples) -> list[float]:
    """Pairs samples of the same repetition, which cancels the machine's slow drift."""
    return [above / below for above, below in zip(numerators, denominators, strict=True)]


def overall(programs: Sequence[Samples]) -> Estimate:
    """The geometric mean over programs. Each repetition gives one sample of it."""
    return estimate([statistics.geometric_mean(turn) for turn in zip(*programs, strict=True)])


def growth_exponent(sizes: Samples, costs: Samples) -> float:
    """The best k for cost = constant * size ** k."""
    return statistics.linear_regression([math.log(size) for size in sizes],
                                        [math.log(cost) for cost in costs]).slope


def crossover(points: Sequence[tuple[float, float]]) -> float:
    """The run length at which a lead is gone, given (length, lead) in order of length.

    It follows straight lines between the points, and the last of them onward.
    """
    if points[0][1] <= 0:
        return 0
    end = next((index for index, (_, lead) in enumerate(points) if lead <= 0), len(points) - 1)
    (near, near_lead), (far, far_lead) = points[end - 1], points[end]
    if far_lead >= near_lead:
        return math.inf
    return near + (far - near) * near_lead / (near_lead - far_lead)
