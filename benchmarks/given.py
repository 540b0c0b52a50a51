"""A user's own pexe, and the native build to compare it with."""
import re
from dataclasses import dataclass
from pathlib import Path

from .engines import ENGINES, Engine
from .products import Products
from .workloads import Group, Workload


@dataclass(frozen=True)
class Given:
    pexe: Path
    native: Path | None  # an executable, or one C file
    arguments: tuple[str, ...]
    stdin: Path = Path("/dev/null")
    run_options: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return re.sub(r"[^\w.-]", "_", self.pexe.stem, flags=re.ASCII)  # it becomes a make target

    def adopt(self, products: Products, engines: list[Engine]) -> tuple[Workload, list[Engine]]:
        """Copies the files among the products. Of the engines, it keeps those that can run them."""
        workload = Workload(self.name, Group.GIVEN, arguments=self.arguments, stdin=self.stdin,
                            run_options=self.run_options)
        products.adopt(f"pnacl/{workload.stem}.pexe", self.pexe.read_bytes())
        engines = [engine for engine in engines if not engine.is_peer and engine.name != "native"]
        if self.native:
            executable = f"native/{workload.stem}"
            if self.native.suffix == ".c":
                products.adopt(f"{executable}.c", self.native.read_bytes())
            else:
                (products.folder / f"{executable}.c").unlink(missing_ok=True)
                products.adopt(executable, self.native.read_bytes(), 0o755)
            engines.append(ENGINES["native"])
        return workload, engines
