"""The programs that are measured."""
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "programs"


@dataclass(frozen=True)
class Workload:
    name: str
    rounds: int = 0  # its argument at scale 1; with none, it does the same at every scale
    arguments: tuple[str, ...] = ()
    stdin: Path = Path("/dev/null")
    run_options: tuple[str, ...] = ()  # for pnacl-run
    uses_files: bool = False
    wasi_lacks: str = ""
    is_in_mean: bool = True
    is_start_up: bool = False  # too short for a ratio to mean anything
    is_large: bool = False  # enough that a cold start shows
    is_given: bool = False  # the user's own pexe

    @property
    def stem(self) -> str:
        """The name of its files in the build folder."""
        return f"given/{self.name}" if self.is_given else self.name

    def arguments_at(self, scale: float) -> list[str]:
        return [str(max(1, round(self.rounds * scale)))] if self.rounds else list(self.arguments)


# The rounds take about a second natively on a 2 GHz Xeon.
WORKLOADS = {workload.name: workload for workload in [
    Workload("hello", is_start_up=True),
    Workload("lua", 95, stdin=SOURCES / "lua.lua", is_large=True),
    Workload("sqlite", 66, is_large=True),
    Workload("bzip2", 20),
    Workload("hash", 105),
    Workload("raytrace", 180),
    Workload("matrix", 560),
    Workload("allocate", 42, is_in_mean=False),
    Workload("threads", 180, wasi_lacks="threads", is_in_mean=False),
    Workload("files", 78, uses_files=True),
    Workload("containers", 105),
    Workload("exceptions", 110, wasi_lacks="exceptions", is_in_mean=False),
]}
