"""Show that five costs do not grow too fast: each is measured at a size, and at ten times that.

`make benchmark-costs` builds what this needs. A cost is for one operation or one byte, so flat or
linear growth is a ratio of 1. Each figure is the least of a few runs, taken in turn.
"""
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .messages import BIN, MIB, string_seconds

CASES = BIN.parent / "benchmarks/cost_cases"
RUNS = 3
MOST_GROWTH = 3

Measure = Callable[[int], float]  # seconds, at a size


class Cost(NamedTuple):
    name: str
    size: int
    is_per_byte: bool
    measure: Measure
    comparison: tuple[str, Measure] | None = None  # at the larger size


def embedded(case: str, size: int) -> float:
    environment = os.environ | {"PNACL_HELPER_DIR": str(BIN.parent / "libexec/pnacl")}
    return float(subprocess.check_output([CASES / "host", CASES / "guest.image", case, str(size)],
                                         env=environment))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_new_pexe(cache: Path) -> float:
    """The processor time of a first run of a pexe that does nothing, which ends by caching it."""
    count, pexe = len(os.listdir(cache)), cache.parent / "new.pexe"
    text = f"@data = global i32 {count}\ndefine void @_start(i32 %info) {{\n  ret void\n}}\n"
    subprocess.run([BIN / "pnacl-finalize", "-", "-o", pexe], input=text.encode(), check=True)
    before = children_seconds()
    subprocess.run([BIN / "pnacl-run", pexe], env={"PNACL_CACHE_DIR": str(cache)}, check=True)
    seconds = children_seconds() - before
    if len(os.listdir(cache)) <= count:
        raise SystemExit("costs: the run stored nothing in the cache")
    return seconds


def cache_store(folder: Path, entry_count: int) -> float:
    cache = folder / f"cache-{entry_count}"
    if not cache.exists():
        cache.mkdir()
        run_new_pexe(cache)
        suffix = next(cache.iterdir()).suffix
        for number in range(entry_count):
            (cache / f"{number:032x}{suffix}").touch()
        run_new_pexe(cache)  # it finds entries that no run has counted yet
    return run_new_pexe(cache)


def costs(folder: Path) -> list[Cost]:
    return [
        Cost("A first run, among cache entries", 3000, False, partial(cache_store, folder)),
        Cost("`mmap` and `munmap`, among holes", 3000, False, partial(embedded, "holes")),
        Cost("100 calls with sizes that rise to", 12 * MIB, True, partial(embedded, "rising"),
             ("falling sizes", partial(embedded, "falling"))),
        Cost("A guest's buffer to the host, once", 512 * MIB // 10, True,
             partial(embedded, "buffer"), ("`memcpy`", partial(embedded, "memcpy"))),
        Cost("A Pepper string, in and out", 8 * MIB, True,
             lambda size: string_seconds(folder, size) / size),
    ]


def describe(cost: Cost) -> str:
    sizes = cost.size, 10 * cost.size
    runs = [[cost.measure(size) for size in sizes] for _ in range(RUNS)]
    small, large = (min(column) for column in zip(*runs))
    cells = [cost.name]
    for size, seconds in zip(sizes, (small, large)):
        cells.append(f"{size / MIB:.0f} MiB: {seconds * 1e9:.2f} ns a byte" if cost.is_per_byte
                     else f"{size:,}: {seconds * 1e6:,.1f} µs")
    growth = large / small
    cells.append(f"{growth:.2f}" + (f" (over {MOST_GROWTH})" if growth > MOST_GROWTH else ""))
    if cost.comparison:
        name, measure = cost.comparison
        cells.append(f"{large / min(measure(sizes[1]) for _ in range(RUNS)):.1f} times {name}")
    else:
        cells.append("")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    print("| Cost | At a size | At ten times that | Growth | The larger is |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for cost in costs(Path(folder)):
            print(describe(cost), flush=True)


if __name__ == "__main__":
    main()
