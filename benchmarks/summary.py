"""Sums a run up, and holds its figures against the project's targets."""
from .analysis import in_group, slowdown
from .estimates import Estimate, estimate, overall
from .measuring import Row
from .tables import Table
from .workloads import Group

# The most that AOT code should take, as ratios to native code.
SCALAR_MEAN_TARGET, SCALAR_TARGET, INTRINSICS_TARGET, GIVEN_TARGET = 1.02, 1.10, 1.15, 1.20
X86_32_MEAN_TARGET = 1.15


def missing_engines(rows: list[Row]) -> dict[str, str]:
    return {engine: f"{cell.engine.needs} is not on the PATH"
            for row in rows for engine, cell in row.cells.items() if not cell.engine.is_available}


def verdict(figure: Estimate, most: float) -> str:
    is_close = (figure.low or figure.value) < most < (figure.high or figure.value)
    return ("yes" if figure.value <= most else "no") + (", within the noise" if is_close else "")


def against_peers(row: Row) -> tuple[str, Estimate] | None:
    """The fastest peer, and AOT code's time as a ratio to its."""
    figures = {engine: estimate(slowdown(row, "aot", engine)) for engine, cell in row.cells.items()
               if cell.engine.is_peer and row.has_run("aot", engine)}
    if not figures:
        return None
    return max(figures.items(), key=lambda item: item[1].value)


def rivals_table(rows: list[Row]) -> Table:
    table = Table("AOT code against its rivals")
    for row in rows:
        if fastest := against_peers(row):
            peer, figure = fastest
            table.put(row.label, "fastest peer", peer)
            table.put(row.label, "AOT / peer", figure)
            table.put(row.label, "ahead of every peer", verdict(figure, 1))
        for engine in ("native", "debian", "fused"):
            if row.has_run("aot", engine):
                table.put(row.label, f"AOT / {engine}", estimate(slowdown(row, "aot", engine)))
    return table


def put_line(table: Table, name: str, figure: Estimate, of: str, most: float | None = None) -> None:
    table.put(name, "figure", figure)
    table.put(name, "of", of)
    if most:
        table.put(name, "target", f"at most {most:.2f}")
        table.put(name, "met", verdict(figure, most))


def put_slowdowns(table: Table, name: str, rows: list[Row], engines: tuple[str, str],
                  mean_target: float | None = None, target: float | None = None) -> None:
    """The mean over the programs, and the worst of them."""
    programs = {row.label: slowdown(row, *engines) for row in rows if row.has_run(*engines)}
    if not programs:
        return
    worst = max(programs, key=lambda program: estimate(programs[program]).value)
    put_line(table, f"{name}, mean", overall(list(programs.values())),
             f"{len(programs)} of {len(rows)} programs", mean_target)
    put_line(table, f"{name}, worst", estimate(programs[worst]), worst, target)


def put_peers(table: Table, name: str, rows: list[Row]) -> None:
    contests = {row.label: fastest for row in rows if (fastest := against_peers(row))}
    if not contests:
        return
    worst = max(contests, key=lambda program: contests[program][1].value)
    peer, figure = contests[worst]
    ahead = sum(ratio.value < 1 for _, ratio in contests.values())
    put_line(table, f"{name} / fastest peer, worst", figure,
             f"{worst}, {peer}; ahead on {ahead} of {len(rows)}", 1)


def put_code_speed(table: Table, rows: list[Row]) -> None:
    scalar, intrinsics = in_group(rows, Group.SCALAR), in_group(rows, Group.INTRINSICS)
    put_slowdowns(table, "scalar: AOT / native", scalar, ("aot", "native"), SCALAR_MEAN_TARGET,
                  SCALAR_TARGET)
    put_peers(table, "scalar: AOT", scalar)
    put_slowdowns(table, "intrinsics: AOT / native", intrinsics, ("aot", "native"),
                  target=INTRINSICS_TARGET)
    put_peers(table, "intrinsics: AOT", intrinsics)
    put_slowdowns(table, "intrinsics: AOT / Debian's build", intrinsics, ("aot", "debian"))
    for row in in_group(rows, Group.GIVEN):
        if row.has_run("aot", "native"):
            put_line(table, f"{row.label}: AOT / native", estimate(slowdown(row, "aot", "native")),
                     "a given pexe", GIVEN_TARGET)
    put_slowdowns(table, "scalar: baseline / AOT", scalar, ("baseline", "aot"))
    put_slowdowns(table, "x86-32: AOT / native", scalar, ("aot-32", "native-32"),
                  X86_32_MEAN_TARGET)


def put_wall_clock(table: Table, rows: list[Row]) -> None:
    for group in (Group.SCALAR, Group.INTRINSICS):
        for name, engines in [("AOT / native", ("aot", "native")),
                              ("cold JIT / native", ("jit", "native")),
                              ("cold JIT / AOT", ("jit", "aot"))]:
            put_slowdowns(table, f"{group.value}: {name}", in_group(rows, group), engines)
    for row in in_group(rows, Group.START_UP):
        for engine, name in [("native", "native"), ("cached", "from the cache"), ("jit", "cold"),
                             ("wasmer-cold", "Wasmer, cold")]:
            if row.has_run(engine):
                put_line(table, f"start-up, ms: {name}",
                         estimate([seconds * 1e3 for seconds in row.seconds(engine)]), row.label)
    for row in rows:
        if row.workload.is_large and row.has_run("jit"):
            times = [cost.first_output_seconds * 1e3 for cost in row.cells["jit"].runs]
            put_line(table, f"first output, ms: {row.label}, cold", estimate(times), row.label)


def summarise(rows: list[Row]) -> dict[str, Table]:
    shared = [row for row in rows if row.shares_core]
    wall_clock = Table("In short: whole runs alone, by the wall clock")
    put_wall_clock(wall_clock, [row for row in rows if not row.shares_core])
    code = Table("In short: the speed of the code, on a shared core", note=" ".join(
        f"{engine} is left out: {reason}." for engine, reason in missing_engines(rows).items()))
    put_code_speed(code, shared)
    return {"rivals": rivals_table(shared), "wall_clock": wall_clock, "summary": code}
