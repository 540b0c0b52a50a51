"""Runs every program on every engine, and checks the outputs.

A shared machine changes speed from one second to the next, so there are two ways of timing. To
compare code, the engines *share a core*: they start together, the kernel gives each a few
milliseconds in turn, and so the same disturbances reach all their processor times. What waits or
uses a second core cannot be seen that way, so engines also run *alone*, against the wall clock.
"""
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from .engines import ENGINES, X86_32_ENGINES, Engine, is_start_up
from .products import Cost, Failure, Products
from .workloads import Group, Workload

PATIENCE = 900  # seconds for one run
SHARED_SCALE = 0.25  # a run that shares a core does this part of the work
START_UP_FREQUENCY = 5  # a start is so short
ALONE_FREQUENCY = 0.5  # the runs are long, and no figure of theirs needs to be as exact

Outcome = tuple[Cost, bytes]  # with the output


@dataclass
class Cell:
    """One program on one engine."""
    workload: Workload
    engine: Engine
    uses_portable_module: bool = False
    runs: list[Cost] = field(default_factory=list)
    translations: list[Cost] = field(default_factory=list)
    translation_is_old: bool = False  # timed when it was built, not in this run
    absence: str = ""  # why there are no runs
    failure: str = ""

    @property
    def product(self) -> str:
        folder = "portable/" if self.uses_portable_module else ""
        return self.engine.product.format(folder + self.workload.stem)

    def variants(self) -> list["Cell"]:
        if self.engine.is_peer and self.workload.has_portable_module:
            return [replace(self, uses_portable_module=choice) for choice in (False, True)]
        return [self]

    def working_seconds(self, cost: Cost) -> float:
        start = cost.first_output_cpu_seconds if self.engine.starts_slowly else 0
        return max(cost.cpu_seconds - start, 1e-6)

    def fail(self, reason: str) -> None:
        self.absence, self.failure, self.runs, self.translations = "failed", reason, [], []


@dataclass
class Row:
    """One program, at one scale, on engines that are timed in one way."""
    workload: Workload
    scale: float
    shares_core: bool
    cells: dict[str, Cell]  # by engine
    frequency: float = 1  # runs for each repetition
    expected: tuple[str, bytes] | None = None  # the first engine that ran, and its output

    @property
    def label(self) -> str:
        is_scaled = self.workload.rounds and self.scale != 1
        return self.workload.name + (f" x{self.scale:g}" if is_scaled else "")

    def present(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if not cell.absence]

    def has_run(self, *engines: str) -> bool:
        return all(engine in self.cells and self.cells[engine].runs for engine in engines)

    def seconds(self, engine: str) -> list[float]:
        cell = self.cells[engine]
        return [cell.working_seconds(cost) if self.shares_core else cost.total_seconds
                for cost in cell.runs]

    def runs_after(self, repetitions: int) -> int:
        return math.ceil(repetitions * self.frequency)


def make_row(workload: Workload, scale: float, engines: list[Engine], shares_core: bool) -> Row:
    return Row(workload, scale, shares_core, {
        engine.name: Cell(workload, engine, absence=engine.obstacle(workload))
        for engine in [*ENGINES.values(), *X86_32_ENGINES]
        if engine in engines and engine.suits(workload)})


def rows_of(workload: Workload, scale: float, engines: list[Engine]) -> list[Row]:
    if is_start_up(workload):
        row = make_row(workload, scale, engines, shares_core=False)
        return [replace(row, frequency=START_UP_FREQUENCY)]
    sharing = [engine for engine in engines if engine.shares_core]
    shared = make_row(workload, scale, sharing, shares_core=True)
    alone = make_row(workload, scale, [engine for engine in engines if engine.runs_alone],
                     shares_core=False)
    if workload.is_parallel:
        return [alone]
    if sharing == engines:
        return [shared]
    return [shared, replace(alone, frequency=ALONE_FREQUENCY)]


def plan(workloads: list[Workload], scales: list[float], engines: list[Engine]) -> list[Row]:
    return [row for scale in scales for workload in workloads
            if workload.rounds or scale == scales[0]
            for row in rows_of(workload, scale, engines) if row.cells]


def build(products: Products, rows: list[Row]) -> None:
    cells = [cell for row in rows for cell in row.present()]
    missing = products.update({variant.product for cell in cells for variant in cell.variants()})
    for cell in cells:
        for product in missing & {variant.product for variant in cell.variants()}:
            cell.fail(f"cannot make {product}")


def execute(command: list[str], stdin: Path, folder: Path, cache: Path) -> bytes:
    """Returns the output of a command that succeeds."""
    with stdin.open("rb") as source, tempfile.TemporaryFile() as output, subprocess.Popen(
            command, stdin=source, stdout=output, stderr=subprocess.PIPE, cwd=folder,
            env={**os.environ, "PNACL_CACHE_DIR": str(cache)}, process_group=0) as process:
        try:
            errors = process.communicate(timeout=PATIENCE)[1].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise Failure(f"still running after {PATIENCE} s") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            raise Failure(f"status {process.returncode}: {errors[-300:]!r}")
        output.seek(0)
        return output.read()


@dataclass
class Session:
    products: Products
    repetitions: int
    retranslated: list[Engine]
    checks_output: bool = True
    translations: dict[str, list[Cost]] = field(default_factory=dict)  # by product

    def run(self, cell: Cell, scale: float, *options: str, core: int | None = None) -> Outcome:
        workload, engine, products = cell.workload, cell.engine, self.products
        with tempfile.TemporaryDirectory(dir=products.folder) as name:
            scratch = Path(name)
            record = scratch / "cost"
            cache = (products.folder if engine.needs_warm_cache else scratch) / "cache"
            pinning = [] if core is None else ["taskset", "--cpu-list", str(core)]
            command = [str(products.folder / "measure"), str(record), *pinning,
                       *engine.command(workload, products), *options,
                       str(products.folder / cell.product), *workload.arguments_at(scale)]
            folder = Path.cwd() if workload.group is Group.GIVEN else scratch
            output = execute(command, workload.stdin, folder, cache)
            return Cost.read(record), output

    def attempt(self, cell: Cell, scale: float, core: int | None = None) -> Outcome | Failure:
        try:
            return self.run(cell, scale, core=core)
        except Failure as failure:
            return failure

    def run_together(self, cells: list[Cell], scale: float) -> list[Outcome | Failure]:
        core = max(os.sched_getaffinity(0))
        with ThreadPoolExecutor(max(1, len(cells))) as pool:
            runs = [pool.submit(self.attempt, cell, scale * SHARED_SCALE, core) for cell in cells]
        return [run.result() for run in runs]

    def fill_cache(self, cell: Cell) -> None:
        report = self.products.folder / "report"
        self.run(cell, 0, "--mode", "aot")
        self.run(cell, 0, "--report", str(report))
        if not json.loads(report.read_text())["cache_hit"]:
            raise Failure("it was not in the cache")

    def choose_module(self, cell: Cell, scale: float) -> None:
        variants, seconds = cell.variants(), []
        for outcome in self.run_together(variants, scale / 2):
            if isinstance(outcome, Failure):
                raise outcome
            seconds.append(cell.working_seconds(outcome[0]))
        cell.uses_portable_module = variants[seconds.index(min(seconds))].uses_portable_module

    def time_translation(self, cell: Cell) -> None:
        cell.translation_is_old = cell.engine not in self.retranslated
        if cell.translation_is_old:
            self.translations[cell.product] = [self.products.recorded_cost(cell.product)]
        elif cell.product not in self.translations:
            self.translations[cell.product] = [self.products.translate_again(cell.product)
                                               for _ in range(self.repetitions)]
        cell.translations = self.translations[cell.product]

    def prepare(self, row: Row) -> None:
        for cell in row.present():
            try:
                if cell.engine.needs_warm_cache:
                    self.fill_cache(cell)
                if len(cell.variants()) > 1:
                    self.choose_module(cell, row.scale)
                if cell.engine.translates_ahead:
                    self.time_translation(cell)
            except Failure as failure:
                cell.fail(str(failure))

    def record(self, row: Row, cell: Cell, outcome: Outcome | Failure) -> None:
        if isinstance(outcome, Failure):
            cell.fail(str(outcome))
            return
        cost, output = outcome
        source, expected = row.expected = row.expected or (cell.engine.name, output)
        if self.checks_output and output != expected:
            cell.fail(f"its output differs from that of {source}")
        else:
            cell.runs.append(cost)

    def measure(self, row: Row, turn: int) -> None:
        # A different engine goes first each time, so that none always follows the same one.
        cells = row.present()
        first = turn % max(1, len(cells))
        cells = cells[first:] + cells[:first]
        outcomes = (self.run_together(cells, row.scale) if row.shares_core
                    else [self.attempt(cell, row.scale) for cell in cells])
        for cell, outcome in zip(cells, outcomes):
            self.record(row, cell, outcome)

    def measure_all(self, rows: list[Row]) -> None:
        """Spreads the runs of each row over the whole session, so that no bad minute has many."""
        for row in rows:
            self.prepare(row)
        for repetition in range(self.repetitions):
            print(f"repetition {repetition + 1} of {self.repetitions}", file=sys.stderr)
            for row in rows:
                for turn in range(row.runs_after(repetition), row.runs_after(repetition + 1)):
                    self.measure(row, turn)
