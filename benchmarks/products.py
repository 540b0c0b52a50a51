"""Asks make for the executables, pexes and translations."""
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class Failure(Exception):
    """A build or a run went wrong."""


@dataclass(frozen=True)
class Cost:
    """One record of measure.c."""
    first_output_seconds: float
    total_seconds: float
    cpu_seconds: float
    peak_bytes: int
    first_output_cpu_seconds: float = 0

    @staticmethod
    def read(record: Path) -> "Cost":
        return Cost(**json.loads(record.read_text()))


def spell_for_make(path: Path) -> Path:
    """Make takes two spellings of a path for two files, and the makefiles use relative ones."""
    return path.relative_to(ROOT) if path.is_relative_to(ROOT) else path


@dataclass(frozen=True)
class Products:
    build: Path  # the product's build folder
    folder: Path  # the benchmark's

    def make(self, names: list[str], *options: str) -> bool:
        folder = spell_for_make(self.folder)
        command = ["make", "--silent", "--keep-going", *options,
                   f"BUILD={spell_for_make(self.build)}", f"BENCH_BUILD={folder}",
                   *(str(folder / name) for name in names)]
        # An enclosing make's job server does not reach this far.
        environment = {**os.environ, "MAKEFLAGS": "", "MAKELEVEL": "0"}
        return subprocess.run(command, cwd=ROOT, env=environment, stdout=sys.stderr).returncode == 0

    def update(self, names: set[str]) -> set[str]:
        """Builds what it can, and returns the rest."""
        if self.make(["measure", *sorted(names)]):
            return set()
        if not self.make(["measure"]):
            raise Failure("cannot build the measuring program")
        return {name for name in names if not self.make([name], "--question")}

    def adopt(self, name: str, content: bytes, mode: int = 0o644) -> None:
        """Puts a file among the products. An unchanged one keeps its translations."""
        path = self.folder / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            path.chmod(mode)

    def recorded_cost(self, name: str) -> Cost:
        return Cost.read(self.folder / f"{name}.json")

    def translate_again(self, name: str) -> Cost:
        (self.folder / name).unlink(missing_ok=True)
        if not self.make([name]):
            raise Failure(f"cannot make {name}")
        return self.recorded_cost(name)
