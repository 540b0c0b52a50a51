"""Builds, measures, and reports."""
import json
import os
import platform
import re
import shlex
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from .analysis import analyse
from .chart import draw
from .compilers import Subject, compilers_table, measure_compilers
from .engines import ENGINES, X86_32_ENGINES
from .given import Given
from .measuring import Row, Session, build, make_row, plan
from .options import parse_options
from .products import Failure, Products
from .scaling import generate_pexe, generate_shaped_pexe, measure_scaling, scaling_table
from .summary import missing_engines, summarise
from .tables import Table
from .workloads import WORKLOADS, Group, Workload

LONG_SCALE = 10
REPETITIONS = 3
ENGINE_REPETITIONS = 6  # the fewest that give a median a 95% interval
LONG_REPETITIONS = 1  # each takes three minutes


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores"


def save(options: Namespace, name: str, suffix: str, text: str) -> None:
    path = Path(f"{options.output or options.work / name}.{suffix}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    print(f"wrote {path}", file=sys.stderr)


def report(options: Namespace, name: str, tables: dict[str, Table], samples: object) -> None:
    machine = describe_machine()
    heading = (f"{machine}. Repetitions: {options.repetitions}. A figure is a median; ±5% puts its "
               "95% interval, or the range of under six samples, within a factor of 1.05.\n")
    text = "\n".join([heading, *(table.to_markdown() for table in tables.values())])
    print(text, flush=True)
    save(options, name, "md", text)
    save(options, name, "json", json.dumps({
        "machine": machine, "repetitions": options.repetitions, "samples": samples,
        "tables": {key: table.to_json() for key, table in tables.items()}}, indent=1) + "\n")


def list_samples(rows: list[Row]) -> list[dict[str, object]]:
    return [{"program": row.workload.name, "scale": row.scale, "shares_core": row.shares_core,
             "engine": engine, "product": cell.product, "absence": cell.absence,
             "failure": cell.failure, "runs": list(map(asdict, cell.runs)),
             "translations": list(map(asdict, cell.translations))}
            for row in rows for engine, cell in row.cells.items()]


def compare(options: Namespace, products: Products, name: str, rows: list[Row]) -> None:
    for engine, reason in missing_engines(rows).items():
        print(f"{engine} is left out: {reason}", file=sys.stderr)
    build(products, rows)

    if not options.build_only:
        session = Session(products, options.repetitions, options.retranslate, not options.no_check)
        session.measure_all(rows)
        tables = {key: table for key, table in (analyse(rows) | summarise(rows)).items()
                  if table.rows}
        report(options, name, tables, list_samples(rows))
        save(options, name, "svg", draw(tables))

    failures = {f"{row.label} on {engine}: {cell.failure}": None
                for row in rows for engine, cell in row.cells.items() if cell.failure}
    if failures:
        raise Failure("\n".join(failures))


def compare_engines(options: Namespace, products: Products) -> None:
    if options.pexe:
        given = Given(options.pexe, options.native, tuple(options.arguments), options.stdin,
                      tuple(shlex.split(options.run_options)))
        workload, engines = given.adopt(products, options.engines)
        # It may write files or use threads, so each engine runs it alone.
        compare(options, products, "given", [make_row(workload, 1, engines, shares_core=False)])
        return
    # Native code always runs, since it gives the right output.
    rows = plan(options.programs, options.scale, [ENGINES["native"], *options.engines])
    for given in options.compare:
        workload, engines = given.adopt(products, options.engines)
        rows += plan([workload], [1], engines)
    compare(options, products, "results", rows)


def scalar_programs(options: Namespace) -> list[Workload]:
    return [workload for workload in options.programs if workload.group is Group.SCALAR]


def compare_long_runs(options: Namespace, products: Products) -> None:
    engines = [ENGINES["aot"], ENGINES["jit"]]
    are_chosen = len(options.programs) < len(WORKLOADS)
    programs = options.programs if are_chosen else scalar_programs(options)
    compare(options, products, "long", [make_row(workload, LONG_SCALE, engines, shares_core=False)
                                        for workload in programs if workload.rounds])


def compare_on_x86_32(options: Namespace, products: Products) -> None:
    rows = plan(scalar_programs(options), options.scale, X86_32_ENGINES)
    compare(options, products, "x86-32", rows)


def compare_compilers(options: Namespace, products: Products) -> None:
    if options.build_only:
        return
    subjects = [Subject(pexe, is_generated=False) for pexe in options.compile]
    subjects += [Subject(generate_pexe(products, size), is_generated=True)
                 for size in options.sizes]
    measure_compilers(products, subjects, options.repetitions)
    report(options, "compilers", {"compilers": compilers_table(subjects)}, [
        {"pexe": subject.pexe.name, "bytes": subject.pexe.stat().st_size,
         "baseline": list(map(asdict, subject.baseline)), "llvm": list(map(asdict, subject.llvm))}
        for subject in subjects])


def show_scaling(options: Namespace, products: Products) -> None:
    if options.shape:
        pexes = [generate_shaped_pexe(products, options.shape, round(count))
                 for count in options.counts]
    else:
        pexes = options.scaling or [generate_pexe(products, size) for size in options.sizes]
    costs = measure_scaling(products, pexes, options.repetitions)
    report(options, "scaling", {"scaling": scaling_table(pexes, costs)}, [
        {"pexe": pexe.name, "bytes": pexe.stat().st_size, "translations": list(map(asdict, turns))}
        for pexe, turns in zip(pexes, costs)])


def main() -> None:
    options = parse_options()
    parts = {"engines": compare_engines, "long": compare_long_runs, "compilers": compare_compilers,
             "x86-32": compare_on_x86_32}
    commands = [parts[name] for name in options.parts]
    usual_repetitions = {compare_engines: ENGINE_REPETITIONS, compare_long_runs: LONG_REPETITIONS}
    repetitions = options.repetitions
    try:
        for command in commands if options.scaling is None else [show_scaling]:
            options.repetitions = repetitions or usual_repetitions.get(command, REPETITIONS)
            command(options, Products(options.build, options.work))
    except (Failure, OSError) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)


main()
