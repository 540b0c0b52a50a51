"""Shows how translation's time and memory grow with the size of a pexe."""
import subprocess
import sys
from pathlib import Path

from .estimates import Estimate, estimate, growth_exponent
from .products import Cost, Failure, Products
from .shapes import generate_shape
from .synthetic import generate
from .tables import Table

FUNCTIONS_PER_MEGABYTE = 1260


def generate_pexe(products: Products, megabytes: float) -> Path:
    function_count = max(1, round(megabytes * FUNCTIONS_PER_MEGABYTE))
    return finalize(products, f"generated-{megabytes:g}", generate(function_count))


def generate_shaped_pexe(products: Products, shape: str, count: int) -> Path:
    return finalize(products, f"{shape}-{count}", generate_shape(shape, count))


def finalize(products: Products, name: str, assembly: str) -> Path:
    pexe = products.folder / "generated" / f"{name}.pexe"
    pexe.parent.mkdir(parents=True, exist_ok=True)
    source = pexe.with_suffix(".ll")
    source.write_text(assembly)
    if subprocess.run([products.build / "bin" / "pnacl-finalize", source, "-o", pexe]).returncode:
        raise Failure(f"cannot finalize {source}")
    source.unlink()
    return pexe


def measure_scaling(products: Products, pexes: list[Path], repetitions: int) -> list[list[Cost]]:
    for index, pexe in enumerate(pexes):
        products.adopt(f"pnacl/scaling/{index}.pexe", pexe.read_bytes())
    costs: list[list[Cost]] = [[] for _ in pexes]
    for turn in range(repetitions):
        for index, pexe in enumerate(pexes):
            print(f"repetition {turn + 1}: {pexe.name}", file=sys.stderr)
            costs[index].append(products.translate_again(f"aot/scaling/{index}.image"))
    return costs


def scaling_table(pexes: list[Path], costs: list[list[Cost]]) -> Table:
    table = Table("Translation by size of pexe")
    sizes = [pexe.stat().st_size / 1e6 for pexe in pexes]
    columns = {
        "size, MB": [[size] for size in sizes],
        "time, s": [[cost.total_seconds for cost in turns] for turns in costs],
        "processor time, s": [[cost.cpu_seconds for cost in turns] for turns in costs],
        "peak memory, MB": [[cost.peak_bytes / 1e6 for cost in turns] for turns in costs],
    }
    for column, samples in columns.items():
        estimates = list(map(estimate, samples))
        for pexe, entry in zip(pexes, estimates):
            table.put(pexe.name, column, entry)
        if len(set(sizes)) > 1:
            exponent = growth_exponent(sizes, [entry.value for entry in estimates])
            table.put("exponent", column, Estimate(exponent))
            table.note = "The exponent is the best k in cost = constant × size^k; 1 is linear."
    return table
