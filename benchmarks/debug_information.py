"""Show what -g costs: each figure is a program's time with it, over its time without.

`make benchmark-debug` builds both. For their speed, the two run at once on one core, so that they
meet the same noise, and their processor times are compared. For a cached start they take turns,
are given no work, and are timed both by the clock and by the processor time of all their processes.
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .messages import BIN
from .tables import Table
from .workloads import WORKLOADS, Workload

FOLDERS = [BIN.parent / "benchmarks/pnacl", BIN.parent / "benchmarks/plain"]
MODES = {"AOT": ["--mode", "aot"], "JIT": ["--mode", "jit"], "baseline": ["--tier", "baseline"]}
SCALE, RACES, STARTS = 0.3, 5, 300
MOST = 1.05

Command = list[str]


def start(command: Command, cache: str, stdin: Path = Path(os.devnull)) -> int:
    streams = [(os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
               (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
               (os.POSIX_SPAWN_DUP2, 1, 2)]
    return os.posix_spawn(command[0], command, {"PNACL_CACHE_DIR": cache}, file_actions=streams)


def race(commands: list[Command], workload: Workload, cache: str) -> float:
    """The first command's processor time over the second's."""
    arguments = workload.arguments_at(SCALE)
    processes = [start(command + arguments, cache, workload.stdin) for command in commands]
    seconds: list[float] = []
    for command, process in zip(commands, processes):
        _, status, usage = os.wait4(process, 0)
        if status != 0:
            raise subprocess.CalledProcessError(status, command)
        seconds.append(usage.ru_utime + usage.ru_stime)
    return seconds[0] / seconds[1]


def compare_speeds(commands: list[Command], workload: Workload, cache: str) -> float:
    processors = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(processors)})
    ratio = statistics.median(race(commands, workload, cache) for _ in range(RACES))
    os.sched_setaffinity(0, processors)
    return ratio


def time_start(command: Command, cache: str) -> dict[str, float]:
    """With no argument, a workload stops at once."""
    before = time.perf_counter()
    _, _, usage = os.wait4(start(command, cache), 0)
    return {"clock": time.perf_counter() - before, "processor": usage.ru_utime + usage.ru_stime}


def compare_starts(commands: list[Command], cache: str) -> dict[str, float]:
    times: list[list[dict[str, float]]] = [[], []]
    for turn in range(STARTS):
        for index in [turn % 2, 1 - turn % 2]:
            times[index].append(time_start(commands[index], cache))
    return {kind: statistics.median(first[kind] / second[kind] for first, second in zip(*times))
            for kind in times[0][0]}


def main() -> int:
    table, worst = Table("The time with -g, over the time without"), 0.0
    for workload in (WORKLOADS[name] for name in sys.argv[1:]):
        for mode, options in MODES.items():
            commands = [[str(BIN / "pnacl-run"), *options, str(folder / f"{workload.stem}.pexe")]
                        for folder in FOLDERS]
            with tempfile.TemporaryDirectory() as cache:
                race(commands, workload, cache)  # which fills the cache
                starts = compare_starts(commands, cache)
                table.put(workload.name, f"Start, {mode}",
                          f"{starts['clock']:.3f} ({starts['processor']:.3f})")
                worst = max(worst, *starts.values())
                if workload.rounds and mode != "JIT":  # the JIT's code is of the other two kinds
                    ratio = compare_speeds(commands, workload, cache)
                    table.put(workload.name, f"Run, {mode}", f"{ratio:.3f}")
                    worst = max(worst, ratio)
    verdict = "within" if worst <= MOST else "over"
    table.note = ("A cached start is by the clock, and in brackets by processor time. "
                  f"The worst is {worst:.3f}, which is {verdict} the target of {MOST}.")
    print(table.to_markdown())
    return 0


if __name__ == "__main__":
    sys.exit(main())
