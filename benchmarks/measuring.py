"""Runs every program on every engine, interleaved, and checks the outputs."""
import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .engines import ENGINES, Engine
from .products import Cost, Failure, Products
from .workloads import Workload

PATIENCE = 900  # seconds for one run
START_UP_RUNS = 9  # a start is so short that one sample is the median of this many


@dataclass
class Cell:
    """One program, at one scale, on one engine."""
    workload: Workload
    scale: float
    engine: Engine
    runs: list[Cost] = field(default_factory=list)  # one for each repetition
    translations: list[Cost] = field(default_factory=list)
    translation_is_old: bool = False  # timed when it was built, not in this run
    absence: str = ""  # why there are no runs
    failure: str = ""

    @property
    def product(self) -> str:
        return self.engine.product_of(self.workload)

    def fail(self, reason: str) -> None:
        self.absence, self.failure, self.runs, self.translations = "failed", reason, [], []


def execute(command: list[str], stdin: Path, folder: Path, cache: Path) -> bytes:
    """Returns the output of a command that succeeds."""
    with stdin.open("rb") as source, subprocess.Popen(
            command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=folder,
            env={**os.environ, "PNACL_CACHE_DIR": str(cache)}, process_group=0) as process:
        try:
            output, errors = process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise Failure(f"still running after {PATIENCE} s") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode != 0:
        raise Failure(f"status {process.returncode}: {errors.decode(errors='replace')[-300:]!r}")
    return output


@dataclass
class Session:
    products: Products
    retranslated: list[Engine]
    checks_output: bool = True
    expected: dict[tuple[Workload, float], tuple[str, bytes]] = field(default_factory=dict)

    def run(self, cell: Cell, scale: float, *options: str) -> tuple[Cost, bytes]:
        workload, engine, products = cell.workload, cell.engine, self.products
        with tempfile.TemporaryDirectory(dir=products.folder) as name:
            scratch = Path(name)
            record = scratch / "cost"
            cache = (products.folder if engine.needs_warm_cache else scratch) / "cache"
            command = [str(products.folder / "measure"), str(record),
                       *engine.launcher(workload, products.build / "bin" / "pnacl-run"), *options,
                       str(products.folder / cell.product), *workload.arguments_at(scale)]
            folder = Path.cwd() if workload.is_given else scratch
            output = execute(command, workload.stdin, folder, cache)
            return Cost.read(record), output

    def fill_cache(self, cell: Cell) -> None:
        report = self.products.folder / "report"
        self.run(cell, 0, "--mode", "aot")
        self.run(cell, 0, "--report", str(report))
        if not json.loads(report.read_text())["cache_hit"]:
            raise Failure("it was not in the cache")

    def prepare(self, cell: Cell) -> None:
        """Fills the cache, and brings the engine's files into memory."""
        if cell.engine.needs_warm_cache:
            self.fill_cache(cell)
        elif cell.workload.is_start_up:
            self.run(cell, 0)
        if cell.engine.translates_ahead and cell.engine not in self.retranslated:
            cell.translations = [self.products.recorded_cost(cell.product)]
            cell.translation_is_old = True

    def measure(self, cell: Cell) -> None:
        if cell.engine in self.retranslated:
            cell.translations.append(self.products.translate_again(cell.product))
        count = START_UP_RUNS if cell.workload.is_start_up else 1
        runs = [self.run(cell, cell.scale) for _ in range(count)]
        cost, output = sorted(runs, key=lambda run: run[0].total_seconds)[count // 2]
        first = (cell.engine.name, output)
        source, expected = self.expected.setdefault((cell.workload, cell.scale), first)
        if self.checks_output and output != expected:
            raise Failure(f"its output differs from that of {source}")
        cell.runs.append(cost)


def plan(workloads: list[Workload], scales: list[float], engines: list[Engine]) -> list[list[Cell]]:
    """One row of cells for each program and scale, with native code first."""
    return [[Cell(workload, scale, engine, absence=engine.obstacle(workload))
             for engine in ENGINES.values()
             if engine in engines and (workload.is_start_up or not engine.start_up_only)]
            for scale in scales for workload in workloads
            if workload.rounds or scale == scales[0]]


def build(products: Products, cells: list[Cell]) -> None:
    possible = [cell for cell in cells if not cell.absence]
    missing = products.update({cell.product for cell in possible})
    for cell in possible:
        if cell.product in missing:
            cell.fail(f"cannot make {cell.product}")


def measure_all(session: Session, rows: list[list[Cell]], repetitions: int) -> None:
    steps = [("preparing", session.prepare, 0)]
    steps += [(f"repetition {turn + 1}", session.measure, turn) for turn in range(repetitions)]
    for title, step, turn in steps:
        print(f"{title}:", end="", file=sys.stderr)
        for row in filter(None, rows):
            print("", row[0].workload.name, end="", file=sys.stderr, flush=True)
            # A different engine goes first each time, so that none always follows the same one.
            first = turn % len(row)
            for cell in row[first:] + row[:first]:
                try:
                    if not cell.absence:
                        step(cell)
                except Failure as failure:
                    cell.fail(str(failure))
        print(file=sys.stderr)
