"""The programs that are measured."""
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "programs"


class Group(Enum):
    START_UP = "start-up"  # too short to show anything else
    SCALAR = "scalar"
    INTRINSICS = "intrinsics"
    LIBRARY = "library"  # measures our C or C++ library more than the translation; in no mean
    GIVEN = "given"  # the user's own pexe


@dataclass(frozen=True)
class Workload:
    name: str
    group: Group
    rounds: int = 0  # its last argument at scale 1; with none, it does the same at every scale
    program: str = ""  # if it is not called as the workload is
    arguments: tuple[str, ...] = ()
    stdin: Path = Path("/dev/null")
    run_options: tuple[str, ...] = ()  # for pnacl-run
    uses_files: bool = False
    wasi_lacks: str = ""
    is_parallel: bool = False
    is_large: bool = False  # enough that a cold start shows
    is_unfused: bool = False  # its native build has -ffp-contract=off
    has_portable_module: bool = False  # one with no intrinsics, which a peer may run faster

    @property
    def stem(self) -> str:
        """The name of its files in the build folder."""
        return f"given/{self.name}" if self.group is Group.GIVEN else self.program or self.name

    def arguments_at(self, scale: float) -> list[str]:
        rounds = [str(max(1, round(self.rounds * scale)))] if self.rounds else []
        return [*self.arguments, *rounds]


def sodium_task(name: str, rounds: int) -> Workload:
    return Workload(name, Group.INTRINSICS, rounds, "sodium", (name,), has_portable_module=True)


# The rounds take about a second natively.
WORKLOADS = {workload.name: workload for workload in [
    Workload("hello", Group.START_UP),

    Workload("lua", Group.SCALAR, 95, stdin=SOURCES / "lua.lua", is_large=True),
    Workload("sqlite", Group.SCALAR, 66, is_large=True),
    Workload("bzip2", Group.SCALAR, 20),
    Workload("hash", Group.SCALAR, 105),
    Workload("raytrace", Group.SCALAR, 180, is_unfused=True),
    Workload("matrix", Group.SCALAR, 560),
    Workload("files", Group.SCALAR, 78, uses_files=True),
    Workload("containers", Group.SCALAR, 105),

    Workload("zstd", Group.INTRINSICS, 60),
    Workload("webp-encode", Group.INTRINSICS, 40, "webp", ("encode",)),
    Workload("webp-decode", Group.INTRINSICS, 320, "webp", ("decode",)),
    sodium_task("chacha20", 32000),
    sodium_task("x25519", 16000),
    sodium_task("blake2b", 40000),
    Workload("xxh3", Group.INTRINSICS, 15000, has_portable_module=True),

    Workload("allocate", Group.LIBRARY, 42),
    Workload("threads", Group.LIBRARY, 180, wasi_lacks="threads", is_parallel=True),
    Workload("exceptions", Group.LIBRARY, 110, wasi_lacks="exceptions"),
]}
