"""Time links against those of release 0.1.0: CPython's, and a small C++ program's.

`make benchmark-links` builds what this needs. Both linkers get the same objects and two cores, and
each has its own libraries. They take turns, and what they link must run. Each figure is the best of
its runs, since a disturbance only ever adds time.
"""
import argparse
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from ..messages import BIN
from ..tables import Table

CORES = 2


class Link(NamedTuple):
    name: str
    folder: Path
    command: list[str]  # it starts with the name of a program of the SDK's
    trial: list[str]  # arguments that make the result print EXPECTED, given INPUT
    runs: int
    goal: str


class Linker(NamedTuple):
    folder: Path
    extra_objects: list[Path]


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float


INPUT, EXPECTED = "link link", "link 2\n"
COUNT_IN_PYTHON = "import sys, zlib; words = input().split(); print(words[0], len(words))"


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_link(link: Link, linker: Linker, output: Path) -> Cost:
    program, *arguments = link.command
    started, processor_started = time.perf_counter(), processor_seconds()
    subprocess.run([linker.folder / program, *arguments, *linker.extra_objects, "-o", output],
                   cwd=link.folder, check=True)
    return Cost(time.perf_counter() - started, processor_seconds() - processor_started)


def check_result(link: Link, pexe: Path) -> None:
    printed = subprocess.run(
        [BIN / "pnacl-run", "--tier", "baseline", "--ro-dir", link.folder, "--cwd", link.folder,
         "--argv0", link.folder / "python", pexe, *link.trial],
        input=INPUT, text=True, stdout=subprocess.PIPE, check=True).stdout
    if printed != EXPECTED:
        raise SystemExit(f"{link.name}: {pexe.name} printed {printed!r}")


def compare(link: Link, release: Linker, table: Table) -> None:
    linkers = {"0.1.0": release, "Now": Linker(BIN, [])}
    costs: dict[str, list[Cost]] = {name: [] for name in linkers}
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(link.runs):
            for name, linker in linkers.items():
                costs[name].append(time_link(link, linker, Path(scratch, name)))
        for name in linkers:
            check_result(link, Path(scratch, name))
    best = {name: min(costs[name]) for name in linkers}
    for name, cost in best.items():
        table.put(link.name, f"{name}, s", f"{cost.seconds:.2f} ({cost.processor_seconds:.2f})")
    table.put(link.name, "Times as quick", f"{best['0.1.0'].seconds / best['Now'].seconds:.2f}")
    table.put(link.name, "Target", link.goal)


def link_of_cpython(folder: Path, level: str, runs: int, goal: str) -> Link:
    return Link(f"CPython, {level}", folder, ["pnacl-cc", level, "@link-arguments"],
                ["-S", "-c", COUNT_IN_PYTHON], runs, goal)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="the folder with the release's pnacl-cc")
    parser.add_argument("unoptimised", type=Path, help="CPython's tree, compiled at -O0")
    parser.add_argument("optimised", type=Path, help="the same at -O2")
    parser.add_argument("objects", type=Path, help="the folder with words.o and lacking.o")
    given = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    table = Table("Links", note="Wall-clock time, with processor time in brackets.")
    for link in [Link("A small C++ program, -O2", given.objects, ["pnacl-c++", "-O2", "words.o"],
                      [], 3, "under 1 s"),
                 link_of_cpython(given.unoptimised, "-O0", 2, "3 times"),
                 link_of_cpython(given.optimised, "-O2", 1, "2 times")]:
        compare(link, Linker(given.release, [given.objects / "lacking.o"]), table)
    print(table.to_markdown())


if __name__ == "__main__":
    main()
