"""Turns the measured rows into tables, with a line for each program."""
import math
from collections.abc import Callable

from .estimates import crossover, estimate, overall, ratios
from .measuring import Row
from .products import Cost
from .tables import Entry, Table, format_number
from .workloads import Group

MEANS = {Group.SCALAR: "scalar mean", Group.INTRINSICS: "intrinsics mean"}
TRANSLATION, AOT_RUN, JIT_RUN = "translation, s", "AOT run, s", "JIT run, s"

Figure = Callable[[Cost], float]


def totals(costs: list[Cost]) -> list[float]:
    return [cost.total_seconds for cost in costs]


def slowdown(row: Row, engine: str, reference: str) -> list[float]:
    return ratios(row.seconds(engine), row.seconds(reference))


def in_group(rows: list[Row], group: Group) -> list[Row]:
    return [row for row in rows if row.workload.group is group]


def run_table(rows: list[Row], title: str, figure: Figure) -> Table:
    table = Table(title)
    for row in rows:
        for engine, cell in row.cells.items():
            table.put(row.label, engine, cell.absence or estimate(list(map(figure, cell.runs))))
    return table


def translation_table(rows: list[Row], title: str, figure: Figure) -> Table:
    table = Table(title)
    for cell in (cell for row in rows for cell in row.cells.values() if cell.translations):
        column = cell.engine.name + (" *" if cell.translation_is_old else "")
        table.put(cell.workload.stem, column, estimate(list(map(figure, cell.translations))))
        if cell.translation_is_old:
            table.note = "\\* Timed once, when it was built, perhaps beside other jobs."
    return table


def put_ratios(table: Table, rows: list[Row], reference: str, mean: str | None) -> None:
    for row in rows:
        for engine, cell in row.cells.items():
            if engine != reference:
                table.put(row.label, engine,
                          cell.absence or estimate(slowdown(row, engine, reference)))
    for engine in table.columns:
        if mean and rows and all(row.has_run(engine) for row in rows):
            table.put(mean, engine, overall([slowdown(row, engine, reference) for row in rows]))


def ratio_table(rows: list[Row], what: str) -> Table:
    reference = next((engine for row in rows for engine in row.cells), "")
    table = Table(f"{what}, as a ratio to {reference}")
    rows = [row for row in rows if row.has_run(reference)]
    for group in Group:
        if group is not Group.START_UP:
            put_ratios(table, in_group(rows, group), reference, MEANS.get(group))
    portable = [f"{row.label} on {engine}" for row in rows for engine, cell in row.cells.items()
                if cell.uses_portable_module]
    if portable:
        table.note = f"Faster without intrinsics, and so measured: {', '.join(portable)}."
    return table


def overtaking(rows: list[Row]) -> Entry:
    """How long one program's AOT run must be to repay its translation. The rows are its scales."""
    translation = estimate(totals(rows[0].cells["aot"].translations)).value

    def point(row: Row, figure: Figure) -> tuple[float, float]:
        aot, jit = (estimate(list(map(figure, row.cells[name].runs))).value
                    for name in ("aot", "jit"))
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
    rows = [row for row in rows if row.has_run("aot", "jit")]
    for row in rows:
        translation = estimate(totals(row.cells["aot"].translations))
        aot, jit = row.seconds("aot"), row.seconds("jit")
        both = [translation.value + seconds for seconds in aot]
        table.put(row.label, TRANSLATION, translation)
        for column, samples in [(AOT_RUN, aot), (JIT_RUN, jit), ("JIT / both", ratios(jit, both)),
                                ("JIT / AOT run", ratios(jit, aot))]:
            table.put(row.label, column, estimate(samples))
        scales = [other for other in rows if other.workload == row.workload]
        if row is scales[-1] and row.workload.group is not Group.START_UP:
            table.put(row.label, "AOT overtakes at, s", overtaking(scales))
    return table


def analyse(rows: list[Row]) -> dict[str, Table]:
    """The tables, by their key in the JSON."""
    shared = [row for row in rows if row.shares_core]
    alone = [row for row in rows if not row.shares_core]
    return {
        "cpu": run_table(shared, "Processor time on a shared core, with start-up, ms",
                         lambda cost: cost.cpu_seconds * 1e3),
        "total": run_table(alone, "Wall-clock time alone, ms",
                           lambda cost: cost.total_seconds * 1e3),
        "first_output": run_table(alone, "Time to first output, ms",
                                  lambda cost: cost.first_output_seconds * 1e3),
        "memory": run_table(rows, "Peak memory, MB", lambda cost: cost.peak_bytes / 1e6),
        "translation": translation_table(rows, "Translation time, s",
                                         lambda cost: cost.total_seconds),
        "translation_cpu": translation_table(rows, "Translation's processor time, s",
                                             lambda cost: cost.cpu_seconds),
        "translation_memory": translation_table(rows, "Translation's peak memory, MB",
                                                lambda cost: cost.peak_bytes / 1e6),
        "jit": jit_table(alone),
        "alone": ratio_table(alone, "Wall-clock time alone"),
        "ratio": ratio_table(shared, "Processor time on a shared core"),
    }
