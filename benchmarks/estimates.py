"""Statistics. A disturbed run can be far out, so the figures are medians."""
import math
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

TAIL = 0.025  # the chance that the truth lies beyond one end of an interval
RESAMPLINGS = 1000

Samples = Sequence[float]


@dataclass(frozen=True)
class Estimate:
    """A figure, and its 95% confidence interval if there were several samples."""
    value: float
    low: float | None = None
    high: float | None = None


def estimate(samples: Samples) -> Estimate:
    """The median. Under six samples, their whole range is less sure than 95%, but must do."""
    ordered, count = sorted(samples), len(samples)
    if count == 1:
        return Estimate(ordered[0])
    # Each sample is below the true median as often as a coin shows heads, whatever the noise is.
    dropped = 0
    while sum(math.comb(count, heads) for heads in range(dropped + 2)) / 2 ** count <= TAIL:
        dropped += 1
    return Estimate(statistics.median(ordered), ordered[dropped], ordered[-1 - dropped])


def ratios(numerators: Samples, denominators: Samples) -> list[float]:
    """Pairs samples of the same repetition, which cancels the machine's slow drift."""
    return [above / below for above, below in zip(numerators, denominators, strict=True)]


def overall(programs: Sequence[Samples]) -> Estimate:
    """The geometric mean of the programs' medians.

    Its interval comes from drawing each program's samples again, so it shows the machine's noise
    and not how other programs would fare.
    """
    def mean(drawn: Sequence[Samples]) -> float:
        return statistics.geometric_mean(map(statistics.median, drawn))

    if all(len(samples) == 1 for samples in programs):
        return Estimate(mean(programs))
    chance = random.Random(0)
    means = sorted(mean([chance.choices(samples, k=len(samples)) for samples in programs])
                   for _ in range(RESAMPLINGS))
    dropped = int(TAIL * RESAMPLINGS)
    return Estimate(mean(programs), means[dropped], means[-1 - dropped])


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
