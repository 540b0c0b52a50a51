"""The ways to run a program."""
import shutil
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from .workloads import Workload

NODE_SCRIPT = Path(__file__).resolve().parent / "wasm" / "node.mjs"


class Runtime(Enum):
    NONE = auto()  # the product is an executable
    PNACL = auto()
    WASMER = auto()
    NODE = auto()


@dataclass(frozen=True)
class Engine:
    name: str
    product: str  # what make builds for it; {} is the program
    runtime: Runtime = Runtime.NONE
    options: tuple[str, ...] = ()
    translates_ahead: bool = False
    is_peer: bool = False
    needs_warm_cache: bool = False
    start_up_only: bool = False

    def product_of(self, workload: Workload) -> str:
        return self.product.format(workload.stem)

    def obstacle(self, workload: Workload) -> str:
        """Why it cannot run the workload, or nothing."""
        program = self.runtime.name.lower()
        if self.runtime in (Runtime.WASMER, Runtime.NODE) and not shutil.which(program):
            return "not installed"
        if self.is_peer and workload.wasi_lacks:
            return f"no {workload.wasi_lacks}"
        return ""

    def launcher(self, workload: Workload, pnacl_run: Path) -> list[str]:
        """The words before the product. A workload that uses files gets the current folder."""
        match self.runtime:
            case Runtime.NONE:
                return []
            case Runtime.PNACL:
                grant = ["--dir", ".:/work", "--cwd", "/work"] if workload.uses_files else []
                return [str(pnacl_run), *self.options, *grant, *workload.run_options]
            case Runtime.WASMER:
                grant = ["--volume", "."] if workload.uses_files else []
                return ["wasmer", "run", *self.options, *grant]
            case Runtime.NODE:
                return ["node", "--no-warnings", *self.options, str(NODE_SCRIPT)]


ENGINES = {engine.name: engine for engine in [
    Engine("native", "native/{}"),
    Engine("aot", "aot/{}.image", Runtime.PNACL, ("--image",), translates_ahead=True),
    Engine("baseline", "baseline/{}.image", Runtime.PNACL, ("--image",), translates_ahead=True),
    Engine("jit", "pnacl/{}.pexe", Runtime.PNACL, ("--mode", "jit")),
    Engine("cached", "pnacl/{}.pexe", Runtime.PNACL, needs_warm_cache=True),
    Engine("wasm2c", "wasm2c/{}", translates_ahead=True, is_peer=True),
    Engine("wasmer-llvm", "wasmer-llvm/{}.wasmu", Runtime.WASMER, ("--llvm",),
           translates_ahead=True, is_peer=True),
    Engine("wasmer-cranelift", "wasmer-cranelift/{}.wasmu", Runtime.WASMER, ("--cranelift",),
           translates_ahead=True, is_peer=True),
    Engine("wasmer-cold", "wasm/{}.wasm", Runtime.WASMER, ("--cranelift", "--disable-cache"),
           is_peer=True, start_up_only=True),
    # V8 never replaces a running function, so a loop in main would stay in its baseline tier.
    Engine("node", "wasm/{}.wasm", Runtime.NODE, ("--no-liftoff",), is_peer=True),
]}
