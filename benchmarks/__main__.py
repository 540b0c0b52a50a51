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

from .analysis import analyse, label
from .chart import draw
from .compilers import Subject, compilers_table, measure_compilers
from .engines import ENGINES, Engine
from .measuring import Cell, Session, build, measure_all, plan
from .options import parse_options
from .products import Failure, Products
from .scaling import generate_pexe, generate_shaped_pexe, measure_scaling, scaling_table
from .tables import Table
from .workloads import Workload

LONG_SCALE = 10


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
    heading = (f"{machine}. Repetitions: {options.repetitions}. A figure is a geometric mean; "
               "±5% puts its 95% interval between dividing and multiplying it by 1.05.\n")
    text = "\n".join([heading, *(table.to_markdown() for table in tables.values())])
    print(text, flush=True)
    save(options, name, "md", text)
    save(options, name, "json", json.dumps({
        "machine": machine, "repetitions": options.repetitions, "samples": samples,
        "tables": {key: table.to_json() for key, table in tables.items()}}, indent=1) + "\n")


def adopt_pexe(options: Namespace, products: Products) -> tuple[Workload, list[Engine]]:
    name = re.sub(r"[^\w.-]", "_", options.pexe.stem, flags=re.ASCII)  # it becomes a make target
    workload = Workload(name, arguments=tuple(options.arguments), stdin=options.stdin,
                        run_options=tuple(shlex.split(options.run_options)), is_given=True)
    products.adopt(ENGINES["jit"].product_of(workload), options.pexe.read_bytes())
    engines = [engine for engine in options.engines
               if not engine.is_peer and engine.name != "native"]
    if options.native:
        products.adopt(ENGINES["native"].product_of(workload), options.native.read_bytes(), 0o755)
        engines.append(ENGINES["native"])
    return workload, engines


def compare(options: Namespace, products: Products, name: str, rows: list[list[Cell]]) -> None:
    cells = [cell for row in rows for cell in row]
    build(products, cells)

    if not options.build_only:
        session = Session(products, options.retranslate, checks_output=not options.no_check)
        measure_all(session, rows, options.repetitions)
        tables = analyse(rows)
        report(options, name, tables, [
            {"program": cell.workload.name, "scale": cell.scale, "engine": cell.engine.name,
             "absence": cell.absence, "failure": cell.failure, "runs": list(map(asdict, cell.runs)),
             "translations": list(map(asdict, cell.translations))} for cell in cells])
        save(options, name, "svg", draw(tables))

    failures = [f"{label(cell)} on {cell.engine.name}: {cell.failure}"
                for cell in cells if cell.failure]
    if failures:
        raise Failure("\n".join(failures))


def compare_engines(options: Namespace, products: Products) -> None:
    if options.pexe:
        workload, engines = adopt_pexe(options, products)
        compare(options, products, "given", plan([workload], options.scale, engines))
    else:
        # Native code always runs, since it gives the right output.
        engines = [ENGINES["native"], *options.engines]
        compare(options, products, "results", plan(options.programs, options.scale, engines))


def compare_long_runs(options: Namespace, products: Products) -> None:
    workloads = [workload for workload in options.programs if workload.rounds]
    engines = [ENGINES["aot"], ENGINES["jit"]]
    compare(options, products, "long", plan(workloads, [LONG_SCALE], engines))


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
    parts = {"engines": compare_engines, "long": compare_long_runs, "compilers": compare_compilers}
    commands = [parts[name] for name in options.parts]
    try:
        for command in commands if options.scaling is None else [show_scaling]:
            command(options, Products(options.build, options.work))
    except (Failure, OSError) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)


main()
