"""Compares the speed of the baseline compiler with that of LLVM at -O0, each on one core."""
import sys
from dataclasses import dataclass, field
from pathlib import Path

from .estimates import Estimate, estimate, growth_exponent, ratios
from .products import Cost, Products
from .tables import Table


@dataclass
class Subject:
    """One pexe, and what translating it cost in each repetition."""
    pexe: Path
    is_generated: bool
    baseline: list[Cost] = field(default_factory=list)
    llvm: list[Cost] = field(default_factory=list)

    @property
    def megabytes(self) -> float:
        return self.pexe.stat().st_size / 1e6


def measure_compilers(products: Products, subjects: list[Subject], repetitions: int) -> None:
    for index, subject in enumerate(subjects):
        products.adopt(f"pnacl/compilers/{index}.pexe", subject.pexe.read_bytes())
    for turn in range(repetitions):
        for index, subject in enumerate(subjects):
            print(f"repetition {turn + 1}: {subject.pexe.name}", file=sys.stderr)
            subject.baseline.append(products.translate_again(f"baseline/compilers/{index}.image"))
            subject.llvm.append(products.translate_again(f"llvm-O0/compilers/{index}.image"))


def milliseconds(costs: list[Cost]) -> list[float]:
    return [cost.cpu_seconds * 1e3 for cost in costs]


def compilers_table(subjects: list[Subject]) -> Table:
    table = Table("The baseline compiler against LLVM at -O0, in processor time",
                  note="Both read, verify, compile and write a whole image.")
    for subject in subjects:
        baseline, llvm = milliseconds(subject.baseline), milliseconds(subject.llvm)
        for column, samples in [("size, MB", [subject.megabytes]), ("baseline, ms", baseline),
                                ("LLVM, ms", llvm), ("LLVM / baseline", ratios(llvm, baseline))]:
            table.put(subject.pexe.name, column, estimate(samples))
    generated = [subject for subject in subjects if subject.is_generated]
    if len(generated) > 1:
        sizes = [subject.megabytes for subject in generated]
        for column, costs in [("baseline, ms", [subject.baseline for subject in generated]),
                              ("LLVM, ms", [subject.llvm for subject in generated])]:
            times = [estimate(milliseconds(turns)).value for turns in costs]
            table.put("exponent", column, Estimate(growth_exponent(sizes, times)))
        table.note += (" The exponent is the best k in time = constant × size^k over the generated "
                       "files; 1 is linear.")
    return table
