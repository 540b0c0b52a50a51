"""The ways to run a program."""
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from .products import Products
from .workloads import Group, Workload

NODE_SCRIPT = Path(__file__).resolve().parent / "wasm" / "node.mjs"


class Launcher(Enum):
    NONE = auto()  # the product is an executable
    PNACL = auto()
    WASMER = auto()
    NODE = auto()


def is_start_up(workload: Workload) -> bool:
    return workload.group is Group.START_UP


def has_intrinsics(workload: Workload) -> bool:
    return workload.group is Group.INTRINSICS


@dataclass(frozen=True)
class Engine:
    name: str
    product: str  # what make builds for it; {} is the program
    launcher: Launcher = Launcher.NONE
    options: tuple[str, ...] = ()
    pnacl_run: str = "bin/pnacl-run"  # in the build folder
    suits: Callable[[Workload], bool] = lambda workload: True
    needs: str = ""  # a program on the PATH
    shares_core: bool = True  # measuring.py explains the two ways of timing
    runs_alone: bool = False
    translates_ahead: bool = False
    is_peer: bool = False
    needs_warm_cache: bool = False

    @property
    def starts_slowly(self) -> bool:
        """Its start would weigh on a short run, so it is not counted against its code."""
        return self.launcher in (Launcher.WASMER, Launcher.NODE)

    @property
    def is_available(self) -> bool:
        return not self.needs or shutil.which(self.needs) is not None

    def obstacle(self, workload: Workload) -> str:
        """Why it cannot run the workload, or nothing."""
        if not self.is_available:
            return f"needs {self.needs}"
        if self.is_peer and workload.wasi_lacks:
            return f"no {workload.wasi_lacks}"
        return ""

    def command(self, workload: Workload, products: Products) -> list[str]:
        """The words before the product. A workload that uses files gets the current folder."""
        match self.launcher:
            case Launcher.NONE:
                return []
            case Launcher.PNACL:
                grant = ["--dir", ".:/work", "--cwd", "/work"] if workload.uses_files else []
                return [str(products.build / self.pnacl_run), *self.options, *grant,
                        *workload.run_options]
            case Launcher.WASMER:
                grant = ["--volume", "."] if workload.uses_files else []
                return [str(products.folder / "peers/bin/wasmer"), "run", *self.options, *grant]
            case Launcher.NODE:
                return ["node", "--no-warnings", *self.options, str(NODE_SCRIPT)]


# Ratios are to the first of these that runs a program.
ENGINES = {engine.name: engine for engine in [
    Engine("native", "native/{}", runs_alone=True),
    Engine("aot", "aot/{}.image", Launcher.PNACL, ("--image",), runs_alone=True,
           translates_ahead=True),
    Engine("baseline", "baseline/{}.image", Launcher.PNACL, ("--image",), translates_ahead=True,
           suits=lambda workload: not has_intrinsics(workload)),
    Engine("jit", "pnacl/{}.pexe", Launcher.PNACL, ("--mode", "jit"), shares_core=False,
           runs_alone=True),
    Engine("cached", "pnacl/{}.pexe", Launcher.PNACL, shares_core=False, needs_warm_cache=True,
           suits=lambda workload: workload.group in (Group.START_UP, Group.GIVEN)),
    Engine("wasm2c", "wasm2c/{}", needs="micromamba", translates_ahead=True, is_peer=True),
    Engine("wasmer-llvm", "wasmer-llvm/{}.wasmu", Launcher.WASMER, ("--llvm",), needs="micromamba",
           translates_ahead=True, is_peer=True),
    Engine("wasmer-cranelift", "wasmer-cranelift/{}.wasmu", Launcher.WASMER, ("--cranelift",),
           needs="micromamba", translates_ahead=True, is_peer=True),
    Engine("wasmer-cold", "wasm/{}.wasm", Launcher.WASMER, ("--cranelift", "--disable-cache"),
           suits=is_start_up, needs="micromamba", is_peer=True),
    # With these, V8 optimises the whole module before the first output.
    Engine("node", "wasm/{}.wasm", Launcher.NODE, ("--no-liftoff", "--no-wasm-lazy-compilation"),
           needs="node", is_peer=True),
    Engine("debian", "debian/{}", suits=has_intrinsics),
    Engine("fused", "fused/{}", suits=lambda workload: workload.is_unfused),
]}

X86_32_ENGINES = [
    Engine("native-32", "native-32/{}"),
    Engine("aot-32", "aot-32/{}.image", Launcher.PNACL, ("--image",), "x86-32/bin/pnacl-run",
           translates_ahead=True),
]
