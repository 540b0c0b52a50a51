"""Turns the measured cells into tables."""
import math
from collections.abc import Callable

from .engines import ENGINES
from .estimates import crossover, estimate, overall, ratios
from .measuring import Cell
from .products import Cost
from .tables import Entry, Table, format_number

MEAN = "geometric mean"
TRANSLATION, AOT_RUN, JIT_RUN = "translation, s", "AOT run, s", "JIT run, s"

Row = dict[str, Cell]  # by engine
Figure = Callable[[Cost], float]


def totals(costs: list[Cost]) -> list[float]:
    return [cost.total_seconds for cost in costs]


def has_run(row: Row, *engines: str) -> bool:
    return all(engine in row and row[engine].runs for engine in engines)


def slowdown(row: Row, engine: str, baseline: str) -> list[float]:
    return ratios(totals(row[engine].runs), totals(row[baseline].runs))


def first_cell(row: Row) -> Cell:
    return next(iter(row.values()))


def label(cell: Cell) -> str:
    is_scaled = cell.workload.rounds and cell.scale != 1
    return cell.workload.name + (f" x{cell.scale:g}" if is_scaled else "")


def run_table(rows: list[Row], title: str, figure: Figure) -> Table:
    table = Table(title)
    for row in rows:
        for engine, cell in row.items():
            table.put(label(cell), engine, cell.absence or estimate(list(map(figure, cell.runs))))
    return table


def translation_table(rows: list[Row], title: str, figure: Figure) -> Table:
    table = Table(title)
    for cell in (cell for row in rows for cell in row.values() if cell.translations):
        column = cell.engine.name + (" *" if cell.translation_is_old else "")
        table.put(label(cell), column, estimate(list(map(figure, cell.translations))))
        if cell.translation_is_old:
            table.note = "\\* Timed once, when it was built, perhaps beside other jobs."
    return table


def ratio_table(rows: list[Row], reference: str) -> Table:
    table = Table(f"Total time, as a ratio to {reference}",
                  note="The means leave out allocate, threads and exceptions.")
    rows = [row for row in rows if has_run(row, reference)]
    engines = {engine: None for row in rows for engine in row
               if engine != reference and has_run(row, engine)}
    for row in rows:
        for engine, cell in row.items():
            if engine != reference:
                table.put(label(cell), engine,
                          cell.absence or estimate(slowdown(row, engine, reference)))
    shared = [row for row in rows
              if has_run(row, *engines) and first_cell(row).workload.is_in_mean]
    for engine in engines if shared else []:
        table.put(MEAN, engine, overall([slowdown(row, engine, reference) for row in shared]))
    return table


def peer_table(rows: list[Row]) -> Table:
    table = Table("AOT against each peer, over the programs that both ran")
    peers = [name for row in rows for name, cell in row.items() if cell.engine.is_peer]
    for peer in dict.fromkeys(peers):
        shared = [row for row in rows if has_run(row, "native", "aot", peer)]
        if not shared:
            continue
        table.put(peer, "programs", str(len(shared)))
        for above, below in [(peer, "native"), ("aot", "native"), ("aot", peer)]:
            table.put(peer, f"{above} / {below}".replace(peer, "peer"),
                      overall([slowdown(row, above, below) for row in shared]))
    return table


def translation_times(cell: Cell) -> list[float]:
    """One for each run."""
    return totals(cell.translations) * (len(cell.runs) if cell.translation_is_old else 1)


def overtaking(rows: list[Row]) -> Entry:
    """How long one program's AOT run must be to repay its translation. The rows are its scales."""
    translation = estimate([time for row in rows for time in translation_times(row["aot"])]).value

    def point(row: Row, figure: Figure) -> tuple[float, float]:
        aot, jit = (estimate(list(map(figure, row[name].runs))).value for name in ("aot", "jit"))
        return aot, translation + aot - jit

    # The first output stands for a run of almost no length.
    points = [point(rows[0], lambda cost: cost.first_output_seconds)]
    points += [point(row, lambda cost: cost.total_seconds) for row in rows]
    if points[-1][0] < 2 * points[0][0]:
        return "unknown"
    length = crossover(points)
    if length == math.inf:
        return "never"
    is_bound = len(rows) == 1 and length > points[-1][0]
    return ("at least " if is_bound else "") + format_number(length)


def jit_table(rows: list[Row]) -> Table:
    table = Table("A cold JIT run against translating and then running")
    rows = [row for row in rows if has_run(row, "aot", "jit")]
    for row in rows:
        cell, name = row["aot"], label(row["aot"])
        translation, aot, jit = translation_times(cell), totals(cell.runs), totals(row["jit"].runs)
        both = [before + during for before, during in zip(translation, aot)]
        for column, samples in [(TRANSLATION, translation), (AOT_RUN, aot), (JIT_RUN, jit),
                                ("JIT / both", ratios(jit, both)),
                                ("JIT / AOT run", ratios(jit, aot))]:
            table.put(name, column, estimate(samples))
        scales = [other for other in rows if other["aot"].workload == cell.workload]
        if row is scales[-1] and not cell.workload.is_start_up:
            table.put(name, "AOT overtakes at, s", overtaking(scales))
    return table


def put_slowdowns(table: Table, name: str, rows: list[Row], engine: str, baseline: str) -> None:
    """The mean over the programs, and the slowest of them."""
    programs = {label(row[engine]): slowdown(row, engine, baseline)
                for row in rows if has_run(row, engine, baseline)}
    if not programs:
        return
    table.put(name, "figure", overall(list(programs.values())))
    if len(programs) > 1:
        slowest = max(programs, key=lambda program: estimate(programs[program]).value)
        table.put(name, "programs", str(len(programs)))
        table.put(name, "highest", estimate(programs[slowest]))
        table.put(name, "which", slowest)


def first_run_table(rows: list[Row]) -> Table:
    table = Table("A first run, in short", note="Ratios are of total time. A mean is over the "
                  "programs that the peers can run too.")
    start_up = [row for row in rows if first_cell(row).workload.is_start_up]
    put_slowdowns(table, "cold hello / cached", start_up, "jit", "cached")
    put_slowdowns(table, "cold hello / cold Wasmer", start_up, "jit", "wasmer-cold")
    common = [row for row in rows
              if row not in start_up and first_cell(row).workload.is_in_mean]
    for other, engine in ENGINES.items():
        if other in ("native", "aot") or (engine.is_peer and engine.translates_ahead):
            put_slowdowns(table, f"cold JIT / {other}", common, "jit", other)
    put_slowdowns(table, "baseline code / -O2 code", common, "baseline", "aot")
    for row in rows:
        if first_cell(row).workload.is_large and has_run(row, "jit"):
            table.put(f"first output of {label(row['jit'])}, ms", "figure",
                      estimate([cost.first_output_seconds * 1e3 for cost in row["jit"].runs]))
    return table


def analyse(cells: list[list[Cell]]) -> dict[str, Table]:
    """The tables that have any rows, by their key in the JSON."""
    rows = [{cell.engine.name: cell for cell in row} for row in cells if row]
    working = [row for row in rows if not first_cell(row).workload.is_start_up]
    baseline = "native" if any("native" in row for row in rows) else "aot"
    tables = {
        "total": run_table(rows, "Total time, ms", lambda cost: cost.total_seconds * 1e3),
        "cpu": run_table(rows, "Processor time, ms", lambda cost: cost.cpu_seconds * 1e3),
        "first_output": run_table(rows, "Time to first output, ms",
                                  lambda cost: cost.first_output_seconds * 1e3),
        "memory": run_table(rows, "Peak memory, MB", lambda cost: cost.peak_bytes / 1e6),
        "translation": translation_table(rows, "Translation time, s",
                                         lambda cost: cost.total_seconds),
        "translation_cpu": translation_table(rows, "Translation's processor time, s",
                                             lambda cost: cost.cpu_seconds),
        "translation_memory": translation_table(rows, "Translation's peak memory, MB",
                                                lambda cost: cost.peak_bytes / 1e6),
        "jit": jit_table(rows),
        "peers": peer_table([row for row in working if first_cell(row).workload.is_in_mean]),
        "ratio": ratio_table(working, baseline),
        "first_run": first_run_table(rows),
    }
    return {key: table for key, table in tables.items() if table.rows}
