"""Compare a module that makes 10,000 draws a frame with the same calls made natively.

`make benchmark-draws` builds what this needs. The runs take turns, and must draw the same picture.
A run's time for a frame is the median of its 100, and its processor time is that of all its
processes, start-up included. Each figure is the best of the runs.
"""
import os
import resource
import subprocess
from pathlib import Path
from typing import NamedTuple

BUILD = Path(os.environ["PNACL_BUILD"])
PROGRAMS = BUILD / "benchmarks/draws"
RUNS = 5
GOAL = 1.2


class Run(NamedTuple):
    frame_seconds: float
    processor_seconds: float
    checksum: str


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*command: str | Path) -> Run:
    before = processor_seconds()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                          env=os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}, check=True)
    seconds, checksum = done.stderr.splitlines()[-1].split()
    return Run(float(seconds), processor_seconds() - before, checksum)


def row(name: str, theirs: float, ours: float) -> str:
    remark = f" (over {GOAL})" if ours > GOAL * theirs else ""
    return f"| {name} | {theirs * 1e3:.1f} | {ours * 1e3:.1f} | {ours / theirs:.2f}{remark} |"


def main() -> None:
    native, module = zip(*[
        (run(PROGRAMS / "native"), run(BUILD / "bin/pnacl-run", "--image", PROGRAMS / "image"))
        for _ in range(RUNS)])
    if len({each.checksum for each in native + module}) > 1:
        raise SystemExit("the module and the native program drew different pictures")
    print("| 10,000 draws a frame | Native, ms | Module, ms | Ratio |\n|---|---|---|---|")
    print(row("A frame", *(min(each.frame_seconds for each in runs) for runs in (native, module))))
    print(row("Processor time of a run",
              *(min(each.processor_seconds for each in runs) for runs in (native, module))))


if __name__ == "__main__":
    main()
